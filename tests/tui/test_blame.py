import pytest

from tests.support.coding import BASE, RETRY, Coder, shop
from tests.support.screen import browse, see, until


def worked(home):
    repo = shop(home)
    agent = Coder(home, repo)
    agent.turn("Retry the [/flaky] **payments**", {"app.py": BASE + RETRY}, ("rm old.txt", ""))
    agent.turn("Open it", {}, ("gh pr create", "https://github.com/acme/shop/pull/7"))
    return repo.commit("Add retries")[:8]


@pytest.mark.anyio
async def test_from_the_list_to_a_line_s_reasons_and_on_to_its_edit(home):
    commit = worked(home)
    async with browse(home) as pilot:
        await pilot.press("ctrl+b")
        await see(
            pilot,
            f"Line 6 · {commit}",
            "Thinking about: Retry the [/flaky] payments",
            "4 of 9 lines from 1 session",
        )
        await pilot.press("home")
        await see(pilot, "A person wrote this line")
        await pilot.press("n", "enter")
        await see(pilot, "Edit app.py", f"4 of 4 lines (100%) in HEAD  1 commit {commit}", "shop/pull/7")


@pytest.mark.anyio
async def test_a_prompt_has_the_whole_width_of_the_panel(home):
    prompt = "Retry a payment that fails, and give up only after the third attempt"
    Coder(home, shop(home)).turn(prompt, {"app.py": BASE + RETRY})
    async with browse(home, size=(80, 24)) as pilot:
        await pilot.press("ctrl+b")
        await see(pilot, f"You   {prompt}")


@pytest.mark.anyio
async def test_the_diff_says_what_it_lacks_and_leads_to_the_blame(home):
    commit = worked(home)
    async with browse(home, size=(80, 24)) as pilot:
        await pilot.press("ctrl+d")
        await see(pilot, commit, "cannot be rebuilt: rm old.txt (turn 1)", "def retry")
        await pilot.press("B")
        await see(pilot, "Line 6", "Retry the [/flaky] payments")


@pytest.mark.anyio
async def test_the_fork_dialog_offers_a_worktree(home):
    worked(home)
    home.add_program("claude")
    async with browse(home, size=(80, 24)) as pilot:
        await pilot.press("ctrl+f", "left", "down", "down", "right")
        await see(pilot, "~/code/shop-turn-1", "A new worktree", "rm old.txt")
        await pilot.press("enter")
        await until(pilot, lambda: pilot.app.return_value)
    assert pilot.app.return_value.cwd == str(folder := home.path / "code/shop-turn-1")
    assert (folder / "app.py").read_text() == BASE + RETRY
