"""Every shared action is a key and a palette entry, and says why when it cannot apply."""

import asyncio
from itertools import cycle

import pytest

from sessionbrowser import Library
from sessionbrowser.tui.app import BrowserApp
from sessionbrowser.tui.shell.actions import ACTIONS
from tests.support.screen import browse, line_with, see, settle, type_at_once

# What each shows for a session that changed nothing, whose client is not installed.
OUTCOMES = {
    "resume": "is not installed",
    "fork": "Fork · Fix the login",
    "export": "Export · Fix the login",
    "diff": "This session changed no files",
    "blame": "This session changed no files.",
    "analytics": "1 Overview",
    "board": "No session is running.",
    "organise": "Organise · Fix the login",
    "info": "Cache hit",
    "compare": "Choose the session to compare with",
    "state": "Go to turn",
    "continue": "Continue · Fix the login",
    "copy_command": "claude --resume",
    "keep": "Keep them from now on",
    "restore": "Can't restore",
    "forget": "Forget this session?",
    "help": "Everywhere",
}


async def back_to_the_list(pilot):
    pilot.app.clear_notifications()
    pilot.app.return_to_list().clear_marks()
    await settle(pilot)


@pytest.mark.anyio
async def test_every_action_has_keys_in_the_list_and_in_the_transcript(home):
    """All screens inherit both bindings of each, so the actions take turns at the two ways."""
    ways = cycle([([], "key"), (["enter"], "letter")])
    home.add_session("Fix the login")
    async with browse(home) as pilot:
        for action, (way, kind) in zip(ACTIONS, ways, strict=False):
            if action.name not in ("theme", "hide"):
                pilot.app.sessions_screen.action_search()
                await see(pilot, without=OUTCOMES[action.name])
                type_at_once(pilot, *way, getattr(action, kind))
                await see(pilot, OUTCOMES[action.name])
                await settle(pilot)
                await back_to_the_list(pilot)


@pytest.mark.anyio
async def test_the_palette_lists_every_action_on_another_screen_too(home):
    home.add_session("Fix the login")
    async with browse(home) as pilot:
        await pilot.press("ctrl+s", "ctrl+p")
        await see(pilot, *(action.help for action in ACTIONS))


@pytest.mark.anyio
async def test_with_no_session_under_the_cursor_each_says_so(home):
    home.add_session("Fix the login")
    async with browse(home, "zzzqq") as pilot:
        for action in ACTIONS:
            if action.needs_session:
                await pilot.press(action.key)
                await see(pilot, f"│ {action.label}  ", "Select a session first.")


@pytest.mark.anyio
async def test_escape_leads_from_the_state_straight_back_to_the_list(home):
    home.add_session("Fix the login")
    async with browse(home) as pilot:
        await pilot.press("f9")
        await see(pilot, "Go to turn")
        await pilot.press("escape")
        await see(pilot, "Search every session")


@pytest.mark.anyio
async def test_resume_keeps_its_place_in_a_narrow_footer(home):
    home.add_session("Fix the login").edit("a.py", "x\n", "y\n")
    async with browse(home, "login", size=(80, 24)) as pilot:
        await pilot.press("ctrl+d")
        await see(pilot, "esc Back")
        await settle(pilot)
        assert "^r Resume" in line_with(pilot, "esc Back")


@pytest.mark.anyio
async def test_resuming_in_the_demo_shows_the_command_and_stays(home):
    with Library.demo(auto_refresh=False) as library:
        async with browse(home, "idempotency", library=library) as pilot:
            await pilot.press("ctrl+r")
            await see(pilot, "This session is made up", "claude --resume")
            await pilot.press("enter", "enter")
            await see(pilot, "esc Back")


def test_the_app_can_be_made_with_a_query_before_any_event_loop_runs(home):
    home.add_session("Fix the login")
    home.add_session("Tidy the docs")
    app = BrowserApp(home.library(), query="login")

    async def run():
        async with app.run_test() as pilot:
            await see(pilot, "/ login", "1 of 2")

    asyncio.run(run())
