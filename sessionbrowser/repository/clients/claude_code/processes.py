"""The note that Claude Code keeps for each of its processes, in `sessions/PID.json`."""

import os
import re
import sys
from contextlib import suppress
from pathlib import Path

from sessionbrowser.errors import StoreError
from sessionbrowser.model.status import State
from sessionbrowser.repository.activity import Sign
from sessionbrowser.repository.fields import Json, as_count, as_object, as_text, as_time
from sessionbrowser.repository.files import File, look_at, read_bytes, walk
from sessionbrowser.repository.formats.lenient_json import parse

_STATES = {"busy": State.WORKING, "idle": State.WAITING, "waiting": State.WAITING}
_APPROVAL = re.compile("permission|approv|request")  # In `waitingFor`. It also waits for answers and menus.


def signs_in(folder: Path) -> list[Sign]:
    notes = walk(str(folder), (".json",), [], lambda name, depth: False)
    return [sign for note in notes if (sign := _sign(note))]


def session_of_parent(folder: Path, *, through_wrappers: bool) -> str | None:
    """The one that is open now in the client that started this process, perhaps through a shell or uvx."""
    import psutil

    for parent in psutil.Process().parents()[: 3 if through_wrappers else 1]:
        note = look_at(str(folder / f"{parent.pid}.json"))
        with suppress(psutil.Error):
            if note and (sign := _sign(note)) and sign.fits(parent.create_time()):
                return sign.id
    return None


def _sign(file: File) -> Sign | None:
    try:
        note = as_object(parse(read_bytes(file.path)))
    except (OSError, ValueError, StoreError):
        return None
    state = _STATES.get(as_text(note.get("status")))
    if note.get("status") == "waiting" and _APPROVAL.search(as_text(note.get("waitingFor"))):
        state = State.NEEDS_APPROVAL
    pid, since = as_count(note.get("pid")), as_time(note.get("statusUpdatedAt"))
    sign = Sign(as_text(note.get("sessionId")), pid, file.modified, _start(note), None, state, since)
    return sign if pid and sign.id else None


def _start(note: Json) -> float | None:
    """On Linux, `procStart` is in clock ticks since boot."""
    import psutil

    ticks = str(note.get("procStart"))[:20]
    if sys.platform != "linux" or not ticks.isdecimal():
        return None
    return psutil.boot_time() + int(ticks) / os.sysconf("SC_CLK_TCK")
