"""The sessions of the first generation: one JSON file for each session, message and part."""

from __future__ import annotations

import os
from collections.abc import Container
from contextlib import suppress
from zlib import crc32

from sessionbrowser.errors import StoreError, cause
from sessionbrowser.model import Problem
from sessionbrowser.repository.clients.opencode.generation import FILES
from sessionbrowser.repository.clients.opencode.records import Row, SessionRecords, StoredMessage
from sessionbrowser.repository.fields import Json, as_object, as_objects, as_time
from sessionbrowser.repository.files import File, look_at, read_bytes, walk
from sessionbrowser.repository.formats.lenient_json import parse
from sessionbrowser.repository.source import Source

# A session has hundreds of files. In a bigger store, a scan looks only at those that the client still
# writes to: the session's own, which it touches at every step, and its last messages' with their parts.
_FULLY_CHECKED_SESSIONS = 50
_LAST_MESSAGES = 2
_TYPICAL_MESSAGE_SIZE = 5_000


def scan_storage(
    storage: str, migrated: Container[str], problems: list[Problem], only: str | None = None
) -> dict[str, Source]:
    """The sessions by id, except those that a database has taken over."""
    listed = walk(os.path.join(storage, "session"), (".json",), problems, lambda _, depth: depth == 1)
    files: dict[str, File] = {}
    for file in sorted(listed, key=lambda file: file.modified):
        if (id := file.name.removesuffix(".json")) not in migrated:
            files[id] = file
    thorough = len(files) <= _FULLY_CHECKED_SESSIONS
    return {id: _source(storage, id, file, thorough) for id, file in files.items() if only in (None, id)}


def _source(storage: str, id: str, session: File, thorough: bool) -> Source:
    messages = json_files(os.path.join(storage, "message", id))
    paths = [os.path.join(storage, "todo", session.name)]
    for message in messages if thorough else messages[-_LAST_MESSAGES:]:
        paths += [message, *json_files(os.path.join(storage, "part", stem(message)))]
    stamps = " ".join(file.stamp for file in map(look_at, paths) if file)
    stamp = f"{session.stamp}:{len(messages)}:{crc32(stamps.encode())}"
    size = len(messages) * _TYPICAL_MESSAGE_SIZE
    return Source(f"storage/{id}", session.path, stamp, size, session.modified, [FILES, id])


def json_files(folder: str) -> list[str]:
    """Their paths, in the order of their names. A folder that cannot be listed has none."""
    try:
        return [os.path.join(folder, name) for name in sorted(os.listdir(folder)) if name.endswith(".json")]
    except (OSError, ValueError):
        return []


def stem(path: str) -> str:
    return os.path.basename(path).removesuffix(".json")


class FileRecords(SessionRecords):
    def __init__(self, path: str, id: str) -> None:
        super().__init__(path, FILES, id)
        self.storage = path.rpartition(f"{os.sep}session{os.sep}")[0]

    def info(self) -> Json:
        info = Row(self.id, read_bytes(self.path), self.path).parse(self.problems)
        if info is not None:
            return info
        # The conversation is in other files, and its messages name the project.
        places = (as_object(_peek(path).get("path")) for path in self._message_files())
        return {"directory": next((place.get("cwd") for place in places if place), None)}

    def message_ids(self) -> list[str]:
        times, previous = {}, 0.0
        for path in self._message_files():
            # Ids wrap round, so they only place a message whose own time is lost.
            previous = times[stem(path)] = _created(_peek(path)) or previous
        return sorted(times, key=times.__getitem__)

    def message(self, id: str) -> StoredMessage:
        row = self._row(os.path.join(self.storage, "message", self.id, f"{id}.json"))
        if row is None:
            raise LookupError(id)
        parts = map(self._row, json_files(os.path.join(self.storage, "part", id)))
        return StoredMessage(row, [part for part in parts if part])

    def todos(self) -> list[Json]:
        with suppress(OSError, StoreError, ValueError):
            return as_objects(parse(read_bytes(os.path.join(self.storage, "todo", f"{self.id}.json"))))
        return []

    def _message_files(self) -> list[str]:
        return json_files(os.path.join(self.storage, "message", self.id))

    def _row(self, path: str) -> Row | None:
        try:
            if os.path.isfile(path):
                return Row(stem(path), read_bytes(path), path)
        except (OSError, StoreError) as error:
            self.problems.append(Problem(path, None, f"cannot be read: {cause(error)}"))
        return None


def _peek(path: str) -> Json:
    """A file whose faults are reported when it is read for its own sake."""
    with suppress(OSError, StoreError, ValueError):
        return as_object(parse(read_bytes(path))) if os.path.isfile(path) else {}
    return {}


def _created(info: Json) -> float | None:
    return as_time(as_object(info.get("time")).get("created"))
