from queue import SimpleQueue

import pytest

from sessionbrowser.tui.sessions import searcher as searching
from sessionbrowser.tui.sessions.searcher import Question, Searcher
from tests.support.screen import DEADLINE


@pytest.fixture
def searcher(home):
    home.add_session("Boil the kettle")
    library = home.library()
    library.update_index()
    searcher = Searcher(library)
    yield searcher
    searcher.resume()
    searcher.close()


def test_a_paused_search_answers_once_it_is_resumed(searcher, monkeypatch):
    monkeypatch.setattr(searching, "_LONGEST_PAUSE", DEADLINE)
    searcher.pause()
    searcher.ask(Question("kettle"))
    assert not searcher.answered.wait(0.2)
    searcher.resume()
    assert searcher.answered.wait(DEADLINE)


def test_a_search_that_is_never_resumed_still_ends(searcher):
    answers = SimpleQueue()
    searcher.listener = answers.put
    searcher.pause()
    searcher.ask(Question("kettle"))
    while not (answer := answers.get(timeout=DEADLINE)).complete:
        pass
    assert answer.listing.total == 1


def test_a_long_list_starts_with_the_newest_and_the_pinned(home, monkeypatch):
    monkeypatch.setattr("sessionbrowser.library.sessions._FIRST_ROWS", 2)
    for title in ("Kettle", "Toaster", "Oven", "Grill", "Hob"):
        home.add_session(title)
    library = home.library()
    newest, second, *_, oldest = library.sessions()
    library.pin(oldest)
    searcher, answers = Searcher(library), SimpleQueue()
    searcher.listener = answers.put
    searcher.ask(Question())
    start, whole = (answers.get(timeout=DEADLINE) for _ in range(2))
    searcher.ask(Question(show_all=True))
    later = answers.get(timeout=DEADLINE)
    searcher.close()
    assert [row.session.id for row in start.listing.rows] == [oldest.id, newest.id, second.id]
    assert [(each.complete, each.total) for each in (start, whole, later)] == [
        (False, 3),
        (True, 5),
        (True, 5),
    ]
