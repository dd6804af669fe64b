"""The list of sessions. It draws only the rows in sight, and knows nothing of searching."""

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cache
from itertools import zip_longest

from textual import events
from textual.geometry import Region
from textual.message import Message
from textual.strip import Strip

from sessionbrowser.base import dates
from sessionbrowser.base.text import short_age
from sessionbrowser.library.search.listing import Row
from sessionbrowser.library.search.results import Results
from sessionbrowser.model.search import Match
from sessionbrowser.model.status import State
from sessionbrowser.tui.sessions.rows import (
    GUTTER,
    Line,
    RowLine,
    RowPainter,
    SnippetLine,
    Spans,
    title_of,
)
from sessionbrowser.tui.shell.host import theme_colors
from sessionbrowser.tui.widgets.frame import Frame, Framed

WHEEL_ROWS = 3


class SessionList(Framed, can_focus=True):
    """It scrolls by rows, not lines: whether a row has a snippet is asked only of those in sight."""

    ALLOW_SELECT = False
    FOCUS_ON_CLICK = False  # Or the letters typed after a click would be taken for commands.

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
        self.running: Mapping[str, State] = {}
        self.snippets: dict[str, Match | None] = {}
        self._every_client_name = client_names
        self._client_names: dict[str, str] = {}  # Of those seen so far, so that the column is no wider.
        self._sort = "best"
        self._spans: Callable[[str], Spans] | None = None
        self._has_every_word: Callable[[str], bool] | None = None
        self._found: Results | None = None
        self._top = 0
        self._places: list[tuple[int, bool]] = []  # For each line: its row, and whether it is the snippet.
        self._lines: list[Line] = []
        self._painter: RowPainter | None = None
        self._dragging = False

    @property
    def current(self) -> Row | None:
        return self.rows[self.cursor] if self.rows else None

    @property
    def rows_with_snippets(self) -> list[Row]:
        return [self.rows[place] for place, snippet in self._places if snippet and self.rows[place].found]

    @property
    def page(self) -> int:
        return max(1, len({place for place, _ in self._places}) - 1)

    def show(
        self,
        rows: Sequence[Row],
        cursor: int,
        *,
        steady: bool,
        sort: str,
        found: Results | None,
    ) -> None:
        """`found` is the search, if it has words to show.

        With `steady`, the cursor keeps its line, unless the list is at its top and can stay there.
        """
        self._top = max(0, cursor - (self.cursor - self._top)) if steady and self._top else 0
        if new := {row.session.client for row in rows} - self._client_names.keys():
            names = {client: self._every_client_name.get(client, client) for client in new}
            self._client_names = self._client_names | names
        if new or sort != self._sort:
            self.refresh()
        self.rows, self._sort, self._spans = rows, sort, cache(found.spans) if found else None
        self._found = found
        self._has_every_word = cache(found.has_every_word) if found else None
        self._choose_painter()
        self.move_to(cursor)

    def move_to(self, place: int) -> None:
        self.cursor = max(0, min(place, len(self.rows) - 1))
        self._scroll_rows(max(min(self._top, self.cursor), self._top_with_last(self.cursor)))

    def _scroll_rows(self, top: int) -> None:
        self._top = max(0, min(top, self._top_with_last(len(self.rows) - 1)))
        room, self._places = self._room, []
        for place in range(self._top, len(self.rows)):
            if len(self._places) >= room:
                break
            self._places.append((place, False))
            if self._has_snippet(self.rows[place]):
                self._places.append((place, True))
        self.redraw()
        self.post_message(self.Moved())

    @property
    def _room(self) -> int:
        """Lines below the heading. Before the first layout, as many as there could be."""
        return max(1, (self.size.height or self.app.size.height) - 1)

    def _top_with_last(self, place: int) -> int:
        """The first row in sight when `place` is the last."""
        room = self._room
        if place < room // 2 or not self.rows:
            return 0
        top, used = place, 1 + self._has_snippet(self.rows[place])
        while top and (used := used + 1 + self._has_snippet(self.rows[top - 1])) <= room:
            top -= 1
        return top

    def _title_spans(self, row: Row) -> Spans:
        return self._spans(title_of(row.session)) if self._spans else ()

    def _has_snippet(self, row: Row) -> bool:
        if not row.found:
            return True  # To say why it is listed.
        if self._has_every_word is None or self._painter is None:
            return False
        shown = self._painter.title_shows(row, self._title_spans(row))
        return not (shown and self._has_every_word(title_of(row.session)))

    def redraw(self) -> None:
        """Repaint just the lines that now differ: most keys change a few, and a whole repaint is slow."""
        thumb, width, before = self._thumb(), self.size.width, self._lines
        self._lines = [
            self._line(place, snippet, y in thumb) for y, (place, snippet) in enumerate(self._places)
        ]
        pairs = enumerate(zip_longest(before, self._lines), start=1)
        if changed := [Region(0, y, width, 1) for y, (old, new) in pairs if old != new]:
            self.refresh_rows(*changed)

    def _line(self, place: int, is_snippet: bool, thumb: bool) -> Line:
        row, current = self.rows[place], place == self.cursor
        session, key = row.session, row.session.key
        if is_snippet:
            below = self.rows[place + 1].branches if place + 1 < len(self.rows) else ()
            has_children = len(below) > len(row.branches)
            missing = self._found.missing(session) if self._found else ()
            return SnippetLine(key, row, self.snippets.get(key), missing, has_children, current, thumb)
        age, spans = short_age(dates.now() - session.updated), self._title_spans(row)
        return RowLine(key, row, spans, age, key in self.marked, self.running.get(key), current, thumb)

    def _thumb(self) -> range:
        """The lines that the scroll bar's thumb is on."""
        in_sight, room = self._places[-1][0] - self._top + 1 if self._places else 0, self._room
        if in_sight >= len(self.rows):
            return range(0)
        size = max(1, room * in_sight // len(self.rows))
        start = round((room - size) * self._top / (len(self.rows) - in_sight))
        return range(start, start + size)

    def on_resize(self) -> None:
        if self.size.height:
            self._choose_painter()
            self.move_to(self.cursor)

    def _choose_painter(self) -> RowPainter:
        look = (self.size.width or self.app.size.width, theme_colors(self), self._sort, self._client_names)
        if self._painter is None or self._painter.look != look:
            self._painter = RowPainter(*look)
        return self._painter

    def draw_rows(self, frame: Frame) -> list[Strip]:
        """It has no border or padding."""
        painter, room = self._choose_painter(), frame.inside.height - 1
        lines = [*self._lines, *[None] * room][:room]
        return [painter.heading, *map(painter.draw, lines)]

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
        elif at.y <= len(self._places):
            self.move_to(self._places[at.y - 1][0])
            self.post_message(self.Clicked("gutter" if at.x < GUTTER else "row", event.chain == 2))
