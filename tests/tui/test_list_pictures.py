import pytest

from tests.support.home import START
from tests.support.screen import LOOKS, SIZES, see


@pytest.fixture
def history(home):
    home.add_program("claude")
    home.add_session(
        "Why is CI slow?", "The login test sleeps for ten seconds.", client="opencode", project="site"
    )
    home.add_session("修复天气接口的超时问题 🌧", "超时来自重试。", client="codex", project="tianqi-bot")
    limits = home.add_session(
        "Rate-limit the public endpoints", client="codex", project="api", start=START + 86_400
    )
    limits.shell("pytest -q", "FAILED tests/test_login.py::test_burst - 429 expected", failed=True)
    limits.wait(600)
    fork = limits.fork()
    fork.prompt("Use a token bucket instead")
    fork.title("With a token bucket")
    login = home.scribe(start=START + 255_000)
    login.prompt("Fix the login redirect loop")
    login.subagent("Find the cookie", "Find where the cookie is set", "In auth/session.py.")
    login.edit("auth/session.py", "keep = True\n", "keep = False\n")
    login.reply("The cookie outlived the session, so sign-out now clears it.")
    library = home.library()
    library.pin([login.id])
    library.add_tags(limits.id, ["perf"])


@pytest.mark.parametrize("look", LOOKS)
def test_list(history, picture, look):
    async def steps(pilot):
        await pilot.press("right")
        await see(pilot, "▾1")

    picture(steps, look)


@pytest.mark.parametrize("look", SIZES)
def test_search(history, picture, look):
    picture(lambda pilot: see(pilot, "sleeps for ten"), look, query="login")


def test_no_sessions(picture):
    picture(lambda pilot: see(pilot, "No sessions found"))


def test_no_match(history, picture):
    picture(lambda pilot: see(pilot, "Nothing matches"), query="zzzzqq")


@pytest.mark.parametrize(
    ("keys", "text"),
    [
        pytest.param(["f1"], "ctrl+r", id="help"),
        pytest.param(["ctrl+p"], "Copy command", id="palette"),
        pytest.param(["ctrl+r"], "The folder is gone", id="resume"),
    ],
)
def test_dialog(home, history, picture, keys, text):
    home.project().rmdir()

    async def steps(pilot):
        await pilot.press(*keys)
        await see(pilot, text)

    picture(steps)


def test_folder_dialog(home, history, picture):
    home.project().rmdir()

    async def steps(pilot):
        await pilot.press("ctrl+r")
        await see(pilot, "The folder is gone")
        await pilot.press("enter", "enter")
        await see(pilot, "is not a folder")

    picture(steps)


def test_theme_dialog(history, picture):
    async def steps(pilot):
        await pilot.app.screen.run_action("shared('theme')")
        await see(pilot, "high-contrast")

    picture(steps)
