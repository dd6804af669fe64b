import pytest
from hypothesis import given
from hypothesis import strategies as st

from sessionbrowser.charts.chart import Palette
from sessionbrowser.charts.figures import COST, MEASURES, percent
from sessionbrowser.charts.heat_map import HeatMap
from sessionbrowser.charts.tables import breakdown_table, length_table, session_table, tool_table
from sessionbrowser.charts.trend import Trend
from sessionbrowser.model import Tokens
from sessionbrowser.model.totals.periods import UNIT_SECONDS, following, preceding, start_of
from sessionbrowser.model.totals.stats import BREAKDOWNS, Durations, Group, Stats
from tests.support.counted import DAY, add_busy_weeks
from tests.support.home import START

PALETTE = Palette()


def daily(*costs):
    """Stats with these costs on the days from START. None is an idle day."""
    days = [
        Group("", (), 1, Tokens(1), cost, time=start_of(START + number * DAY, "day"))
        for number, cost in enumerate(costs)
        if cost is not None
    ]
    return Stats(Group(None), "day", {"day": days}, (), Durations())


def drawn(chart, width, height, cursor=None):
    return [line.plain.rstrip() for line in chart.draw(width, height, cursor)]


def test_every_chart_fits_any_room_and_a_click_finds_the_cursor(home):
    add_busy_weeks(home)
    home.add_session("Long ago", start=START - 900 * DAY)
    stats = home.library().stats(also=BREAKDOWNS)

    @given(st.integers(1, 220), st.integers(1, 40), st.sampled_from(MEASURES), st.integers(0, 30))
    def check(width, height, measure, cursor):
        charts = [Trend(stats, unit, measure, PALETTE) for unit in ("hour", "day", "week", "month")]
        charts += [breakdown_table(stats.breakdowns[by], by, measure, PALETTE) for by in ("day", "model")]
        charts += [HeatMap(stats, measure, PALETTE), tool_table(stats.tools, PALETTE)]
        charts += [session_table(stats.breakdowns["session"], measure, PALETTE), length_table(stats, PALETTE)]
        for chart in charts:
            for chosen in (chart.nearest(cursor), chart.start):
                lines = chart.draw(width, height, chosen)
                assert len(lines) <= height and all(line.cell_len == width for line in lines)
                if width >= 30 and height >= 8:
                    ((x, y),) = [
                        (x, y) for y, line in enumerate(lines) for x, c in enumerate(line.plain) if c in "❯▲"
                    ]
                    assert chart.mark_at(x, y) == chosen

    check()


def test_a_trend_is_drawn_to_the_scale_of_its_axis():
    assert drawn(Trend(daily(4, None, 0.5, 0.0001, 2), "day", COST, PALETTE), 21, 6, 1) == [
        " $4 ┤ ██",
        "    │ ██",
        " $2 ┤ ██          ██",
        "    │ ██    ▄▄ ▁▁ ██",
        " $0 └─┬─────▲──┬────",
        "    Mar 2    Mar 5",
    ]


def test_a_trend_that_does_not_fit_says_which_end_is_hidden():
    trend = Trend(daily(*[1] * 100), "day", COST, PALETTE)
    latest, earliest = drawn(trend, 40, 6)[-2], drawn(trend, 40, 6, 0)[-2]
    assert ("◂" in latest, "▸" in latest, "◂" in earliest, "▸" in earliest) == (True, False, False, True)


def test_the_calendar_s_cursor_moves_by_day_and_by_week():
    calendar = HeatMap(daily(1, 2, *[None] * 12, 3, 4), COST, PALETTE)
    assert [calendar.step(1, *arrow) for arrow in ((0, -1), (0, 1), (1, 0), (-1, 0))] == [0, 1, 3, 1]


def test_projects_of_the_same_name_are_told_apart():
    groups = [Group(path) for path in ("/a/work/site", "/a/home/site", "C:\\code\\api", "/", None)]
    names = [mark.name for mark in breakdown_table(groups, "project", COST, PALETTE).marks]
    assert names == ["work/site", "home/site", "api", "/", "(no project)"]


def test_a_share_is_never_rounded_to_nothing_or_to_all():
    assert [percent(share) for share in (None, 0, 0.001, 0.999, 1)] == ["–", "0%", "<1%", ">99%", "100%"]


@pytest.mark.parametrize(
    "zone", ["Europe/Berlin", "Asia/Kathmandu", "Australia/Lord_Howe", "America/Santiago"]
)
@pytest.mark.parametrize("unit", UNIT_SECONDS)
def test_periods_follow_each_other_without_gap_or_overlap(time_zone, zone, unit):
    time_zone(zone)
    start = start_of(START, unit)
    while start < START + 250 * DAY:
        end = following(start, unit)
        assert (start_of(start, unit), preceding(end, unit)) == (start, start)
        start = end
