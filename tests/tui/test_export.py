import json

import pytest

from tests.support.exported import leaks, leaky_session, login_session
from tests.support.screen import browse, see


async def open_dialog(pilot):
    await pilot.press("ctrl+e")
    await see(pilot, "Redact keys")


@pytest.mark.anyio
async def test_enter_saves_redacted_markdown(home):
    leaky_session(home)
    async with browse(home) as pilot:
        await open_dialog(pilot)
        await pilot.press("enter")
        await see(pilot, "Exported", "~/deploy-redacted.md", " secrets.", without="Redact keys")
    text = (home.path / "deploy-redacted.md").read_text()
    assert text.startswith("# Deploy [REDACTED]") and not leaks(text)


@pytest.mark.anyio
async def test_in_the_analytics_it_saves_their_report(home):
    login_session(home)
    async with browse(home) as pilot:
        await pilot.press("ctrl+s")
        await see(pilot, "Overview", "Report", without="Counting")
        await pilot.press("ctrl+e")
        await see(pilot, "Report · ", "~/report.md")
        await pilot.press("enter")
        await see(pilot, "Exported")
    assert "- **Fix the login loop**" in (home.path / "report.md").read_text()


@pytest.mark.anyio
async def test_each_field_shapes_the_file(home):
    login_session(home)
    async with browse(home) as pilot:
        await open_dialog(pilot)
        await pilot.press("right")
        await see(pilot, "~/fix-the-login-loop.json")
        await pilot.press("down", "down", *"2-3", "down", "down", "space", "down", "down", "space", "enter")
        await see(pilot, "Exported", "Secrets were not redacted.")
    about = json.loads((home.path / "fix-the-login-loop.json").read_text())["export"]
    assert list(about.values()) == [2, 3, True, True, False, None]


@pytest.mark.anyio
async def test_an_existing_file_is_replaced_only_when_asked(home):
    login_session(home)
    file = home.path / "fix-the-login-loop.md"
    file.write_text("mine")
    async with browse(home) as pilot:
        await open_dialog(pilot)
        await pilot.press("enter")
        await see(pilot, "already exists", "❯ Keep it")
        await pilot.press("enter")
        await see(pilot, "Redact keys", without="already exists")
        assert file.read_text() == "mine"
        await pilot.press("enter")
        await see(pilot, "already exists")
        await pilot.press("down", "enter")
        await see(pilot, "Exported")
    assert file.read_text().startswith("# Fix the login loop")


@pytest.mark.anyio
async def test_a_problem_is_shown_and_the_dialog_stays(home):
    login_session(home)
    async with browse(home) as pilot:
        await open_dialog(pilot)
        await pilot.press("down", "end", "ctrl+u", *"[/x]/a.html", "enter")
        await see(pilot, "‹HTML›", "Cannot write ~/[/x]/a.html: No such file")
        await pilot.press("down", "7", "enter")
        await see(pilot, "There is no turn 7")


@pytest.mark.anyio
async def test_it_copies_from_the_transcript(home):
    login_session(home)
    async with browse(home) as pilot:
        await pilot.press("enter")
        await see(pilot, "old redirect")
        await open_dialog(pilot)
        await see(pilot, "You are at")
        await pilot.press("ctrl+y")
        await see(pilot, "Copied the export", without="Redact keys")
        assert pilot.app.clipboard.startswith("# Fix the login loop")


def test_its_picture(home, picture):
    login_session(home)
    picture(open_dialog)
