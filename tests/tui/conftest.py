from functools import partial

import pytest

from sessionbrowser.base import dates
from tests.support.screen import DEADLINE, NOW, compare_picture


@pytest.fixture(autouse=True)
def keys_wait_for_a_transcript(monkeypatch):
    """However long a busy machine takes to open it."""
    monkeypatch.setattr("sessionbrowser.tui.transcript.screen._PATIENCE_SECONDS", DEADLINE)


@pytest.fixture
def fixed_clock(monkeypatch):
    monkeypatch.setattr(dates, "now", lambda: NOW)


@pytest.fixture
def picture(snap_compare, home, fixed_clock):
    """`picture(steps, look)` compares the screen with its snapshot: see tests/support/screen.py."""
    return partial(compare_picture, snap_compare, home)
