"""How one session looks in the list."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from rich import cells
from rich.segment import Segment
from rich.style import Style
from textual.strip import Strip

from sessionbrowser.base import dates
from sessionbrowser.base.text import one_line, plural, short_age, short_cost, short_count
from sessionbrowser.library.search.listing import Row
from sessionbrowser.model import Session
from sessionbrowser.model.search import Match
from sessionbrowser.model.status import State
from sessionbrowser.tui.shell.theme import Colors
from sessionbrowser.tui.widgets.cache import Recent
from sessionbrowser.tui.widgets.frame import ScreenRow

Spans = Sequence[tuple[int, int]]

CURSOR, MARKED, PINNED, FOLDED, UNFOLDED = "❯", "✓", "★", "▸", "▾"
STATE_COLORS = dict(zip(State, ("error", "warning", "success", "muted"), strict=True))
GUTTER = 3
DEEPEST = 5
# Columns give way, in this order, while the title has less room than this.
TITLE_ROOM = {"Msgs": 58, "Tokens": 58, "Branch": 58, "Cost": 34, "Project": 34}
PLACE_NAMES = {"prompt": "you", "assistant": "reply", "tool_input": "tool", "tool_output": "output"}
RELATION_NAMES = {"fork": "fork", "continuation": "continued"}
FOR_CONTEXT = "no match; listed for its subagent"
_NAMES_ITS_RELATION = re.compile(r"\((fork|continued)\b[^()]*\)$")
# Terminals disagree on the width of joined, tinted and variant emoji, but not on that of their first part.
_EMOJI_EXTRAS = re.compile(
    "[\ufe0e\ufe0f\u20e3\U0001f3fb-\U0001f3ff]|\u200d[\u2190-\u2bff\U0001f000-\U0001faff]"
)


@lru_cache(512)
def _label(text: str, limit: int) -> str:
    return _EMOJI_EXTRAS.sub("", one_line(text, limit))


class Column(NamedTuple):
    heading: str
    width: int
    value: Callable[[Session], str]
    sorts: tuple[str, ...] = ()  # What a click on its heading sorts by, in turn.
    on_right: bool = True


def _cost(session: Session) -> str:
    """With its subagents', as they are folded under it."""
    partial = session.cost_usd is not None and session.unpriced_models
    return short_cost(session.cost_with_subagents_usd, session.cost_estimated) + ("+" if partial else "")


PROJECT = Column("Project", 12, lambda session: _label(session.project_label, 60) or "–", on_right=False)
BRANCH = Column("Branch", 16, lambda session: _label(session.branch_label, 60), on_right=False)
AGE = Column("Age", 4, lambda session: short_age(dates.now() - session.updated), ("recent", "oldest"))
MESSAGES = Column("Msgs", 5, lambda session: short_count(session.messages), ("messages",))
TOKENS = Column(
    "Tokens", 7, lambda session: short_count(session.tokens.total if session.tokens else None), ("tokens",)
)
COST = Column("Cost", 8, _cost, ("cost",))


def _is_narrow(text: str) -> bool:
    """Rich measures a text letter by letter once it holds an ellipsis, as most snippets do."""
    return text.isascii() or text.replace("…", "").isascii()


def cell_len(text: str) -> int:
    """Of a line that is clean."""
    return len(text) if _is_narrow(text) else cells.cell_len(text)


def fit(text: str, width: int) -> str:
    """Exactly `width` cells, ending in an ellipsis if the text was cut."""
    if width <= 0:
        return ""
    if _is_narrow(text):
        return text.ljust(width) if len(text) <= width else text[: width - 1] + "…"
    return (
        cells.set_cell_size(text, width)
        if cell_len(text) <= width
        else cells.set_cell_size(text, width - 1) + "…"
    )


def title_of(session: Session) -> str:
    return _label(session.title, 300)


class RowLine(NamedTuple):
    key: str  # First, as it tells lines apart far sooner than their sessions do.
    row: Row
    spans: Spans  # In `title_of(row.session)`.
    age: str  # Here so that a line differs once its age does.
    marked: bool
    running: State | None
    current: bool
    thumb: bool


class SnippetLine(NamedTuple):
    key: str
    row: Row
    match: Match | None
    missing: Sequence[str]
    has_children: bool
    current: bool
    thumb: bool


Line = RowLine | SnippetLine


