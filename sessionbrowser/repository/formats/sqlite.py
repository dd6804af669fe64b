"""Reading a client's SQLite database beside the running client, without blocking it or leaving a file.

Such a database often holds logins too, so ask only for the tables and keys that you need.
"""

import os
import sqlite3
import struct
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from sessionbrowser.base.disks import is_on_network, sqlite_uri
from sessionbrowser.errors import StoreError
from sessionbrowser.model import Problem
from sessionbrowser.repository.checksum import checksum_of
from sessionbrowser.repository.fields import as_time
from sessionbrowser.repository.files import look_at
from sessionbrowser.repository.source import Source

BUSY_SECONDS = 2.0
TYPICAL_SIZE = 200_000  # Of a session. Measuring it would mean reading it.

_SHARED, _FROZEN = "", "&immutable=1"
_PRIVATE = f"&vfs={'win32' if os.name == 'nt' else 'unix'}-none"


class DatabaseError(StoreError):
    def __init__(self, path: str, reason: object) -> None:
        super().__init__(f"Cannot read {path}: {reason}.")
        self.problem = Problem(path, None, f"cannot be read: {reason}")


@contextmanager
def reading(path: str) -> Iterator[sqlite3.Connection]:
    """One read-only snapshot. Leave it soon: while it lasts, the client cannot shrink its log."""
    real = os.path.realpath(path)
    if any(os.path.exists(real + end) and not os.path.isfile(real + end) for end in ("", "-wal", "-journal")):
        raise DatabaseError(path, "it or its log is not a regular file")
    try:
        before, manner = _stamp(real), _manner(real)
        with _connect(real, manner) as database:
            if manner == _PRIVATE:
                database.execute("PRAGMA locking_mode = EXCLUSIVE")  # Keeps the log's index in memory.
            # One invalid character must not cost a whole query.
            database.text_factory = lambda data: data.decode("utf-8", "replace")
            database.execute("BEGIN")
            database.execute("PRAGMA schema_version")
            yield database
    except sqlite3.Error as error:
        raise DatabaseError(path, error) from error
    if manner != _SHARED and _stamp(real) != before:  # No lock held the client back.
        raise DatabaseError(path, "it changed while it was being read")


def _connect(path: str, manner: str) -> closing[sqlite3.Connection]:
    uri = f"{sqlite_uri(path)}?mode=ro{manner}"
    return closing(sqlite3.connect(uri, uri=True, timeout=BUSY_SECONDS, isolation_level=None))


def _manner(path: str) -> str:
    """An ordinary read makes `-wal` and `-shm` files, or holds up a writer that uses neither."""
    if _size(path + "-journal"):
        return _SHARED  # A write may be half done, and only SQLite's own lock can wait for it.
    if not _size(path + "-wal") or is_on_network(path):  # The log is shared through one host's memory.
        return _FROZEN
    if os.path.exists(path + "-shm"):
        return _SHARED
    try:  # The log is a copy's, unless a client holds the database for itself alone.
        with _connect(path, "&readonly_shm=1") as database:
            database.execute("PRAGMA schema_version")
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            raise
    return _PRIVATE if _holds_commit(path + "-wal") else _FROZEN


def _holds_commit(log: str) -> bool:
    """A private reader would delete a log that holds none."""
    try:
        with open(log, "rb") as file:
            page_size, salt = struct.unpack(">8xI4x8s8x", file.read(32))
            while (frame := file.read(24))[8:16] == salt and len(file.read(page_size)) == page_size:
                if any(frame[4:8]):
                    return True
    except (OSError, struct.error):
        pass
    return False


def log_problems(path: str) -> list[Problem]:
    """For a scan to report, if the latest changes are out of reach."""
    real = os.path.realpath(path)
    if not _size(real + "-wal") or not is_on_network(real):
        return []
    why = "is on another host's disk and cannot be read from here. What it holds shows once the client closes"
    return [Problem(real + "-wal", None, why)]


def _size(path: str) -> int:
    return file.size if (file := look_at(path)) else 0


def _stamp(path: str) -> str:
    return file.stamp if (file := look_at(path)) else ""


def database_files(path: str | Path) -> list[Path]:
    """What to watch, or to stamp, for a change to a database."""
    return [Path(path), Path(f"{path}-wal")]


def columns(database: sqlite3.Connection, table: str) -> set[str]:
    """Empty if this release has no such table."""
    names = database.execute("SELECT CAST(name AS BLOB) FROM pragma_table_info(?)", (table,))
    return {name.decode("utf-8", "replace") for (name,) in names}


def rows(database: sqlite3.Connection, sql: str, *values: object) -> list[dict[str, Any]]:
    """Each by its columns' names."""
    cursor = database.execute(sql, values)
    names = [column[0] for column in cursor.description]
    return [dict(zip(names, row, strict=True)) for row in cursor]


def first_row(database: sqlite3.Connection, sql: str, *values: object) -> dict[str, Any]:
    """Empty if there is none."""
    return next(iter(rows(database, sql, *values)), {})


def scan_rows(path: str, name: str, sql: str, problems: list[Problem]) -> list[Source]:
    """A source for each row of `sql`: a session's id, when it changed, then whatever else shows a change.

    Its key is `name/id` and its details are the id. A missing database has none.
    """
    if not os.path.lexists(path):
        return []
    try:
        with reading(path) as database:
            found = database.execute(sql).fetchall()
    except DatabaseError as error:
        problems.append(error.problem)
        return []
    problems += log_problems(path)
    return [
        Source(f"{name}/{id}", path, str(checksum_of(facts)), TYPICAL_SIZE, as_time(facts[0]) or 0.0, str(id))
        for id, *facts in found
    ]
