"""Each kind of write, killed at random points, on a full disk, and by two programs at once."""

import json
import os
import random
import shutil
import signal
import subprocess
import sys

import pytest

from sessionbrowser.userdata.copies import restore_copy
from tests.support.recordings import CHECKOUT

resource = pytest.importorskip("resource", reason="it needs fork, signals and limits on a process")

# Does a write once in a child to count its steps, then again from the same start for each chosen step,
# with a real SIGKILL there. A step is a call into the system or SQLite. It reports after each.
KILLER = """
import os, random, shutil, signal, sqlite3, sys
from sessionbrowser import Library

# Once, and not in each child.
import filelock
import sessionbrowser.index.refresh.write, sessionbrowser.repository.clients.claude_code.reader
import sessionbrowser.library.copies.copies, sessionbrowser.library.copies.eraser
import sessionbrowser.library.links, sessionbrowser.library.notes

home, (action, id) = os.environ["HOME"], sys.argv[1:]
WRITES = {"open", "write", "flush", "fsync", "replace", "link", "unlink", "rmdir", "mkdir", "utime",
          "execute", "executemany", "executescript"}

def attempt(kill_at):
    shutil.rmtree(home), shutil.copytree(home + "-start", home)
    if pid := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    library, steps = Library(), 0
    library.refresh()
    def count(frame, event, function):
        nonlocal steps
        ours = "userdata" in frame.f_code.co_filename or frame.f_code.co_filename.endswith(
            ("atomic.py", "pathlib.py", "_local.py"))
        if event == "c_return" and ours and function.__name__ in WRITES:
            steps += 1
            if steps == kill_at:
                os.kill(os.getpid(), signal.SIGKILL)
    sys.setprofile(count)
    eval(action)
    os._exit(min(steps, 255))

total = attempt(0)
for step in random.Random(1).sample(range(1, total + 1), min(total, 8)):
    print(attempt(step), flush=True)
    sys.stdin.readline()
"""


def start(home, code, *arguments):
    return subprocess.Popen(
        [sys.executable, "-c", code, *arguments],
        env=home.variables | {"PYTHONPATH": str(CHECKOUT)},
        cwd=home.path.parent,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    )


def kills(home, action, id):
    """Yields a library on the home as each kill left it."""
    shutil.copytree(home.path, f"{home.path}-start")
    killed = 0
    with start(home, KILLER, action, id) as killer:
        for line in killer.stdout:
            killed += int(line) == -signal.SIGKILL
            with home.library() as library:
                yield library
            print(file=killer.stdin, flush=True)
    assert killer.returncode == 0 and killed >= 5


def files_in(folder):
    found = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".tmp")
    return {path.relative_to(folder): path.read_bytes() for path in found}


def copy_of(home, scribe):
    (copy,) = home.environment().data_dir.rglob(f"{scribe.path.name}.kept.zst")
    (home.path / "unpacked").unlink(missing_ok=True)
    restore_copy(copy, home.path / "unpacked")
    return (home.path / "unpacked").read_bytes()


@pytest.fixture
def scribe(home):
    """A session that is tagged, linked and kept, with a subagent."""
    scribe = home.add_session("Fix the zanzibar login")
    scribe.subagent("Look", "Find the cookie", "Found").reply("Found")
    with home.library() as library:
        library.add_tags(scribe.id, ["old"])
        library.link("old", scribe.id)
        library.keep()
    return scribe


def delete_originals(home):
    originals = files_in(home.path / ".claude")
    for name in originals:
        (home.path / ".claude" / name).unlink()
    return originals


def test_killed_while_tagging(home, scribe):
    for library in kills(home, "library.notes.organise(id, add_tags=['a', 'b'], pinned=True)", scribe.id):
        session = library.session(scribe.id)
        assert (session.tags, session.pinned) in ((["old"], False), (["old", "a", "b"], True))
        assert library.add_tags(scribe.id, ["c"])[-1] == "c"


def test_killed_while_linking(home, scribe):
    for library in kills(home, "library.link('new', id)", scribe.id):
        assert [link.task_id for link in library.links()] in (["old"], ["old", "new"])
        library.link("later", scribe.id)


