import threading

import pytest

from tests.support.chat_server import chat_server
from tests.support.screen import browse, browser, click_on, see, settle, until
from tests.support.worked import worked_session


async def open_transcript(pilot, *keys):
    await pilot.press("enter")
    await see(pilot, "Fold")
    await settle(pilot)
    await pilot.press(*keys)


@pytest.mark.anyio
async def test_the_preview_shows_the_state_until_there_is_a_query(home):
    worked_session(home)
    async with browse(home, size=(160, 45)) as pilot:
        await see(pilot, "Outcome", "Quote commas", "error: Missing", "Fix the [/login] redirect")
        await pilot.press(*"cookie")
        await see(pilot, "match 2 of", without="Outcome")


@pytest.mark.anyio
async def test_the_preview_does_not_wait_for_the_state_or_show_a_late_one(home):
    home.add_session("Greet the new reader", "Hello there.")
    worked_session(home)
    library, release = home.library(), threading.Event()
    library.refresh()
    state = library.state
    library.state = lambda *arguments, **named: release.wait(60) and state(*arguments, **named)
    async with browser(home, library=library).run_test(size=(160, 45)) as pilot:
        try:
            await see(pilot, "one row for each invoice")
            await pilot.press("down")
            await see(pilot, "Hello there.")
        finally:
            release.set()
        await settle(pilot)
        await see(pilot, "Hello there.", without="Open errors")


@pytest.mark.anyio
async def test_each_entry_leads_to_its_turn(home):
    worked_session(home)
    async with browse(home, size=(80, 24)) as pilot:
        await open_transcript(pilot, "w")
        await see(pilot, "Working state", "Goal")
        screen = pilot.app.screen
        await pilot.press("down", "enter")
        await until(pilot, lambda: screen.current_turn == 3)
        await pilot.press("tab", "end")
        await see(pilot, "1 auth/session.py")
        await pilot.press("enter")
        await until(pilot, lambda: screen.current_turn == 1)
        await pilot.press("escape")
        await see(pilot, "Fold", without="Working state")


@pytest.mark.anyio
async def test_a_click_on_an_episode_jumps_and_the_panel_follows_the_session(home):
    scribe = worked_session(home)
    async with browse(home, size=(160, 45)) as pilot:
        await open_transcript(pilot)
        await see(pilot, "3 Export invoices", "Open errors")
        await click_on(pilot, "3 Export invoices")
        await until(pilot, lambda: pilot.app.screen.current_turn == 3)
        scribe.shell("mypy billing", "Success")
        await see(pilot, "3 Export invoices", without="Open errors")


@pytest.mark.anyio
async def test_only_an_opened_session_is_sent_to_the_model(home):
    worked_session(home)
    with chat_server() as server:
        home.configure(f'[state]\nrefine = true\nbase_url = "{server.url}"\nmodel = "tiny"')
        async with browse(home, size=(160, 45)) as pilot:
            await see(pilot, "Open errors")
            assert server.requests == []
            await open_transcript(pilot)
            await see(pilot, "A refined goal", "refined by a model")


def test_the_picture_of_the_whole_state(home, picture):
    worked_session(home)

    async def steps(pilot):
        await open_transcript(pilot, "w")
        await see(pilot, "Latest request")

    picture(steps)


@pytest.mark.parametrize("place", ["preview", "panel"])
def test_the_picture_of_the_short_state(home, picture, place):
    worked_session(home)

    async def steps(pilot):
        if place == "panel":
            await open_transcript(pilot)
        await see(pilot, "Open errors")

    picture(steps, "160x45")
