"""`<id>.json` in a state folder, in the format of the opencode-session-state plugin.

A file may be shared with that plugin, or edited by hand. So it lists a checksum of each entry that we
wrote. Those we replace; all else is someone's own, and is read, kept and never cleaned away.
"""

import os
import re
import stat
import zlib
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any

from sessionbrowser.base import dates
from sessionbrowser.base.atomic import make_private_folder, write_atomically
from sessionbrowser.base.encoding import encode_json
from sessionbrowser.base.redaction import Redactor
from sessionbrowser.errors import UserDataError, cause
from sessionbrowser.model.state.working_state import Item, WorkingState
from sessionbrowser.repository.fields import Json
from sessionbrowser.repository.formats.lenient_json import parse

PROJECT_FOLDER = ".session-state"
STALE_SECONDS = 30 * 86_400
_MARK = "sessionbrowser"
_TEXTS = ("currentTask", "currentObjective", "mainTopic")
_LISTS = (
    *("decisions", "pendingTasks", "nextSteps", "conclusions"),
    *("importantFiles", "knownErrors", "risks", "episodes"),
)
_MOST_BYTES = 8 << 20


def file_name(id: str) -> str:
    """An id comes from a client's file, so it may hold anything."""
    if re.fullmatch(r"\w[\w.-]{0,150}", id, re.ASCII):
        return f"{id}.json"
    return f"{re.sub(r'[^A-Za-z0-9-]', '_', id)[:100]}-{_checksum(id)}.json"


