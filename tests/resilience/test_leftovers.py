"""A run that is stopped while it writes leaves no hidden file of transcript text."""

import signal
import subprocess
import sys

import pytest

from tests.support.platforms import WINDOWS
from tests.support.recordings import CHECKOUT

if WINDOWS:
    pytest.skip("it needs POSIX signals", allow_module_level=True)

# The signal comes when the draft is written, and not yet in its place.
STOPPED = """
import os, signal, sys
from sessionbrowser.cli.main import main
signal.signal(signal.SIGHUP, signal.SIG_DFL)  # Under nohup it is ignored.
number = int(sys.argv.pop(1))
os.fsync = lambda _: os.kill(os.getpid(), number)
main()
"""


@pytest.mark.parametrize(
    ("command", "stop"),
    [
        ("export -o out.md", signal.SIGTERM),
        ("export -o out.md", signal.SIGKILL),
        ("fork", signal.SIGHUP),
        ("fork --to pi", signal.SIGKILL),
    ],
)
def test_at_once_or_by_the_next_run(home, command, stop):
    session = home.add_session("Fix the login")
    home.library().refresh()
    name, *options = command.split()
    arguments = [sys.executable, "-c", STOPPED, str(int(stop)), name, session.id, *options]
    done = subprocess.run(arguments, env=home.variables | {"PYTHONPATH": str(CHECKOUT)}, check=False)
    assert done.returncode == -stop
    if stop == signal.SIGKILL:
        assert list(home.path.rglob(".*.tmp"))
        home.spawn("--version", cwd=home.project())
    assert not list(home.path.rglob(".*.tmp"))
