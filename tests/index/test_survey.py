"""A client that looks the same at a glance is not scanned, and nothing is ever missed for it."""

import os
from pathlib import Path

import pytest

from sessionbrowser.repository.clients.claude_code.store import ClaudeCodeStore
from sessionbrowser.repository.clients.codex.store import CodexStore

GLANCING = {"claude-code": ClaudeCodeStore, "codex": CodexStore}


@pytest.fixture(params=GLANCING)
def client(request):
    return request.param


def titles(home):
    return sorted(session.title for session in home.library().sessions())


def test_an_unchanged_client_is_not_scanned(home, client, monkeypatch):
    home.add_session("Tidy the docs", client=client)
    assert titles(home) == ["Tidy the docs"]
    scanned = []
    monkeypatch.setattr(GLANCING[client], "scan", lambda store, problems: scanned.append(store) or [])
    assert titles(home) == ["Tidy the docs"]
    assert not scanned


def test_a_rewrite_that_keeps_size_and_time_is_seen(home, client):
    home.add_session("Tidy the docs", client=client)
    file = Path(home.library().sessions()[0].path)
    before = file.stat()
    file.write_bytes(file.read_bytes().replace(b"the docs", b"the code"))
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert titles(home) == ["Tidy the code"]


def test_a_change_below_a_symlinked_folder_is_seen(home, client, tmp_path):
    home.add_session("Tidy the docs", client=client)
    file = Path(home.library().sessions()[0].path)
    file.parent.symlink_to(file.parent.rename(tmp_path / "elsewhere"))
    assert titles(home) == ["Tidy the docs"]
    file.unlink()
    assert titles(home) == []


def test_a_cancelled_refresh_is_taken_up_again(home, client):
    home.add_session("Tidy the docs", client=client)
    home.library().refresh(cancelled=lambda: True)
    assert titles(home) == ["Tidy the docs"]
