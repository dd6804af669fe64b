"""Which sessions are open now. A client that was killed leaves its note behind, so each is checked."""

from __future__ import annotations

import os
import sys
from pathlib import Path

from sessionbrowser.errors import StoreError
from sessionbrowser.repository.fields import as_count, as_object, as_text
from sessionbrowser.repository.files import read_bytes, walk
from sessionbrowser.repository.formats.lenient_json import parse

_CLOCK_SLACK = 1.5  # Seconds. The time of boot is known only to the second.


def running_sessions(folder: Path) -> set[str]:
    notes = walk(str(folder), (".json",), [], lambda name, depth: False)
    return {id for note in notes if (id := _session_in(note.path))}


def session_of_parent(folder: Path, *, through_wrappers: bool) -> str | None:
    """The one that is open now in the client that started this process, perhaps through a shell or uvx."""
    import psutil

    pids = [parent.pid for parent in psutil.Process().parents()[:3]] if through_wrappers else [os.getppid()]
    return next((id for pid in pids if (id := _session_in(str(folder / f"{pid}.json")))), None)


def _session_in(path: str) -> str | None:
    try:
        note = as_object(parse(read_bytes(path)))
    except (OSError, ValueError, StoreError):
        return None
    is_open = _is_running(as_count(note.get("pid")), str(note.get("procStart")))
    return as_text(note.get("sessionId")) if is_open else None


def _is_running(pid: int, started: str) -> bool:
    """On Linux, `started` is in clock ticks since boot, and tells whether the number was used again."""
    import psutil

    try:
        began = psutil.Process(pid).create_time() - psutil.boot_time() if pid else None
    except psutil.AccessDenied:  # Another user's.
        return True
    except (psutil.Error, OverflowError):
        return False
    if began is None or sys.platform != "linux" or not started.isdecimal():
        return began is not None
    return abs(began - int(started[:20]) / os.sysconf("SC_CLK_TCK")) < _CLOCK_SLACK
