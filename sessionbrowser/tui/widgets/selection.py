"""Text that was dragged over in a `BlockView`."""

from bisect import bisect_right
from collections.abc import Callable, Iterator
from typing import NamedTuple

from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style
from textual.strip import Strip

from sessionbrowser.tui.widgets.blocks import Lines, RowText, row_text


class Point(NamedTuple):
    block: int
    line: int
    cell: int


class Selection(NamedTuple):
    """From the cell where the drag began to the one where it is now, both included."""

    anchor: Point
    head: Point

    def highlight(self, block: int, lines: Lines, line: int) -> Strip:
        """The line, with what is selected of it reversed."""
        strip = lines[line]
        if not min(self)[:2] <= (block, line) <= max(self)[:2]:
            return strip
        start, text = self._part(block, lines, line)
        end = start + cell_len(text.rstrip("\n"))
        chosen = Segment.apply_style(strip.crop(start, end), post_style=Style(reverse=True))
        return Strip([*strip.crop(0, start), *chosen, *strip.crop(end)])

    def text(self, lines_of: Callable[[int], Lines]) -> str:
        return "".join(self._texts(lines_of)).rstrip("\n")

    def _texts(self, lines_of: Callable[[int], Lines]) -> Iterator[str]:
        first, last = sorted(self)
        for block in range(first.block, last.block + 1):
            lines = lines_of(block)
            end = min(last.line + 1, len(lines)) if block == last.block else len(lines)
            for line in range(first.line if block == first.block else 0, end):
                yield self._part(block, lines, line).text

    def _part(self, block: int, lines: Lines, line: int) -> RowText:
        first, last = sorted(self)
        start, text = row_text(lines, line, self.anchor.cell)
        if (block, line) == last[:2]:
            text = text[: _characters_before(text, last.cell - start) + (last.cell >= start)]
        if (block, line) == first[:2]:
            skipped = _characters_before(text.rstrip("\n"), first.cell - start)
            start, text = start + cell_len(text[:skipped]), text[skipped:]
        return RowText(start, text)


def _characters_before(text: str, cell: int) -> int:
    """How many end left of this cell."""
    return bisect_right(range(1, len(text) + 1), cell, key=lambda count: cell_len(text[:count]))
