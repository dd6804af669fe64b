"""Which sessions are open now. A client that was killed leaves its note behind, so each is checked."""

from __future__ import annotations

import os
import sys
from pathlib import Path

import psutil

from sessionbrowser.errors import StoreError
from sessionbrowser.repository.fields import as_count, as_object, as_text
from sessionbrowser.repository.files import read_bytes, walk
from sessionbrowser.repository.formats.lenient_json import parse


def running_sessions(folder: Path) -> set[str]:
    notes = walk(str(folder), (".json",), [], lambda name, depth: False)
    return {id for note in notes if (id := _session_in(note.path))}


def session_of_parent(folder: Path, *, through_wrappers: bool) -> str | None:
    """The one that is open now in the client that started this process, perhaps through a shell or uvx."""
    pids = [parent.pid for parent in psutil.Process().parents()[:3]] if through_wrappers else [os.getppid()]
    return next((id for pid in pids if (id := _session_in(str(folder / f"{pid}.json")))), None)


def _session_in(path: str) -> str | None:
    try:
        note = as_object(parse(read_bytes(path)))
    except (OSError, ValueError, StoreError):
        return None
    pid = as_count(note.get("pid"))
    is_open = pid and _is_alive(pid) and not _pid_was_reused(pid, str(note.get("procStart")))
    return as_text(note.get("sessionId")) if is_open else None


def _is_alive(pid: int) -> bool:
    if sys.platform == "win32":  # There `os.kill` ends the process, whatever the signal.
        import ctypes

        query_limited_information, still_active = 0x1000, 259
        kernel, status = ctypes.windll.kernel32, ctypes.c_ulong()
        handle = kernel.OpenProcess(query_limited_information, False, pid)
        if not handle:
            return False
        known = kernel.GetExitCodeProcess(handle, ctypes.byref(status))
        kernel.CloseHandle(handle)
        return bool(known) and status.value == still_active
    try:
        os.kill(pid, 0)
    except PermissionError:  # Another user's.
        return True
    except (OSError, OverflowError):
        return False
    return True


def _pid_was_reused(pid: int, started: str) -> bool:
    """Only Linux can tell. The start time is field 22 of `stat`, and field 2 may hold spaces."""
    try:
        fields = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()
        return started.isdigit() and fields[19].decode() != started
    except (OSError, IndexError):
        return False
