"""Finding a session, with real files and real keys."""

import threading

import pytest
from rich.cells import cell_len
from textual import events

from sessionbrowser.base.text import short_age
from sessionbrowser.model.search import Progress
from sessionbrowser.tui.shell.host import DEMO, OpenList
from tests.support.screen import browse, browser, line_with, screen_text, see, settle, type_at_once, until

pytestmark = pytest.mark.anyio
NO_PREVIEW = (100, 24)


def cursor_line(pilot):
    return line_with(pilot, "❯")


async def cursor_on(pilot, text):
    def there():
        return any("❯" in line and text in line for line in screen_text(pilot.app).splitlines())

    await until(pilot, there, f"the cursor on {text!r}")


@pytest.fixture
def three(home):
    webhook = home.add_session("Why do deliveries pile up?", client="codex", project="api")
    webhook.shell(
        "pytest", "collected 12 items\nFAILED: webhook retries exhausted after 3 attempts", failed=True
    )
    webhook.reply("The backoff never resets.")
    home.add_session("Fix the [/login] redirect", "The cookie outlives the session.")
    return webhook, home.add_session("Tidy the docs", project="site")


async def test_a_half_remembered_error_leads_to_its_session_and_back_into_the_client(home, three):
    home.add_program("codex")
    async with browse(home, size=(160, 40)) as pilot:
        await see(pilot, "3 sessions", "Tidy the docs")
        await pilot.press(*"retries")
        await see(pilot, "1 of 3", "output: ", "webhook retries exhausted", without="Tidy the docs")
        await pilot.press("enter")
        await see(pilot, "webhook retries exhausted", "The backoff never resets.", without="1 of 3")
        await pilot.press("ctrl+r")
        await until(pilot, lambda: pilot.app.return_value)
    launch = pilot.app.return_value
    assert (launch.cwd, launch.argv[-2:]) == (str(home.project("api")), ("resume", three[0].id))


async def test_a_row_shows_client_title_project_age_and_sizes(home, fixed_clock):
    home.add_session("Tidy the docs", project="site")
    async with browse(home) as pilot:
        (session,) = pilot.app.library.sessions()
        words = cursor_line(pilot).strip("│ ").split()
    assert words[:8] == ["❯", "claude", "Tidy", "the", "docs", "site", "2d", "2"]
    assert words[8:] == [f"{session.tokens.total / 1000:.0f}k", f"~${session.cost_usd:.2f}"]


async def test_the_arrows_move_the_cursor_and_the_preview_follows(home, three):
    async with browse(home) as pilot:
        await cursor_on(pilot, "Tidy the docs")
        await pilot.press("down")
        await cursor_on(pilot, "Fix the [/login] redirect")
        await see(pilot, "The cookie outlives the session.")
        await pilot.press("f4")
        await see(pilot, without="The cookie outlives the session.")


async def test_a_typo_is_forgiven_and_the_correction_shown(home, three):
    async with browse(home, "redirct") as pilot:
        await see(pilot, "redirct → redirect", "1 of 3")


async def test_a_bad_date_is_explained_and_no_match_says_what_to_try(home, three):
    async with browse(home, "date:someday") as pilot:
        await see(pilot, "is not a date")
        await pilot.press("escape", *"zzzzqq")
        await see(pilot, "Nothing matches “zzzzqq”", "0 of 3", "Clear the search", without="is not a date")
        await pilot.press("ctrl+r")
        await see(pilot, "Select a session first.")


async def test_escape_clears_the_search_and_the_marks_but_never_quits(home, three):
    async with browse(home, "docs") as pilot:
        await see(pilot, "esc Clear", without="Quit")
        await pilot.press("escape")
        await see(pilot, "3 sessions")
        await pilot.press("ctrl+x")
        await see(pilot, "1 marked", "esc Unmark")
        await pilot.press("escape", "escape", "escape")
        await see(pilot, "^c Quit", "ctrl+q", "to quit", without="marked")
        assert not pilot.app.stopping.is_set()
        await pilot.press("tab", "q")
        await until(pilot, pilot.app.stopping.is_set)
    assert pilot.app.return_value is None


