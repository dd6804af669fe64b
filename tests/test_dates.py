from datetime import datetime

import pytest

from sessionbrowser.base import dates
from sessionbrowser.errors import UsageError


@pytest.fixture(autouse=True)
def a_tuesday(home, monkeypatch):
    monkeypatch.setattr(dates, "now", lambda: datetime(2026, 12, 29, 15).timestamp())


@pytest.mark.parametrize(
    ("typed", "first", "last"),
    [
        ("friday", "2026-12-25 00:00", "2026-12-25 23:59"),
        ("Tue", "2026-12-29 00:00", "2026-12-29 23:59"),
        ("last tuesday", "2026-12-22 00:00", "2026-12-22 23:59"),
        ("last  week", "2026-12-21 00:00", "2026-12-27 23:59"),
        ("2026-12", "2026-12-01 00:00", "2026-12-31 23:59"),
        ("2026-W53", "2026-12-28 00:00", "2027-01-03 23:59"),
        ("2026-W52-5", "2026-12-25 00:00", "2026-12-25 23:59"),
        ("December 2026", "2026-12-01 00:00", "2026-12-31 23:59"),
        ("Sept. 2025", "2025-09-01 00:00", "2025-09-30 23:59"),
        ("november", "2026-11-01 00:00", "2026-11-30 23:59"),
        ("last december", "2025-12-01 00:00", "2025-12-31 23:59"),
        ("last year", "2025-01-01 00:00", "2025-12-31 23:59"),
        ("Dec 30th", "2025-12-30 00:00", "2025-12-30 23:59"),
        ("20-Dec-2026", "2026-12-20 00:00", "2026-12-20 23:59"),
        ("2026-12-20 9:00", "2026-12-20 09:00", "2026-12-20 09:00"),
        ("2026/12/20 9:05:30", "2026-12-20 09:05", "2026-12-20 09:05"),
        ("Dec 20, 2026 at 3:30 PM", "2026-12-20 15:30", "2026-12-20 15:30"),
        ("yesterday 12am", "2026-12-28 00:00", "2026-12-28 00:00"),
        ("2026-12-20T09:00+02:00", "2026-12-20 07:00", "2026-12-20 07:00"),
    ],
)
def test_dates_are_read_as_people_type_them(typed, first, last):
    ends = dates.first_moment(typed), dates.last_moment(typed)
    assert [dates.to_the_minute(end) for end in ends] == [first, last]


@pytest.mark.parametrize("typed", ["someday", "2026-12-20 25:00", "friday 13pm", "Feb 30", "ma"])
def test_what_is_no_date_is_refused_by_name(typed):
    with pytest.raises(UsageError, match=f"'{typed}' is not a date"):
        dates.first_moment(typed)
