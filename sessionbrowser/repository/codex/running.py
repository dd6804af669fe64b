"""The signs that Codex has a session open."""

from __future__ import annotations

import os
import sys
from pathlib import Path

from sessionbrowser import dates
from sessionbrowser.repository.fields import as_time
from sessionbrowser.repository.files import File

_RECENT_SECONDS = 300
_TAIL_BYTES = 1 << 16


def locked_sessions(folder: Path) -> set[str] | None:
    """Codex holds a lock on `ID.lock` while a session is open. None if this version keeps no locks."""
    try:
        names = os.listdir(folder)
    except OSError:
        return None
    locks = [name for name in names if name.endswith(".lock") and not name.startswith(".")]
    return {name.removesuffix(".lock") for name in locks if _is_held(folder / name)}


def _is_held(lock: Path) -> bool:
    """A crash leaves the file behind, but not its lock."""
    try:
        if sys.platform == "linux":  # Asking the kernel cannot get in the client's way.
            return f":{lock.stat().st_ino} " in Path("/proc/locks").read_text(encoding="ascii")
        with lock.open("rb", buffering=0) as file:
            if sys.platform == "win32":
                file.read(1)  # Locks there are mandatory.
            else:
                import fcntl

                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError | PermissionError)
    return False


def busy_sessions(listed: dict[str, dict[str, File]]) -> set[str]:
    """Those in the middle of a task, which is all that an older Codex gives away."""
    since = dates.now() - _RECENT_SECONDS
    return {
        session
        for session, files in listed.items()
        for file in files.values()
        if file.modified > since and file.name.endswith(".jsonl") and _in_a_task(file, since)
    }


def _in_a_task(file: File, since: float) -> bool:
    try:
        with open(file.path, "rb") as stream:
            stream.seek(max(0, file.size - _TAIL_BYTES))
            tail = stream.read()
    except OSError:
        return False
    # A copy has a new mtime, so the last record must be recent too.
    stamp = tail.rpartition(b'{"timestamp":"')[2].partition(b'"')[0]
    if (as_time(stamp[:40].decode("ascii", "replace")) or 0) < since:
        return False
    ended = max(tail.rfind(b'"type":"task_complete"'), tail.rfind(b'"type":"turn_aborted"'))
    return tail.rfind(b'"type":"task_started"') > ended or (ended < 0 and file.size > _TAIL_BYTES)