class RowPainter:
    """Draws lines for one width, theme and sort. The last two cells are a gap and the scroll bar."""

    def __init__(self, width: int, colors: Colors, sort: str, client_names: Mapping[str, str]) -> None:
        self.look = (width, colors, sort, client_names)
        self.width, self._colors, self._client_names, self._sort = width - 2, colors, client_names, sort
        self._drawn: Recent[tuple[int, type, bool], tuple[Line, Strip]] = Recent(600)
        self._client_width = max(map(cell_len, ["Client", *client_names.values()]))
        self._title_start = GUTTER + self._client_width + 2
        self._columns = [PROJECT._replace(width=max(12, min(22, width // 7))), AGE, MESSAGES, TOKENS, COST]
        if width >= 145:
            self._columns.insert(1, BRANCH)
        for heading, wanted in TITLE_ROOM.items():
            if self._title_width < wanted:
                self._columns = [c for c in self._columns if c.heading != heading or sort in c.sorts]

    @property
    def _title_width(self) -> int:
        return self.width - self._title_start - sum(column.width + 1 for column in self._columns) - 1

    def column_at(self, x: int) -> Column | None:
        edge = self._title_start + self._title_width + 1
        for column in self._columns:
            if edge <= x <= edge + column.width:
                return column
            edge += column.width + 1
        return None

    @cached_property
    def _blank(self) -> Strip:
        return self._finish([])

    @cached_property
    def heading(self) -> Strip:
        muted = self._colors.style("muted", bold=True)
        start = " " * GUTTER + fit("Client", self._client_width + 2) + fit("Title", self._title_width + 1)
        segments = [Segment(start, muted)]
        for column in self._columns:
            if self._sort in column.sorts:
                text = ("↑" if self._sort == "oldest" else "↓") + column.heading
                segments.append(Segment(_cell(column, text), self._colors.style("accent", bold=True)))
            else:
                segments.append(Segment(_cell(column, column.heading), muted))
        return self._finish(segments)

    def draw(self, line: Line | None) -> Strip:
        if line is None:
            return self._blank
        key = (id(line.row.session), type(line), line.current)
        drawn = self._drawn.use(key)
        if drawn is None or drawn[0] != line:
            segments = self._row(line) if isinstance(line, RowLine) else self._snippet(line)
            drawn = self._drawn.keep(key, (line, self._finish(segments, line.current, line.thumb)))
        return drawn[1]

    def _row(self, line: RowLine) -> list[Segment]:
        session, style = line.row.session, self._colors.style
        client = fit(self._client_names.get(session.client, session.client), self._client_width)
        values = "".join(_cell(column, column.value(session)) for column in self._columns)
        gutter = f"{CURSOR if line.current else ' '}{MARKED if line.marked else ' '} "
        return [
            Segment(gutter, style("accent", bold=True)),
            Segment(f"{client}  ", style(self._colors.client(session.client))),
            *self._title(line),
            Segment(f" {values}", style("foreground" if line.current else "muted")),
        ]

    def _snippet(self, line: SnippetLine) -> list[Segment]:
        match, style = line.match, self._colors.style
        guide = "".join("│  " if more else "   " for more in line.row.branches[-DEEPEST:])
        start = " " * self._title_start + guide + ("│ " if line.has_children else "  ")
        if not line.row.found:
            return [Segment(start, style("muted")), Segment(FOR_CONTEXT, style("muted", italic=True))]
        lacks = f"without {one_line(', '.join(line.missing), 24)}  " if line.missing else ""
        before = [Segment(start, style("muted")), Segment(lacks, style("warning", italic=True))]
        if match is None:
            return before
        place = PLACE_NAMES.get(match.kind, match.kind) + ": "
        room = self.width - len(start) - cell_len(lacks) - len(place)
        text, spans = _around_first(match.snippet, match.spans, room)
        parts = self._highlighted(fit(text, room), spans, style("foreground" if line.current else "muted"))
        return [
            *before,
            Segment(place, style("muted", italic=True)),
            *(Segment(_EMOJI_EXTRAS.sub("", part.text), part.style) for part in parts),
        ]

    def title_shows(self, row: Row, spans: Spans) -> bool:
        """Whether a match in the title is in the part of it that fits."""
        return (
            bool(spans) and cell_len(title_of(row.session)[: spans[0][1] + 1]) <= self._around_title(row)[1]
        )

    def _around_title(
        self, row: Row, running: State | None = None
    ) -> tuple[list[Segment], int, list[Segment]]:
        """What goes before the title, the room that is left for it, and what goes after."""
        session, style = row.session, self._colors.style
        before = [Segment(_guide(row.branches), style("muted"))]
        if running:
            before.append(Segment(f"{running.symbol} ", style(STATE_COLORS[running], bold=True)))
        if session.pinned:
            before.append(Segment(f"{PINNED} ", style("warning")))
        width, title = max(0, self._title_width), title_of(session)
        room = width - sum(segment.cell_length for segment in before)
        # Badges give way once they would leave the title under half of its room.
        after: list[Segment] = []
        spelled_out = sum(cell_len(text) + 1 for text, _ in _badges(row, True, running)) <= room - cell_len(
            title
        )
        for text, color in _badges(row, spelled_out, running):
            if room - cell_len(text) - 1 >= min(cell_len(title), width // 2):
                after.append(Segment(f" {text}", style(color)))
                room -= cell_len(text) + 1
        return before, room, after

    def _title(self, line: RowLine) -> list[Segment]:
        row, session, style = line.row, line.row.session, self._colors.style
        before, room, after = self._around_title(row, line.running)
        width, title = max(0, self._title_width), title_of(session)
        color = "bright" if line.current else "muted" if _is_minor(row) else "foreground"
        shown = fit(title, min(room, cell_len(title)))
        middle = self._highlighted(shown, line.spans, style(color, bold=line.current))
        return _filled([*before, *middle, *after], width, Style.null())

    def _highlighted(self, text: str, spans: Spans, plain: Style) -> Iterator[Segment]:
        done = 0
        for start, end in sorted(spans):
            if end > done:
                yield Segment(text[done:start], plain)
                yield Segment(text[max(start, done) : end], self._colors.match())
                done = end
        yield Segment(text[done:], plain)

    def _finish(self, segments: list[Segment], current: bool = False, thumb: bool = False) -> Strip:
        base = self._colors.style("foreground", on="cursor" if current else "background")
        line = [Segment(text, base + style) for text, style, _ in segments if text]
        bar = Segment("▐" if thumb else " ", self._colors.style("border", on="background"))
        return ScreenRow([*_filled(line, self.width + 1, base), bar], self.width + 2)


def _filled(segments: list[Segment], width: int, style: Style) -> list[Segment]:
    if (spare := width - sum([cell_len(segment.text) for segment in segments])) > 0:
        return [*segments, Segment(" " * spare, style)]
    return Segment.adjust_line_length(segments, width, style) if spare else segments


def _cell(column: Column, text: str) -> str:
    return " " + (text.rjust(column.width) if column.on_right else fit(text, column.width))


def _guide(branches: tuple[bool, ...]) -> str:
    if not branches:
        return ""
    *above, more = branches[-DEEPEST:]
    return "".join("│  " if line else "   " for line in above) + ("├─ " if more else "└─ ")


def _is_minor(row: Row) -> bool:
    return row.session.archived or row.session.hidden or row.session.throwaway or not row.found


def _badges(row: Row, spelled_out: bool, running: State | None) -> Iterator[tuple[str, str]]:
    session = row.session
    if running:
        yield running.label, STATE_COLORS[running]
    if row.subagents:
        count = plural(row.subagents, "subagent") if spelled_out else row.subagents
        yield f"{UNFOLDED if row.unfolded else FOLDED}{count}", "accent"
    if session.kept:
        yield "kept", "warning"
    if session.hidden:
        yield "hidden", "warning"
    if session.archived:
        yield "archived", "warning"
    # Where all is spelled out, the end of the title is in sight too.
    if session.relation and not (spelled_out and _NAMES_ITS_RELATION.search(session.title)):
        yield RELATION_NAMES.get(session.relation, session.relation), "secondary"
    for tag in session.tags:
        yield f"#{_label(tag, 20)}", "speaker-tool"


def _around_first(text: str, spans: Spans, room: int) -> tuple[str, Spans]:
    """Drop the start of a text whose first match would be cut off."""
    if not spans or cell_len(text) <= room or cell_len(text[: spans[0][1]]) < room - 4:
        return text, spans
    start = spans[0][0]
    while start and (cell_len(text[start : spans[0][0]]) < room // 3 or cell_len(text[start:]) < room - 2):
        start -= 1
    if not start:
        return text, spans
    return "…" + text[start:], [(low - start + 1, high - start + 1) for low, high in spans if low >= start]
