"""Tags, pins, own titles and lineage: what is laid over the sessions that the index lists."""

from __future__ import annotations

import os
import time
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from sqlite3 import Connection

from sessionbrowser.errors import UserDataError
from sessionbrowser.model import Session
from sessionbrowser.userdata.database import UserDatabase, state

_CLOCK_SECONDS = 2.0  # The coarsest file times. Within this, an equal time proves nothing.


class Note:
    """All that is recorded about one session."""

    def __init__(self) -> None:
        self.tags: dict[str, bool] = {}  # False hides one of the client's own.
        self.pinned = False
        self.title: str | None = None
        self.lineage: tuple[str, str, str] | None = None  # The parent's client and id, and the relation.

    def applied_to(self, session: Session) -> Session:
        tags = [tag for tag in dict.fromkeys((*session.tags, *self.tags)) if self.tags.get(tag, True)]
        noted = replace(session, tags=tags, pinned=self.pinned, title=self.title or session.title)
        if self.lineage:
            client, noted.parent_id, noted.relation = self.lineage
            noted.parent_client = None if client == session.client else client
        return noted


class Notes:
    """The notes as they are now. One thread at a time may call `current`."""

    def __init__(self, database: UserDatabase) -> None:
        self.problem: str | None = None  # Why the last look failed, if it did.
        self._database = database
        self._notes: Mapping[str, Note] = {}
        self._revision: object = None
        self._trusted_stamp: object = None

    def current(self) -> Mapping[str, Note]:
        """By session key. The same object until they change; the last good ones if they cannot be read."""
        try:
            status = os.stat(self._database.path)
            stamp = (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
            if stamp != self._trusted_stamp:
                self._trusted_stamp = None
                settled = abs(time.time() - status.st_mtime) > _CLOCK_SECONDS
                self._load()
                self._trusted_stamp = stamp if settled else None
            self.problem = None
        except (FileNotFoundError, NotADirectoryError):
            self.problem = self._revision = self._trusted_stamp = None
            self._notes = {} if self._notes else self._notes
        except OSError as error:
            self.problem = f"Cannot read {self._database.path}: {error.strerror}."
        except UserDataError as error:
            self.problem = str(error)
        return self._notes

    def _load(self) -> None:
        with self._database.reading() as connection:
            revision = state(connection, "revision")
            if revision != self._revision:
                notes = _read(connection)
                if _facts(notes) != _facts(self._notes):
                    self._notes = notes
                self._revision = revision


def _facts(notes: Mapping[str, Note]) -> dict[str, object]:
    return {key: (vars(note), list(note.tags)) for key, note in notes.items()}


def _read(connection: Connection) -> dict[str, Note]:
    notes, run = defaultdict[str, Note](Note), connection.execute
    for key, tag, hidden in run("SELECT session, tag, hidden FROM tags ORDER BY rowid"):
        notes[key].tags[str(tag)] = not hidden
    for (key,) in run("SELECT session FROM pins"):
        notes[key].pinned = True
    sql = "SELECT session, parent_client, parent_id, relation, title FROM lineage"
    for key, client, parent_id, relation, title in run(sql):
        notes[key].lineage, notes[key].title = (client, parent_id, relation), title
    for key, title in run("SELECT session, title FROM titles"):
        notes[key].title = str(title)
    return dict(notes)


def add_tags(connection: Connection, key: str, tags: Iterable[str]) -> None:
    sql = "INSERT INTO tags VALUES (?, ?, 0) ON CONFLICT (session, tag) DO UPDATE SET hidden = 0"
    connection.executemany(sql, [(key, tag) for tag in tags])


def remove_tags(connection: Connection, key: str, tags: Iterable[str], clients_own: Sequence[str]) -> None:
    """A client's database is never changed, so a tag of its own is hidden instead."""
    for tag in tags:
        connection.execute("DELETE FROM tags WHERE session = ? AND tag = ?", (key, tag))
        if tag in clients_own:
            connection.execute("INSERT INTO tags VALUES (?, ?, 1)", (key, tag))


def set_pinned(connection: Connection, key: str, pinned: bool) -> None:
    sql = "REPLACE INTO pins VALUES (?)" if pinned else "DELETE FROM pins WHERE session = ?"
    connection.execute(sql, (key,))


def set_title(connection: Connection, key: str, title: str) -> None:
    if title:
        connection.execute("REPLACE INTO titles VALUES (?, ?)", (key, title))
    else:
        connection.execute("DELETE FROM titles WHERE session = ?", (key,))


def set_lineage(connection: Connection, key: str, parent: Session, relation: str, title: str | None) -> None:
    row = (key, parent.client, parent.id, relation, title)
    connection.execute("REPLACE INTO lineage VALUES (?, ?, ?, ?, ?)", row)
