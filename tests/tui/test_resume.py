"""Each thing that can stand in the way of resuming gets a clear choice."""

import json
import os

import pytest

from tests.support.platforms import needs_posix
from tests.support.screen import browse, see, until

pytestmark = pytest.mark.anyio


async def launched(pilot):
    await until(pilot, lambda: pilot.app.return_value, "the browser to leave for the client")
    return pilot.app.return_value


async def test_in_the_picker_enter_resumes(home):
    home.add_program("claude")
    older = home.add_session("The older one")
    home.add_session("The newer one")
    async with browse(home, picker=True) as pilot:
        await see(pilot, "Resume a session", "enter Resume")
        await pilot.press("down", "enter")
        launch = await launched(pilot)
    assert (launch.cwd, launch.argv[1:]) == (str(home.project()), ("--resume", older.id))


async def test_a_deleted_folder_offers_another_and_checks_it(home):
    home.add_program("codex")
    home.add_session("Tidy the docs", client="codex", project="site")
    home.project("site").rename(home.path / "code" / "site [new]")
    async with browse(home) as pilot:
        await pilot.press("ctrl+r")
        await see(pilot, "The folder is gone", "The project has moved", "Fork it instead")
        await pilot.press("enter")
        await see(pilot, "Where is the project now?")
        await pilot.press("enter")
        await see(pilot, "~/code/site is not a folder.")
        await pilot.press(*" [new]", "enter")
        assert (await launched(pilot)).cwd == str(home.path / "code" / "site [new]")


async def test_cancelling_starts_nothing(home):
    home.add_program("claude")
    home.add_session("Tidy the docs")
    home.project().rmdir()
    async with browse(home) as pilot:
        await pilot.press("ctrl+r")
        await see(pilot, "The folder is gone")
        await pilot.press("escape")
        await see(pilot, "1 session", without="The folder is gone")
        assert not pilot.app.stopping.is_set()


async def test_a_missing_client_shows_the_command_and_copies_it(home):
    session = home.add_session("Tidy the docs")
    async with browse(home) as pilot:
        await pilot.press("ctrl+r")
        await see(pilot, "Can't resume", "--resume", "Copy the command")
        await pilot.press("enter")
        await see(pilot, "Copied the resume command", "terminal")
        assert pilot.app.clipboard.endswith(f"claude --resume {session.id}")


@needs_posix
async def test_the_system_s_copy_command_comes_before_the_terminal(home):
    copied = home.path / "clipboard"
    home.add_program("pbcopy", f"import sys\nopen({str(copied)!r}, 'wb').write(sys.stdin.buffer.read())")
    session = home.add_session("Tidy the docs", project="my $(site)")
    async with browse(home) as pilot:
        await pilot.press("ctrl+y")
        await see(pilot, "Copied the resume command", without="terminal")
    assert copied.read_text() == f"cd '{home.project('my $(site)')}' && claude --resume {session.id}"


async def test_a_client_without_a_command_says_how_to_set_one(home):
    home.add_session("Tidy the docs", client="agent-cli")
    async with browse(home) as pilot:
        await pilot.press("ctrl+r")
        await see(pilot, "Can't resume", "command", "Fork it instead", without="Copy the command")


async def test_an_archived_codex_session_is_unarchived_by_codex_only_when_asked(home):
    home.add_program("codex")
    session = home.add_session("Tidy the docs", client="codex")
    archive = home.path / ".codex" / "archived_sessions"
    archive.mkdir()
    session.path.rename(archive / session.path.name)
    async with browse(home) as pilot:
        await see(pilot, "Tidy the docs archived")
        await pilot.press("ctrl+r")
        await see(pilot, "Unarchive and resume")
        await pilot.press("enter")
        launch = await launched(pilot)
    assert (launch.first, launch.argv[-1]) == (("codex", "unarchive", session.id), session.id)


async def test_a_running_session_is_marked_and_resumed_only_after_a_warning(home):
    home.add_program("claude")
    session = home.add_session("Tidy the docs")
    processes = home.path / ".claude" / "sessions"
    processes.mkdir()
    (processes / f"{os.getpid()}.json").write_text(json.dumps({"pid": os.getpid(), "sessionId": session.id}))
    async with browse(home) as pilot:
        await see(pilot, "◆ Tidy the docs waiting")
        await pilot.press("ctrl+r")
        await see(pilot, "Already running", "❯ Fork it instead", "Resume anyway")
        await pilot.press("down", "enter")
        assert (await launched(pilot)).argv[-1] == session.id


async def test_a_subagent_offers_its_parent(home):
    home.add_program("claude")
    parent = home.add_session("Audit the checkout")
    parent.subagent("Map the modules", "List every module", "Done.")
    async with browse(home) as pilot:
        await pilot.press("right")
        await see(pilot, "└─")
        await pilot.press("down", "ctrl+r")
        await see(pilot, "Resume its parent")
        await pilot.press("enter")
        assert (await launched(pilot)).argv[-1] == parent.id
