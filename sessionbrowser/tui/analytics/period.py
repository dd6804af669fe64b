"""The stretch of time that the analytics screen describes."""

from __future__ import annotations

from datetime import date, timedelta
from typing import NamedTuple

from sessionbrowser.base import dates
from sessionbrowser.model.search import Filters
from sessionbrowser.model.totals.periods import following, preceding, start_of

_ROLLING_DAYS = 30
_NAMES = {
    "month": ("This month", "Last month"),
    "week": ("This week", "Last week"),
    "day": ("Today", "Yesterday"),
    "rolling": (f"Last {_ROLLING_DAYS} days",),
    "year": ("This year", "Last year"),
}


class Period(NamedTuple):
    unit: str | None = None  # None leaves the dates to the list's query.
    back: int = 0  # How many such periods ago.

    def cycled(self) -> Period:
        units = [None, *_NAMES]
        return Period(units[(units.index(self.unit) + 1) % len(units)])

    def shifted(self, back: int) -> Period:
        return Period(self.unit or "month", max(self.back + back, 0))

    @property
    def name(self) -> str:
        """Empty for one that is known by its dates alone."""
        names = _NAMES.get(self.unit or "", ())
        return names[self.back] if self.back < len(names) else ""

    def narrow(self, filters: Filters) -> Filters:
        if self.unit is None:
            return filters
        if self.unit == "rolling":
            last = date.fromtimestamp(dates.now()) - timedelta(days=_ROLLING_DAYS * self.back)
            first = last - timedelta(days=_ROLLING_DAYS - 1)
        else:
            start = start_of(dates.now(), self.unit)
            for _ in range(self.back):
                start = preceding(start, self.unit)
            first, last = date.fromtimestamp(start), date.fromtimestamp(following(start, self.unit) - 1)
        return filters._replace(from_date=first.isoformat(), to_date=last.isoformat())
