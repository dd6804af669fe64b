import shutil
import unicodedata

import pytest
import zstandard

from sessionbrowser.errors import NotFoundError, SessionBrowserError
from sessionbrowser.model.search import Filters
from tests.support.home import CLIENTS


def found(library, query):
    return [hit.session.id for hit in library.search(query)]


@pytest.mark.parametrize("client", CLIENTS)
def test_notes_are_searchable_and_survive_a_deleted_index(home, client):
    id = home.add_session("Fix the login", client=client).id
    home.add_session("Tidy the docs", client=client)
    with home.library() as library:
        library.notes.organise(id, add_tags=["待复习", "needs review"], pinned=True, title="Zanzibar [/b]")
    shutil.rmtree(home.environment().cache_dir)
    library = home.library()
    session = library.session(id)
    assert (session.tags, session.pinned, session.title) == (
        ["待复习", "needs review"],
        True,
        "Zanzibar [/b]",
    )
    for query in ("复习", "review", 'tag:"needs review"', "zanzibar", "login"):
        assert found(library, query) == [id]
    assert library.sessions(Filters(tag="待复习")) == [session]


def test_tags_follow_a_file_that_is_archived_and_compressed(home):
    scribe = home.add_session("Fix the login", client="codex")
    library = home.library()
    library.add_tags(scribe.id, ["bug"])
    archived = home.path / ".codex" / "archived_sessions" / f"{scribe.path.name}.zst"
    archived.parent.mkdir()
    archived.write_bytes(zstandard.compress(scribe.path.read_bytes()))
    scribe.path.unlink()
    session = library.session(scribe.id)
    assert (session.path, session.tags) == (str(archived), ["bug"])


@pytest.mark.parametrize("bad", ["", "  ", "字" * 101, "two\nlines", "\x1b[31mred", "half \ud83d"])
def test_a_bad_tag_is_refused_and_none_is_added(home, bad):
    id, library = home.add_session("Fix the login").id, home.library()
    with pytest.raises(SessionBrowserError, match="A tag"):
        library.add_tags(id, ["fine", bad])
    assert library.tags() == []


def test_tags_in_any_script_are_held_once_in_the_order_given(home):
    id, library = home.add_session("Fix the login").id, home.library()
    tags = ["字" * 100, "café", "'); DROP TABLE tags; --", "👩‍👧", "مراجعة", "-x"]
    assert library.add_tags(id, [*tags, unicodedata.normalize("NFD", " café ")]) == tags
    assert library.add_tags(id, "café") == tags
    assert library.remove_tags(id, ["CAFÉ", "absent"]) == [tag for tag in tags if tag != "café"]


def test_an_opencode_tag_is_hidden_without_changing_its_database(home):
    home.add_recording("opencode-1.19.5")
    library = home.library()
    (session,) = [session for session in library.sessions() if session.tags]
    first, *rest = session.tags
    with open(session.path, "rb") as database:
        before = database.read()
        assert library.add_tags(session, ["ours", first]) == [first, *rest, "ours"]
        assert library.remove_tags(session, [first]) == [*rest, "ours"]
        assert library.add_tags(session, [first]) == [first, *rest, "ours"]
        database.seek(0)
        assert database.read() == before


def test_several_sessions_change_together_or_not_at_all(home):
    ids, library = [home.add_session(prompt).id for prompt in ("One", "Two")], home.library()
    with pytest.raises(NotFoundError):
        library.pin([*ids, "absent"])
    assert not any(session.pinned for session in library.sessions())
    assert [session.pinned for session in library.pin(ids)] == [True, True]
    assert [session.pinned for session in library.unpin(ids[0])] == [False]


def test_lineage_can_come_before_the_child_and_a_rename_outranks_its_title(home):
    library = home.library()
    parent = library.session(home.add_session("Fix the login").id)
    child = home.scribe("codex")
    library.notes.record_lineage(f"codex:{child.id}", parent, "continuation", "Continued: the login")
    child.prompt("Carry on")
    assert library.parent(child.id) == parent
    (listed,) = library.children(parent)
    assert (listed.relation, listed.parent_client) == ("continuation", "claude-code")
    assert library.rename(child.id, " My\n title ").title == "My title"
    assert library.rename(child.id, "").title == "Continued: the login"


def test_a_refresh_sees_a_note_that_another_program_changed(home):
    noted, plain = (home.add_session(prompt).id for prompt in ("One", "Two"))
    library, other = home.library(), home.library()
    untouched = library.session(plain)
    for number in range(5):  # Quicker than the file's clock ticks.
        other.rename(noted, f"Title {number}")
        assert library.refresh() and not library.refresh()
        assert library.session(noted).title == f"Title {number}"
    assert library.session(plain) == untouched
