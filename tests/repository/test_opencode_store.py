import os
import shutil
import sqlite3
from contextlib import closing

import pytest

from sessionbrowser.errors import StoreError
from sessionbrowser.repository.clients.opencode.reader import OpenCodeReader
from sessionbrowser.repository.clients.opencode.store import OpenCodeStore
from sessionbrowser.repository.formats import sqlite
from tests.support.opencode import UPGRADED, read_all, sql, store_in, titled


def stamps(store):
    return {source.details[1]: source.stamp for source in store.scan([])}


def add(home, prompt="Hello"):
    return home.add_session(prompt, client="opencode")


@pytest.mark.parametrize(
    "change",
    [
        "UPDATE session SET time_archived = 5 WHERE id = ?",
        "UPDATE session SET title = 'Other' WHERE id = ?",
        "UPDATE session SET metadata = '{}' WHERE id = ?",
        "UPDATE session SET revert = '{}' WHERE id = ?",
        "UPDATE event_sequence SET seq = seq + 1 WHERE aggregate_id = ?",
        "INSERT INTO part VALUES ('prt_z', 'msg_z', ?, 0, 0, '{}')",
        "DELETE FROM part WHERE session_id = ?",
    ],
)
def test_only_the_changed_session_gets_a_new_stamp(home, change):
    changed, _, store = add(home), add(home), store_in(home)
    before = stamps(store)
    sql(changed.path, change, changed.id)
    assert [id for id, stamp in stamps(store).items() if stamp != before[id]] == [changed.id]


def test_a_release_without_the_later_columns_is_read_and_followed(home):
    scribe, store = add(home), store_in(home)
    sql(scribe.path, "DROP TABLE event_sequence")
    for column in ("metadata", "cost", "tokens_input", "tokens_output", "agent", "model"):
        sql(scribe.path, f"ALTER TABLE session DROP COLUMN {column}")
    assert titled(store, "Hello").session.agent == "build"
    before = stamps(store)
    sql(scribe.path, "UPDATE part SET time_updated = time_updated + 1")
    assert stamps(store) != before


def test_rows_in_the_wal_are_seen_and_nothing_is_changed(home):
    scribe, store = add(home), store_in(home)
    with closing(sqlite3.connect(scribe.path, timeout=0)) as client:
        client.execute("UPDATE session SET title = 'Committed'")
        client.commit()
        client.execute("UPDATE session SET title = 'Not yet'")
        copy = home.path / "crashed" / "opencode"
        shutil.copytree(store.root, copy, ignore=shutil.ignore_patterns("*-shm"))
        assert titled(store, "Committed")
    files = {path: path.read_bytes() for path in copy.iterdir()}
    assert titled(OpenCodeStore(copy, home.environment()), "Committed")
    assert {path: path.read_bytes() for path in copy.iterdir()} == files


def test_a_slow_caller_of_fetch_does_not_hold_up_a_checkpoint(home):
    scribe = add(home)
    messages = titled(store_in(home), "Hello").messages()
    next(messages)
    scribe.reply("More")
    assert sql(scribe.path, "PRAGMA wal_checkpoint(TRUNCATE)")[0][0] == 0


def test_a_locked_or_damaged_database_is_a_problem_and_others_still_load(home, monkeypatch):
    monkeypatch.setattr(sqlite, "BUSY_SECONDS", 0.01)
    scribe, store, problems = add(home), store_in(home), []
    shutil.copy(scribe.path, store.root / "opencode-beta.db")
    (store.root / "opencode-dev.db").write_text("not a database" * 100)
    with closing(sqlite3.connect(scribe.path)) as client:
        client.executescript("PRAGMA locking_mode = EXCLUSIVE; UPDATE session SET title = 'Mine'")
        assert [os.path.basename(source.path) for source in store.scan(problems)] == ["opencode-beta.db"]
    assert [problem.cause for problem in problems] == [
        "cannot be read: database is locked",
        "cannot be read: file is not a database",
    ]
    assert len(store.scan([])) == 1


