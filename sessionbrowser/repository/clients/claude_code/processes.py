"""Which sessions are open now. A client that was killed leaves its note behind, so each is checked."""

from __future__ import annotations

import os
import sys
from pathlib import Path

from sessionbrowser.errors import StoreError
from sessionbrowser.repository.fields import as_count, as_object, as_text
from sessionbrowser.repository.files import read_bytes, walk
from sessionbrowser.repository.formats.lenient_json import parse


def running_sessions(folder: Path) -> set[str]:
    ids = set()
    for file in walk(str(folder), (".json",), [], lambda name, depth: False):
        try:
            note = as_object(parse(read_bytes(file.path)))
        except (OSError, ValueError, StoreError):
            continue
        pid, session_id = as_count(note.get("pid")), as_text(note.get("sessionId"))
        if pid and session_id and _is_alive(pid) and not _pid_was_reused(pid, str(note.get("procStart"))):
            ids.add(session_id)
    return ids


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
