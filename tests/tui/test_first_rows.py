"""The first frame shows the top of the list, before every session has loaded."""

import threading

import pytest

from sessionbrowser.library.listing import arrange
from sessionbrowser.tui.app import BrowserApp
from sessionbrowser.tui.searcher import Question, Searcher
from tests.support.screen import screen_text, see, type_at_once


@pytest.mark.anyio
async def test_pins_lead_no_count_is_shown_and_keys_wait_for_the_whole_list(home, monkeypatch):
    monkeypatch.setattr("sessionbrowser.library.search._GLIMPSED", 2)
    scribes = [home.add_session(f"Chore {number}") for number in range(6)]
    with home.library() as library:
        listed = [session.title for session in library.sessions()]
        library.pin(next(s.id for s in scribes if library.session(s.id).title == listed[-2]))
    library, loaded = home.library(auto_refresh=False), threading.Event()
    every_session = library.workspace.index.sessions
    monkeypatch.setattr(library.workspace.index, "sessions", lambda: loaded.wait() and every_session())
    monkeypatch.setattr("sessionbrowser.tui.widgets.list_panes.PREVIEW_PAUSE", 600)
    searcher = Searcher(library)
    searcher.ask(Question(glimpse=True))
    assert searcher.answered.wait(60)
    async with BrowserApp(library, searcher=searcher).run_test(size=(100, 24)) as pilot:
        try:
            await see(pilot, listed[-2], *listed[:2], without=(*listed[2:4], "sessions ─"))
            assert "❯" in next(line for line in screen_text(pilot.app).splitlines() if listed[-2] in line)
            type_at_once(pilot, "tab", "a", "end")
            await pilot.pause()
        finally:
            loaded.set()
        await see(pilot, *listed, "6 marked · 6 sessions ─")
        assert pilot.app.sessions_screen.current_session.title == listed[-1]


def test_old_kin_of_a_new_session_are_in_place_from_the_start(home, monkeypatch):
    monkeypatch.setattr("sessionbrowser.library.search._GLIMPSED", 1)
    parent = home.add_session("The old plan", client="codex")
    parent.fork().prompt("An old turn")
    home.add_session("Unrelated")
    library = home.library()
    newest = parent.fork()
    newest.wait(30 * 86_400)
    newest.prompt("A new turn")
    library.refresh()
    first, whole = arrange(library.finder.glimpse().sessions), arrange(library.catalog.every_session())
    assert (len(first.rows), len(whole.rows)) == (3, 4)
    assert (first.rows, first.first) == (whole.rows[:3], whole.first)
