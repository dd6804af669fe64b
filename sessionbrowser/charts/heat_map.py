"""A calendar with one column for each week, fuller where more happened."""

from bisect import bisect_right
from datetime import date, timedelta

from rich.text import Text

from sessionbrowser.charts.chart import Chart, Mark, Palette, fit, keys_of
from sessionbrowser.charts.figures import Measure, caption, group_name
from sessionbrowser.model.totals.stats import Stats

_SHADES = "▂▃▅▇"
_WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
_LEFT, _LEGEND = 5, 10
_YEAR = 53  # Weeks.


class HeatMap(Chart):
    """Each shade holds a quarter of the active days, so that one huge day does not flatten the rest."""

    height = 8

    def __init__(self, stats: Stats, measure: Measure, palette: Palette) -> None:
        days = stats.breakdowns["day"]
        self._since = None if stats.since is None else date.fromtimestamp(stats.since)
        self.title, self.palette = f"{measure.name} calendar", palette
        self.marks = [Mark(group_name(day, "day"), keys_of(day.sessions), caption(day)) for day in days]
        self.start = max(len(days) - 1, 0)
        self._dates = [date.fromtimestamp(day.time or 0.0) for day in days]
        self._mark_of = {day: index for index, day in enumerate(self._dates)}
        values = [measure.of(day) for day in days]
        ranked = sorted(values)
        self._levels = [(bisect_right(ranked, v) * 4 - 1) // len(ranked) if v else 0 for v in values]
        self._mondays: list[date] = []
        self._pitch = 2

    def draw(self, width: int, height: int, cursor: int | None = None) -> list[Text]:
        if not self.marks:
            return []
        palette = self.palette
        self._place(width - _LEFT - _LEGEND, cursor)
        thickness = self._pitch - 1
        cells = [Text(shade * thickness, style) for shade, style in zip(_SHADES, palette.heat, strict=True)]
        legend = [Text(), Text("more", palette.muted), *cells[::-1], Text("less", palette.muted)]
        lines = [Text(self._months(), palette.muted)]
        for weekday, name in enumerate(_WEEKDAYS):
            line = Text.assemble((f" {name}", palette.muted))
            for monday in self._mondays:
                day = monday + timedelta(days=weekday)
                mark = self._mark_of.get(day)
                if mark is None:
                    idle = (self._since or day) <= day < self._dates[-1]
                    line.append(" " + ("·" * idle).ljust(thickness), palette.muted)
                elif mark == cursor:
                    line.append("❯" + cells[self._levels[mark]].plain, palette.accent)
                else:
                    line.append(" ").append(cells[self._levels[mark]])
            lines.append(line + Text(" " * 5) + legend[weekday])
        return [fit(line, width) for line in lines[:height]]

    def _place(self, room: int, cursor: int | None) -> None:
        """Choose the weeks: up to the last active one, unless the cursor is further back."""
        last = _monday(self._dates[-1])
        weeks = (last - _monday(self._since or self._dates[0])).days // 7 + 1
        self._pitch = 3 if min(weeks, _YEAR) * 3 <= room else 2
        count = max(1, min(room // self._pitch, weeks if self._since else max(weeks, _YEAR)))
        end = self._mondays[-1] if self._mondays else last
        if cursor is not None:
            chosen = _monday(self._dates[cursor])
            end = min(max(end, chosen), chosen + timedelta(weeks=count - 1))
        self._mondays = [end - timedelta(weeks=back) for back in range(count - 1, -1, -1)]

    def _months(self) -> str:
        line = "  ◂" if self._mondays[0] > self._dates[0] else ""
        for index, monday in enumerate(self._mondays):
            sunday, x = monday + timedelta(days=6), _LEFT + index * self._pitch
            has_room = index == 0 and (sunday.day <= 21 or len(self._mondays) < 3)  # Before the next month.
            if (sunday.day <= 7 or has_room) and x > len(line):
                line = line.ljust(x) + sunday.strftime("%Y" if sunday.month == 1 else "%b")
        return line

    def mark_at(self, x: int, y: int) -> int | None:
        week = (x - _LEFT + 1) // self._pitch
        if not (0 <= week < len(self._mondays) and 1 <= y <= 7):
            return None
        return self._mark_of.get(self._mondays[week] + timedelta(days=y - 1))

    def step(self, cursor: int, right: int, down: int) -> int:
        """Up and down stay in the week; left and right go to the nearest active day of another."""
        here = self._dates[cursor]
        if down:
            there = self.nearest(cursor + down)
            return there if abs(down) > 1 or _monday(self._dates[there]) == _monday(here) else cursor
        beyond = [
            (weeks, abs(day.weekday() - here.weekday()), index)
            for index, day in enumerate(self._dates)
            if (weeks := (_monday(day) - _monday(here)).days * right) > 0
        ]
        return min(beyond)[2] if beyond else cursor


def _monday(day: date) -> date:
    return day - timedelta(days=day.weekday())
