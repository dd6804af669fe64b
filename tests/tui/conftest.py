from functools import partial

import pytest

from sessionbrowser.base import dates
from tests.support.screen import NOW, compare_picture


@pytest.fixture
def fixed_clock(monkeypatch):
    monkeypatch.setattr(dates, "now", lambda: NOW)


@pytest.fixture
def picture(snap_compare, home, fixed_clock):
    """`picture(steps, look)` compares the screen with its snapshot: see tests/support/screen.py."""
    return partial(compare_picture, snap_compare, home)
