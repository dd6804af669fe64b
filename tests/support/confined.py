"""Running the product where mounts and kernel limits can be changed for it alone."""

import shutil
import subprocess
import sys
from functools import cache

import pytest

from tests.support.recordings import CHECKOUT

_UNSHARE, _MOUNT = shutil.which("unshare"), shutil.which("mount")


def _run(script, variables, cwd=None):
    command = [_UNSHARE, "--user", "--map-root-user", "--mount", "sh", "-ec", script]
    variables = variables | {"MOUNT": _MOUNT, "PYTHON": sys.executable, "PYTHONPATH": str(CHECKOUT)}
    return subprocess.run(command, env=variables, cwd=cwd, capture_output=True, text=True, timeout=300)


@cache
def _is_possible(path):
    probe = '"$MOUNT" -t tmpfs none /mnt; echo 9 > /proc/sys/user/max_inotify_watches'
    return bool(_UNSHARE and _MOUNT) and _run(probe, {"PATH": path}).returncode == 0


def confined(home, script, **variables):
    """The output of a shell script that has `$MOUNT` and the command `sb`, run in namespaces of its own."""
    if not _is_possible(home.variables["PATH"]):
        pytest.skip("this system gives no user namespace")
    prelude = 'sb() { "$PYTHON" -m sessionbrowser "$@"; }\n'
    run = _run(prelude + script, home.variables | variables, home.path)
    assert (run.returncode, run.stderr) == (0, ""), run.stderr
    return run.stdout