@pytest.mark.parametrize("change", [["slash", *"docs"], ["ctrl+g"]], ids=["query", "scope"])
async def test_marks_end_with_the_query_that_they_were_made_under(home, three, change):
    async with browse(home, cwd=home.project("site"), size=NO_PREVIEW) as pilot:
        await pilot.press("tab", "a", "ctrl+o")
        await see(pilot, "3 marked", "oldest")
        type_at_once(pilot, *change, "ctrl+t", *"mine", "enter")
        await see(pilot, "#mine", without="marked")
    assert [session.title for session in home.library().sessions() if session.tags] == ["Tidy the docs"]


async def test_a_session_that_leaves_the_list_loses_its_mark(home):
    home.add_session("Audit the checkout").subagent("Map the modules", "List every module", "Done.")
    async with browse(home, size=NO_PREVIEW) as pilot:
        await pilot.press("tab", "right")
        await see(pilot, "└─")
        await pilot.press("a")
        await see(pilot, "2 marked")
        await pilot.press("left")
        await see(pilot, "1 marked", without="└─")


@pytest.mark.parametrize(("days", "age"), [(400, "13mo"), (729, "23mo"), (900, "2.4y"), (4_000, "10y")])
def test_an_old_session_s_age_is_finer_than_years(days, age):
    assert short_age(days * 86_400) == age


async def test_beside_the_preview_a_long_title_is_whole(home):
    title = "Find out why the nightly import stalls on large uploads"
    home.add_session("Look at the import").title(title)
    async with browse(home, size=(160, 45)) as pilot:
        assert title in cursor_line(pilot).partition("││")[0]


async def test_letters_are_text_in_the_box_and_actions_outside_it(home, three):
    async with browse(home, size=NO_PREVIEW) as pilot:
        await pilot.press(*"r?/q")
        await see(pilot, "/ r?/q")
        await pilot.press("escape", "tab", "j", "j")
        await cursor_on(pilot, "deliveries")
        await pilot.press("g", "space", "space")
        await see(pilot, "2 marked")
        await pilot.press("a")
        await see(pilot, "3 marked")
        await pilot.press("slash", *"docs")
        await see(pilot, "1 of 3")


async def test_a_key_typed_ahead_acts_on_the_hits_and_not_on_the_rows_before_them(home, three):
    home.add_program("codex")
    home.add_program("claude")
    async with browse(home) as pilot:
        type_at_once(pilot, *"delix", "backspace", *"veries", "ctrl+r")
        await until(pilot, lambda: pilot.app.return_value)
    assert pilot.app.return_value.argv[-1] == three[0].id


async def test_a_pasted_error_is_searched_whole(home, three):
    async with browse(home, size=NO_PREVIEW) as pilot:
        pilot.app.post_message(events.Paste("\nwebhook\n\x1b[31mexhausted\n"))
        await see(pilot, "/ webhook exhausted", "1 of 3")


async def test_a_query_longer_than_the_box_shows_its_end(home, three):
    async with browse(home, "docs " * 30, size=(80, 24)) as pilot:
        await pilot.press(*" tidy", "ctrl+g")
        await see(pilot, "docs tidy", "this repository")


async def test_one_key_switches_to_this_repository_and_one_changes_the_sort(home, three):
    async with browse(home, cwd=home.project("shop"), size=NO_PREVIEW) as pilot:
        await pilot.press("ctrl+g")
        await see(pilot, "this repository", "1 of 3", "redirect", without="Tidy the docs")
        await pilot.press("ctrl+g", "ctrl+o")
        await see(pilot, "all projects", "oldest", "↑Age")
        await cursor_on(pilot, "deliveries")


