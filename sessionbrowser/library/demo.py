"""A temporary home with a made-up history."""

import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sessionbrowser.base import dates
from sessionbrowser.base.config import Environment
from sessionbrowser.base.programs import find_program
from sessionbrowser.demo.history import write_history
from sessionbrowser.git.program import Git, GitError
from sessionbrowser.repository.registry import store_types

_ENDING, _HEADING = (".cmd", "@echo off") if os.name == "nt" else ("", "#!/bin/sh")
_STAND_IN = f"{_HEADING}\necho The demo starts no real client. >&2\nexit 1\n"


@contextmanager
def demo_environment(git: bool) -> Iterator[Environment]:
    with tempfile.TemporaryDirectory(prefix="sessionbrowser-demo-", ignore_cleanup_errors=True) as folder:
        home = Path(os.path.realpath(folder))
        (home / "bin").mkdir()
        for program in filter(None, (store.program for store in store_types([]).values())):
            stand_in = home / "bin" / (program + _ENDING)
            stand_in.write_text(_STAND_IN, encoding="ascii")
            stand_in.chmod(0o700)
        variables = {"HOME": str(home), "PATH": str(home / "bin")}
        with_git = _with_git(variables, home) if git else None
        write_history(home, dates.now(), with_git)
        yield Environment(with_git or variables, home / "code" / "shop-api")


def _with_git(variables: dict[str, str], home: Path) -> dict[str, str] | None:
    """With git on the PATH, and nothing else of this machine's. None if it has no git that works."""
    if not (program := find_program("git", os.environ)):
        return None
    if sys.platform == "win32":  # There it has a folder of its own, and must be started from it.
        path = os.pathsep.join([variables["PATH"], os.path.dirname(program)])
        variables = variables | {"PATH": path, "SYSTEMROOT": os.environ["SYSTEMROOT"]}
    else:
        (home / "bin" / "git").symlink_to(program)
    try:
        Git(home, variables)
    except GitError:
        return None
    return variables
