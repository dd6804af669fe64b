"""What runs inside `unshare`: raise loopback, start the model, run one command and report on it.

The job comes as JSON on standard input, and the report leaves as JSON on standard output. This is
the first process of its namespace, so whatever the command leaves running ends with it.
"""

import json
import socket
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.clients.model import Model

RECORDED_HOME = Path("/home/dev")  # Where the projects of tests/recordings were.
_SIOCSIFFLAGS, _IFF_UP = 0x8914, 1


def raise_loopback():
    if any(name.startswith(("eth", "en", "wl")) for _, name in socket.if_nameindex()):
        sys.exit("This is not a private network namespace.")
    import fcntl  # Windows has none, and the harness imports this module everywhere.

    with socket.socket() as handle:
        fcntl.ioctl(handle, _SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", _IFF_UP))


def mount_recorded_home(home, staging, needed):
    """Show the scratch home as the recorded one, and of the other homes only those that hold `needed`."""
    homes = RECORDED_HOME.parent
    inside = [Path(path).relative_to(homes) for path in needed if Path(path).is_relative_to(homes)]
    shown = {path.parts[0]: homes / path.parts[0] for path in inside}
    if RECORDED_HOME.name in shown:
        sys.exit(f"The real-client tests cannot run from below {RECORDED_HOME}.")
    for name, folder in (shown | {RECORDED_HOME.name: home}).items():
        (staging / name).mkdir(parents=True, exist_ok=True)
        subprocess.run(["mount", "--rbind", folder, staging / name], check=True)
    subprocess.run(["mount", "--rbind", staging, homes], check=True)


def run(job):
    model = Model(job["script"], job["summary"])
    # Files and not pipes, which a process left in the background would hold open.
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        try:
            status = subprocess.run(
                job["argv"],
                cwd=job["cwd"],
                env=job["variables"],
                input=job["input"].encode(),
                stdout=out,
                stderr=err,
                timeout=job["timeout"],
            ).returncode
        except subprocess.TimeoutExpired:
            status = None
        out.seek(0)
        err.seek(0)
        printed = {
            "stdout": out.read().decode(errors="replace"),
            "stderr": err.read().decode(errors="replace"),
        }
    return {"status": status, "requests": model.requests, "faults": model.faults, **printed}


if __name__ == "__main__":
    job = json.load(sys.stdin)
    raise_loopback()
    mount_recorded_home(job["variables"]["HOME"], Path(job["staging"]), job["needed"])
    json.dump(run(job), sys.stdout)
