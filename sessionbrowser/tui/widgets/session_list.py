"""The list of sessions. It draws only the rows in sight, and knows nothing of searching."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import TYPE_CHECKING

from rich.segment import Segment
from textual import events
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from sessionbrowser.model.search import Match
from sessionbrowser.tui.theme import theme_colors
from sessionbrowser.tui.widgets.session_rows import GUTTER, RowPainter, Spans

if TYPE_CHECKING:
    from sessionbrowser.library.browsing import Row

WHEEL_ROWS = 3


class SessionList(Widget, can_focus=True):
    """It scrolls by rows, not lines: whether a row has a snippet is asked only of those in sight."""

    ALLOW_SELECT = False

    class Moved(Message):
        """The cursor, or the rows in sight, may have changed."""

    class Clicked(Message):
        """`part` is "gutter" or "row"."""

        def __init__(self, part: str, twice: bool) -> None:
            super().__init__()
            self.part, self.twice = part, twice

    class HeadingClicked(Message):
        def __init__(self, sorts: Sequence[str]) -> None:
            super().__init__()
            self.sorts = sorts

    def __init__(self, client_names: Mapping[str, str]) -> None:
        super().__init__()
        self.rows: Sequence[Row] = ()
        self.cursor = 0
        self.marked: Collection[str] = ()
        self.running: Collection[str] = ()
        self.snippets: dict[str, Match | None] = {}
        self._client_names = client_names
        self._sort = "best"
        self._spans: Callable[[str], Spans] = lambda text: ()
        self._has_snippet: Callable[[Row], bool] = lambda row: False
        self._top = 0
        self._lines: list[tuple[int, bool]] = []  # For each line in sight: its row, and if it is the snippet.
        self._strips: dict[object, Strip] = {}
        self._painter: RowPainter | None = None
        self._dragging = False

    @property
    def current(self) -> Row | None:
        return self.rows[self.cursor] if self.rows else None

    @property
    def rows_with_snippets(self) -> list[Row]:
        return [self.rows[place] for place, snippet in self._lines if snippet]

    @property
    def page(self) -> int:
        return max(1, len({place for place, _ in self._lines}) - 1)

    def show(
        self,
        rows: Sequence[Row],
        cursor: int,
        *,
        steady: bool,
        sort: str,
        spans: Callable[[str], Spans],
        has_snippet: Callable[[Row], bool],
    ) -> None:
        """With `steady`, the cursor keeps its line, unless the list is at its top and can stay there."""
        self._top = max(0, cursor - (self.cursor - self._top)) if steady and self._top else 0
        self.rows, self._sort, self._spans, self._has_snippet = rows, sort, spans, has_snippet
        self._forget_drawing()
        self.move_to(cursor)

    def move_to(self, place: int) -> None:
        self.cursor = max(0, min(place, len(self.rows) - 1))
        self._scroll_rows(max(min(self._top, self.cursor), self._top_with_last(self.cursor)))

    def _scroll_rows(self, top: int) -> None:
        self._top = max(0, min(top, self._top_with_last(len(self.rows) - 1)))
        self._lines = []
        for place in range(self._top, len(self.rows)):
            if len(self._lines) >= self._room:
                break
            self._lines.append((place, False))
            if self._has_snippet(self.rows[place]):
                self._lines.append((place, True))
        if len(self._strips) > 1_000:
            self._strips.clear()
        self.refresh()
        self.post_message(self.Moved())

    @property
    def _room(self) -> int:
        """Lines below the heading. Before the first layout, a guess that is too big for nothing."""
        return max(1, (self.size.height or self.app.size.height) - 1)

    def _top_with_last(self, place: int) -> int:
        """The first row in sight when `place` is the last."""
        if place < self._room // 2 or not self.rows:
            return 0
        top, used = place, 1 + self._has_snippet(self.rows[place])
        while top and (used := used + 1 + self._has_snippet(self.rows[top - 1])) <= self._room:
            top -= 1
        return top

    def _forget_drawing(self) -> None:
        self._painter = None
        self._strips.clear()

    def redraw(self) -> None:
        self._forget_drawing()
        self.refresh()

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._forget_drawing()

    def on_resize(self) -> None:
        if self.size.height:
            self.move_to(self.cursor)

    def render_line(self, y: int) -> Strip:
        colors, width = theme_colors(self), self.size.width
        if self._painter is None or self._painter.width != width - 2:
            self._strips.clear()
            self._painter = RowPainter(width - 2, colors, self._client_names, self._sort)
        blank = colors.style("border", on="background")
        if y == 0:
            return self._painter.heading().extend_cell_length(width, blank)
        if y > len(self._lines):
            return Strip.blank(width, blank)
        place, snippet = self._lines[y - 1]
        row, current = self.rows[place], place == self.cursor
        key = row.session.key
        match, marked, running = self.snippets.get(key), key in self.marked, key in self.running
        state = (
            place,
            snippet,
            current,
            marked,
            running,
            snippet and match and match.snippet,
            self._thumb(y),
        )
        if state not in self._strips:
            if snippet:
                strip = self._painter.snippet(row, match, current=current)
            else:
                strip = self._painter.row(row, self._spans, current=current, marked=marked, running=running)
            edge = Segment(" ", colors.style(on="cursor" if current else "background"))
            self._strips[state] = Strip([*strip, edge, Segment("▐" if state[-1] else " ", blank)], width)
        return self._strips[state]

    def _thumb(self, y: int) -> bool:
        """Whether the scroll bar's thumb is on this line."""
        in_sight, room = self._lines[-1][0] - self._top + 1, self._room
        if in_sight >= len(self.rows):
            return False
        size = max(1, room * in_sight // len(self.rows))
        start = round((room - size) * self._top / (len(self.rows) - in_sight))
        return start <= y - 1 < start + size

    def on_mouse_scroll_down(self) -> None:
        self._scroll_rows(self._top + WHEEL_ROWS)

    def on_mouse_scroll_up(self) -> None:
        self._scroll_rows(self._top - WHEEL_ROWS)

    def on_mouse_down(self, event: events.MouseDown) -> None:
        at = event.get_content_offset(self)
        self._dragging = at is not None and at.x == self.size.width - 1
        if self._dragging:
            self.capture_mouse()
            self._drag(event)

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if self._dragging:
            self._drag(event)

    def on_mouse_up(self) -> None:
        self._dragging = False
        self.release_mouse()

    def _drag(self, event: events.MouseEvent) -> None:
        share = (event.get_content_offset_capture(self).y - 1) / max(1, self._room - 1)
        self._scroll_rows(round(share * self._top_with_last(len(self.rows) - 1)))

    def on_click(self, event: events.Click) -> None:
        at = event.get_content_offset(self)
        if at is None or at.x == self.size.width - 1:
            return
        if at.y == 0:
            if self._painter and (column := self._painter.column_at(at.x)) and column.sorts:
                self.post_message(self.HeadingClicked(column.sorts))
        elif at.y <= len(self._lines):
            self.move_to(self._lines[at.y - 1][0])
            self.post_message(self.Clicked("gutter" if at.x < GUTTER else "row", event.chain == 2))
