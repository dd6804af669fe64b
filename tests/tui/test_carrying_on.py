"""The fork and continue dialogs."""

import shutil

import pytest

from sessionbrowser import Library
from sessionbrowser.repository.clients.claude_code.writer import ClaudeCodeWriter
from sessionbrowser.repository.writer import CannotFork
from tests.support.screen import browse, line_with, screen_text, see, settle, until


def three_turns(home, title="Fix the [/login] redirect"):
    scribe = home.add_session("Why does login loop?", "The cookie outlives the session.")
    scribe.prompt("Clear it on sign-out")
    scribe.edit("auth/session.py", "keep()\n", "clear()\n")
    scribe.reply("Cleared.")
    scribe.prompt("Add a test")
    scribe.edit("tests/test_login.py", None, "def test_it(): ...\n")
    scribe.reply("Added.")
    scribe.title(title)
    return scribe


def only_child(home, scribe):
    [child] = home.library().children(scribe.id)
    return child


@pytest.mark.anyio
async def test_the_notes_follow_the_turn_and_the_client(home):
    three_turns(home)
    async with browse(home, size=(80, 24)) as pilot:
        await pilot.press("ctrl+f")
        await see(pilot, "Fork · Fix the [/login]", "turn 3 of 3", "exact copy", "not the files")
        await pilot.press("left")
        await see(
            pilot, "turn 2 of 3› Clear it on sign-out", "tests/test_login.py", without="auth/session.py"
        )
        await pilot.press("1", "down", "right")
        await see(
            pilot, "‹Codex›", "calls as text", "2 files changed", "auth/session.py", without="exact copy"
        )
        await pilot.press("right")
        await see(pilot, "opencode is not on the")
        await pilot.press("escape")
        await see(pilot, without="Up to")
    assert len(home.library().sessions()) == 1


@pytest.mark.anyio
async def test_a_fork_for_later_is_selected_in_the_list_under_its_parent(home):
    scribe = three_turns(home, "Login")
    async with browse(home) as pilot:
        await pilot.press("ctrl+f", "left", "down", "right", "down", "down", "right", "enter")
        await see(pilot, "Forked", without="Up to")
        await until(pilot, lambda: pilot.app.sessions_screen.current_session.relation == "fork")
        assert pilot.app.return_value is None
        await until(pilot, lambda: "└" in line_with(pilot, "codex"))
        await pilot.press("f4")
        await see(pilot, "└─ Login (fork at turn 2)  ")
    child = only_child(home, scribe)
    assert (child.client, child.turns, child.title) == ("codex", 2, "Login (fork at turn 2)")


@pytest.mark.anyio
async def test_resuming_now_leaves_the_browser_for_the_fork_in_the_typed_folder(home):
    scribe, other = three_turns(home), home.project("shop 2")
    home.add_program("claude")
    async with browse(home) as pilot:
        await pilot.press("ctrl+f", "down", "down", "down", "end", "space", "3")
        await see(pilot, "~/code/shop 3 is not a folder")
        await pilot.press("enter")
        await settle(pilot)
        await pilot.press("backspace", "2", "enter")
        await until(pilot, lambda: pilot.app.return_value)
    launch = pilot.app.return_value
    assert (launch.cwd, launch.argv) == (str(other), ("claude", "--resume", only_child(home, scribe).id))


@pytest.mark.anyio
async def test_a_client_that_is_not_installed_gets_its_fork_and_the_browser_stays(home):
    scribe = three_turns(home)
    async with browse(home) as pilot:
        await pilot.press("ctrl+f", "enter")
        await see(pilot, "Forked", "Claude Code is not installed")
    assert only_child(home, scribe).turns == 3


@pytest.mark.anyio
async def test_a_loss_that_only_writing_shows_is_told_before_the_client_starts(home, monkeypatch):
    def refuse(*_):
        raise CannotFork("Some of its messages are damaged.")

    monkeypatch.setattr(ClaudeCodeWriter, "fork", refuse)
    three_turns(home)
    home.add_program("claude")
    async with browse(home) as pilot:
        await pilot.press("ctrl+f")
        await see(pilot, "exact copy")
        await pilot.press("enter")
        await see(pilot, "Some of its messages are damaged.", "Resume it now")
        await pilot.press("enter")
        await until(pilot, lambda: pilot.app.return_value)
    assert pilot.app.return_value.argv[0] == "claude"


