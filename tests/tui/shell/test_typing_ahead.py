"""Keys that arrive in one burst, as from a quick typist, a macro or a slow connection."""

import threading

import pytest

from sessionbrowser.tui.shell import key_queue
from tests.support.screen import browse, see, settle, type_at_once, until

pytestmark = pytest.mark.anyio


@pytest.fixture(autouse=True)
def patience(monkeypatch):
    monkeypatch.setattr(key_queue, "PATIENCE", 60)  # For a loaded machine.


@pytest.fixture
def login(home):
    scribe = home.add_session("Fix the login", "The cookie was stale.")
    home.add_session("Tidy the docs")
    return scribe


@pytest.mark.parametrize(
    "opening",
    [["tab", "t"], ["enter", "ctrl+d", "t"], ["f1", "escape", "ctrl+t"]],
    ids=" ".join,
)
async def test_each_key_reaches_the_field_that_it_was_typed_for(home, login, opening):
    async with browse(home) as pilot:
        type_at_once(
            pilot, *"login", *opening, *"quirx", "backspace", "k", "tab", *"Mine", "down", "space", "enter"
        )
        await see(pilot, without="Tidy the docs")
        await until(pilot, lambda: pilot.app.library.session(login.id).pinned, "the pin")
        assert pilot.app.sessions_screen.search_text == "login"
    session = home.library().session(login.id)
    assert (session.tags, session.title) == (["quirk"], "Mine")


async def test_keys_wait_for_a_dialog_that_has_to_read_something_first(home, login):
    async with browse(home) as pilot:
        type_at_once(pilot, *"login", "f6", "down", "down", "enter")
        await see(pilot, "Kept 1 session")


async def test_letters_after_enter_are_the_transcript_s_keys(home, login):
    async with browse(home) as pilot:
        type_at_once(pilot, *"login", "enter", "slash", *"stale")
        await see(pilot, "/ stale", "in 1 message")
        type_at_once(pilot, "escape", "escape", "escape", *"docs")
        await see(pilot, "/ docs", "1 of 2")


async def test_slow_work_does_not_leave_the_keyboard_dead(home, login, monkeypatch):
    monkeypatch.setattr(key_queue, "PATIENCE", 0.05)
    done = threading.Event()
    async with browse(home) as pilot:
        status = pilot.app.library.keep_status()
        pilot.app.library.keep_status = lambda: done.wait() and status
        try:
            type_at_once(pilot, "f6", *"docs")
            await see(pilot, "/ docs")
        finally:
            done.set()


@pytest.mark.parametrize(
    ("keys", "moving", "other"),
    [('view.bottom = "x"', "x", "G"), ('app.help = "end"', "G", "end")],
)
async def test_scrolling_keeps_its_turn_and_follows_the_keymap(home, keys, moving, other):
    home.add_session("Fix the login", "The cookie was stale.")
    home.configure(f"[keys]\n{keys}")
    async with browse(home) as pilot:
        await pilot.press("enter")
        await see(pilot, "Find")
        view = pilot.app.screen.view
        type_at_once(pilot, moving, "slash", *"jG")
        await see(pilot, "/ jG")
        assert view.cursor == 1
        type_at_once(pilot, "escape", "g", other)
        await settle(pilot)
        assert view.cursor == 0
