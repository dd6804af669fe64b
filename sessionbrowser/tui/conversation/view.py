"""The view of one transcript: folding, filtering, and going to a message or a match."""

from bisect import bisect_right
from collections.abc import Callable
from functools import partial

from sessionbrowser.errors import StoreError
from sessionbrowser.model import Message, Transcript
from sessionbrowser.tui.conversation.blocks import MessageBlocks
from sessionbrowser.tui.conversation.layout import CALL_FILTERS, EVERYTHING, Layout, Row
from sessionbrowser.tui.conversation.paragraph import Page, Spans
from sessionbrowser.tui.widgets.block_view import BlockView, Place
from sessionbrowser.tui.widgets.blocks import Lines


def match_line(lines: Lines, backwards: bool = False) -> int:
    """The first or last line of a block that holds a match. Without one, its top."""
    found = lines.match_line(len(lines) * backwards, backwards) if isinstance(lines, Page) else None
    return found or 0


def best_match_line(lines: Lines) -> int:
    """Where most of the query is together: a short word of it, such as "to", is all over a long output."""
    return (lines.best_match_line() if isinstance(lines, Page) else None) or 0


class TranscriptView(BlockView):
    """Call `begin` before anything that needs `messages`."""

    messages: MessageBlocks
    shown = EVERYTHING
    selectable = True
    _unfolded_for_match: int | None = None

    def begin(self, messages: MessageBlocks) -> None:
        self.messages, self.shown, self._unfolded_for_match = messages, EVERYTHING, None
        self.show(messages)

    @property
    def row(self) -> Row | None:
        return self.messages.layout[self.cursor] if self.count else None

    @property
    def position(self) -> int | None:
        return self.row.position if self.row else None

    @property
    def turn(self) -> int | None:
        return self.messages.transcript.peek(self.row.position).turn if self.row else None

    @property
    def message(self) -> Message | None:
        """The one under the cursor. Raises StoreError."""
        return self.messages.message(self.cursor) if self.row and self.row.is_message else None

    @property
    def following(self) -> bool:
        """Whether new messages will be scrolled to: the reader is on the last one, and sees its end."""
        return not self.count or (self.cursor == self.count - 1 and self.at_end)

    def visible_positions(self) -> list[int]:
        return sorted({self.messages.layout[block].position for block, _ in self.visible_lines()})

    def go_to(self, position: int) -> None:
        """Unfold a message and bring it into view."""
        if len(self.messages.transcript):
            block = self._bring_in(position)
            self.messages.unfold(position)
            self.redraw(block)
            self.jump(block, self.messages.margin(block))
            self.reveal(self.size.height * 2 // 3)

    def go_to_match(self, position: int, backwards: bool = False, *, best: bool = False) -> None:
        """Unfold the message for as long as it holds the current match."""
        messages, block = self.messages, self._bring_in(position)
        if (earlier := self._unfolded_for_match) is not None and messages.unfolded(earlier):
            messages.flipped ^= {earlier}
            self.redraw(messages.layout.block_of(Row(earlier)))
        if messages.current_match is not None:
            self.redraw(messages.layout.block_of(Row(messages.current_match)))
        messages.current_match = position if self.show_cursor else None
        self._unfolded_for_match = None if messages.unfolded(position) else position
        messages.unfold(position)
        self.redraw(block)
        pick = best_match_line if best else partial(match_line, backwards=backwards)
        self.jump(block, lambda lines: pick(lines) or messages.margin(block))

    def go_to_unseen_match(self, backwards: bool) -> bool:
        """Scroll to the next match in the cursor's own message that is off the screen, if there is one."""
        seen = [line for block, line in self.visible_lines() if block == self.cursor]
        page = self.lines(self.cursor) if seen else None
        if not isinstance(page, Page):
            return False
        line = page.match_line(seen[0] if backwards else seen[-1] + 1, backwards)
        if line is not None:
            self.jump(self.cursor, line)
        return line is not None

    def seek(self, spans: Spans | None) -> None:
        self.messages.spans = spans
        self.redraw()

    def step_turn(self, direction: int) -> None:
        """To the start of the next turn that shows anything, or back to the start of this one."""
        if not self.count:
            return
        layout, turns = self.messages.layout, self.messages.transcript.turns
        inside = self.place.block == self.cursor and self.place.line > self.messages.margin(self.cursor)
        here = layout[self.cursor if direction > 0 or inside else max(self.cursor - 1, 0)].position
        turn = turns[max(bisect_right(turns, here, key=lambda turn: turn.start) - 1, 0)]
        if direction > 0 and turn.end > layout[-1].position:
            self.action_bottom()
        else:
            self.go_to_turn(turn.end if direction > 0 else turn.start)

    def go_to_turn(self, start: int) -> None:
        """Put the first message that is shown from `start` on at the top."""
        if self.count:
            block = self.messages.layout.block_of(Row(start, False))
            self.jump(block, self.messages.margin(block), top=True)

    def toggle(self) -> None:
        row, messages = self.row, self.messages
        if row and not row.is_message:
            self._rearrange(lambda: messages.layout.open(messages.layout.opened ^ {row.position}))
        elif row and self._folds():
            messages.flipped ^= {row.position}
            self._unfolded_for_match = None
            self.redraw(self.cursor)
            if self.place.block == self.cursor:
                self.jump(self.cursor, min(self.place.line, messages.margin(self.cursor)), top=True)
            self.reveal()

    def toggle_all(self) -> None:
        """Fold everything, or unfold everything if it is all folded."""
        messages, height = self.messages, self._cursor_row()
        messages.all_unfolded = not (messages.all_unfolded or messages.flipped)
        messages.flipped.clear()
        self._unfolded_for_match = None
        self.redraw()
        self._hold_cursor_at(height)

    def filter(self, shown: str) -> None:
        def change() -> None:
            self.shown, self.messages.layout = shown, Layout.of(self.messages.transcript, shown)
            self.messages.as_list = shown in CALL_FILTERS

        height = self._cursor_row()
        self._rearrange(change)
        self._hold_cursor_at(height)

    def follow(self, transcript: Transcript, layout: Layout, loaded: dict[int, Message]) -> None:
        """Take a later snapshot. A reader at the very end is carried along; any other stays put."""
        messages, old = self.messages, self.messages.transcript
        carried = self.following

        def change() -> None:
            layout.open(messages.layout.opened)
            messages.transcript, messages.layout = transcript, layout
            messages.painter.session = transcript.session
            messages.flipped = {_moved(position, old, transcript) for position in messages.flipped}
            messages.messages.clear()
            for position, message in loaded.items():
                messages.messages.keep(position, message)

        self._rearrange(change, lambda position: _moved(position, old, transcript))
        if carried and self.count:
            self.action_bottom()

    def _folds(self) -> bool:
        try:
            return bool((message := self.message) and self.messages.painter.folds(message))
        except StoreError:
            return False

    def _cursor_row(self) -> int:
        start = (self.cursor, self.messages.margin(self.cursor) if self.count else 0)
        return next((y for y, row in enumerate(self.visible_lines()) if row == start), 0)

    def _hold_cursor_at(self, height: int) -> None:
        if self.count:
            self.jump(self.cursor, self.messages.margin(self.cursor), top=True)
            self.scroll_lines(-height)

    def _bring_in(self, position: int) -> int:
        """The block of a message, after lifting the filter or opening the branch that hides it."""
        messages = self.messages
        if not messages.layout.shows(position) and self.shown != EVERYTHING:
            self.filter(EVERYTHING)
        layout = messages.layout
        if not layout.shows(position) and (branch := layout.branch_of(position)) is not None:
            self._rearrange(lambda: layout.open(layout.opened | {branch}))
        return layout.block_of(Row(position))

    def _rearrange(self, change: Callable[[], None], moved: Callable[[int], int] = int) -> None:
        """Change which blocks there are, keeping the same messages at the top and under the cursor."""
        place, layout = self.place, self.messages.layout
        rows = [layout[place.block], layout[place.cursor]] if self.count else [Row(0), Row(0)]
        change()
        top, cursor = (
            self.messages.layout.block_of(Row(moved(row.position), row.is_message)) for row in rows
        )
        self.show(self.messages, Place(top, place.line, cursor))

    def on_block_view_clicked(self, event: BlockView.Clicked) -> None:
        # The folded line, or the last line of a long prompt, which says how much more there is.
        if (
            event.line == self.messages.margin(event.block)
            or "▸" in self.lines(event.block)[event.line].text[:4]
        ):
            self.toggle()


def _moved(position: int, old: Transcript, new: Transcript) -> int:
    """Where a message stands in a later snapshot. Usually where it stood."""
    if position >= len(old):
        return position
    was = old.peek(position)
    candidates = (n for group in ([position], range(len(new))) for n in group if n < len(new))
    return next(
        (n for n in candidates if (now := new.peek(n)).id == was.id and now.kind == was.kind), position
    )
