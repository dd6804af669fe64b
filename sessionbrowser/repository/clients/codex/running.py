"""The signs that Codex has a session open."""

from __future__ import annotations

import os
import sys
from contextlib import suppress
from pathlib import Path

from sessionbrowser.base import dates
from sessionbrowser.errors import StoreError
from sessionbrowser.repository.activity import RECENT_SECONDS, is_mid_turn
from sessionbrowser.repository.clients.codex.decode import CALLS, OUTPUTS, TASK_ENDS, TASK_STARTS, unwrap
from sessionbrowser.repository.fields import Json
from sessionbrowser.repository.files import File
from sessionbrowser.repository.reader import RECORD_FAULTS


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
    since, busy = dates.now() - RECENT_SECONDS, set()
    for session, files in listed.items():
        for file in files.values():
            if file.modified > since:
                with suppress(OSError, StoreError, *RECORD_FAULTS):
                    if is_mid_turn(file.path, _leaves_task_open):
                        busy.add(session)
    return busy


def _leaves_task_open(record: Json) -> bool | None:
    kind, _ = unwrap(record)
    if kind in TASK_ENDS:
        return False
    return kind in TASK_STARTS or kind in CALLS or kind in OUTPUTS or kind == "reasoning" or None
