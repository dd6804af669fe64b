"""What Codex shows of a session that is open: its lock, its task, and the account's limits."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from sessionbrowser.errors import StoreError
from sessionbrowser.model.status import Limit
from sessionbrowser.repository.activity import Activity, Sign, last_records
from sessionbrowser.repository.clients.codex.records import TASK_ENDS, TASK_STARTS
from sessionbrowser.repository.fields import Json, as_cost, as_count, as_object, as_text, as_time
from sessionbrowser.repository.files import walk

_USUAL_LIMIT = "codex"


def locks_in(folder: Path) -> list[Sign]:
    """Codex holds `ID.lock` while a session is open. Older versions keep none."""
    locks = (lock for lock in walk(str(folder), (".lock",), []) if not lock.name.startswith("."))
    return [Sign(lock.name.removesuffix(".lock"), lock=lock.path) for lock in locks]


def activity_of(path: str) -> Activity:
    """A task that began too far back to be found here is still under way, as its end would follow."""
    in_turn, window, policy, any_event = None, 0, None, False
    for record in last_records(path):
        body = as_object(record.get("payload"))
        kind, any_event = f"event:{body.get('type')}", any_event or record.get("type") == "event_msg"
        window = window or as_count((as_object(body.get("info")) or body).get("model_context_window"))
        policy = policy or body.get("approval_policy")
        if in_turn is None and kind in (*TASK_STARTS, *TASK_ENDS):
            in_turn = kind in TASK_STARTS
        if in_turn is not None and window:
            break
        if record.get("type") == "session_meta":  # A version that marks no tasks.
            any_event = False
    in_turn = (any_event or None) if in_turn is None else in_turn
    return Activity(in_turn, os.stat(path).st_mtime, window or None, may_ask=policy != "never")


def limits_in(paths: Iterable[str]) -> list[Limit]:
    """Of each limit that the account has, the windows as they were recorded last."""
    latest: dict[str | None, list[Limit]] = {}
    for path in paths:
        with suppress(OSError, StoreError):
            for record in last_records(path, b'"used_percent"'):
                if found := list(_windows(record)):
                    known = latest.get(found[0].name)
                    latest[found[0].name] = known if known and known[0].seen >= found[0].seen else found
    return [limit for name in sorted(latest, key=lambda name: name or "") for limit in latest[name]]


def _windows(record: Json) -> Iterator[Limit]:
    limits = as_object(as_object(record.get("payload")).get("rate_limits"))
    seen, id = as_time(record.get("timestamp")), as_text(limits.get("limit_id"))
    name = None if id in ("", _USUAL_LIMIT) else as_text(limits.get("limit_name")) or id
    for window in map(as_object, (limits.get("primary"), limits.get("secondary"))):
        if seen and (used := as_cost(window.get("used_percent"))) is not None:
            wait = as_count(window.get("resets_in_seconds"))  # In older versions.
            resets = as_time(window.get("resets_at")) or (seen + wait if wait else None)
            yield Limit("codex", as_count(window.get("window_minutes")) or None, used, resets, seen, name)
