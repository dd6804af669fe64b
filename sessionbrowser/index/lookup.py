"""Reading sessions and their transcripts back out of the index."""

from __future__ import annotations

import threading
from collections.abc import Iterable, Mapping, Sequence
from itertools import starmap
from sqlite3 import Connection
from typing import TYPE_CHECKING
from weakref import WeakValueDictionary

from sessionbrowser.index.database import Database, meta
from sessionbrowser.index.packing import unpack, unpack_headings, unpack_session, unpack_source
from sessionbrowser.model import Session
from sessionbrowser.model.session import Heading
from sessionbrowser.repository.store import Store

if TYPE_CHECKING:
    from sessionbrowser.repository.entries import Entries
    from sessionbrowser.repository.transcript import StoredTranscript

# When a session grows, several threads want it at once. They share one copy, as a giant's is 4 MB.
_unpacked: WeakValueDictionary[bytes, Entries] = WeakValueDictionary()
_unpacking = threading.Lock()


class Catalog:
    """The listed sessions, kept in memory. Only rows that changed are loaded again."""

    def __init__(self, database: Database) -> None:
        self.database = database
        self._revision = -1
        self._by_number: dict[int, Session] = {}
        self._sessions: list[Session] = []
        self._lock = threading.Lock()

    def sessions(self) -> list[Session]:
        """Last real message first. It is the same list object until something changes."""
        with self._lock, self.database.transaction(write=False) as connection:
            revision = meta(connection, "revision")
            if revision != self._revision:
                known = self._by_number
                sql = "SELECT number, CASE WHEN revision > ? THEN summary END FROM sessions WHERE shown"
                self._by_number = {
                    number: unpack_session(summary, number)
                    if summary
                    else known.get(number) or _load(connection, number)
                    for number, summary in connection.execute(sql, (self._revision,))
                }
                self._sessions = _newest_first(self._by_number.values())
                self._revision = revision
            return self._sessions

    def headings(self) -> Sequence[Heading | Session]:
        """In no order. The whole sessions serve where they have been loaded before."""
        if self._revision >= 0:
            return self.sessions()
        return unpack_headings(self.database.rows("SELECT number, heading FROM sessions WHERE shown"))


def newest(database: Database, count: int) -> list[Session]:
    """The start of `Catalog.sessions`."""
    sql = """SELECT summary, number FROM sessions WHERE shown AND updated >= (
        SELECT min(updated) FROM (SELECT updated FROM sessions WHERE shown ORDER BY updated DESC LIMIT ?))"""
    return _newest_first(starmap(unpack_session, database.rows(sql, count)))[:count]


def _newest_first(sessions: Iterable[Session]) -> list[Session]:
    return sorted(sessions, key=lambda session: (-session.updated, session.id, session.number))


def load_session(database: Database, heading: Heading) -> Session | None:
    rows = database.rows("SELECT summary FROM sessions WHERE key = ? AND shown", heading.key)
    return unpack_session(rows[0][0], heading.number) if rows else None


def _load(connection: Connection, number: int) -> Session:
    (summary,) = connection.execute("SELECT summary FROM sessions WHERE number = ?", (number,)).fetchone()
    return unpack_session(summary, number)


def stored_transcript(
    connection: Connection, stores: Mapping[str, Store], number: int, session: Session | None = None
) -> StoredTranscript | None:
    """None if the session or its store is gone."""
    from sessionbrowser.repository.transcript import StoredTranscript

    sql = """SELECT store, found, entries FROM sessions s
        JOIN sources o ON o.number = s.source JOIN reads USING (source) JOIN outlines ON session = s.number
        WHERE s.number = ?"""
    row = connection.execute(sql, (number,)).fetchone()
    if row is None or row[0] not in stores:
        return None
    with _unpacking:
        entries = _unpacked[row[2]] = _unpacked.get(row[2]) or unpack(row[2])
    return StoredTranscript(session or Session("", "", ""), entries, stores[row[0]], unpack_source(row[1]))
