"""Hours, days, weeks, months and years on the local clock. A week starts on Monday."""

import time
from datetime import date, datetime, timedelta

# On average. `following` gives the real length.
UNIT_SECONDS = {"hour": 3_600, "day": 86_400, "week": 604_800, "month": 2_629_746, "year": 31_556_952}


def start_of(moment: float, unit: str) -> float:
    """When the period that holds `moment` began."""
    if unit == "hour":
        offset = time.localtime(moment).tm_gmtoff
        start = moment // 1 - (moment // 1 + offset) % 3_600
        # Lord Howe Island moves its clocks by half an hour.
        return start if time.localtime(start).tm_gmtoff == offset else start + 1_800
    day = date.fromtimestamp(moment)
    if unit == "week":
        day -= timedelta(days=day.weekday())
    elif unit != "day":
        day = date(day.year, day.month if unit == "month" else 1, 1)
    return datetime(day.year, day.month, day.day).timestamp()


def following(start: float, unit: str) -> float:
    """When the period after the one that began at `start` begins."""
    return start_of(start + UNIT_SECONDS[unit] * (1 if unit == "hour" else 1.2), unit)


def preceding(start: float, unit: str) -> float:
    return start_of(start - 1, unit)


def period_key(start: float, unit: str) -> str:
    """`2026-01-24` for a day or a week, `2026-01` for a month. An hour has its offset, as one may repeat."""
    if unit == "hour":
        return datetime.fromtimestamp(start).astimezone().isoformat(timespec="minutes")
    return date.fromtimestamp(start).isoformat()[: {"month": 7, "year": 4}.get(unit, 10)]
