"""Finding and starting other programs by Windows's rules, on whichever system this is."""

import os
import shlex

import pytest

from sessionbrowser.base import programs
from sessionbrowser.errors import SessionBrowserError


@pytest.fixture
def windows(monkeypatch):
    monkeypatch.setattr(programs, "_WINDOWS", True)


def test_a_program_in_the_project_is_never_taken_for_the_installed_one(home, windows, monkeypatch):
    for folder in (home.project(), home.bin):
        for name in ("claude", "claude.cmd"):  # npm installs both. Windows runs only the second.
            (folder / name).touch(0o755)
    monkeypatch.chdir(home.project())
    path = os.pathsep.join([".", "", str(home.bin)])
    assert programs.find_programs("claude", {"PATH": path}) == [str(home.bin / "claude.cmd")]


@pytest.mark.parametrize("word", ["a&calc", "a|b", "a>b", "%PATH%", 'a" & "b', "a b\nc"])
def test_a_batch_file_gets_no_argument_that_cmd_would_run(word):
    assert programs.checked_command("claude.exe", [word]) == ["claude.exe", word]
    with pytest.raises(SessionBrowserError, match="is a batch file"):
        programs.checked_command("claude.CMD", ["--resume", word])


def test_a_batch_file_gets_an_ordinary_path():
    assert programs.checked_command("pi.cmd", [r"C:\Q & A (old)\a.jsonl"])[1:] == [r"C:\Q & A (old)\a.jsonl"]


def test_a_typed_command_keeps_its_backslashes_and_loses_its_quotes(windows):
    words = programs.split_command(r'"C:\Program Files\node.exe" C:\c#\cli.js')
    assert words == [r"C:\Program Files\node.exe", r"C:\c#\cli.js"]


def test_a_hook_starts_with_no_quote_and_holds_no_backslash(windows):
    line = programs.shell_command([r"C:\Users\Jo O'Hara\bin\sessionbrowser.exe", "hook", "codex"])
    assert line == """C:/Users/"Jo O'Hara"/bin/sessionbrowser.exe hook codex"""
    assert shlex.split(line)[0] == "C:/Users/Jo O'Hara/bin/sessionbrowser.exe"
