import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from sessionbrowser.errors import UserDataError
from sessionbrowser.userdata import migrations
from sessionbrowser.userdata.choices import read_choices
from tests.support.platforms import needs_posix


@pytest.fixture
def file(home):
    """Version 1 of the user data, beside the sessions that it speaks of."""
    home.add_recording("claude-code-2.1.358")
    path = home.environment().data_dir / "userdata.db"
    path.parent.mkdir(parents=True)
    with closing(sqlite3.connect(path)) as database:
        database.executescript(Path(__file__).with_name("version_1.sql").read_text(encoding="utf-8"))
    return path


def query(file, sql):
    with closing(sqlite3.connect(file)) as database:
        return database.execute(sql).fetchall()


def add_step(monkeypatch, *statements):
    monkeypatch.setattr(migrations, "MIGRATIONS", (*migrations.MIGRATIONS, ("next", statements)))


def assert_all_there(library):
    session, child = library.session("14390e78"), library.session("2fb24d34")
    assert (session.title, session.tags, session.pinned) == (
        "Rounding, for good",
        ["待复习", "billing"],
        True,
    )
    assert (child.title, child.parent_client, child.parent_id) == ("Carried on", "codex", "earlier")
    assert read_choices(library.workspace.user_database).automatic


def test_version_1_is_read_and_written(home, file):
    library = home.library()
    assert_all_there(library)
    library.add_tags("2fb24d34", ["new"])
    assert library.keep().sessions == len(library.sessions()) - 1
    assert_all_there(home.library())
    assert query(file, "PRAGMA user_version") == [(migrations.latest_version(),)]


def test_an_older_file_is_migrated_by_the_first_write_and_not_by_reading(home, file, monkeypatch):
    add_step(monkeypatch, "ALTER TABLE migrations RENAME COLUMN name TO step")
    before = file.read_bytes()
    assert_all_there(home.library())
    assert file.read_bytes() == before
    home.library().pin("2fb24d34")
    assert query(file, "SELECT step FROM migrations")[-1] == ("next",)
    assert_all_there(home.library())


def test_a_migration_that_fails_changes_nothing(home, file, monkeypatch):
    add_step(monkeypatch, "DROP TABLE tags", "SELECT nonsense")
    before = file.read_bytes()
    with pytest.raises(UserDataError):
        home.library().pin("2fb24d34")
    assert file.read_bytes() == before


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda file: query(file, "PRAGMA user_version = 99"), "format version 99"),
        (lambda file: file.write_bytes(b"not a database" * 100), "is damaged"),
        (lambda file: file.write_bytes(file.read_bytes()[:9_000]), "is damaged"),
    ],
    ids=["newer", "overwritten", "cut short"],
)
def test_a_file_that_cannot_be_used_is_never_touched_and_the_list_works(home, file, spoil, message):
    spoil(file)
    before = file.read_bytes()
    listed = home.run("list")
    assert listed.returncode == 0 and "Release 1.4" in listed.stdout and message in listed.stderr
    refused = home.run("tag", "add", "14390e78", "x")
    assert refused.returncode == 1 and message in refused.stderr and refused.stderr.count("\n") == 1
    library = home.library()
    for call in (library.tags, library.keep, lambda: library.forget("14390e78")):
        with pytest.raises(UserDataError, match=message):
            call()
    assert file.read_bytes() == before


@needs_posix
def test_reading_creates_nothing_and_writing_is_private(home):
    id = home.add_session("Fix the login").id
    library, folder = home.library(), home.environment().data_dir
    assert (library.tags(), library.links(), library.keep_status().bytes) == ([], [], 0)
    assert not folder.exists()
    library.pin(id)
    library.keep()
    modes = {(path.is_dir(), path.stat().st_mode & 0o777) for path in (folder, *folder.rglob("*"))}
    assert modes == {(True, 0o700), (False, 0o600)}