@pytest.mark.parametrize("rewritten", [False, True])
def test_killed_while_keeping(home, scribe, rewritten):
    before = scribe.path.read_bytes()
    scribe.prompt("And the logout")
    if rewritten:
        scribe.path.write_bytes(scribe.path.read_bytes().replace(b"zanzibar", b"timbuktu"))
    after = scribe.path.read_bytes()
    for library in kills(home, "library.keep()", scribe.id):
        assert copy_of(home, scribe) in (before, after)
        library.keep()
        assert copy_of(home, scribe) == after
        assert bool(list(home.path.rglob("earlier/**/*.zst"))) == rewritten
        assert not list((home.environment().data_dir / "kept").rglob("*.tmp"))


def test_killed_while_restoring(home, scribe):
    originals = delete_originals(home)
    for library in kills(home, "library.restore(id)", scribe.id):
        assert files_in(home.path / ".claude").items() <= originals.items()
        if library.session(scribe.id).kept:
            library.restore(scribe.id)
        assert files_in(home.path / ".claude") == originals


def test_killed_while_forgetting(home, scribe):
    other = home.add_session("Tidy the docs")
    home.library().keep()
    data = other.path.read_bytes()
    delete_originals(home)
    for library in kills(home, "library.forget(id)", scribe.id):
        assert copy_of(home, other) == data
        if scribe.id in [session.id for session in library.sessions()]:
            library.forget(scribe.id)
        library.keep()
        assert [session.id for session in library.sessions(all=True)] == [other.id]
        assert not any(b"zanzibar" in data for data in files_in(home.environment().cache_dir).values())


def on_a_full_disk(call, room):
    """The message of the failure, with no file able to grow past `room` bytes."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
    try:
        return call()
    except Exception as error:
        return f"{type(error).__name__}: {error}"
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@pytest.mark.parametrize("room", [0, 100, 5_000, 20_000, 60_000])
def test_a_full_disk_loses_no_tag_or_link(home, scribe, room):
    library = home.library(auto_refresh=False)
    library.refresh()
    tags = [f"{number:0100}" for number in range(400)]
    assert "UserDataError: Cannot write" in on_a_full_disk(lambda: library.add_tags(scribe.id, tags), room)
    assert "File too large" in on_a_full_disk(lambda: library.link("x" * 70_000, scribe.id), room)
    assert home.library().tags() == ["old"]
    assert [link.task_id for link in library.links()] == ["old"]
    assert os.listdir(home.project() / ".rolebox" / "state") == ["session-links.json"]


def test_a_full_disk_loses_no_copy_and_restores_no_half(home, scribe):
    before = scribe.path.read_bytes()
    scribe.prompt(random.Random(1).randbytes(20_000).hex())
    library = home.library(auto_refresh=False)
    library.refresh()
    (problem,) = on_a_full_disk(library.keep, 10_000).problems
    assert (problem.path, problem.cause) == (str(scribe.path), "cannot be kept: File too large")
    assert copy_of(home, scribe) == before
    library.keep()
    originals = delete_originals(home)
    library.refresh()
    assert "Cannot restore" in on_a_full_disk(lambda: library.restore(scribe.id), 10_000)
    assert not scribe.path.exists() and not list(home.path.rglob("*.tmp"))
    library.restore(scribe.id)
    assert files_in(home.path / ".claude") == originals


WRITER = """
import sys
from sessionbrowser import Library
library, (name, id) = Library(), sys.argv[1:]
print(flush=True), sys.stdin.readline()
for number in range(8):
    library.add_tags(id, [f"{name}{number}"])
    library.link(f"{name}{number}", id)
    library.keep()
"""


def test_two_writers_lose_nothing_of_each_other(home, scribe):
    scribe.prompt("And the logout")
    with start(home, WRITER, "a", scribe.id) as one, start(home, WRITER, "b", scribe.id) as other:
        for writer in (one, other):
            writer.stdout.readline()
        for writer in (one, other):
            print(file=writer.stdin, flush=True)
    assert (one.returncode, other.returncode) == (0, 0)
    wanted = sorted(["old", *(f"{name}{number}" for name in "ab" for number in range(8))])
    links = json.loads((home.project() / ".rolebox/state/session-links.json").read_text())
    assert home.library().tags() == sorted(link["taskId"] for link in links) == wanted
    assert copy_of(home, scribe) == scribe.path.read_bytes()
