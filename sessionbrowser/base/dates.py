"""Times are Unix seconds everywhere inside. This is where they meet people and JSON."""

import re
import time
import unicodedata
from datetime import UTC, date, datetime, timedelta

from sessionbrowser.errors import UsageError

_FORMS = "Use 2026-01-24, 2026-01, an ISO time, today, yesterday, friday, last week, 3d or 2w."
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()
_MONTHS = "january february march april may june july august september october november december".split()
_EARLIEST, _LATEST = datetime(1970, 1, 4), datetime(3000, 1, 1)
_DAYS_IN = {"d": 1, "w": 7, "mo": 30, "y": 365}


def now() -> float:
    """The one clock. Call it as `dates.now()`, so that a test or a screenshot can fix it."""
    return time.time()


def iso(moment: float | None) -> str | None:
    """ISO 8601 in local time, with its offset."""
    if moment is None:
        return None
    return datetime.fromtimestamp(moment, UTC).astimezone().isoformat(timespec="milliseconds")


def utc_stamp(moment: float) -> str:
    """A time as the clients write it: 2026-12-24T10:00:00.000Z."""
    return datetime.fromtimestamp(moment, UTC).isoformat(timespec="milliseconds")[:-6] + "Z"


def to_the_minute(moment: float | None) -> str:
    """A local time for people: 2026-12-24 10:00. Empty if it is unknown."""
    return "" if moment is None else f"{datetime.fromtimestamp(moment):%Y-%m-%d %H:%M}"


def first_moment(typed: str) -> float:
    """The start of what a typed date names."""
    return _period(typed)[0]


def last_moment(typed: str) -> float:
    """The end of what a typed date names, so that `--to today` includes all of today."""
    return _period(typed)[1]


def date_range(typed: str) -> tuple[float | None, float | None]:
    """Both ends of an inline `date:` value: a date, `A..B`, `>A`, `<B`, or `3d` for the last 3 days."""
    if ".." in typed:
        start, _, end = typed.partition("..")
        return first_moment(start) if start else None, last_moment(end) if end else None
    sign = typed[: len(typed) - len(typed.lstrip("<>="))]
    start_time, end_time = _period(typed[len(sign) :])
    if _relative(typed[len(sign) :].lower()):  # An age: `<3d` is younger than three days.
        return (None, start_time - 0.001) if sign.startswith(">") else (start_time, None)
    return {
        ">": (end_time + 0.001, None),
        ">=": (start_time, None),
        "<": (None, start_time - 0.001),
        "<=": (None, end_time),
    }.get(sign, (start_time, end_time))


def _relative(text: str) -> re.Match[str] | None:
    return re.fullmatch(r"(\d{1,5}) ?(h|d|w|mo|y)(?:ours?|ays?|eeks?|nths?|ears?)?(?: ago)?", text)


def _period(typed: str) -> tuple[float, float]:
    text = " ".join(
        re.sub("[\u2010-\u2015\u2212]", "-", unicodedata.normalize("NFKC", typed)).lower().split()
    )
    try:
        return _day_and_clock(text) or _named_period(text) or _written_period(text)
    except (ValueError, OverflowError, OSError):
        raise UsageError(f"{typed!r} is not a date. {_FORMS}") from None


def _day_and_clock(text: str) -> tuple[float, float] | None:
    """`2026-12-20 9:00` or `friday 3pm`: that whole minute, or second."""
    found = re.fullmatch(r"(.+?)(?:,? (?:at )?|(?<=\d)t)(\d\d?)(?::(\d\d)(?::(\d\d))?)? ?([ap]m)?", text)
    if not found or not (found[3] or found[5]):
        return None
    hour = int(found[2])
    if found[5]:
        hour = datetime.strptime(found[2], "%I").hour + 12 * (found[5] == "pm")
    day = datetime.fromtimestamp((_named_period(found[1]) or _written_period(found[1]))[0])
    moment = day.replace(hour=hour, minute=int(found[3] or 0), second=int(found[4] or 0)).timestamp()
    return moment, moment + (0.9995 if found[4] else 59.9995)