async def test_subagents_fold_under_their_parent_and_are_searched(home):
    parent = home.add_session("Audit the checkout")
    parent.subagent("Map the modules", "List every module", "Done.").reply("One is called zanzibar.")
    async with browse(home, size=NO_PREVIEW) as pilot:
        await see(pilot, "Audit the checkout ▸1", "1 session", without="└─")
        await pilot.press("right")
        await see(pilot, "▾1", "└─")
        await pilot.press("down", "left")
        await see(pilot, "▸1", without="└─")
        await pilot.press(*"zanzibar")
        await see(pilot, "Audit the checkout", "One is called zanzibar.")
        await cursor_on(pilot, "└─")


async def test_a_fork_is_under_its_parent_and_offers_it_for_comparing(home):
    source = home.add_session("Speed up the import", client="codex")
    fork = source.fork()
    fork.prompt("Try a process pool")
    fork.title("With a pool")
    async with browse(home, size=NO_PREVIEW) as pilot:
        await cursor_on(pilot, "└─ With a pool fork")
        await pilot.press("f3")
        await see(pilot, "Compare with", "The session that it came from")
        await pilot.press("enter")
        await see(pilot, "With a pool", "Speed up the import", without=("Compare with", "2 sessions"))


async def test_rows_show_pins_first_and_tags_and_kept_copies(home, three):
    library, (webhook, docs) = home.library(), three
    library.pin([webhook.id])
    library.add_tags(webhook.id, ["待办"])
    library.keep()
    docs.path.unlink()
    async with browse(home, size=NO_PREVIEW) as pilot:
        await cursor_on(pilot, "★ Why do deliveries pile up? #待办")
        await see(pilot, "Tidy the docs kept")


async def test_quitting_cancels_indexing(home, three, monkeypatch):
    library, ended = home.library(auto_refresh=False), threading.Event()

    def endless(progress, cancelled):
        while not cancelled():
            progress(Progress("tools", 1, 2))
            ended.wait(0.02)
        ended.set()

    monkeypatch.setattr(library.workspace, "index_tool_text", endless)
    async with browser(home, library=library).run_test() as pilot:
        await see(pilot, "Indexing tool output", "50%", "Tidy the docs")
        await pilot.press(*"exhausted")
        await see(pilot, "Nothing matches “exhausted” yet")
        await pilot.press("ctrl+c")
        await until(pilot, ended.is_set)


async def test_comparing_asks_for_the_second_session(home, three):
    async with browse(home, size=NO_PREVIEW) as pilot:
        await pilot.press("f3")
        await see(pilot, "Choose the session to compare with “Tidy the docs”", "enter Compare")
        await pilot.press("down", "enter")
        await see(pilot, "Tidy the docs", "Fix the [/login]", without="3 sessions")
        await pilot.press("escape")
        await see(pilot, "3 sessions", "Choose the session", "esc Cancel")
        await pilot.press("escape")
        await see(pilot, "3 sessions", "^c Quit", without=("marked", "Choose the session"))


async def test_escape_undoes_a_search_and_a_pending_comparison_in_turn(home, three):
    async with browse(home, "docs", size=NO_PREVIEW) as pilot:
        await pilot.press("f3")
        await see(pilot, "Choose the session", "esc Cancel")
        await pilot.press("escape")
        await see(pilot, "/ docs", "esc Clear", without="Choose the session")
        await pilot.press("f3", *" tidy")
        await see(pilot, "Choose the session", "esc Clear")
        await pilot.press("escape")
        await see(pilot, "3 sessions", "Choose the session", "esc Cancel")
        await pilot.press(*"login", "ctrl+t")
        await see(pilot, "Organise · Fix the [/login]")
        await pilot.press("escape", "enter")
        await see(pilot, "Tidy the docs", "Fix the [/login]", "Figures")