def read_document(path: Path) -> Json:
    """Empty if there is no file."""
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode) or status.st_size > _MOST_BYTES:
            raise UserDataError(f"{path} is not a state file of at most {_MOST_BYTES >> 20} MB.")
        document = parse(path.read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except OSError as error:
        raise UserDataError(f"Cannot read {path}: {cause(error)}.") from error
    except ValueError:
        document = None
    if not isinstance(document, dict):
        raise UserDataError(f"{path} is half written or not a JSON object. Try again, or move it away.")
    return document


def foreign_part(document: Json) -> Json:
    """The known fields, with only the entries that we did not write."""
    ours = _mark(document).get("entries")
    ours = {each for each in ours if isinstance(each, str)} if isinstance(ours, list) else set()
    found: Json = {}
    for key in _TEXTS:
        if isinstance(text := document.get(key), str) and _checksum([key, text]) not in ours:
            found[key] = text
    for key in _LISTS:
        entries = document.get(key) or []
        listed = entries if isinstance(entries, list) else [entries]
        found[key] = [entry for entry in listed if _checksum([key, entry]) not in ours]
    return {key: value for key, value in found.items() if value}


def foreign_time(document: Json) -> float | None:
    """When someone else last wrote the file. Our saving it does not make their entries any newer."""
    mark, updated = _mark(document), document.get("updatedAt")
    return moment_of(mark.get("othersAt") if updated and mark.get("savedAt") == updated else updated)


def save(path: Path, state: WorkingState) -> None:
    before = read_document(path)
    created = not path.exists() or _mark(before).get("created") is True
    theirs = Redactor().value(foreign_part(before))
    taken = [entry.get("id") for entry in theirs.get("episodes", ()) if isinstance(entry, dict)]
    ours, written, now = _fields(state, taken), [], _utc(dates.now())
    document: Json = {"version": 1, "sessionId": state.session_id, "createdAt": now}
    replaced = dict.fromkeys(before.keys() & {*_TEXTS, *_LISTS, _MARK})  # They keep only their places.
    document |= Redactor().value(before | replaced) | {"updatedAt": now}
    for key in _TEXTS:
        document[key] = theirs.get(key, ours[key])
        written += [] if key in theirs else [_checksum([key, ours[key]])]
    for key in _LISTS:
        document[key] = theirs.get(key, []) + ours.get(key, [])
        written += [_checksum([key, entry]) for entry in ours.get(key, [])]
    if ours["episodes"] or "activeEpisodeId" not in document:
        document["activeEpisodeId"] = ours["episodes"][-1]["id"] if ours["episodes"] else ""
    document[_MARK] = {"created": created, "entries": written}
    if theirs:
        document[_MARK] |= {"savedAt": now, "othersAt": _utc(foreign_time(before))}
    try:
        is_new = not path.parent.is_dir()
        make_private_folder(path.parent)
        # Never hide a folder that holds other things, such as one that a symlink leads to.
        if is_new or path.parent.resolve().name == PROJECT_FOLDER:
            with suppress(FileExistsError):
                write_atomically(path.with_name(".gitignore"), b"*\n", replace=False)
        write_atomically(path, encode_json(document, indent=True) + b"\n")
    except OSError as error:
        raise UserDataError(f"Cannot write {path}: {cause(error)}.") from error


def stale_files(folder: Path) -> Iterator[Path]:
    """Those that we created, that hold no one else's entry, and that were last updated 30 days ago."""
    for path in sorted(folder.glob("*.json")):
        with suppress(OSError, UserDataError):
            document = read_document(path)
            if _is_all_ours(document) and not path.is_symlink():
                changed = os.stat(path).st_mtime
                updated = min(changed, moment_of(document.get("updatedAt")) or changed)
                if updated < dates.now() - STALE_SECONDS:
                    yield path


def erase(path: Path) -> None:
    """Remove what we wrote: the file, or our entries in one that holds someone else's."""
    try:
        document = read_document(path)
    except UserDataError:  # Not one of ours, which are always whole.
        return
    if _is_all_ours(document):
        path.unlink()
    elif _mark(document):
        save(path, WorkingState(str(document.get("sessionId", "")), 0))


def write_own(path: Path, fields: Json) -> None:
    """A file of our own making, which `stale_files` will know."""
    make_private_folder(path.parent)
    marked = fields | {"updatedAt": _utc(dates.now()), _MARK: {"created": True}}
    write_atomically(path, encode_json(marked))


def moment_of(text: object) -> float | None:
    try:
        return datetime.fromisoformat(str(text)).timestamp()
    except (ValueError, OverflowError, OSError):
        return None


def _mark(document: Json) -> Json:
    mark = document.get(_MARK)
    return mark if isinstance(mark, dict) else {}


def _is_all_ours(document: Json) -> bool:
    return _mark(document).get("created") is True and not foreign_part(document)


def _checksum(value: object) -> str:
    return f"{zlib.crc32(ascii(value).encode()):08x}"


def _utc(moment: float | None) -> str | None:
    return None if moment is None else dates.utc_stamp(moment)


def _fields(state: WorkingState, taken_ids: list[Any]) -> Json:
    """What did not come from the file, in the file's terms."""
    free = (f"ep{n}" for n in range(1, len(taken_ids) + len(state.episodes) + 1) if f"ep{n}" not in taken_ids)
    episodes = {next(free): episode for episode in state.episodes if episode.source != "file"}
    now = _utc(dates.now())

    def entries(items: tuple[Item, ...], name: str, detail: str = "", **more: object) -> list[Json]:
        return [
            {name: item.text, **({detail: item.detail} if detail else {}), "episode": within(item.turn)}
            | {"turn": item.turn, **more}
            for item in items
            if item.source != "file"
        ]

    def within(turn: int) -> str:
        return next((id for id, episode in reversed(episodes.items()) if episode.turn <= turn), "ep1")

    task = state.task or state.goal
    return {
        "currentTask": task.text if task else "",
        "currentObjective": state.goal.text if state.goal else "",
        "mainTopic": state.episodes[-1].title if state.episodes else "",
        "decisions": entries(state.decisions, "text", timestamp=now),
        "pendingTasks": entries(state.pending, "text"),
        "importantFiles": entries(state.files, "path", "reason"),
        "knownErrors": entries(state.errors, "error", "context"),
        "episodes": [
            {
                "id": id,
                "title": episode.title,
                "topic": episode.title,
                "startedAt": _utc(episode.started) or now,
                "endedAt": None if episode is state.episodes[-1] else _utc(episode.ended) or now,
                "summary": episode.summary,
                "priority": len(taken_ids) + number,
                "turn": episode.turn,
            }
            for number, (id, episode) in enumerate(episodes.items())
        ],
    }
