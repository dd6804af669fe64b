"""The list of sessions, kept in memory."""

from __future__ import annotations

import threading
from collections.abc import Iterable
from sqlite3 import Connection

from sessionbrowser.index.db.database import Database, meta
from sessionbrowser.index.db.packing import unpack_session
from sessionbrowser.model import Session


class Catalog:
    """Only rows that changed are loaded again."""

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
                sql = """SELECT number, CASE WHEN revision > ? THEN summary END
                    FROM sessions NOT INDEXED WHERE shown"""  # The index would have it jump about the table.
                self._by_number = {
                    number: unpack_session(summary, number)
                    if summary
                    else known.get(number) or _load(connection, number)
                    for number, summary in connection.execute(sql, (self._revision,))
                }
                self._sessions = newest_first(self._by_number.values())
                self._revision = revision
            return self._sessions


def newest_first(sessions: Iterable[Session]) -> list[Session]:
    return sorted(sessions, key=lambda session: (-session.updated, session.id, session.number))


def _load(connection: Connection, number: int) -> Session:
    (summary,) = connection.execute("SELECT summary FROM sessions WHERE number = ?", (number,)).fetchone()
    return unpack_session(summary, number)