async def test_every_row_shows_why_it_was_found(home):
    home.add_session("Parse the string", "Nothing was found to replace.")
    home.add_session("Tidy up", project="parsers")
    async with browse(home, "string replace", size=(80, 24)) as pilot:
        await see(pilot, "reply: Nothing was found to replace.")
        for query, shown in (("to replace", "reply: "), ("the string", "1 of 2"), ("parsers", "project: ")):
            await pilot.press("escape", *query)
            await settle(pilot)
            await see(pilot, shown)


async def test_the_counts_tell_subagents_and_their_parents_apart(home):
    home.add_session("Find the needle")
    helper = home.add_session("Look around").subagent("Search", "Look for it", "It is here.")
    helper.reply("The needle is here.")
    async with browse(home, "needle", size=(80, 24)) as pilot:
        await see(pilot, "2 found: 1 of 2 sessions + 1 subagent", "no match; listed for its subagent")
        await pilot.press("ctrl+s")
        await see(pilot, "sessions include 1 subagent")


async def test_the_narrow_footer_has_the_main_keys(home, three):
    async with browse(home, "docs", size=(80, 24)) as pilot:
        await see(pilot, "^r Resume  ^f Fork  ^e Export  ^d Diff  ^s Stats", "^p More  f1 Help  esc Clear")
        await pilot.press("f1")
        await see(pilot, "Everywhere")
        await pilot.press(*["down"] * 4)
        await see(pilot, "via ctrl+p")


async def test_new_and_growing_sessions_appear_and_the_cursor_stays(home, three):
    async with browse(home, size=NO_PREVIEW) as pilot:
        await pilot.press("down")
        home.add_session("A brand new one", client="pi")  # Its store did not exist until now.
        await see(pilot, "A brand new one", "4 sessions")
        three[0].title("Renamed meanwhile")
        await see(pilot, "Renamed meanwhile")
        assert "redirect" in cursor_line(pilot)


async def test_the_old_index_is_usable_while_a_refresh_shows_its_progress(home, three, monkeypatch):
    library = home.library(auto_refresh=False)
    library.refresh()
    home.add_session("Written since")
    go_on, refresh = threading.Event(), library.refresh

    def slow_refresh(progress=None, cancelled=None):
        while not go_on.wait(0.05) and not cancelled():
            progress(Progress("sessions", 1, 4))
        return refresh(progress, cancelled)

    monkeypatch.setattr(library, "refresh", slow_refresh)
    async with browser(home, library=library).run_test(size=NO_PREVIEW) as pilot:
        await see(pilot, "Tidy the docs", "Reading sessions ━━━┄", "25%", without="Written since")
        await pilot.press(*"written")
        await see(pilot, "Nothing matches “written” yet")
        await pilot.press("escape", "ctrl+s")
        await see(pilot, "Figures so far · Reading sessions ━━━┄", "Cost by project")
        await pilot.press("escape")
        await see(pilot, "Tidy the docs")
        go_on.set()
        await see(pilot, "Written since", without="Reading sessions")
        assert "Tidy the docs" in cursor_line(pilot)


async def test_a_slow_old_search_never_replaces_a_newer_one(home, three, monkeypatch):
    async with browse(home, size=NO_PREVIEW) as pilot:
        browse_library, started, go_on = pilot.app.library.finder.browse, threading.Event(), threading.Event()

        def slow_browse(query, filters=None, *, cancelled, **options):
            if query == "docs":
                started.set()
                go_on.wait(60)
            return browse_library(query, filters, **options)

        monkeypatch.setattr(pilot.app.library.finder, "browse", slow_browse)
        await pilot.press(*"docs")
        await until(pilot, started.is_set)
        await pilot.press("escape", *"login")
        go_on.set()
        await settle(pilot)
        await see(pilot, "1 of 3", "redirect", without="Tidy the docs")


