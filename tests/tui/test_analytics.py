import threading

import pytest

from sessionbrowser.base.text import short_cost
from sessionbrowser.model.search import Progress
from tests.support.counted import DAY, add_busy_weeks
from tests.support.home import START
from tests.support.screen import LOOKS, browse, browser, click_on, see, settle

pytestmark = pytest.mark.usefixtures("fixed_clock")

VIEWS = {
    "overview": ("1", "Cost by model"),
    "breakdown": ("2", "Share"),
    "timeline": ("3", "Cost calendar"),
    "tools": ("4", "Tool use"),
    "sessions": ("5", "Session length"),
}


@pytest.fixture
def two_months(home):
    """The costlier project in February, the other in March."""
    old = home.add_session("Old [/work] on the shop", project="shop[1]", start=START - 20 * DAY)
    for _ in range(3):
        old.shell("make", "no", failed=True)
    return old, home.add_session("New work on the api", project="api", client="codex")


async def open_view(pilot, name="overview"):
    await pilot.press("ctrl+s")
    await see(pilot, "1 Overview", without="Counting…")
    await pilot.press(VIEWS[name][0])
    await settle(pilot)


@pytest.mark.anyio
async def test_it_describes_what_the_search_selects(home, two_months):
    cost = home.library().session(two_months[1].id).cost_usd
    async with browse(home, "client:codex", size=(80, 24)) as pilot:
        await open_view(pilot)
        await see(pilot, "matching “client:codex”   a Count all", short_cost(cost, True), without="shop[1]")
        await pilot.press("[", "[")
        await see(pilot, "2 Breakdown", "5 Sessions", "2026-01-01 to 2026-01-31", "all from 2026-03-02")
        await see(pilot, "] for the one after")
        await pilot.press("]", "a")
        await see(pilot, "shop[1]", without="Count all")
        await pilot.press("escape")
        await see(pilot, "/ client:codex")


@pytest.mark.anyio
async def test_a_search_is_counted_as_far_as_it_is_indexed_and_again_at_the_end(home, monkeypatch):
    home.add_session("Find the needle", project="site")
    home.add_session("Run it", project="api").shell("make", "a needle broke")
    library, go_on = home.library(auto_refresh=False), threading.Event()
    index_tool_text = library.workspace.index_tool_text

    def slowly(progress, cancelled):
        while not go_on.wait(0.05) and not cancelled():
            progress(Progress("tools", 1, 2))
        return index_tool_text(progress, cancelled)

    monkeypatch.setattr(library.workspace, "index_tool_text", slowly)
    async with browser(home, "needle", library=library).run_test() as pilot:
        await see(pilot, "Indexing tool output")
        await pilot.press("ctrl+s")
        await see(pilot, "Figures so far · Indexing tool output", "50%", "site", without="api")
        go_on.set()
        await see(pilot, "site", "api", without="so far")


@pytest.mark.anyio
async def test_which_project_cost_most_last_month(home, two_months):
    async with browse(home) as pilot:
        await open_view(pilot, "breakdown")
        await pilot.press("p")
        await see(pilot, "This month", "❯api", without="shop[1]")
        await pilot.press("[")
        await see(pilot, "Last month", "❯shop[1]", "~/code/shop[1]", without="api")
        await pilot.press("[")
        await see(pilot, "2026-01-01 to 2026-01-31", "Nothing happened", "from 2026-02-10 to 2026-03-02")
        await pilot.press("]", "]", "]")
        await see(pilot, "This month", "❯api")


@pytest.mark.anyio
async def test_keys_step_through_every_period_grouping_and_measure(home, two_months):
    async with browse(home) as pilot:
        await open_view(pilot, "breakdown")
        for period in ("This month", "This week", "Today", "Last 30 days", "This year", "all time"):
            await pilot.press("p")
            await see(pilot, period)
        for grouping in ("model", "client", "agent", "branch", "day", "week", "month", "project"):
            await pilot.press("g")
            await see(pilot, f"Cost by {grouping}")
        await pilot.press("m")
        await see(pilot, "Tokens by project")
        await pilot.press("m", "3", "g", "g")
        await see(pilot, "Sessions by hour", "Sessions calendar", "Mon 2026-03-02 11:00")
        await pilot.press("4", "g")
        await see(pilot, "has no groupings")


@pytest.mark.anyio
async def test_enter_lists_the_sessions_behind_a_mark(home, two_months):
    ways = {"overview": ["left"], "breakdown": [], "timeline": ["tab", "left"], "tools": [], "sessions": []}
    async with browse(home) as pilot:
        await open_view(pilot)
        for view, keys in [("overview", ["down"]), *ways.items()]:
            for key in (VIEWS[view][0], *keys, "enter"):
                await pilot.press(key)
                await settle(pilot)
            await see(pilot, "Old [/work] on the shop", without=("New work", "1 Overview"))
            await pilot.press("escape")
            await see(pilot, "1 Overview", VIEWS[view][1])


@pytest.mark.anyio
async def test_a_click_chooses_a_view_and_a_row(home, two_months):
    async with browse(home) as pilot:
        await open_view(pilot)
        await click_on(pilot, "Breakdown")
        await see(pilot, "❯shop[1]")
        await click_on(pilot, "api")
        await see(pilot, "New work on the api", without=("Old [/work]", "1 Overview"))


@pytest.mark.anyio
async def test_the_shared_keys_apply_to_the_session_under_the_cursor(home, two_months):
    async with browse(home) as pilot:
        await open_view(pilot, "breakdown")
        await pilot.press("i")
        await see(pilot, "Select a session first")
        await pilot.press("5", "down", "i")
        await see(pilot, two_months[1].id)


@pytest.mark.anyio
async def test_it_follows_the_stores_and_keeps_the_cursor(home, two_months):
    async with browse(home) as pilot:
        await open_view(pilot, "breakdown")
        await pilot.press("down")
        newest = home.add_session("More", project="site", model="claude-opus-4-6")
        newest.reply("And more.")
        pilot.app.reload()
        await see(pilot, "site", "❯api")


@pytest.mark.anyio
async def test_a_smaller_window_gets_fewer_charts(home, two_months):
    async with browse(home, size=(160, 45)) as pilot:
        await open_view(pilot)
        await see(pilot, "Cost by client", "Costliest sessions")
        await pilot.resize_terminal(50, 14)
        await see(pilot, "Cost by", without=("Cost by client", "Costliest sessions"))


@pytest.mark.parametrize(
    ("view", "look"),
    [
        *(("overview", look) for look in LOOKS),
        *((view, "80x24") for view in list(VIEWS)[1:]),
    ],
)
def test_view(home, picture, view, look):
    add_busy_weeks(home)
    picture(lambda pilot: open_view(pilot, view), look)


def test_single_session(home, picture):
    home.add_session("Fix the login", client="codex")
    picture(open_view)


def test_no_usage(home, picture):
    home.add_session("Chat", client="agent-cli")
    picture(open_view)


def test_no_sessions(picture):
    picture(open_view)
