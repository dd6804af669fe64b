"""Which charts each view of the analytics screen has, and how they share its space."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from sessionbrowser.charts.chart import Chart, Palette
from sessionbrowser.charts.figures import Measure
from sessionbrowser.charts.heat_map import HeatMap
from sessionbrowser.charts.tables import breakdown_table, length_table, session_table, tool_table
from sessionbrowser.charts.trend import Trend, fitting_unit
from sessionbrowser.model.totals.periods import UNIT_SECONDS
from sessionbrowser.model.totals.stats import TIMELINE_UNITS, Stats

_WIDE, _TALL = 140, 24  # The room from which more charts are shown.
_BORDER = 2
_TOP_SESSIONS = 50
MOST_BANDS = MOST_CHARTS = 3


class Band(NamedTuple):
    """Charts side by side."""

    charts: Sequence[Chart]
    height: int | None = None  # With its border. None takes what is left.


class Page(NamedTuple):
    """All that a view is drawn from."""

    stats: Stats
    by: str
    measure: Measure
    palette: Palette
    width: int
    height: int
    tilde: Callable[[str], str]

    def trend(self, unit: str) -> Chart:
        return Trend(self.stats, unit, self.measure, self.palette)

    def table(self, by: str) -> Chart:
        groups = self.stats.breakdowns[by]
        return breakdown_table(
            groups[::-1] if by in UNIT_SECONDS else groups, by, self.measure, self.palette, self.tilde
        )

    def sessions(self, most: int | None = None) -> Chart:
        return session_table(self.stats.breakdowns["session"], self.measure, self.palette, most)


def _snug(charts: Sequence[Chart], most: int) -> Band:
    return Band(charts, min(max(2, *(chart.height for chart in charts)) + _BORDER, most))


def _overview(page: Page) -> list[Band]:
    tables = [
        page.table(by)
        for by in ("project", "model", "client")[: 1 + (page.width >= 76) + (page.width >= _WIDE)]
    ]
    if page.height < _TALL:
        return [Band([page.trend(page.by)]), _snug(tables, page.height * 4 // 9)]
    lists = [page.sessions(_TOP_SESSIONS), tool_table(page.stats.tools, page.palette)][
        : 1 + (page.width >= 110)
    ]
    most = page.height * 3 // 10
    return [Band([page.trend(page.by)]), _snug(tables, most), _snug(lists, most)]


def _breakdown(page: Page) -> list[Band]:
    return [Band([page.table(page.by)])]


def _timeline(page: Page) -> list[Band]:
    calendar = HeatMap(page.stats, page.measure, page.palette)
    bands = [Band([page.trend(page.by)]), _snug([calendar], page.height - 6)]
    return bands if page.height < _TALL + 8 else [*bands, _snug([page.table(page.by)], page.height // 3)]


def _tools(page: Page) -> list[Band]:
    return [Band([tool_table(page.stats.tools, page.palette)])]


def _sessions(page: Page) -> list[Band]:
    return [Band([page.sessions()]), _snug([length_table(page.stats, page.palette)], page.height // 2)]


class View(NamedTuple):
    name: str
    bands: Callable[[Page], list[Band]]
    groupings: Sequence[str] = ()  # What its grouping key steps through.

    def first_grouping(self, stats: Stats, width: int) -> str:
        if "hour" not in self.groupings:
            return next(iter(self.groupings), "")
        unit = fitting_unit(stats, width)
        return unit if unit in self.groupings else self.groupings[-1]


VIEWS = (
    View("Overview", _overview, ("hour", "day", "week", "month")),
    View("Breakdown", _breakdown, ("project", "model", "client", "agent", "branch", "day", "week", "month")),
    View("Timeline", _timeline, TIMELINE_UNITS),
    View("Tools", _tools),
    View("Sessions", _sessions),
)
