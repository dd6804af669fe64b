"""The SQLite files of one build of the index, and connections to them."""

import sqlite3
import weakref
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

from sessionbrowser.base.disks import sqlite_uri
from sessionbrowser.base.locks import file_lock
from sessionbrowser.base.text import fold
from sessionbrowser.errors import SessionBrowserError
from sessionbrowser.index.db import schema

SESSIONS = "sessions"
Cancelled = Callable[[], bool]

_LEAST_SQLITE = (3, 34)
_WAIT_SECONDS = 120
_SETTINGS = "PRAGMA synchronous = NORMAL; PRAGMA journal_size_limit = 4194304; PRAGMA secure_delete = OFF"


class Interrupted(Exception):
    """The caller no longer wants the answer."""


class Database:
    """`sessions.db`, and the files of tool text: several, as each takes only one writer at a time."""

    def __init__(self, folder: Path, shards: int) -> None:
        check_sqlite()
        self.folder = folder
        self.shards = [f"tools-{number}" for number in range(shards)]
        self._idle: dict[str, list[sqlite3.Connection]] = {name: [] for name in (SESSIONS, *self.shards)}
        self.close = weakref.finalize(self, _close_all, self._idle)

    def __reduce__(self) -> tuple[Any, ...]:
        return Database, (self.folder, len(self.shards))

    def path(self, name: str) -> Path:
        return self.folder / f"{name}.db"

    def create(self) -> None:
        for name in self._idle:
            self.path(name).touch(0o600)  # SQLite gives its side files the same mode.
            with closing(self._connect(name)) as connection:
                connection.execute("PRAGMA synchronous = OFF")  # There is nothing to lose yet.
                connection.execute("PRAGMA page_size = 8192")
                connection.execute("PRAGMA auto_vacuum = INCREMENTAL")
                connection.execute("PRAGMA journal_mode = WAL")
                tables = schema.SESSIONS if name == SESSIONS else schema.TOOL_TEXT
                connection.executescript(f"BEGIN; {tables} COMMIT;")

    def _connect(self, name: str) -> sqlite3.Connection:
        # `mode=rw` makes a deleted file an error rather than an empty database.
        connection = sqlite3.connect(
            f"{sqlite_uri(self.path(name))}?mode=rw",
            timeout=_WAIT_SECONDS,
            detect_types=sqlite3.PARSE_DECLTYPES,
            isolation_level=None,
            check_same_thread=False,
            uri=True,
        )
        try:
            connection.executescript(_SETTINGS)
        except sqlite3.Error:
            connection.close()
            raise
        connection.create_function("fold", 1, lambda text: text and fold(text), deterministic=True)
        return connection

    @contextmanager
    def connection(self, name: str = SESSIONS) -> Iterator[sqlite3.Connection]:
        """A connection that no other thread is using."""
        try:
            connection = self._idle[name].pop()
        except IndexError:
            connection = self._connect(name)
        try:
            yield connection
        finally:
            if connection.in_transaction:
                connection.rollback()
            self._idle[name].append(connection)

    @contextmanager
    def transaction(self, name: str = SESSIONS, *, write: bool = True) -> Iterator[sqlite3.Connection]:
        with self.connection(name) as connection:
            connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            yield connection
            connection.commit()

    def rows(self, sql: str, *values: Any, name: str = SESSIONS) -> list[Any]:
        with self.connection(name) as connection:
            return connection.execute(sql, values).fetchall()

    def meta(self, name: str) -> Any:
        with self.connection() as connection:
            return meta(connection, name)

    def lock(self, name: str, waiting: Callable[[], None]) -> AbstractContextManager[None]:
        """Keep other threads and processes from a job. `waiting` is called meanwhile, and may raise."""
        return file_lock(self.folder / f"{name}.lock", waiting)

    def shrink(self, name: str) -> None:
        """Give free pages and the write-ahead log back to the file system."""
        with self.connection(name) as connection:
            connection.executescript("PRAGMA incremental_vacuum; PRAGMA wal_checkpoint(PASSIVE);")

    def scrub(self, name: str) -> None:
        """Write the file anew and empty its log, so that neither holds anything that was deleted."""
        self.rows("VACUUM", name=name)
        [(is_blocked, *_)] = self.rows("PRAGMA wal_checkpoint(TRUNCATE)", name=name)
        if is_blocked:
            raise SessionBrowserError(
                f"Another program keeps {self.path(name)} open. Close it and try again."
            )

    def size(self) -> int:
        total = 0
        for file in self.folder.iterdir():
            with suppress(FileNotFoundError):  # A log goes when its last connection closes.
                total += file.stat().st_size
        return total


@cache
def check_sqlite() -> None:
    """Python uses whichever SQLite it was built with."""
    problem = None
    if sqlite3.sqlite_version_info < _LEAST_SQLITE:
        problem = "is too old"
    else:
        try:
            with closing(sqlite3.connect(":memory:")) as connection:
                connection.executescript(
                    "CREATE VIRTUAL TABLE t USING fts5(x); SELECT * FROM json_each('[]')"
                )
        except sqlite3.OperationalError as error:
            problem = f"lacks a part ({error})"
    if problem:
        raise SessionBrowserError(
            f"This Python's SQLite, {sqlite3.sqlite_version}, {problem}. sessionbrowser needs"
            f" {'.'.join(map(str, _LEAST_SQLITE))} or later, with FTS5 and JSON."
            " Install it with a Python from python.org, Homebrew or uv."
        )


def _close_all(idle: dict[str, list[sqlite3.Connection]]) -> None:
    for connections in idle.values():
        while connections:
            connections.pop().close()


def meta(connection: sqlite3.Connection, name: str) -> Any:
    return connection.execute("SELECT value FROM meta WHERE name = ?", (name,)).fetchone()[0]


def set_meta(connection: sqlite3.Connection, name: str, value: Any) -> None:
    connection.execute("UPDATE meta SET value = ? WHERE name = ?", (value, name))


def raise_meta(connection: sqlite3.Connection, name: str, by: int = 1) -> int:
    set_meta(connection, name, value := int(meta(connection, name)) + by)
    return value
