"""One job of indexing is done by one thread of one process at a time."""

import subprocess
import sys

import pytest

from sessionbrowser.index.db.database import Database, Interrupted
from tests.support.recordings import CHECKOUT

HOLD = """
import pathlib, sys
from sessionbrowser.index.db.database import Database
with Database(pathlib.Path(sys.argv[1]), 1).lock("tools", lambda: sys.exit(3)):
    print(flush=True)
    sys.stdin.read()
"""


def give_up():
    raise Interrupted


def holder(home, database):
    command = [sys.executable, "-c", HOLD, database.folder]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    return subprocess.Popen(command, cwd=CHECKOUT, env=home.variables, **pipes)


@pytest.fixture
def database(tmp_path):
    database = Database(tmp_path, 1)
    database.create()
    return database


def test_a_thread_that_gave_up_does_not_free_the_lock_for_others(home, database):
    with database.lock("tools", give_up), database.lock("sessions", give_up):
        with pytest.raises(Interrupted), database.lock("tools", give_up):
            pass
        with holder(home, database) as other:
            assert other.wait(60) == 3


def test_the_lock_of_a_killed_process_is_free(home, database):
    with holder(home, database) as other:
        assert other.stdout.readline()
        with pytest.raises(Interrupted), database.lock("tools", give_up):
            pass
        other.kill()
    with database.lock("tools", give_up):
        assert (database.folder / "tools.lock").stat().st_size == 0