@pytest.mark.anyio
async def test_in_the_transcript_it_opens_at_the_cursors_turn(home):
    three_turns(home)
    async with browse(home) as pilot:
        await pilot.press("enter")
        await settle(pilot)
        await pilot.press("home", "f")
        await see(pilot, "turn 1 of 3› Why does login loop?")


@pytest.mark.anyio
async def test_a_folder_that_is_gone_leads_from_resuming_to_the_fork(home):
    three_turns(home)
    home.add_program("claude")
    shutil.rmtree(home.project())
    async with browse(home) as pilot:
        await pilot.press("ctrl+r")
        await see(pilot, "Fork it instead")
        await pilot.press("down", "down", "enter")
        await see(pilot, "Up to", "The folder ~/code/shop is gone")


@pytest.mark.anyio
async def test_a_folder_that_is_gone_has_to_be_replaced(home):
    scribe, moved = three_turns(home), home.project("shop2")
    shutil.rmtree(home.project())
    async with browse(home) as pilot:
        await pilot.press("ctrl+n")
        await see(pilot, "❯ Folder", "✗ The folder ~/code/shop is gone", without="--folder")
        for keys in (["up", "enter"], ["ctrl+u", "enter"]):  # An empty field stands for the same folder.
            await pilot.press(*keys)
            await settle(pilot)
            await see(pilot, "❯ Folder", "✗ The folder ~/code/shop is gone", without="--folder")
        assert home.library().children(scribe.id) == []
        await pilot.press(*"~/code/shop2", "enter")
        await see(pilot, "Claude Code is not installed")
    assert only_child(home, scribe).project == str(moved)


@pytest.mark.anyio
async def test_no_notice_cites_an_option_of_the_command(home):
    scribe = home.scribe()
    scribe.project = "C:\\code\\shop"
    scribe.prompt("Fix the login")
    scribe.reply("Done.")
    async with browse(home) as pilot:
        pilot.app.screen.action_shared("fork")
        await see(pilot, "another system", without="--folder")
        pilot.app.screen._shown_notes = ()  # As when Enter comes before the notes.
        await pilot.press("enter")
        await see(pilot, "Forked", "another")
        assert "--folder" not in screen_text(pilot.app)


@pytest.mark.anyio
async def test_the_demo_says_why_it_cannot_write_to_opencode(home):
    with Library.demo(auto_refresh=False) as library:
        async with browse(home, "idempotency", library=library) as pilot:
            await pilot.press("ctrl+f", "down", "right", "right")
            await see(pilot, "‹OpenCode›", "Only OpenCode itself can add")
            await pilot.press("enter")
            await settle(pilot)
            await see(pilot, "Only OpenCode itself can add", without="--version")


@pytest.mark.anyio
async def test_a_click_chooses_a_client(home):
    three_turns(home)
    async with browse(home) as pilot:
        await pilot.press("ctrl+f")
        await see(pilot, "exact copy")
        line = line_with(pilot, "Gemini CLI")
        await pilot.click("#client", offset=(line.index("Gemini CLI") - line.index("‹"), 0))
        await see(pilot, "‹Gemini CLI›")


@pytest.mark.anyio
async def test_continuing_with_another_agent(home):
    scribe = three_turns(home)
    home.add_program("claude")
    async with browse(home) as pilot:
        await pilot.press("ctrl+n")
        await see(pilot, "Continue · Fix the", "goal, open todos")
        await pilot.press("down", *"plan", "enter")
        await until(pilot, lambda: pilot.app.return_value)
    child = only_child(home, scribe)
    assert child.relation == "continuation"
    assert pilot.app.return_value.argv == ("claude", "--resume", child.id, "--agent", "plan")


def test_picture_of_the_fork_dialog(home, picture):
    three_turns(home)

    async def steps(pilot):
        await pilot.press("ctrl+f", "home", "down", "right")
        await see(pilot, "calls as text", "2 files changed")

    picture(steps)


def test_picture_of_the_continue_dialog(home, picture):
    three_turns(home)

    async def steps(pilot):
        await pilot.press("ctrl+n")
        await see(pilot, "goal, open todos")

    picture(steps)