async def test_a_bug_in_the_library_is_shown_and_the_browser_goes_on(home, three, monkeypatch):
    async with browse(home, size=NO_PREVIEW) as pilot:
        pilot.app.stop_at_bugs = False
        with monkeypatch.context() as broken:
            library = pilot.app.library
            for part, method in ((library, "resume_obstacles"), (library.finder, "browse")):
                broken.setattr(part, method, lambda *_, **__: {}["[/odd]"])
            await pilot.press("ctrl+r")
            await see(pilot, "Can't resume", "This is a bug", "[/odd]")
            await pilot.press("x")
            await see(pilot, "The sessions cannot be listed")
        await pilot.press("escape")
        await see(pilot, "Tidy the docs", "3 sessions")


async def test_with_no_sessions_it_says_where_it_looked_and_offers_the_demo(home):
    async with browse(home, size=(80, 24)) as pilot:
        await see(pilot, "No sessions found", "~/.claude", "~/.codex", "Try the demo")
        await pilot.press("enter")
        await until(pilot, lambda: pilot.app.return_value)
    assert pilot.app.return_value == DEMO


async def test_wide_characters_and_markup_stay_text_and_keep_the_columns_straight(home):
    titles = ["修复登录重定向的问题" * 6, "👩‍👩‍👧 family 🎉 " * 9, "[bold]x[/] \x1b[31mred", "plain"]
    for title in titles:
        home.add_session(title, project="项目")
    async with browse(home, size=NO_PREVIEW) as pilot:
        lines = [line for line in screen_text(pilot.app).splitlines() if "项目" in line]
        await see(pilot, "[bold]x[/] red")
    assert len(lines) == 4
    assert len({cell_len(line.partition("项目")[0]) for line in lines}) == 1
    assert {cell_len(line) for line in lines} == {100}


async def test_the_mouse_selects_marks_sorts_scrolls_and_opens(home):
    for number in range(30):
        home.add_session(f"Task number {number:02}", f"Answer {number:02}.", client="agent-cli")
    async with browse(home, size=NO_PREVIEW) as pilot:
        await pilot.click(offset=(30, 5))
        await cursor_on(pilot, "number 27")
        await pilot.click(offset=(2, 6))
        await see(pilot, "❯✓", "1 marked")
        await pilot.click(offset=(98, 21))
        await see(pilot, "number 00", without="number 29")
        await pilot.click(offset=(line_with(pilot, "Age").index("Age"), 2))
        await see(pilot, "↑Age")
        await cursor_on(pilot, "number 00")
        await pilot.press(*"number")
        await see(pilot, "/ number", "30 of 30")
        await pilot.double_click(offset=(30, 4))
        await see(pilot, "Answer 01.")


async def test_paging_reaches_both_ends_of_a_list_with_snippets(home):
    for number in range(25):
        home.add_session(f"Task number {number:02}", f"A needle, {number:02}.", client="agent-cli")
    async with browse(home, "needle", size=NO_PREVIEW) as pilot:
        await pilot.press("pagedown", "pagedown", "pagedown", "pagedown")
        await cursor_on(pilot, "number 00")
        await see(pilot, "reply: A needle, 00.")
        await pilot.press("ctrl+home")
        await see(pilot, "reply: A needle, 24.", without="number 00")


async def test_a_list_of_chosen_sessions_opens_over_the_screen_that_asked(home, three):
    async with browse(home, size=NO_PREVIEW) as pilot:
        pilot.app.post_message(OpenList(pilot.app.library.sessions()[1:], "Last [week]"))
        await see(pilot, "Last [week]", "2 sessions", "esc Back", without="Tidy the docs")
        await pilot.press(*"login")
        await see(pilot, "1 of 2")
        await pilot.press("escape", "escape")
        await see(pilot, "3 sessions")


async def test_an_idle_browser_has_no_running_timer(home, three):
    async with browse(home) as pilot:

        def ticking():
            nodes = (pilot.app, *pilot.app.screen.walk_children(with_self=True))
            return [
                t
                for node in nodes
                for t in node._timers
                if t._task and not t._task.done() and t._active.is_set()
            ]

        await until(pilot, lambda: not ticking(), "every timer to stop")
