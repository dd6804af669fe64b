"""A search that loads only the sessions that it comes across finds what one among them all does."""

import pytest

from sessionbrowser import Filters
from sessionbrowser.index.search.pipeline import Search
from tests.support.stored import found, write_story

EVERYTHING = Filters(from_date="2000-01-01")


@pytest.mark.parametrize("limit", [None, 1, 2])
def test_the_same_hits_as_among_every_session(home, limit):
    scribes = [write_story(home.scribe(client)) for client in ("claude-code", "codex", "pi")]
    scribes += [home.add_session(prompt) for prompt in ("Café menu", "Kettle => tea", "Mend the webhook")]
    library = home.library()
    library.rename(scribes[0].id, "Zeppelin plans")
    library.add_tags(scribes[1].id, ["marzipan"])
    names = (library.session(scribes[2].id).folder_name, scribes[3].id[:12])
    queries = ["", "retry", "webhook", "pytest", "cafe", "CAFÉ", "=>", "-kettle", "mend webhook", "重试"]
    queries += ["zeppelin", "zepelin", "marzipan", "marzipam", "ketle", "work -zeppelin", *names]
    for query in queries:
        hits = library.search(query, limit=limit)
        assert hits and hits == library.search(query, EVERYTHING, limit=limit), query
    assert scribes[0].id not in found(library, "in:title retry")


def test_a_session_that_is_numbered_anew_in_mid_search_is_found(home, monkeypatch):
    scribe = home.add_session("Mend the kettle")
    scribe.reply("It needs a quokka.")
    library, look = home.library(), Search.look_for_typos

    def rewrite_meanwhile(search):
        monkeypatch.setattr(Search, "look_for_typos", look)
        scribe.path.write_bytes(scribe.path.read_bytes().replace(b"kettle", b"teapot"))
        home.library().refresh()

    monkeypatch.setattr(Search, "look_for_typos", rewrite_meanwhile)
    assert [hit.session.title for hit in library.search("quokka")] == ["Mend the teapot"]
