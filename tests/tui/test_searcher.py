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
