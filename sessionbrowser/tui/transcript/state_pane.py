"""A session's working state beside its transcript. Every entry leads to its turn."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from rich.segment import Segment
from textual.content import Content
from textual.strip import Strip

from sessionbrowser.base.text import one_line
from sessionbrowser.model.state.views import episode_times
from sessionbrowser.model.state.working_state import WorkingState
from sessionbrowser.tui.conversation.paragraph import Page, Paragraph, shortened
from sessionbrowser.tui.shell.theme import Colors
from sessionbrowser.tui.widgets.block_view import BlockView
from sessionbrowser.tui.widgets.blocks import Blocks, JoinedLines, Lines

_HEADING_COLORS = {"Open errors": "error", "Pending": "warning"}
_SHORT_LINES, _LOST_IN_WRAPPING = 2, 8


class _Entry(NamedTuple):
    heading: str  # Of its section, if it is the first there.
    turn: int
    text: str
    detail: str = ""
    color: str = "foreground"


def _entries(state: WorkingState, skipped: Collection[str], whole: bool) -> Iterator[_Entry]:
    for name, item in state.headlines():
        if whole or item is not state.task or item.source != "transcript":  # Else it is in the list of turns.
            yield _Entry(name, item.turn, item.text)
    for index, episode in enumerate(state.episodes if whole or len(state.episodes) > 1 else ()):
        repeats = state.summary is not None and episode.summary == state.summary.text
        about = "\n".join(filter(None, (episode_times(episode), "" if repeats else episode.summary)))
        yield _Entry("" if index else "Episodes", episode.turn, episode.title, about, "bright")
        yield from (_Entry("", part.turn, f"· {part.text}") for part in episode.parts)
    for name, items in state.sections():
        for index, item in enumerate(item for item in items if item.text not in skipped):
            # In a narrow pane, a path would be cut before its name.
            text = item.text.rpartition("/")[2] if name == "Files" and not whole else item.text
            yield _Entry("" if index else name, item.turn, text, item.detail)


@dataclass
class _Entries(Blocks):
    entries: Sequence[_Entry]
    digits: int
    whole: bool

    def __len__(self) -> int:
        return len(self.entries)

    def margin(self, block: int) -> int:
        return (1 + (self.whole and block > 0)) if self.entries[block].heading else 0

    def draw(self, block: int, width: int, colors: Colors) -> Lines:
        entry, style = self.entries[block], colors.style
        heading = Segment(entry.heading, style(_HEADING_COLORS.get(entry.heading, "accent")))
        lines = [Strip.blank(0), Strip([heading])][2 - self.margin(block) :]
        number = Segment(f"{entry.turn:>{self.digits}} ", style("muted"))
        gap = Segment(" " * (self.digits + 1))
        room = _SHORT_LINES * (width - len(gap.text)) - _LOST_IN_WRAPPING
        text = entry.text if self.whole else shortened(entry.text, max(room, 1))
        paragraphs = [Paragraph([Segment(text, style(entry.color))]).behind(number, gap)]
        if entry.detail and self.whole:
            paragraphs.append(Paragraph([Segment(entry.detail, style("muted"))]).behind(gap))
        return JoinedLines([lines, Page(paragraphs, width)])


class StatePane(BlockView):
    """A line or two to an entry while it shares the panel, and all of the text when it is `whole`."""

    def __init__(self) -> None:
        super().__init__(id="state", classes="pane")
        self.border_title = Content("Working state")
        self.state: WorkingState | None = None
        self._entries: Sequence[_Entry] = ()

    @property
    def turn(self) -> int | None:
        """That of the entry under the cursor."""
        return self._entries[self.cursor].turn if self._entries else None

    def present(self, *, whole: bool, todos: Collection[str]) -> None:
        """Sharing the panel, it leaves out the todos, which stand right above it."""
        if state := self.state:
            skipped = () if whole else {one_line(todo) for todo in todos}
            self._entries = list(_entries(state, skipped, whole))
            blocks = _Entries(self._entries, len(str(state.turns)), whole)
            self.show(blocks, self.place._replace(line=0))
        note = "refined by a model" if state and state.refined_turns else "numbers are turns"
        self.border_subtitle = Content(note if self._entries else "nothing yet" if state else "reading…")
