"""What `list`, `search` and `stats` do. It needs no click, so that `shortcut` can call it too."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from sessionbrowser.cli.output import console, open_library, print_json, warn

if TYPE_CHECKING:
    from sessionbrowser.library import Library
    from sessionbrowser.model.search import Filters
    from sessionbrowser.model.stats import Stats

_WIDEST = 140


def list_sessions(
    filters: Filters, everything: bool = False, limit: int | None = None, as_json: bool = False
) -> None:
    library = open_library()
    sessions = library.sessions(filters, all=everything, limit=limit)
    if as_json:
        print_json([session.to_json() for session in sessions])
    else:
        from sessionbrowser.cli.listing import print_sessions

        print_sessions(library, sessions)


def search(
    query: Sequence[str],
    filters: Filters,
    session: str | None = None,
    case_sensitive: bool = False,
    context: int = 0,
    limit: int | None = None,
    as_json: bool = False,
) -> None:
    library, typed = open_library(), " ".join(query)
    hits = library.search(
        typed, filters, session=session, case_sensitive=case_sensitive, context=context, limit=limit
    )
    for note in library.query_notes(typed):
        warn(note)
    if as_json:
        print_json([hit.to_json() for hit in hits])
    else:
        from sessionbrowser.cli.listing import print_hits

        print_hits(library, hits)


def stats(
    filters: Filters,
    query: str = "",
    session: str | None = None,
    by: str = "day",
    measure: str | None = None,
    as_json: bool = False,
) -> None:
    from sessionbrowser.model.stats import BREAKDOWNS

    library = library_for(query)
    found = library.stats(filters, query=query, session=session, by=by, also=() if as_json else BREAKDOWNS)
    if as_json:
        print_json(found.to_json())
    else:
        print_report(found, measure, timeline=False)


def library_for(query: str) -> Library:
    library = open_library()
    for note in library.query_notes(query) if query else ():
        warn(note)
    return library


def print_report(found: Stats, measure: str | None, *, timeline: bool) -> None:
    if not found.total.sessions:
        warn("There are no sessions to count. Widen the filters, or see `sessionbrowser doctor`.")
        return
    from sessionbrowser.charts.chart import Palette
    from sessionbrowser.charts.figures import MEASURES, best_measure
    from sessionbrowser.charts.reports import stats_report, timeline_report

    drawn = next((one for one in MEASURES if one.name.lower() == measure), best_measure([found.total]))
    out = console()
    out.width = min(out.width, _WIDEST)
    palette = Palette()
    for part in (
        timeline_report(found, drawn, palette) if timeline else stats_report(found, drawn, palette, out.width)
    ):
        out.print(part)