@pytest.mark.parametrize("in_wal", [False, True])
def test_a_read_only_folder_is_read(home, in_wal):
    scribe, copy = add(home), home.path / "snapshot"
    with closing(sqlite3.connect(scribe.path)) as client:
        if in_wal:
            client.executescript("UPDATE session SET title = 'In the log'")
        shutil.copytree(scribe.path.parent, copy, ignore=shutil.ignore_patterns("*-shm"))
    for path in (*copy.iterdir(), copy):
        path.chmod(0o500)
    try:
        assert titled(OpenCodeStore(copy, home.environment()), "In the log" if in_wal else "Hello")
    finally:
        copy.chmod(0o700)


def test_only_the_tables_of_sessions_are_read(home, monkeypatch):
    home.add_recording(UPGRADED)
    tables, connect = set(), sqlite3.connect

    def note(action, table, *_):
        if action == sqlite3.SQLITE_READ:
            tables.add(table)
        return sqlite3.SQLITE_OK

    def watched(*arguments, **options):
        connection = connect(*arguments, **options)
        connection.set_authorizer(note)
        return connection

    monkeypatch.setattr(sqlite3, "connect", watched)
    read_all(store_in(home))
    home.library().status()
    assert "session_v2" in tables
    assert not tables & {"credential", "account", "control_account", "session_share"}


def test_opencode_db_may_be_anywhere_under_any_name(home):
    scribe, odd = add(home), home.path / "a?mode=rw #%20 é" / "my.sqlite"
    odd.parent.mkdir()
    scribe.path.rename(odd)
    store = store_in(home, OPENCODE_DB=str(odd))
    assert store.root_variables(titled(store, "Hello").source) == {}
    assert odd in store.watched_files() and odd.parent not in store.watched_folders()
    assert store_in(home, OPENCODE_DB=":memory:").scan([]) == []


def test_a_session_that_was_deleted_says_so(home):
    scribe = add(home)
    transcript = titled(store_in(home), "Hello")
    sql(scribe.path, "DELETE FROM message")
    with pytest.raises(StoreError, match="changed while"):
        transcript[0]


def test_each_generation_resumes_with_its_own_program(home):
    home.add_recording(UPGRADED)
    store = store_in(home)
    old, new = titled(store, "RSS or Atom"), titled(store, "Add a robots file")

    def programs():
        return [store.resume_program(each.session, each.source) for each in (old, new)]

    assert store.resume_arguments(old.session, old.source) == ["-s", old.session.id]
    assert programs() == ["opencode", "opencode"]
    package = home.path / "node_modules" / "@opencode"
    package.mkdir(parents=True)
    (home.bin / "opencode").symlink_to(shutil.copy(home.add_program("opencode2"), package))
    assert programs() == [None, "opencode2"]  # Version 2 would start an empty session with the old id.


def test_the_client_is_pointed_at_other_roots_and_databases(home):
    scribe, store = add(home), store_in(home)
    assert store.root_variables(store.scan([])[0]) == {}
    other = OpenCodeStore(shutil.copytree(store.root, home.path / "work" / "opencode"), home.environment())
    assert other.root_variables(other.scan([])[0]) == {"XDG_DATA_HOME": str(home.path / "work")}
    odd = OpenCodeStore(shutil.copytree(store.root, home.path / "backup"), home.environment())
    assert odd.root_variables() == {"OPENCODE_DB": str(odd.root / "opencode.db")}
    beta = shutil.copy(other.root / "opencode.db", store.root / "opencode-beta.db")
    scribe.path.unlink()
    assert store.root_variables(store.scan([])[0]) == {"OPENCODE_DB": str(beta)}


def test_a_refresh_reads_only_the_session_that_changed(home, monkeypatch):
    changed, _, _ = (add(home, prompt) for prompt in ("One", "Two", "Three"))
    library, read = home.library(), []
    library.refresh()
    original = OpenCodeReader.read
    monkeypatch.setattr(
        OpenCodeReader,
        "read",
        lambda self, store, source: (read.append(source), original(self, store, source)),
    )
    changed.prompt("Again")
    assert sorted(session.user_prompts for session in library.sessions()) == [1, 1, 2]
    assert [source.details[1] for source in read] == [changed.id]
