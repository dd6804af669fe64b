"""Whatever happens to the index or its folder, the next command gives the right answer."""

import json
import random
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from sessionbrowser import Library
from tests.support.confined import confined
from tests.support.home import CLIENTS
from tests.support.platforms import needs_posix
from tests.support.recordings import CHECKOUT
from tests.support.stored import everything, from_scratch, write_story


@pytest.fixture
def scribes(home):
    return [write_story(home.scribe(client)) for client in CLIENTS]


def build(home):
    with home.library() as library:
        library.update_index()
        return Path(library.doctor().index.path), everything(library)


def overwrite(path, start, length):
    with path.open("r+b") as file:
        file.seek(start)
        file.write(random.Random(start).randbytes(length))


DAMAGE = {
    "emptied": lambda path: path.write_bytes(b""),
    "deleted": Path.unlink,
    "cut short": lambda path: path.write_bytes(path.read_bytes()[: path.stat().st_size // 2 + 7]),
    "no header": lambda path: overwrite(path, 0, 100),
    "no pages": lambda path: overwrite(path, 8_192, path.stat().st_size - 8_192),
    "a folder": lambda path: path.unlink() or path.mkdir(),
    "a bad log": lambda path: Path(f"{path}-wal").write_bytes(b"x" * 50_000),
}


@pytest.mark.parametrize(
    ("name", "damage"),
    [("sessions.db", damage) for damage in DAMAGE]
    + [(name, damage) for name in ("tools-0.db", "../current") for damage in ("deleted", "no header")],
)
def test_a_damaged_file_is_rebuilt(home, scribes, name, damage):
    folder, wanted = build(home)
    DAMAGE[damage](folder / name)
    with home.library() as library:
        assert everything(library) == wanted and not library.doctor().index.temporary_because


@pytest.mark.parametrize(
    "change",
    [
        "UPDATE sessions SET tags = '['",
        "UPDATE contents SET entries = substr(entries, 9)",
        "UPDATE reads SET found = x'4e', reader = x'00'",
        "UPDATE sources SET stamp = CAST(x'ff' AS TEXT)",
        "UPDATE text_data SET block = x'ffffffff' WHERE id > 10",
        "DROP TABLE usage",
    ],
)
def test_damage_inside_a_row_is_rebuilt_too(home, scribes, change):
    folder, wanted = build(home)
    with closing(sqlite3.connect(folder / "sessions.db")) as database:
        database.executescript(change)
    with home.library() as library:
        assert everything(library) == wanted


def test_doctor_finds_damage_that_no_command_has_met_and_says_so(home, scribes):
    folder, wanted = build(home)
    with closing(sqlite3.connect(folder / "tools-0.db")) as database:
        database.executescript("UPDATE text_data SET block = substr(block, 1, 40) WHERE id > 10")
    assert "It was damaged, and has been built anew" in home.run("doctor").stdout
    assert "damaged" not in home.run("doctor").stdout and everything(home.library()) == wanted


def test_an_index_that_is_deleted_or_rebuilt_under_a_running_program(home, scribes):
    with home.library() as library:
        wanted = everything(library)
        shutil.rmtree(library.environment.cache_dir)
        assert everything(library) == wanted
        home.library().update_index(rebuild=True)
        assert everything(library) == wanted


# Dies just before its nth statement that commits or begins a file.
DYING = """
import os, signal, sqlite3, sys
from sessionbrowser import Library

left, connect = int(sys.argv[1]), sqlite3.connect

def count(statement):
    global left
    if statement.startswith("COMMIT") or "journal_mode" in statement:
        if not (left := left - 1):
            os.kill(os.getpid(), signal.SIGKILL)

def traced(address, *rest, **options):
    connection = connect(address, *rest, **options)
    if "mode=rw" in str(address):
        connection.set_trace_callback(count)
    return connection

sqlite3.connect = traced
Library().update_index()
"""


@needs_posix
def test_a_kill_before_a_commit_loses_nothing(home, scribes):
    wanted = from_scratch(home)
    for commits in range(1, 100, 3):
        variables = {"XDG_CACHE_HOME": str(home.path / f"cache-{commits}"), "PYTHONPATH": str(CHECKOUT)}
        run = subprocess.run([sys.executable, "-c", DYING, str(commits)], env=home.variables | variables)
        if run.returncode == 0:
            break
        assert run.returncode == -signal.SIGKILL
        with Library(home.environment(**variables)) as library:
            assert everything(library) == wanted, commits
    assert 5 < commits < 99


def test_a_cache_folder_that_cannot_be_made(home, scribes):
    wanted = from_scratch(home)
    (home.path / ".cache").write_text("a file")
    with home.library() as library:
        assert everything(library) == wanted
        assert str(home.path / ".cache") in library.doctor().index.temporary_because
    listed, indexed = home.run("list"), home.run("index")
    assert (listed.returncode, indexed.returncode, indexed.stdout) == (0, 1, "")
    assert all("Cannot write the index in" in run.stderr for run in (listed, indexed))


FILL = "head -c 9000000 /dev/zero > .cache/rest 2>/dev/null || :"
READ_ONLY = '"$MOUNT" -o remount,ro .cache'


@pytest.mark.parametrize(
    ("before", "trouble"), [(":", READ_ONLY), ("sb index >/dev/null", FILL)], ids=["read-only", "full"]
)
def test_a_read_only_or_full_cache_folder(home, scribes, before, trouble):
    for name in (".cache", "temporary"):
        (home.path / name).mkdir()
    script = f"""
        "$MOUNT" -t tmpfs -o size=8m none .cache
        {before}
        {trouble}
        echo '{{"type":"message","role":"user","content":"One more quokka"}}' >> "$SESSION"
        exec 2>warnings
        if sb index; then exit 1; fi
        echo [; sb search quokka --json; echo ,; sb search pytest --json; echo ,; sb doctor --json; echo ]
    """
    output = confined(home, script, SESSION=str(scribes[-1].path), TMPDIR=str(home.path / "temporary"))
    new, old, doctor = json.loads(output)
    assert (len(new), len(old)) == (1, len(CLIENTS)) and ".cache" in doctor["index"]["temporary_because"]
    assert (home.path / "warnings").read_text().count("Cannot write the index") == 4
    assert list((home.path / "temporary").iterdir()) == []


@pytest.mark.parametrize(
    "ask",
    [
        lambda library: len(library.sessions()),
        lambda library: len(library.search("pytest")),
        lambda library: library.stats().to_json()["sessions"],
    ],
    ids=["list", "search", "stats"],
)
def test_another_program_starts_a_rebuild_just_after_our_refresh(home, scribes, monkeypatch, ask):
    library, rivals = home.library(), [home.library()]
    refresh = library.workspace.index.refresh

    def refresh_and_lose_the_index(*arguments):
        refresh(*arguments)
        while rivals:
            rivals.pop().workspace.index.discard()

    monkeypatch.setattr(library.workspace.index, "refresh", refresh_and_lose_the_index)
    assert ask(library) == len(scribes) and not rivals
