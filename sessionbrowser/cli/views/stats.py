"""Totals and a session's facts, as charts."""

from sessionbrowser.base.text import one_line
from sessionbrowser.charts.chart import Palette
from sessionbrowser.charts.figures import MEASURES, best_measure
from sessionbrowser.charts.reports import stats_report, timeline_report
from sessionbrowser.charts.session_info import session_info
from sessionbrowser.cli.output import console, warn
from sessionbrowser.library import Library
from sessionbrowser.model.totals.info import SessionInfo
from sessionbrowser.model.totals.stats import Stats

_WIDEST = 140


def print_info(library: Library, found: SessionInfo) -> None:
    out = console()
    out.width = min(out.width, 100)
    out.print(one_line(found.session.title), style="bold", end="\n\n")
    out.print(session_info(found, Palette(), library.environment.tilde))


def print_report(found: Stats, measure: str | None, *, timeline: bool) -> None:
    if not found.total.sessions:
        warn("There are no sessions to count. Widen the filters, or see `sessionbrowser doctor`.")
        return
    drawn = next((one for one in MEASURES if one.name.lower() == measure), best_measure([found.total]))
    out = console()
    out.width = min(out.width, _WIDEST)
    palette = Palette()
    for part in (
        timeline_report(found, drawn, palette) if timeline else stats_report(found, drawn, palette, out.width)
    ):
        out.print(part)
