"""A session of version 1 or 2, from its rows."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

from sessionbrowser.base.encoding import dump
from sessionbrowser.errors import StoreError
from sessionbrowser.repository.clients.opencode.database import MESSAGE_TABLES, SESSION_TABLES
from sessionbrowser.repository.clients.opencode.file_records import FileRecords
from sessionbrowser.repository.clients.opencode.generation import FILES, V2
from sessionbrowser.repository.clients.opencode.records import Row, SessionRecords, StoredMessage
from sessionbrowser.repository.fields import Json, as_text
from sessionbrowser.repository.formats.lenient_json import parse_object
from sessionbrowser.repository.formats.sqlite import columns, first_row, reading, rows
from sessionbrowser.repository.source import Source

_DATA = "coalesce(CAST(data AS BLOB), x'')"


@contextmanager
def open_records(source: Source) -> Iterator[SessionRecords]:
    generation, id = source.details
    if generation == FILES:
        yield FileRecords(source.path, id)
    else:
        with reading(source.path) as connection:
            yield TableRecords(connection, source.path, generation, id)


class TableRecords(SessionRecords):
    def __init__(self, connection: sqlite3.Connection, path: str, generation: int, id: str) -> None:
        super().__init__(path, generation, id)
        self._connection = connection
        self._sessions, self._messages = SESSION_TABLES[generation], MESSAGE_TABLES[generation]
        self._order = "seq" if generation == V2 else "time_created, id"

    def _rows(self, query: str, *values: Any) -> list[Any]:
        return self._connection.execute(query, values).fetchall()

    def info(self) -> Json:
        row = first_row(self._connection, f"SELECT * FROM {self._sessions} WHERE id = ?", self.id)
        if not row:
            raise StoreError(f"The session {self.id} is no longer in {self.path}.")
        return {
            **{name: row.get(name) for name in ("title", "directory", "version", "agent", "cost")},
            **{name: parse_object(row.get(name)) for name in ("model", "revert", "metadata")},
            "parentID": row.get("parent_id"),
            "fork": {"sessionID": row.get("fork_session_id")},
            "share": {"url": row.get("share_url")},
            "time": {name: row.get(f"time_{name}") for name in ("created", "updated", "archived")},
            "tokens": {
                **{kind: row.get(f"tokens_{kind}") for kind in ("input", "output", "reasoning")},
                "cache": {kind: row.get(f"tokens_cache_{kind}") for kind in ("read", "write")},
            },
        }

    def message_ids(self) -> list[str]:
        query = f"SELECT id FROM {self._messages} WHERE session_id = ? ORDER BY {self._order}"
        return [as_text(id) for (id,) in self._rows(query, self.id)]

    def marks(self) -> dict[str, float | None]:
        """The client sets a row's `time_updated` whenever it writes to it."""
        mark = "time_updated + 0"
        if self.generation != V2 or self._has_session_parts:
            parts = "session_part" if self.generation == V2 else "part"
            mark += f" + (SELECT total(time_updated + 1) FROM {parts} WHERE message_id = m.id)"
        query = f"SELECT id, {mark} FROM {self._messages} m WHERE session_id = ? ORDER BY {self._order}"
        return {as_text(id): mark for id, mark in self._rows(query, self.id)}

    def message(self, id: str) -> StoredMessage:
        if self.generation == V2:
            kind, data = self._rows(f"SELECT type, {_DATA} FROM session_message WHERE id = ?", id)[0]
            query = f"SELECT message_id, {_DATA} FROM session_part WHERE message_id = ? ORDER BY ordinal"
            parts = self._rows(query, id) if self._has_session_parts else []
            if kind == "compaction" and b'"tokens":' not in data:
                data = self._with_usage_from_v1(id, data)
        else:
            kind, data = self._rows(f"SELECT NULL, {_DATA} FROM message WHERE id = ?", id)[0]
            parts = self._rows(f"SELECT id, {_DATA} FROM part WHERE message_id = ? ORDER BY id", id)
        part_rows = [Row(as_text(part_id), part, self.path) for part_id, part in parts]
        return StoredMessage(Row(id, data, self.path), part_rows, as_text(kind))

    def _with_usage_from_v1(self, id: str, compaction: bytes) -> bytes:
        """The copy to version 2 drops a compaction's usage, which would then count again in each fork."""
        query = f"SELECT {_DATA} FROM message WHERE session_id = ? AND instr(data, ?) ORDER BY time_created"
        for (data,) in self._rows(query, self.id, id) if columns(self._connection, "message") else ():
            old, new = parse_object(data), parse_object(compaction)
            if new and old.get("parentID") == id and old.get("summary") is True:
                model = {"providerID": old.get("providerID"), "id": old.get("modelID")}
                return dump(new | {"model": model, "tokens": old.get("tokens"), "cost": old.get("cost")})
        return compaction

    @cached_property
    def _has_session_parts(self) -> bool:
        return bool(columns(self._connection, "session_part"))

    def todos(self) -> list[Json]:
        if not columns(self._connection, "todo"):
            return []
        query = "SELECT content, status FROM todo WHERE session_id = ? ORDER BY position"
        return rows(self._connection, query, self.id)