def _named_period(text: str) -> tuple[float, float] | None:
    today = date.fromtimestamp(now())
    if text in ("today", "yesterday"):
        return _days(today - timedelta(days=text == "yesterday"))
    if text == "now":
        return now(), now()
    if found := _relative(text):
        count, unit = int(found[1]), found[2]
        if unit == "h":
            return now() - count * 3_600, now() - count * 3_600
        return _days(today - timedelta(days=count * _DAYS_IN[unit]))
    name = text.replace(" ", "-").removeprefix("this-")
    monday, first = today - timedelta(days=today.weekday()), today.replace(day=1)
    if name in ("week", "last-week"):
        return _days(monday - timedelta(days=7 * (name != "week")), 7)
    if name in ("month", "last-month"):
        return _month(first if name == "month" else first - timedelta(days=1))
    if name in ("year", "last-year"):
        return _year(today.year - (name != "year"))
    # The latest Friday or May. With "last", not the one that we are in.
    word, past = name.removeprefix("last-"), name.startswith("last-")
    if (weekday := _place_in(_WEEKDAYS, word)) is not None:
        return _days(today - timedelta(days=(today.weekday() - weekday - past) % 7 + past))
    if (month := _place_in(_MONTHS, word)) is not None:
        return _month(date(today.year - (month + 1 + past > today.month), month + 1, 1))
    return None


def _place_in(names: list[str], word: str) -> int | None:
    return next((place for place, name in enumerate(names) if len(word) > 2 and name.startswith(word)), None)


def _written_period(text: str) -> tuple[float, float]:
    if found := re.fullmatch(r"(\d{4})(?:[-/.年](\d\d?)月?(?:[-/.]?(?<=\D)(\d\d?)日?)?)?", text):
        year = int(found[1])
        if found[3]:
            return _days(date(year, int(found[2]), int(found[3])))
        if found[2]:
            return _month(date(year, int(found[2]), 1))
        return _year(year)
    if found := re.fullmatch(r"(\d\d?)[-/.](\d\d?)[-/.](\d{4})", text):
        low, high = sorted((int(found[1]), int(found[2])))
        if high <= 12 and low != high:
            raise UsageError(f"{text!r} could be day first or month first. Write it as year-month-day.")
        return _days(date(int(found[3]), low, high))
    if found := re.fullmatch(r"(\d{4})-?w(\d\d?)(?:-?(\d))?", text):
        return _days(date.fromisocalendar(*map(int, found.groups("1"))), 1 if found[3] else 7)
    if worded := _worded_period(text):
        return worded
    if re.fullmatch(r"\d{8}", text):
        return _days(date.fromisoformat(text))
    moment = _timestamp(datetime.fromisoformat(text.upper()))
    # A time given to the minute or second includes that whole minute or second.
    clock = re.search(r"[t ]\d\d:\d\d(:\d\d)?([.,]\d)?", text)
    return moment, moment + (0 if not clock or clock[2] else 0.9995 if clock[1] else 59.9995)


def _worded_period(text: str) -> tuple[float, float] | None:
    """`December 2026`, `20 Dec 2026` or `Dec 20th`, which is the latest such day."""
    words = re.findall(r"[a-z]+|\d+", re.sub(r"(?<=\d)(?:st|nd|rd|th)\b|\bof\b", "", text))
    names, numbers = [w for w in words if w.isalpha()], sorted(int(w) for w in words if w.isdigit())
    if len(names) != 1 or (place := _place_in(_MONTHS, names[0])) is None:
        return None
    month, today = place + 1, date.fromtimestamp(now())
    match numbers:
        case [year] if year > 999:
            return _month(date(year, month, 1))
        case [day]:
            return _days(date(today.year - ((month, day) > (today.month, today.day)), month, day))
        case [day, year] if year > 999:
            return _days(date(year, month, day))
    return None


def _year(year: int) -> tuple[float, float]:
    return _days(date(year, 1, 1))[0], _days(date(year, 12, 31))[1]


def _month(day: date) -> tuple[float, float]:
    first = day.replace(day=1)
    return _days(first, ((first + timedelta(days=31)).replace(day=1) - first).days)


def _days(first: date, count: int = 1) -> tuple[float, float]:
    # Both ends are local midnights, so a day of 23 or 25 hours comes out right.
    start = datetime(first.year, first.month, first.day)
    return _timestamp(start), _timestamp(start + timedelta(days=count)) - 0.0005


def _timestamp(moment: datetime) -> float:
    """Windows knows local time only from 1970 to 3000, and no session lies outside that."""
    return min(max(moment.replace(tzinfo=None), _EARLIEST), _LATEST).replace(tzinfo=moment.tzinfo).timestamp()
