"""What the `stats` and `timeline` commands print, from stats with every breakdown."""

from collections.abc import Iterator

from rich.console import RenderableType
from rich.text import Text

from sessionbrowser.charts.chart import Chart, Palette
from sessionbrowser.charts.figures import Measure
from sessionbrowser.charts.heat_map import HeatMap
from sessionbrowser.charts.tables import breakdown_table, length_table, session_table, tool_table
from sessionbrowser.charts.totals import caveats, range_text, totals
from sessionbrowser.charts.trend import Trend, fitting_unit
from sessionbrowser.model.totals.periods import UNIT_SECONDS
from sessionbrowser.model.totals.stats import Stats

_TOP_SESSIONS = 5


def stats_report(stats: Stats, measure: Measure, palette: Palette, width: int) -> Iterator[RenderableType]:
    yield from _summary(stats, palette)
    if stats.by in UNIT_SECONDS:
        unit = max(stats.by, fitting_unit(stats, width), key=UNIT_SECONDS.__getitem__)
        if len(stats.breakdowns[unit]) > 1:
            yield from _titled(Trend(stats, unit, measure, palette))
    for by in dict.fromkeys((stats.by, "model")):
        yield from _titled(breakdown_table(stats.breakdowns[by], by, measure, palette))
    yield from _titled(tool_table(stats.tools, palette))
    if len(stats.total.sessions) > 1:
        yield from _titled(session_table(stats.breakdowns["session"], measure, palette, _TOP_SESSIONS))
    yield from _titled(length_table(stats, palette))


def timeline_report(stats: Stats, measure: Measure, palette: Palette) -> Iterator[RenderableType]:
    yield from _summary(stats, palette)
    yield from _titled(Trend(stats, stats.by, measure, palette))
    yield from _titled(HeatMap(stats, measure, palette))
    yield from _titled(breakdown_table(stats.groups, stats.by, measure, palette))


def _summary(stats: Stats, palette: Palette) -> Iterator[RenderableType]:
    yield Text.assemble(
        ("Totals", palette.strong), (f"  {range_text(stats.since, stats.until)}", palette.muted)
    )
    yield totals(stats, palette)
    if notes := caveats(stats.total, palette):
        yield notes


def _titled(chart: Chart) -> Iterator[RenderableType]:
    if chart.marks:
        yield Text()
        note = f"  {chart.note}" if chart.note else ""
        yield Text.assemble((chart.title, chart.palette.strong), (note, chart.palette.muted))
        yield chart
