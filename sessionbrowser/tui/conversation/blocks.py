"""A transcript as the blocks of a `BlockView`. Messages are read from the store as they come into view."""

from collections.abc import Iterable
from contextlib import suppress

from rich.segment import Segment

from sessionbrowser.base.text import one_line
from sessionbrowser.errors import StoreError
from sessionbrowser.model import Kind, Message, Transcript
from sessionbrowser.model.message import OPENERS
from sessionbrowser.tui.conversation.layout import Layout, Row
from sessionbrowser.tui.conversation.look import Look
from sessionbrowser.tui.conversation.painter import Painter
from sessionbrowser.tui.conversation.paragraph import Highlight, Page, Paragraph, Spans
from sessionbrowser.tui.shell.theme import Colors
from sessionbrowser.tui.widgets.blocks import Blocks
from sessionbrowser.tui.widgets.cache import Recent

_CACHED_MESSAGES = 300
_NEIGHBOURS = 8  # Read on each side of a message that is wanted.
_AGENT = (Kind.REPLY, Kind.THINKING, Kind.TOOL)
_PERSON = (*OPENERS, Kind.SHELL)
_SET_APART = (*OPENERS, Kind.REPLY, Kind.COMPACTION)


class MessageBlocks(Blocks):
    """It can be built and prepared in a thread. Once it is shown, it belongs to the UI thread."""

    def __init__(self, transcript: Transcript, layout: Layout, speaker: str, colors: Colors) -> None:
        self.transcript, self.layout = transcript, layout
        self.painter = Painter(Look(colors), transcript.session, speaker)
        self.spans: Spans | None = None  # Finds what to highlight.
        self.as_list = False  # Of calls, each after its turn.
        self.current_match: int | None = None
        self.all_unfolded = False
        self.flipped: set[int] = set()  # Positions that are the opposite of `all_unfolded`.
        self.messages: Recent[int, Message] = Recent(_CACHED_MESSAGES)

    def __len__(self) -> int:
        return len(self.layout)

    def unfolded(self, position: int) -> bool:
        return self.all_unfolded != (position in self.flipped)

    def unfold(self, position: int) -> None:
        if not self.unfolded(position):
            self.flipped ^= {position}

    def message(self, block: int) -> Message:
        """Raises StoreError."""
        position = self.layout[block].position
        if position not in self.messages:
            with suppress(StoreError):  # A neighbour that cannot be read must not hide this one.
                self._read(range(block - _NEIGHBOURS, block + _NEIGHBOURS + 1))
        if position not in self.messages:
            self._read([block])
        return self.messages.keep(position, self.messages[position])

    def prepare(self, block: int, rows: int) -> None:
        """Draw a screenful from about here, so that its messages are read and its lexers loaded."""
        for near in range(max(block - 2, 0), len(self)):
            if (rows := rows - len(self.draw(near, 100, self.painter.look.colors))) <= 0 and near >= block:
                return

    def _read(self, blocks: Iterable[int]) -> None:
        wanted = {self.layout[block].position for block in blocks if 0 <= block < len(self)}
        positions = sorted(position for position in wanted if position not in self.messages)
        for position, message in zip(positions, self.transcript.load(positions), strict=True):
            self.messages.keep(position, message)

    def margin(self, block: int) -> int:
        return len(self._lead(block, 80))

    def draw(self, block: int, width: int, colors: Colors) -> Page:
        row, painter = self.layout[block], self.painter
        if painter.look.colors is not colors:
            painter.look = Look(colors)
        match_style = colors.match(current=row.position == self.current_match)
        painter.sought = Highlight(self.spans, match_style) if self.spans else None
        lead = self._lead(block, width)
        try:
            message = self.message(block)
        except StoreError as error:
            return Page([*lead, Paragraph([Segment(one_line(str(error)), painter.look.error)])], width)
        if not row.is_message:
            branch, opened = self.layout.branches[row.position], row.position in self.layout.opened
            return Page([*lead, painter.branch_line(len(branch), message.text, opened, width)], width)
        paint = painter.paint_in_list if self.as_list else painter.paint
        heading, body = paint(message, self.unfolded(row.position), width - 2 * message.rewound)
        # A folded line is highlighted too, but once it is unfolded the match to go to is in the body.
        headings = len(lead) + (len(heading) if body else 0)
        paragraphs = [*lead, *heading, *body]
        if body and message.kind not in _SET_APART and block + 1 < len(self) and not self.margin(block + 1):
            paragraphs.append(Paragraph())
        if message.rewound:
            rail = Segment("┆ ", colors.style("warning", on="background"))
            paragraphs = [paragraph.behind(rail) for paragraph in paragraphs]
        return Page(paragraphs, width, painter.sought, headings)

    def _lead(self, block: int, width: int) -> list[Paragraph]:
        """The space above a block, and the agent's name where it begins to speak."""
        row, above = self.layout[block], self.layout[block - 1] if block else None
        if self.as_list:
            return [Paragraph()] if above and self._turn(above) != self._turn(row) else []
        kind, kind_above = self._kind(row), above and self._kind(above)
        apart = above and any(k is None or k in _SET_APART for k in (kind, kind_above))
        lead = [Paragraph()] if apart and above != Row(row.position, False) else []
        if kind in _AGENT and self._opens_answer(block):
            gap = [Paragraph()] if above and not lead else []
            lead += [*gap, self.painter.speaker_line(self.transcript.peek(row.position).model, width)]
        return lead

    def _turn(self, row: Row) -> int:
        return self.transcript.peek(row.position).turn

    def _kind(self, row: Row) -> Kind | None:
        return self.transcript.peek(row.position).kind if row.is_message else None

    def _opens_answer(self, block: int) -> bool:
        if not block or self._kind(above := self.layout[block - 1]) not in _AGENT:
            before = (self._kind(self.layout[n]) for n in range(block - 1, max(block - 50, -1), -1))
            return next((kind for kind in before if kind in _AGENT or kind in _PERSON), None) not in _AGENT
        return self._turn(above) != self._turn(self.layout[block])
