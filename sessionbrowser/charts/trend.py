"""One column for each hour, day, week or month, with both axes."""

import math
from collections.abc import Sequence
from datetime import datetime

from rich.text import Text

from sessionbrowser.charts.chart import Chart, Mark, Palette, fit, keys_of
from sessionbrowser.charts.figures import Measure, caption, group_name
from sessionbrowser.model.totals.periods import UNIT_SECONDS, following, preceding, start_of
from sessionbrowser.model.totals.stats import Group, Stats

_EIGHTHS = " ▁▂▃▄▅▆▇█"
_WIDEST_COLUMN = 9
_TICK_SPACING = 8


class Trend(Chart):
    """Idle periods keep their place on the axis, but the cursor skips them."""

    height = 10

    def __init__(self, stats: Stats, unit: str, measure: Measure, palette: Palette) -> None:
        groups = stats.breakdowns[unit]
        self._first, self._last = (start_of(moment, unit) for moment in _span(stats, groups))
        self.title = f"{measure.name} by {unit}"
        self.unit, self.measure, self.palette = unit, measure, palette
        self.marks = [
            Mark(group_name(group, unit), keys_of(group.sessions), caption(group)) for group in groups
        ]
        self.start = max(len(groups) - 1, 0)
        self._times = [group.time or 0.0 for group in groups]
        self._values = [measure.of(group) for group in groups]
        self._mark_of = {time: index for index, time in enumerate(self._times)}
        self._open_start = stats.since is None  # Then the idle time before it may fill the axis.
        self._slots: list[float] = []  # When each column that was drawn starts.
        self._left, self._pitch = 0, 1

    def draw(self, width: int, height: int, cursor: int | None = None) -> list[Text]:
        if not self.marks:
            return []
        rows = max(height - 2, 1)
        row_value, ticks = self._scale(rows)
        self._left = max(map(len, ticks.values())) + 3
        self._place(max(width - self._left - 1, 1), cursor)
        marks = [self._mark_of.get(slot) for slot in self._slots]
        thickness = self._pitch - (self._pitch > 1)
        lines = []
        for row in range(rows, 0, -1):
            axis = f"{ticks[row]} ┤" if row in ticks else "│"
            line = Text.assemble((axis.rjust(self._left), self.palette.muted))
            for mark in marks:
                value = 0 if mark is None else self._values[mark]
                eighths = max(round(value / row_value * 8), value > 0) - (row - 1) * 8
                block = _EIGHTHS[max(0, min(eighths, 8))] * thickness
                style = self.palette.accent if mark == cursor else self.palette.bar
                line.append(block.rjust(self._pitch), style if eighths > 0 else None)
            lines.append(line)
        lines += self._time_axis(ticks[0], width, marks.index(cursor) if cursor is not None else None)
        return [fit(line, width) for line in lines[:height]]

    def _scale(self, rows: int) -> tuple[float, dict[int, str]]:
        """What one row is worth, and the round numbers that label the top edges of some rows."""
        largest, smallest = max(self._values), self.measure.smallest_step
        choices = []
        for spacing in range(min(2, rows), min(max(rows // 3, 4), rows) + 1):
            least = max(largest * spacing / rows, smallest)
            power = 10 ** math.floor(math.log10(least))
            step = min(size * power for size in (1, 2, 3, 4, 5, 10) if size * power >= least)
            choices.append((step / spacing, spacing, step))
        row_value, spacing, step = min(choices)
        return row_value, {
            row: self.measure.tick(row // spacing * step) for row in range(0, rows + 1, spacing)
        }

    def _place(self, room: int, cursor: int | None) -> None:
        """Choose the columns: the latest that fit, moved no further than it takes to show the cursor."""
        first, last = self._first, self._last
        periods = round((last - first) / UNIT_SECONDS[self.unit]) + 1
        self._pitch = max(1, min(room // periods, _WIDEST_COLUMN))
        count = room // self._pitch
        end = self._slots[-1] if self._slots else self._times[-1]
        chosen = None if cursor is None else self._times[cursor]
        slots = [max(end, chosen or end)]
        while len(slots) < count and slots[-1] > first:
            slots.append(preceding(slots[-1], self.unit))
        slots = [chosen] if chosen is not None and chosen < slots[-1] else slots[::-1]
        while len(slots) < count and slots[-1] < last:
            slots.append(following(slots[-1], self.unit))
        while len(slots) < count and self._open_start:
            slots.insert(0, preceding(slots[0], self.unit))
        self._slots = slots

    def _time_axis(self, zero: str, width: int, chosen: int | None) -> list[Text]:
        """The axis, with an arrow at an end that hides more, and the dates below it."""
        room, middle = max(width - self._left - 1, 1), self._pitch // 2
        rule, names = ["─"] * room, " " * (self._left - 1)
        previous, free_from = None, 0
        for index, slot in enumerate(self._slots):
            x, moment = index * self._pitch + middle, datetime.fromtimestamp(slot)
            name = self._tick_name(moment, previous)
            begin = max(self._left + x - len(name) // 2, 0)
            clear = previous is None or (begin > len(names) + 1 and x >= free_from)
            if name and clear and begin + len(name) <= width:
                rule[x], names, previous = "┬", names[:begin].ljust(begin) + name, moment
                free_from = x + _TICK_SPACING
        earlier, later = self._slots[0] > self._times[0], self._slots[-1] < self._times[-1]
        corner = f"{zero} {'◂' if earlier else '└'}".rjust(self._left)
        if chosen is not None:
            rule[chosen * self._pitch + middle] = "▲"
        axis = Text.assemble((corner + "".join(rule) + "▸" * later, self.palette.muted))
        if chosen is not None:
            at = axis.plain.index("▲")
            axis.stylize(f"not dim {self.palette.accent}", at, at + 1)
        return [axis, Text(names, self.palette.muted)]

    def _tick_name(self, moment: datetime, previous: datetime | None) -> str:
        if self.unit == "month":
            return f"{moment:%b}" if previous and previous.year == moment.year else f"{moment:%b %Y}"
        day = f"{moment:%b} {moment.day}"
        if self.unit != "hour":
            return day if not previous or previous.year == moment.year else f"{day} {moment.year}"
        if self._pitch < 4 and moment.hour % (12 // self._pitch):
            return ""
        if previous and previous.date() == moment.date():
            return f"{moment:%H:%M}"
        return f"{day} {moment:%H:%M}" if moment.hour else day

    def mark_at(self, x: int, y: int) -> int | None:
        index = (x - self._left) // self._pitch
        return self._mark_of.get(self._slots[index]) if 0 <= index < len(self._slots) else None

    def step(self, cursor: int, right: int, down: int) -> int:
        return self.nearest(cursor + right)


def _span(stats: Stats, groups: Sequence[Group]) -> tuple[float, float]:
    """The range that was asked for, if it has both ends; else from the first activity to the last."""
    if stats.since is not None and stats.until is not None:
        return stats.since, stats.until
    return (groups[0].time or 0.0, groups[-1].time or 0.0) if groups else (0.0, 0.0)


def fitting_unit(stats: Stats, width: int) -> str:
    """The shortest period at which a chart this wide shows everything. `stats` needs the days."""
    first, last = _span(stats, stats.breakdowns["day"])
    if last - first < UNIT_SECONDS["day"] * 1.1:
        return "hour"
    return next(
        (unit for unit in ("day", "week") if (last - first) / UNIT_SECONDS[unit] < width - 14), "month"
    )
