"""Search by meaning, with the real model."""

import json

import pytest

from sessionbrowser.errors import SessionBrowserError
from sessionbrowser.index.text.model import Model
from tests.support.model import install_model, needs_model, serve_model

LOCKED = "the time the db was locking up"
OTHER_WORDS = "concurrent SQL inserts blocking each other"


@pytest.fixture
def busy(home):
    home.add_session("Make the button green", "It is green now, in both themes.")
    home.add_session("Write the release notes", "They are in the changelog.")
    scribe = home.add_session("Tidy the imports")
    scribe.prompt("Writers fail with SQLITE_BUSY under load")
    scribe.reply("Two connections hold the database at once. WAL mode and a busy timeout cure it.")
    return scribe


def found(library, query, **options):
    return [hit.session.id for hit in library.search(query, **options)]


def test_without_the_model_it_is_off_and_says_how_to_begin(home, busy):
    assert found(home.library(), OTHER_WORDS) == []
    assert "`sessionbrowser meaning on` fetches its model (23.7 MB)" in home.run("meaning").stdout


def test_without_the_packages_it_names_the_extra(home, monkeypatch):
    monkeypatch.setattr(Model, "can_run", False)
    with pytest.raises(SessionBrowserError, match=r"\[meaning\]"):
        home.library().meaning.turn_on()


@needs_model
def test_other_words_find_a_session_at_its_passage_and_strict_parts_still_hold(home, busy, monkeypatch):
    serve_model(monkeypatch)
    library, steps = home.library(), []
    library.meaning.turn_on(steps.append)
    assert steps[-1].done == steps[-1].total
    (hit,) = library.search(LOCKED)
    assert (hit.session.id, hit.matches[0].turn, hit.missing) == (busy.id, 2, ["locking"])
    *_, last = library.finder.browse(LOCKED)
    printed = json.loads(home.run("search", LOCKED, "--json").stdout)
    assert [s.id for s in last.sessions] == [each["session"]["id"] for each in printed] == [busy.id]
    assert [folder.name for folder in (home.path / ".cache").iterdir()] == ["sessionbrowser"]  # No telemetry.
    for query in ("banana smoothie recipe", f"{LOCKED} -wal", f'{LOCKED} "green"', f"{LOCKED} client:codex"):
        assert busy.id not in found(library, query), query
    assert found(library, LOCKED, exact=True) == []
    assert found(library, OTHER_WORDS) == [busy.id]
    library.meaning.turn_off()
    assert (found(library, OTHER_WORDS), library.meaning.model.folder.exists()) == ([], False)


@needs_model
def test_the_nearest_session_is_not_buried_by_stray_words(home, busy):
    for number in range(12):
        home.add_session(f"Chore {number}", "Moved db.py, and bumped the version in package-lock.json.")
    library = home.library()
    install_model(library)
    library.update_index()
    assert busy.id in found(library, LOCKED)[:3]


@needs_model
def test_every_word_in_a_log_beats_a_session_that_is_only_about_the_same(home, busy):
    logged = home.add_session("Go on")
    logged.shell("make", "mysql: deadlock in transaction 7, under concurrent updates")
    library = home.library()
    install_model(library)
    library.update_index()
    assert found(library, "concurrent mysql transaction deadlock")[0] == logged.id


@needs_model
def test_only_new_text_is_embedded_and_a_gone_session_leaves_no_vector(home, busy, monkeypatch):
    library, embed, texts = home.library(), Model.embed, []
    install_model(library)
    library.update_index()
    monkeypatch.setattr(Model, "embed", lambda model, text: texts.append(text) or embed(model, text))
    busy.prompt("Now the invoices are a cent short")
    library.update_index()
    assert (texts, library.meaning.status().sessions_waiting) == (["Now the invoices are a cent short"], 0)
    busy.path.unlink()
    library.update_index()
    keys = library.workspace.index.use(lambda database: database.rows("SELECT key FROM vectors"))
    assert len(keys) == 2
    assert busy.id not in str(keys)


@needs_model
@pytest.mark.parametrize("fault", ["offline", "altered"])
def test_a_failed_fetch_says_why_and_leaves_nothing(home, monkeypatch, fault):
    def download(repository, path, *, local_dir, **options):
        if fault == "offline":
            raise ConnectionError
        local_dir.mkdir()
        (local_dir / "file").write_text("something else")
        return local_dir / "file"

    monkeypatch.setattr("huggingface_hub.hf_hub_download", download)
    meaning = home.library().meaning
    with pytest.raises(SessionBrowserError, match=r"Check the connection|is not the file"):
        meaning.turn_on()
    assert list(meaning.model.parent.iterdir()) == []


@needs_model
def test_a_damaged_model_leaves_word_search_working(home, busy):
    library = home.library()
    install_model(library)
    (library.meaning.model.folder / "tokenizer.json").write_text("{")
    assert found(library, "busy timeout") == [busy.id]
    assert "is damaged" in library.meaning.problem
