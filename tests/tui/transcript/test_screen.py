import json
import os
import threading

import pytest

from sessionbrowser.model import Todo
from sessionbrowser.tui.transcript.screen import TranscriptScreen
from tests.support.screen import (
    LOOKS,
    browse,
    click_on,
    line_with,
    screen_text,
    see,
    settle,
    type_at_once,
    until,
)

LOG = "\n".join(f"line {n}" if n not in (700, 900) else f"line {n} has the zeppelin" for n in range(1_000))


def login_session(home):
    scribe = home.scribe()
    scribe.title("Fix the [/login] redirect")
    scribe.inject("Be brief.")
    scribe.prompt("Login loops after sign-out. 登录后一直跳转 [bold]why?\x1b[31m")
    scribe.todos([Todo("Find the loop", "completed"), Todo("Add a test", "in_progress")])
    scribe.shell("pytest -q", "FAILED test_login.py", failed=True)
    scribe.edit(
        "auth/session.py", "def sign_out(user):\n    pass\n", "def sign_out(user):\n    user.clear()\n"
    )
    scribe.reply(
        "The **cookie** outlives the `session`:\n\n```python\nresponse.delete_cookie('sid')  # 🍪\n```",
        thinking="The cookie must be it.",
    )
    scribe.prompt("Rewrite it in Rust")
    scribe.reply("Starting the rewrite.")
    scribe.rewind()
    scribe.prompt("Who else calls it?")
    scribe.subagent("Find callers", "List the callers of sign_out", "Two callers").reply(
        "Only two, in views."
    )
    scribe.compact("We fixed the cookie.")
    scribe.reply("There are two callers.")
    return scribe


def long_session(home):
    scribe = home.scribe()
    for turn in range(1, 31):
        scribe.prompt(f"Question {turn}.")
        scribe.reply(f"Answer {turn}." + " Café." * (turn % 10 == 0))
    return scribe


async def enter(pilot, *keys):
    await pilot.press("enter")
    await until(pilot, lambda: isinstance(pilot.app.screen, TranscriptScreen))
    await settle(pilot)
    await pilot.press(*keys)


@pytest.mark.anyio
async def test_calls_and_asides_are_folded_and_marked(home):
    login_session(home)
    async with browse(home, size=(120, 50)) as pilot:
        await enter(pilot)
        await see(
            pilot,
            *("▸ Run pytest -q · failed", "▸ Edit auth/session.py +1 -1", "▸ Thinking", "▸ System"),
            *(
                "▸ Rewound Rewrite it in Rust · 2 messages",
                "▸ Context compacted",
                "● Add a test",
                "[bold]why?",
            ),
            without=("│ FAILED", "Starting the rewrite", "We fixed", "[31m"),
        )
        await click_on(pilot, "▸ Rewound")
        await see(pilot, "┆ Starting the rewrite.")
        await pilot.press("enter", "z")
        await see(pilot, "│ FAILED test_login.py", "+     user.clear()", without="Starting the rewrite")
        await pilot.press("z")
        await see(pilot, without="│ FAILED")


@pytest.mark.anyio
async def test_it_opens_at_the_line_of_a_match_in_tool_output(home):
    scribe = long_session(home)
    scribe.shell("cat build.log", LOG)
    async with browse(home) as pilot:
        await pilot.press(*"zeppelin")
        await see(pilot, "line 700 has the zeppelin", "match 1 of")  # In the preview.
        await enter(pilot)
        await see(pilot, "line 700 has the zeppelin", "turn 30 of 30")
        await pilot.press("n")
        await see(pilot, "line 900 has the zeppelin")
        await pilot.press("N")
        await see(pilot, "line 700 has the zeppelin")
        await pilot.press("enter")
        await see(pilot, "▸ Run cat build.log", without="line 700")


@pytest.mark.anyio
async def test_find_counts_and_goes_round(home):
    long_session(home)
    async with browse(home) as pilot:
        await enter(pilot, "/", *"cafe")
        await see(pilot, "▌ Answer 10.", "match 1 of 3")
        await pilot.press("down")
        await see(pilot, "▌ Answer 20.", "match 2 of 3")
        await pilot.press("enter", "n", "n")
        await see(pilot, "▌ Answer 10.", "match 1 of 3")
        await pilot.press("N")
        await see(pilot, "▌ Answer 30.")
        await pilot.press("/", *"[/x")
        await see(pilot, "not found")
        await pilot.press("escape")
        await see(pilot, "▌ Answer 30.", without="not found")


@pytest.mark.anyio
async def test_the_next_match_shows_while_a_long_session_s_are_counted(home, monkeypatch):
    monkeypatch.setattr("sessionbrowser.tui.transcript.find_bar._LONG_SESSION", 10)
    long_session(home)
    counted = threading.Event()
    async with browse(home) as pilot:
        find = pilot.app.library.finder.find
        pilot.app.library.finder.find = lambda *arguments: counted.wait() and find(*arguments)
        try:
            await enter(pilot, *"]" * 12)
            type_at_once(pilot, "slash", *"café")
            await see(pilot, "▌ Answer 20.", "counting…")
        finally:
            counted.set()
        await see(pilot, "▌ Answer 20.", "match 2 of 3", "in 3 messages")


@pytest.mark.anyio
async def test_keys_move_by_turn_and_the_outline_keeps_up(home):
    long_session(home)
    async with browse(home) as pilot:
        await enter(pilot, "]", "]")
        await see(pilot, "turn 3 of 30", "▌  3 Question 3.")
        assert pilot.app.screen.current_turn == 3
        await pilot.press("G", "[", "[")
        await see(pilot, "turn 29 of 30")
        await pilot.press("g", "tab", "down", "enter")
        await see(pilot, "turn 2 of 30")


