import errno
import os

import pytest

from sessionbrowser.base import limits
from sessionbrowser.errors import SessionBrowserError
from sessionbrowser.model.export import FileInTheWayError
from tests.support.platforms import is_private


@pytest.fixture
def session(home):
    return home.add_session("Fix the login")


@pytest.fixture
def library(home):
    return home.library(home.project())


def test_a_file_is_private_and_replaced_only_by_force(home, library, session):
    path = library.save_export(library.export(session.id), "out.md")
    assert path == home.project() / "out.md" and is_private(path)
    with pytest.raises(FileInTheWayError):
        library.save_export(library.export(session.id, "json"), path)
    assert path.read_text().startswith("# Fix the login")
    library.save_export(library.export(session.id, "json"), path, force=True)
    assert path.read_text().startswith("{")


def test_a_full_disk_or_cancelling_leaves_the_old_file(home, library, session, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    path, export = home.project() / "out.md", library.export(session.id)
    path.write_text("mine")
    with pytest.raises(SessionBrowserError, match="Cancelled"):
        library.save_export(export, path, force=True, cancelled=lambda: True)
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(SessionBrowserError, match="No space left"):
        library.save_export(export, path, force=True)
    assert [(file, file.read_text()) for file in home.project().iterdir()] == [(path, "mine")]


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("no/such.md", "folder does not exist"),
        (".", "is a folder"),
        ("file/a.md", "Not a directory"),
        ("pipe", "not a regular file"),
        ("a" * 300, "too long"),
        ("", "Give the path"),
    ],
)
def test_an_unwritable_path_names_the_cause(home, library, session, path, cause):
    (home.project() / "file").touch()
    os.mkfifo(home.project() / "pipe")
    with pytest.raises(SessionBrowserError, match=cause):
        library.save_export(library.export(session.id), path, force=True)


def test_a_store_is_never_written_to(home, library, session):
    (home.project() / "link.md").symlink_to(session.path)
    (home.project() / "store").symlink_to(session.path.parent)
    moved = home.add_session("Linked into the store")
    elsewhere = moved.path.rename(home.project() / "elsewhere.jsonl")
    moved.path.symlink_to(elsewhere)
    before = session.path.read_bytes(), elsewhere.read_bytes()
    for path in (session.path, "link.md", "store/new.md", elsewhere, "~/.claude.json", "~/.codex/a.md"):
        with pytest.raises(SessionBrowserError, match=r"among (Claude Code|Codex)'s files"):
            library.save_export(library.export(session.id), path, force=True)
    assert (session.path.read_bytes(), elsewhere.read_bytes()) == before


def test_too_much_for_the_clipboard_is_refused(library, session, monkeypatch):
    monkeypatch.setattr(limits, "CLIPBOARD_CHARACTERS", 100)
    with pytest.raises(SessionBrowserError, match="too much to copy"):
        library.export(session.id).clipboard_text()


@pytest.mark.parametrize("format", ["markdown", "html", "json"])
def test_an_edit_does_not_give_the_home_folder_away(home, format):
    scribe = home.add_session("Move the logs")
    scribe.edit("logs.py", None, f"LOGS = '{home.path}/logs'\n")
    text = home.library().export(scribe.id, format).text()
    assert "~/logs" in text and str(home.path) not in text
