"""What a `BlockView` shows: blocks of lines, each drawn only when it comes into view."""

from abc import ABC, abstractmethod
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple, Protocol, runtime_checkable

from textual.strip import Strip

from sessionbrowser.tui.shell.theme import Colors


class Lines(Protocol):
    """A list of strips, or anything that can count its lines and make one on demand."""

    def __len__(self) -> int: ...

    def __getitem__(self, line: int, /) -> Strip: ...


class RowText(NamedTuple):
    """What a line on screen gives when it is copied: no rail, sign or number, and no break where it wraps."""

    start: int  # The cell where the text begins.
    text: str


@runtime_checkable
class Copyable(Protocol):
    def row_text(self, line: int, cell: int) -> RowText:
        """Of texts side by side, the one at this cell."""


def row_text(lines: Lines, line: int, cell: int) -> RowText:
    if isinstance(lines, Copyable):
        return lines.row_text(line, cell)
    return RowText(0, lines[line].text.rstrip() + "\n")


class Blocks(ABC):
    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def draw(self, block: int, width: int, colors: Colors) -> Lines:
        """At least one line. The view keeps the answer, and pads or crops each line to `width`."""

    def margin(self, block: int) -> int:
        """How many of its first lines are spacing or headings, which the cursor does not mark."""
        return 0


class JoinedLines:
    """Several runs of lines, one below the other."""

    def __init__(self, parts: Sequence[Lines]) -> None:
        self.parts = parts
        self.starts = [0, *accumulate(map(len, parts))]

    def __len__(self) -> int:
        return self.starts[-1]

    def __getitem__(self, line: int, /) -> Strip:
        part = bisect_right(self.starts, line) - 1
        return self.parts[part][line - self.starts[part]]

    def row_text(self, line: int, cell: int) -> RowText:
        part = bisect_right(self.starts, line) - 1
        return row_text(self.parts[part], line - self.starts[part], cell)