@pytest.mark.anyio
async def test_a_filter_shows_one_type_until_escape(home):
    login_session(home)
    async with browse(home) as pilot:
        await enter(pilot, "v")
        await see(pilot, "Failures (1)")
        await pilot.press("end", "up", "enter")
        await see(
            pilot, "failures only", "turn 1 ▸ Run pytest -q", "FAILED test_login.py", without="Edit auth"
        )
        await pilot.press("v")
        await see(pilot, "❯ Failures (1)")
        await pilot.press("escape", "escape")
        await see(pilot, "▌ ▸ Run pytest -q", "Edit auth", without="failures only")


@pytest.mark.anyio
async def test_a_subagent_is_one_key_away_and_so_is_its_parent(home):
    login_session(home)
    async with browse(home) as pilot:
        await enter(pilot, "a")
        await see(pilot, "Only two, in views.")
        await pilot.press("u")
        await see(pilot, "▌ ▾ Subagent Find callers")


@pytest.mark.anyio
async def test_it_follows_at_the_end_and_stays_put_elsewhere(home):
    scribe = long_session(home)
    async with browse(home) as pilot:
        await enter(pilot, "G")
        scribe.reply("One more thing.")
        pilot.app.reload()
        await see(pilot, "▌ One more thing.", "following")
        await pilot.press("g", "]", "]")
        await see(pilot, "turn 3 of 30")
        before = screen_text(pilot.app).splitlines()[2:20]
        scribe.prompt("And another")
        pilot.app.reload()
        await see(pilot, "turn 3 of 31")
        assert [row[:70] for row in screen_text(pilot.app).splitlines()[2:20]] == [row[:70] for row in before]


@pytest.mark.anyio
async def test_a_running_session_opens_at_its_end(home, monkeypatch):
    scribe = long_session(home)
    monkeypatch.setattr("sessionbrowser.base.dates.now", lambda: scribe.now)
    (notes := home.path / ".claude" / "sessions").mkdir()
    (notes / "1.json").write_text(json.dumps({"pid": os.getpid(), "sessionId": scribe.id}))
    async with browse(home) as pilot:
        await enter(pilot)
        await see(pilot, "▌ Answer 30.", "following")


@pytest.mark.anyio
async def test_a_result_that_arrives_later_joins_its_call(home):
    scribe = home.add_session("Test it")
    scribe.shell("pytest", "1 failed", failed=True)
    *earlier, result = scribe.path.read_bytes().splitlines(keepends=True)
    scribe.path.write_bytes(b"".join(earlier))
    async with browse(home) as pilot:
        await enter(pilot)
        await see(pilot, "Run pytest · no result")
        with scribe.path.open("ab") as file:
            file.write(result)
        pilot.app.reload()
        await see(pilot, "Run pytest · failed")


@pytest.mark.anyio
async def test_a_file_that_vanishes_is_a_message(home):
    scribe = long_session(home)
    async with browse(home, size=(200, 24)) as pilot:
        await enter(pilot)
        scribe.path.unlink()
        await see(pilot, "is no longer there")
        await pilot.press(*"]" * 15)
        await pilot.press("enter", "Y", "z", "g")
        await see(pilot, "Question 1.")


@pytest.mark.anyio
async def test_the_diff_opens_at_an_edit_and_leads_back(home):
    scribe = long_session(home)
    scribe.edit("a.py", None, "first = 1\n")
    scribe.edit("b.py", None, "second = 2\n")
    async with browse(home) as pilot:
        await enter(pilot, "G", "ctrl+d")
        await see(pilot, "second = 2")
        await settle(pilot)
        await pilot.press("enter")
        await see(pilot, "▾ Create b.py", "Answer 30.")
        assert "▌" in line_with(pilot, "Create b.py")


@pytest.mark.anyio
async def test_the_preview_shows_the_start_and_is_filled_with_the_end(home):
    home.add_session("An older one", "Its reply.")
    long_session(home)
    async with browse(home, size=(160, 45)) as pilot:
        await see(pilot, "~/code/shop", "Start", "30 turns", "Answer 28.", "Answer 30.", without="Answer 1.")
        assert (
            "Question 1." in screen_text(pilot.app).partition("Start")[2].splitlines()[1].partition("││")[2]
        )
        await pilot.press("down")
        await see(pilot, "Its reply.", without="Answer 30.")


@pytest.mark.anyio
async def test_it_opens_at_the_line_that_holds_most_of_the_query(home):
    log = ["Starting to build", *(f"step {n}" for n in range(200)), "Failed to connect upstream"]
    home.add_session("Build it").shell("make", "\n".join(log))
    async with browse(home, "failed to connect", size=(80, 24)) as pilot:
        await pilot.press("enter")
        await see(pilot, "esc Back", "step 199", "Failed to connect upstream")


@pytest.mark.anyio
async def test_a_narrow_line_of_facts_drops_whole_facts(home):
    home.add_session("Fix the login", branch="fix/the-login-redirect-loop-after-sign-out")
    async with browse(home, size=(70, 24)) as pilot:
        await enter(pilot)
        facts = line_with(pilot, "~/code/shop")
        assert "$" in facts and "…" not in facts


def test_the_picture_of_the_filter_dialog(home, picture):
    login_session(home)

    async def steps(pilot):
        await enter(pilot)
        await pilot.press("v")
        await see(pilot, "Failures (1)")

    picture(steps)


@pytest.mark.parametrize("look", LOOKS)
def test_its_picture(home, picture, look):
    login_session(home)

    async def steps(pilot):
        await enter(pilot)
        await click_on(pilot, "▸ Edit")
        await see(pilot, "user.clear()")

    picture(steps, look)
