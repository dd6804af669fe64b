"""A session of the first generation, from its files."""

import os

from sessionbrowser.errors import StoreError, cause
from sessionbrowser.model import Problem
from sessionbrowser.repository.clients.opencode.generation import FILES
from sessionbrowser.repository.clients.opencode.records import Row, SessionRecords, StoredMessage
from sessionbrowser.repository.clients.opencode.storage import json_files, stem
from sessionbrowser.repository.fields import Json, as_object, as_objects, as_time
from sessionbrowser.repository.files import read_bytes
from sessionbrowser.repository.formats.documents import (
    optional_bytes,
    optional_object,
)
from sessionbrowser.repository.formats.lenient_json import parse_field


class FileRecords(SessionRecords):
    def __init__(self, path: str, id: str) -> None:
        super().__init__(path, FILES, id)
        self.storage = path.rpartition(f"{os.sep}session{os.sep}")[0]

    def info(self) -> Json:
        info = Row(self.id, read_bytes(self.path), self.path).parse(self.problems)
        if info is not None:
            return info
        # The conversation is in other files, and its messages name the project.
        places = (as_object(optional_object(path).get("path")) for path in self._message_files())
        return {"directory": next((place.get("cwd") for place in places if place), None)}

    def message_ids(self) -> list[str]:
        times, previous = {}, 0.0
        for path in self._message_files():
            # Ids wrap round, so they only place a message whose own time is lost.
            previous = times[stem(path)] = _created(optional_object(path)) or previous
        return sorted(times, key=times.__getitem__)

    def message(self, id: str) -> StoredMessage:
        row = self._row(os.path.join(self.storage, "message", self.id, f"{id}.json"))
        if row is None:
            raise LookupError(id)
        parts = map(self._row, json_files(os.path.join(self.storage, "part", id)))
        return StoredMessage(row, [part for part in parts if part])

    def todos(self) -> list[Json]:
        return as_objects(parse_field(optional_bytes(os.path.join(self.storage, "todo", f"{self.id}.json"))))

    def _message_files(self) -> list[str]:
        return json_files(os.path.join(self.storage, "message", self.id))

    def _row(self, path: str) -> Row | None:
        try:
            if os.path.isfile(path):
                return Row(stem(path), read_bytes(path), path)
        except (OSError, StoreError) as error:
            self.problems.append(Problem(path, None, f"cannot be read: {cause(error)}"))
        return None


def _created(info: Json) -> float | None:
    return as_time(as_object(info.get("time")).get("created"))
