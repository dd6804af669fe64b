"""The scrolling view of transcripts and diffs.

It holds its place as a block and a line in it, never as a distance from the top, so nothing above or
below the screen has to be measured.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.binding import Binding
from textual.geometry import Offset, Size
from textual.message import Message
from textual.strip import Strip

from sessionbrowser.base.text import plural
from sessionbrowser.tui.shell.clipboard import copy
from sessionbrowser.tui.shell.host import theme_colors
from sessionbrowser.tui.shell.keys import Keymap
from sessionbrowser.tui.widgets.block_scrollbar import Extent
from sessionbrowser.tui.widgets.blocks import Blocks, Lines
from sessionbrowser.tui.widgets.cache import Recent
from sessionbrowser.tui.widgets.frame import Frame, Framed
from sessionbrowser.tui.widgets.selection import Point, Selection

MARKER = "▌"
_CACHED_BLOCKS = 300
_MEASURED_BLOCKS = 2_000
_STEP = 3  # Lines for a notch of the wheel, or for an arrow key inside a tall block.
_MOVES = [
    Binding("down,j", "step(1)", "Down", id="view.down", show=False),
    Binding("up,k", "step(-1)", "Up", id="view.up", show=False),
    Binding("shift+down,J", "lines(1)", "Scroll a line down", id="view.line_down", show=False),
    Binding("shift+up,K", "lines(-1)", "Scroll a line up", id="view.line_up", show=False),
    Binding("pagedown,space", "page(1)", "Page down", id="view.page_down", show=False),
    Binding("pageup,b", "page(-1)", "Page up", id="view.page_up", show=False),
    Binding("home,g", "top", "Top", id="view.top", show=False),
    Binding("end,G", "bottom", "Bottom", id="view.bottom", show=False),
]


class Place(NamedTuple):
    """The first line on screen, and the block under the cursor."""

    block: int = 0
    line: int = 0
    cursor: int = 0


@dataclass
class _FromView(Message):
    view: BlockView

    @property
    def control(self) -> BlockView:
        return self.view


class BlockView(Framed, can_focus=True):
    """Give it `Blocks` with `show`. The cursor is on a whole block, and always on screen."""

    ALLOW_SELECT = False
    COMPONENT_CLASSES = {"block-view--cursor", "block-view--thumb"}
    DEFAULT_CSS = """
    BlockView {
        width: 1fr;
        height: 1fr;
        & > .block-view--cursor { color: $foreground 35%; }
        &:focus > .block-view--cursor { color: $accent; }
        & > .block-view--thumb { color: $foreground 30%; }
    }
    """
    BINDINGS = [*_MOVES]
    selectable = False  # Whether dragging over its text copies it.

    class Moved(_FromView):
        """The cursor or the scroll position changed."""

    @dataclass
    class Clicked(_FromView):
        """A line was clicked. The cursor is on its block by now."""

        block: int
        line: int

    class DoubleClicked(_FromView):
        """It follows the second `Clicked`."""

    def __init__(
        self, *, show_cursor: bool = True, id: str | None = None, classes: str | None = None
    ) -> None:
        super().__init__(id=id, classes=classes)
        self.blocks: Blocks | None = None
        self.show_cursor = show_cursor
        self._top = (0, 0)
        self._cursor = 0
        self._drawn: Recent[tuple[int, int], Lines] = Recent(_CACHED_BLOCKS)
        self._heights: dict[int, int] = {}  # At `_measured_width`, for the scrollbar.
        self._measured_width = 0
        self._arrive: Callable[[], None] | None = None  # The last jump, until the reader moves on.
        self._laid_out = Size()
        self._dragging = False  # The scrollbar.
        self._anchor: Point | None = None  # Where the button went down on the text, while it is held.
        self._selection: Selection | None = None

    # What is shown

    def show(self, blocks: Blocks | None, place: Place | None = None) -> None:
        """Show other blocks, or the same ones after their number changed. By default from the top."""
        self.blocks, self._arrive = blocks, None
        block, line, cursor = place or Place()
        self._top, self._cursor = (self._clamp(block), line), self._clamp(cursor)
        self.redraw()

    def redraw(self, block: int | None = None) -> None:
        """Draw one block, or all, afresh."""
        self._selection = None
        if block is None:
            self._drawn.clear()
            self._heights.clear()
        else:
            for key in [key for key in self._drawn if key[0] == block]:
                del self._drawn[key]
        self._changed()

    @property
    def count(self) -> int:
        return len(self.blocks) if self.blocks else 0

    @property
    def cursor(self) -> int:
        return self._cursor

    @property
    def place(self) -> Place:
        return Place(*self._top, self._cursor)

    @property
    def was_scrolled(self) -> bool:
        """Whether the reader has moved since the last jump."""
        return self._arrive is None

    @property
    def text_width(self) -> int:
        """What is left for blocks beside the marker and the scrollbar."""
        return max(self.size.width - (4 if self.show_cursor else 2), 1)

    @property
    def at_end(self) -> bool:
        rows = self.visible_lines()
        return not rows or rows[-1] == self._last_line()

    def lines(self, block: int) -> Lines:
        assert self.blocks is not None
        key = (block, self.text_width)
        lines = self._drawn.use(key)
        if lines is None:
            lines = self._drawn.keep(key, self.blocks.draw(*key, theme_colors(self)) or [Strip.blank(0)])
        if len(self._heights) > _MEASURED_BLOCKS:
            self._heights.clear()
        self._heights[block] = len(lines)
        return lines

    def visible_lines(self) -> list[tuple[int, int]]:
        """The block and line of each row on screen."""
        if not self._ready():
            return []
        rows = self._rows_from(*self._top)
        if len(rows) < self.size.height:  # Leave no gap at the bottom while there is more above.
            rows = self._rows_from(*self._walk(self._last_line(), 1 - self.size.height))
        self._top = rows[0]
        return rows

    # Moving

    def jump(self, block: int, line: int | Callable[[Lines], int] = 0, *, top: bool = False) -> None:
        """Put the cursor on a block and bring one of its lines, or the one that a function picks, into view.

        The line goes to the top if asked. Otherwise it stays where it is if that is well on screen, or
        comes to a third of the way down. This can be called before the view has a size.
        """
        block = self._cursor = self._clamp(block)

        def arrive() -> None:
            lines = self.lines(block)
            goal = (block, min(line(lines) if callable(line) else line, len(lines) - 1))
            if top or goal not in self.visible_lines()[:-_STEP]:
                self._top = self._walk(goal, 0 if top else -(self.size.height // 3))

        self._arrive, self._laid_out = arrive, Size()
        self._ready()
        self._changed()

    def scroll_lines(self, distance: int) -> None:
        if self._ready():
            self._top, self._arrive = self._walk(self.visible_lines()[0], distance), None
            self._pull_cursor()

    def reveal(self, most: int | None = None) -> None:
        """Scroll down just enough to show the cursor's block, or its first `most` lines."""
        if rows := self.visible_lines():
            wanted = min(len(self.lines(self._cursor)), most or self.size.height, self.size.height)
            if (last := (self._cursor, wanted - 1)) > rows[-1]:
                self._top = self._walk(last, 1 - self.size.height)
            self._changed()

    def action_step(self, direction: int) -> None:
        """To the next block, but only after the rest of this one has been scrolled into view."""
        if not (rows := self.visible_lines()):
            return
        self._arrive = None
        edge = rows[-1] if direction > 0 else rows[0]
        unseen = len(self.lines(edge[0])) - 1 - edge[1] if direction > 0 else edge[1]
        if not self.show_cursor:
            self.scroll_lines(direction)
        elif edge[0] == self._cursor and unseen:
            self.scroll_lines(direction * min(unseen, _STEP))
        else:
            self._cursor, most = self._clamp(self._cursor + direction), max(self.size.height // 3, _STEP + 1)
            if direction > 0:
                self.reveal(most)
            else:
                self._top = min(rows[0], (self._cursor, max(len(self.lines(self._cursor)) - most, 0)))
                self._changed()

    def scrolling_action(self, key: str, keymap: Keymap) -> str | None:
        """What a key does here, if it only moves. The key queue runs that at once."""
        for binding in _MOVES:
            if key in keymap.keys_of(binding) and not keymap.gives_away(key, binding):
                return binding.action
        return None

    def action_lines(self, distance: int) -> None:
        self.scroll_lines(distance)

    def action_page(self, direction: int) -> None:
        if self.at_end if direction > 0 else self._top == (0, 0):
            self._cursor = self._clamp(direction * self.count)
        self.scroll_lines(direction * max(self.size.height - 2, 1))

    def action_top(self) -> None:
        self.jump(0, top=True)

    def action_bottom(self) -> None:
        self.jump(self.count - 1, len, top=True)

    def _clamp(self, block: int) -> int:
        return max(0, min(block, self.count - 1))

    def _last_line(self) -> tuple[int, int]:
        return self.count - 1, len(self.lines(self.count - 1)) - 1

    def _walk(self, start: tuple[int, int], distance: int) -> tuple[int, int]:
        block, line = start[0], start[1] + distance
        while line < 0 < block:
            block -= 1
            line += len(self.lines(block))
        while line >= (height := len(self.lines(block))):
            if block == self.count - 1:
                return block, height - 1
            block, line = block + 1, line - height
        return block, max(line, 0)

    def _rows_from(self, block: int, line: int) -> list[tuple[int, int]]:
        rows: list[tuple[int, int]] = []
        while block < self.count and (room := self.size.height - len(rows)):
            height = len(self.lines(block))
            rows += [(block, n) for n in range(min(line, height - 1), min(height, line + room))]
            block, line = block + 1, 0
        return rows

    def _marked(self, block: int, line: int) -> bool:
        return self.blocks is not None and line >= self.blocks.margin(block)

    def _pull_cursor(self) -> None:
        rows = self.visible_lines()
        if shown := [block for block, line in rows if self._marked(block, line)]:
            self._cursor = max(shown[0], min(self._cursor, shown[-1]))
        self._changed()

    def _ready(self) -> bool:
        """Whether there is anything to lay out. At a new size, the goal of the last jump stays in view."""
        if not (self.count and self.size.width and self.size.height):
            return False
        if self._measured_width != self.text_width:
            (block, line), old_height = self._top, self._heights.get(self._top[0])
            self._measured_width, self._heights = self.text_width, {}
            if old_height:
                self._top = (block, line * len(self.lines(block)) // old_height)
        if self._laid_out != self.size:
            self._laid_out = self.size
            if self._arrive:
                self._arrive()
        return True

    def _changed(self) -> None:
        self.refresh_rows()
        self.post_message(self.Moved(self))

    # Drawing

    def draw_rows(self, frame: Frame) -> list[Strip]:
        rows, (width, height), base = self.visible_lines(), frame.inside, self.rich_style
        thumb_rows = range(0)
        if rows and not ((at_end := rows[-1] == self._last_line()) and rows[0] == (0, 0)):
            thumb_rows = Extent(self.count, self._heights).thumb(*rows[0], height, at_end)
        marker = Segment(f"{MARKER} ", self._colour("block-view--cursor"))
        thumb, gap = Segment(" ▐", self._colour("block-view--thumb")), Segment("  ")
        lines, text_width = {block: self.lines(block) for block in dict(rows)}, self.text_width
        margin = self.blocks.margin(self._cursor) if self.blocks and self._cursor in lines else 0
        drawn: list[Strip] = []
        for y, (block, line) in enumerate(rows):
            text = lines[block][line]
            if self._selection:
                text = self._selection.highlight(block, lines[block], line)
            parts = [marker if block == self._cursor and line >= margin else gap] * self.show_cursor
            parts += [*text.adjust_cell_length(text_width), thumb if y in thumb_rows else gap]
            if text_width == 1:  # There may be no room for all that.
                parts = Segment.adjust_line_length(parts, width)
            drawn.append(frame.around(Segment.apply_style(parts, base)))
        return drawn + [frame.around([Segment(" " * width, base)])] * (height - len(drawn))

    def _colour(self, component: str) -> Style:
        return Style(color=self.get_component_rich_style(component).color)

    # Events

    def on_mount(self) -> None:
        self.app.theme_changed_signal.subscribe(self, lambda _: self.redraw())

    def on_resize(self) -> None:
        self._selection = None
        self._pull_cursor()

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        event.stop()
        self.scroll_lines(_STEP)

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        event.stop()
        self.scroll_lines(-_STEP)

    def on_click(self, event: events.Click) -> None:
        spot, rows = event.get_content_offset(self), self.visible_lines()
        if spot is not None and not self._selection and spot.y < len(rows) and spot.x < self.size.width - 2:
            (self._cursor, line), self._arrive = rows[spot.y], None
            self._changed()
            self.post_message(self.Clicked(self, self._cursor, line))
            if event.chain == 2:
                self.post_message(self.DoubleClicked(self))

    def on_mouse_down(self, event: events.MouseDown) -> None:
        if self._selection:
            self._selection = None
            self.refresh_rows()
        if (spot := event.get_content_offset(self)) is None or not self._ready():
            return
        if spot.x >= self.size.width - 2:
            self._dragging = True
            self.capture_mouse()
            self.on_mouse_move(event)
        elif self.selectable and event.button == 1:
            self._anchor = self._point_at(spot)
            self.capture_mouse()

    def on_mouse_move(self, event: events.MouseEvent) -> None:
        if self._dragging and self._ready():
            self._drag_thumb(event.get_content_offset_capture(self).y)
        elif self._anchor and self._ready():
            self._select_to(self._anchor, event.get_content_offset_capture(self))

    def on_mouse_up(self) -> None:
        if self._anchor and self._selection and (text := self._selection.text(self.lines)).strip():
            copy(self, text, plural(text.count("\n") + 1, "line") if "\n" in text else "the selection")
        self._dragging, self._anchor = False, None
        self.release_mouse()

    def _drag_thumb(self, y: int) -> None:
        share = y / max(self.size.height - 1, 1)
        extent = Extent(self.count, self._heights)
        offset = max(share * (extent.total - self.size.height), 0)
        self._top, self._arrive = self._last_line() if share >= 1 else extent.locate(offset), None
        self._pull_cursor()

    def _select_to(self, anchor: Point, spot: Offset) -> None:
        if past_the_edge := min(spot.y, 0) or max(spot.y - self.size.height + 1, 0):
            self.scroll_lines(past_the_edge)
        head = self._point_at(spot)
        self._selection = Selection(anchor, head) if head != anchor and anchor.block < self.count else None
        self.refresh_rows()

    def _point_at(self, spot: Offset) -> Point:
        rows = self.visible_lines()
        if spot.y >= len(rows):
            return Point(*rows[-1], self.text_width)
        return Point(*rows[max(spot.y, 0)], spot.x - 2 * self.show_cursor)
