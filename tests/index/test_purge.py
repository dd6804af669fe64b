"""Text that the stores no longer have is in no file of the cache."""

import shutil
import sqlite3

import pytest
import zstandard

from sessionbrowser.errors import SessionBrowserError
from sessionbrowser.index.db import database

# A text table stores a word without the start that it shares with the one before.
MARKS = {place: f"{place[:3]}q{place}zx9k" for place in ("prompt", "reply", "command", "output", "file")}


def traces(home):
    """Also inside the compressed blobs, wherever in a file they lie."""
    data = b"".join(path.read_bytes() for path in home.environment().cache_dir.rglob("*") if path.is_file())
    for frame in data.split(zstandard.FRAME_HEADER)[1:]:
        try:
            data += zstandard.ZstdDecompressor().decompressobj().decompress(zstandard.FRAME_HEADER + frame)
        except zstandard.ZstdError:
            continue
    return {place for place, mark in MARKS.items() if mark[3:].encode() in data}


@pytest.fixture
def secret(home):
    """A session of a client that deletes none, so that we hold no copy."""
    home.add_session("Mend the kettle", client="codex")
    scribe = home.scribe("codex", project="acme")
    scribe.prompt(f"Use {MARKS['prompt']}")
    scribe.shell(f"echo {MARKS['command']}", MARKS["output"])
    scribe.edit(f"{MARKS['file']}.py", "a\n", "b\n")
    scribe.reply(MARKS["reply"])
    with home.library() as library:
        library.update_index()
        library.state(scribe.id)
    assert traces(home) == set(MARKS)
    return scribe


@pytest.mark.parametrize("way", ["deleted", "seen gone by a list", "excluded", "another root added"])
def test_the_next_index_leaves_no_trace(home, secret, way):
    watching = home.library()  # Another program has the files open, so that their logs stay.
    watching.search("kettle")
    first_release = home.environment().cache_dir / "index/0a1b2c3d/0123456789ab"
    first_release.mkdir(parents=True)
    (first_release / "sessions.db").write_text(MARKS["prompt"])
    if way == "excluded":
        home.configure('exclude_projects = ["~/code/acme"]')
    else:
        secret.path.unlink()
    if way == "another root added":
        home.configure('homes = ["~/laptop"]')
    if way == "seen gone by a list":
        watching.sessions()
    home.library().update_index()
    assert traces(home) == set()
    assert len(watching.search("kettle")) == 1


def test_a_second_copy_keeps_a_session_and_its_text(home, secret):
    shutil.copytree(home.path / ".codex", home.path / "laptop/.codex")
    home.configure('homes = ["~/laptop"]')
    home.library().update_index()
    secret.path.unlink()
    home.library().update_index()
    assert len(home.library().search(MARKS["output"])) == 1


def test_an_sqlite_that_is_too_old_is_named(home, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 31, 1))
    monkeypatch.setattr(database, "check_sqlite", database.check_sqlite.__wrapped__)
    with pytest.raises(SessionBrowserError, match=r"too old\. sessionbrowser needs 3\.34 or later"):
        home.library().sessions()
