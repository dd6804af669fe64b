import pytest

from tests.support.counted import add_family
from tests.support.screen import browse, see


async def open_info(pilot):
    await pilot.press("f2")
    await see(pilot, "Cache hit rate")


@pytest.mark.anyio
async def test_it_scrolls_to_the_files_and_lists_the_relatives(home):
    add_family(home)
    home.add_session("Unrelated", start=1_700_000_000)
    async with browse(home, size=(80, 24)) as pilot:
        await open_info(pilot)
        await see(pilot, "With subagents", without="files changed")
        await pilot.press("end")
        await see(pilot, "2 files changed", "tests/test_[login].py")
        await pilot.press("enter")
        await see(pilot, "Relatives of", "Try a shorter cookie", without="Unrelated")


@pytest.mark.anyio
async def test_it_follows_a_running_session(home):
    scribe = home.add_session("Alone")
    async with browse(home) as pilot:
        await open_info(pilot)
        scribe.edit("new.py", None, "pass\n")
        pilot.app.reload()
        await see(pilot, "1 file changed")
        await pilot.press("enter")
        await see(pilot, "no parent and no children")
        await pilot.press("y")
        await see(pilot, "Copied the id")


def test_family(home, picture):
    add_family(home)
    picture(open_info, "160x45")


def test_one_turn(home, picture):
    home.add_session("Ask the local model", client="codex", model="home-made")
    picture(open_info)
