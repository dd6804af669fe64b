"""A limit lets a command skip work, and must never change what comes first."""

from itertools import product

import pytest


@pytest.fixture
def history(home):
    for number in range(6):
        scribe = home.add_session(f"Job {number}", "The retry works. " * (number % 2), client="codex")
        scribe.prompt("Now the retry" if number < 4 else "Now the rest")
        scribe.shell("make", "retrying in 2 s")
    parent = home.add_session("Look around")
    parent.subagent("Explore", "Find the retry code", "Found it.").reply("Found it.")
    for title in ("Retry twice", "Retrying", "No retry"):
        home.add_session(title, "It is a retry.")
    renamed, tagged = home.library().sessions()[-2:]
    home.library().rename(renamed, "Retry budget")
    home.library().add_tags(tagged, ["retry"])
    return home


def test_a_limited_list_is_the_start_of_the_whole(history):
    library = history.library()
    for everything, limit in product((False, True), (0, 1, 3, 50)):
        whole = library.sessions(all=everything)
        assert len(whole) == 10 + everything
        assert library.sessions(all=everything, limit=limit) == whole[:limit], (everything, limit)


@pytest.mark.parametrize("query", ["retry", "retry works", "retry -budget", "rerty", "budget"])
def test_a_limited_search_is_the_start_of_the_whole(history, query):
    whole = history.library().search(query)
    assert whole
    for limit in (1, 3, 5, 7, 50):
        assert history.library().search(query, limit=limit) == whole[:limit], limit


@pytest.mark.parametrize("limit", [1, None])
def test_the_other_matches_of_a_long_session_are_counted_exactly(home, limit):
    scribe = home.add_session("Look at the queue")
    for _ in range(30):
        scribe.prompt("And the retry?")
        scribe.shell("make", "retrying in 2 s")
        scribe.reply("The retry works.")
    (hit,) = home.library().search("retry", limit=limit)
    assert (len(hit.matches), hit.more_matches) == (3, 87)


def test_a_tag_since_the_index_was_updated_is_a_change(home):
    scribe, library = home.add_session("Mend the kettle"), home.library()
    for tag in ("tea", "urgent"):
        library.update_index()
        assert not library.refresh()
        library.update_index()
        library.add_tags(scribe.id, [tag])
        assert library.refresh()


def test_updating_the_index_counts_as_a_refresh_without_listing(history):
    library = history.library()
    assert library.update_index() == 11
    assert not library.refresh()
    library.update_index()
    history.add_session("One more")
    assert library.refresh()
