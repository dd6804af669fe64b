"""Sessions and search hits, laid out for people."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import cycle

from rich.cells import cell_len, set_cell_size
from rich.segment import Segment, Segments
from rich.style import Style

from sessionbrowser.base import dates
from sessionbrowser.base.text import one_line, plural, short_age, short_cost, short_count
from sessionbrowser.cli.output import console, warn
from sessionbrowser.library import Library
from sessionbrowser.model import Session
from sessionbrowser.model.search import Hit, Match

_PLAIN, _DIM, _BOLD = Style(), Style(dim=True), Style(bold=True)
_FOUND = Style(color="yellow", bold=True)
_CLIENT_COLOURS = ("yellow", "green", "cyan", "blue", "magenta", "red")
_HEADINGS = ("ID", "Client", "Title", "Project", "Branch", "Age", "Msgs", "Tokens", "Cost", "With subs")
_CLIENT, _TITLE, _FOLDER, _BRANCH, _FIRST_NUMBER, _WITH_SUBAGENTS = 1, 2, 3, 4, 5, 9
_DROPPED_FIRST = (6, _BRANCH, 7, 8, _WITH_SUBAGENTS, _FOLDER)  # When the terminal is narrow.
_LEAST_TITLE, _MOST_FOLDER, _GAP = 28, 20, "  "


class _Table:
    """Rich's own `Table` measures every cell several times, and takes seconds on thousands of rows."""

    def __init__(self, library: Library, sessions: Sequence[Session], width: int) -> None:
        # A pipe gets whole ids and titles: a prefix that is unique today may not be tomorrow.
        fitted = sys.stdout.isatty()
        ids, now = library.catalog.short_ids(sessions) if fitted else {}, dates.now()
        self.rows = [_cells(library, session, ids.get(session.id, session.id), now) for session in sessions]
        colours = zip(library.clients.values(), cycle(_CLIENT_COLOURS))
        self._colours = {client.short_label: Style(color=colour) for client, colour in colours}
        columns = zip(_HEADINGS, *self.rows, strict=True)
        self._widths = {number: max(map(cell_len, cells)) for number, cells in enumerate(columns)}
        # These two are there only where they tell something.
        if not any(session.worktree for session in sessions):
            del self._widths[_BRANCH]
        if not any(session.has_subagent_costs for session in sessions):
            del self._widths[_WITH_SUBAGENTS]
        if fitted:
            self._fit(width)

    def _fit(self, width: int) -> None:
        widths = self._widths
        wanted, widths[_TITLE] = widths[_TITLE], 0
        for column in widths.keys() & {_FOLDER, _BRANCH}:
            widths[column] = min(widths[column], _MOST_FOLDER)

        def spare() -> int:
            return width - sum(widths.values()) - len(_GAP) * (len(widths) - 1)

        for column in _DROPPED_FIRST:
            if spare() < min(wanted, _LEAST_TITLE):
                widths.pop(column, None)
        widths[_TITLE] = max(5, min(wanted, spare()))

    def line(self, cells: Sequence[str], style: Style | None = None) -> Iterator[Segment]:
        for column, width in self._widths.items():
            text = _cut(cells[column], width)
            padding = " " * (width - cell_len(text))
            own = self._colours.get(text) if column == _CLIENT else _PLAIN if column == _TITLE else _DIM
            padded = padding + text if column >= _FIRST_NUMBER else text + padding
            yield Segment(_GAP * bool(column) + padded, style or own)
        yield Segment.line()


def _cells(library: Library, session: Session, id: str, now: float) -> tuple[str, ...]:
    title_says_it = session.relation and f"({session.relation[:7]}" in session.title  # As ours do.
    marks = [
        None if title_says_it else session.relation,
        "archived" * session.archived,
        "hidden" * session.hidden,
        "kept" * session.kept,
        "pinned" * session.pinned,
    ]
    title = " ".join([session.title, *(f"#{tag}" for tag in session.tags), *(f"({m})" for m in marks if m)])
    return (
        one_line(id),
        library.clients[session.client].short_label,
        one_line(title),
        one_line(session.project_label),
        one_line(session.branch_label),
        short_age(now - session.updated),
        f"{session.messages:,}",
        short_count(session.tokens.total if session.tokens else None),
        short_cost(session.cost_usd, session.cost_estimated),
        short_cost(session.cost_with_subagents_usd, session.cost_estimated),
    )


def _cut(text: str, width: int) -> str:
    return text if cell_len(text) <= width else set_cell_size(text, max(0, width - 1)) + "…"


def _print(segments: Iterable[Segment]) -> None:
    console().print(Segments(segments), crop=False)


def print_sessions(library: Library, sessions: Sequence[Session]) -> None:
    if not sessions:
        warn("No session matches." if library.catalog.count() else _NOTHING_FOUND)
        return
    table = _Table(library, sessions, console().width)
    _print([*table.line(_HEADINGS, _BOLD), *(segment for row in table.rows for segment in table.line(row))])


_NOTHING_FOUND = "No sessions were found. `sessionbrowser doctor` says where it looked."


def print_hits(library: Library, hits: Sequence[Hit]) -> None:
    if not hits:
        print_sessions(library, [])
        return
    width = console().width if sys.stdout.isatty() else 1_000
    table = _Table(library, [hit.session for hit in hits], width)
    segments = list(table.line(_HEADINGS, _BOLD))
    for row, hit in zip(table.rows, hits, strict=True):
        segments += table.line(row)
        for typed, found in hit.corrections.items():
            segments += _remark(f"found “{found}” for “{typed}”", width)
        if hit.missing:
            segments += _remark(f"without {', '.join(hit.missing)}", width)
        for match in hit.matches:
            if match.kind != "title":
                segments += _match_lines(match, width)
        if hit.more_matches:
            more = plural(hit.more_matches, "more match", "more matches")
            segments += _remark(f"{more}: add --session {row[0]}", width)
        if hit.family:
            ids = ", ".join(row[0] for row in _Table(library, hit.family, width).rows)
            segments += _remark(f"also in its family: {ids}", width)
    _print(segments)


def _remark(text: str, width: int) -> list[Segment]:
    return [Segment(_cut(f"    {one_line(text)}", width), _DIM), Segment.line()]


def _match_lines(match: Match, width: int) -> Iterator[Segment]:
    label = f"    turn {match.turn} {match.kind.replace('_', ' ')}  "
    room = width - len(label)
    text, first = match.snippet, match.spans[0] if match.spans else (0, 0)
    skipped = max(0, first[0] - 8) if cell_len(text[: first[1]]) >= room else 0
    text = _cut("…" + text[skipped + 1 :] if skipped else text, room)
    yield Segment(label, _DIM)
    position = 0
    for start, end in match.spans:
        yield Segment(text[position : start - skipped])
        yield Segment(text[start - skipped : end - skipped], _FOUND)
        position = end - skipped
    yield from (Segment(text[position:]), Segment.line())
    for message in match.context:
        said = f"{message.tool.name} {message.tool.input_text()}" if message.tool else message.text
        yield from (
            Segment(_cut(f"      {message.role:9}  {one_line(said, 300)}", width), _DIM),
            Segment.line(),
        )
