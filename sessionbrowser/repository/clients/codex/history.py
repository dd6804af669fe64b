"""Which files make up a session: a fork or a revert holds only a pointer to its first turns."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from sessionbrowser.errors import StoreError
from sessionbrowser.model import Problem
from sessionbrowser.repository.clients.codex.rollouts import ids_in
from sessionbrowser.repository.fields import Json, as_count, as_object, as_text
from sessionbrowser.repository.formats.jsonl import Cursor, checksum_of_start, read_records
from sessionbrowser.repository.reader import Rooted
from sessionbrowser.repository.source import Source


class RolloutFinder(Rooted, Protocol):
    def find_rollout(self, rollout: str) -> str | None: ...


class Part(NamedTuple):
    """A file that comes before a session's newest."""

    path: str
    session: str
    rollout: str
    end: int  # The first ordinal that is not part of the live history.

    def records(self, cursor: Cursor, problems: list[Problem]) -> Iterator[tuple[Json, Place, bool]]:
        """Each record, its locator, and whether it is live."""
        live = self.end > 0
        for offset, length, found in cursor.records(self.path, problems):
            live = live and as_count(found.get("ordinal")) < self.end
            yield found, (offset, length, self.rollout), live


Place = tuple[int, int] | tuple[int, int, str]


@dataclass(slots=True)
class History:
    header: Json  # Of the newest file.
    bare: bool  # The first format, whose records have no envelope.
    earlier: list[Part]  # Oldest first.
    missing: str | None = None  # A rollout that is pointed to, but is not there.

    @classmethod
    def of(cls, store: RolloutFinder, source: Source, first: Json | None = None) -> History:
        """`first` is the newest file's first record, if the caller has it. Raises OSError or StoreError."""
        first = _first_record(source.path) if first is None else first
        history = cls(header_of(first), bare=bool(first) and "payload" not in first, earlier=[])
        parts: dict[str, Part] = {}
        header, end, newest = history.header, sys.maxsize, ids_in(os.path.basename(source.path))[1]
        while base := as_object(header.get("history_base")):
            rollout = as_text(base.get("thread_id"))
            if rollout in parts or rollout == newest:
                break
            path = store.find_rollout(rollout)
            if path is None:
                history.missing = rollout or None
                break
            end = min(end, as_count(base.get("end_ordinal_exclusive")))
            parts[rollout] = _part(path, end)
            header = header_of(_first_record(path))
        # A second revert can leave a whole file off the chain. It was still paid for.
        undone = [_part(path, 0) for path, _ in source.details["earlier"]]
        history.earlier = [part for part in reversed(parts.values()) if part.session != source.key]
        history.earlier += [parts.get(part.rollout, part) for part in undone]
        return history


def seal(path: str | None, end: int = 0) -> tuple[int, int | None]:
    """What tells whether the start of another session's file is still as it was read."""
    try:
        return end, checksum_of_start(path, end) if path else None
    except (OSError, StoreError):
        return end, None


def header_of(record: Json) -> Json:
    """The facts that open a file, or nothing if this record is of another kind."""
    if record.get("type") == "session_meta":
        return as_object(record.get("payload"))
    return record if "id" in record and "type" not in record else {}


def _first_record(path: str) -> Json:
    return next(read_records(path), {})


def _part(path: str, end: int) -> Part:
    return Part(path, *ids_in(os.path.basename(path)), end)
