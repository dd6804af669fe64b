"""What a person has left behind is freed at once: the collector comes too seldom to be relied on."""

import gc
import weakref

import pytest

from sessionbrowser.tui.recent import Recent
from tests.support.screen import browse, see, settle


@pytest.fixture
def no_collector():
    gc.disable()
    yield
    gc.enable()


@pytest.mark.anyio
async def test_an_earlier_search_is_freed(home, no_collector):
    home.add_session("Fix the login", "The cookie was stale.")
    home.add_session("Tidy the docs", "The cookbook is in order.")
    async with browse(home, "cook", size=(160, 45)) as pilot:
        await see(pilot, "2 of 2", "match 1 of 1")
        earlier = weakref.ref(pilot.app.sessions_screen.results.answer.results)
        await pilot.press("i")
        await see(pilot, "1 of 2")
        await settle(pilot)
        assert earlier() is None


def test_a_full_cache_drops_what_was_used_least_lately():
    cache = Recent(2)
    cache.keep("a", 1)
    cache.keep("b", 2)
    assert cache.use("a") == 1
    cache.keep("c", 3)
    assert (cache.use("b"), list(cache)) == (None, ["a", "c"])
