"""What every chart can do, and the pieces that they are drawn with."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from rich.console import Console, ConsoleOptions, RenderResult
from rich.text import Text

from sessionbrowser.model.totals.stats import Counted


@dataclass(frozen=True, slots=True)
class Palette:
    """Rich styles. The defaults use a terminal's own colours; the browser passes its theme's."""

    bar: str = "cyan"
    accent: str = "yellow"
    cursor: str = "bold"
    strong: str = "bold"
    muted: str = "dim"
    good: str = "green"
    warning: str = "yellow"
    bad: str = "red"
    heat: Sequence[str] = ("dim cyan", "cyan", "cyan", "bright_cyan")
    clients: Mapping[str, str] = field(default_factory=dict)


class Mark(NamedTuple):
    """A bar, row or day that can be chosen."""

    name: str
    keys: Sequence[str]  # Of the sessions behind it.
    caption: str = ""  # What the chart has no room to print beside it.
    is_session: bool = False


class Chart(ABC):
    """Printed, it takes the height that it needs. Given less, it shows the part around the cursor."""

    title: str
    marks: Sequence[Mark]
    palette: Palette
    height: int  # What it takes when it is printed.
    start = 0  # The mark that a cursor begins on.
    note = ""  # Figures about the whole chart, to go below it.
    needs_marks = True  # False if it has something to say without any.

    @abstractmethod
    def draw(self, width: int, height: int, cursor: int | None = None) -> list[Text]:
        """At most `height` lines, none wider than `width`."""

    @abstractmethod
    def mark_at(self, x: int, y: int) -> int | None:
        """Which mark the last drawing has in this cell."""

    def step(self, cursor: int, right: int, down: int) -> int:
        """Where an arrow key leads. The same mark if it leads off the chart."""
        return self.nearest(cursor + down)

    def status(self, cursor: int) -> str:
        """What to say below the chart about the mark under the cursor."""
        return f"{self.marks[cursor].name} · {self.marks[cursor].caption}"

    def nearest(self, cursor: int) -> int:
        return max(0, min(cursor, len(self.marks) - 1))

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        for line in self.draw(options.max_width, self.height):
            line.rstrip()
            yield line


def keys_of(sessions: Iterable[Counted]) -> list[str]:
    return [session.key for session in sessions]


def fit(text: Text, width: int) -> Text:
    """A copy that fills exactly `width` cells."""
    fitted = text.copy() if width > 0 else Text()
    fitted.truncate(max(width, 0), overflow="ellipsis", pad=True)
    return fitted


def bar(share: float, width: int) -> str:
    """Anything above nothing shows. The blocks leave a gap between one row's bar and the next."""
    return "▆" * max(round(share * width), 1) if share > 0 and width > 0 else ""
