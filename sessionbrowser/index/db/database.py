"""The SQLite files of one build of the index, and connections to them."""

from __future__ import annotations

import sqlite3
import threading
import weakref
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from sessionbrowser.index.db import schema

SESSIONS = "sessions"
Cancelled = Callable[[], bool]

_WAIT_SECONDS = 120
_JOBS = (SESSIONS, "tools")  # What can be locked: the two stages.


class Interrupted(Exception):
    """The caller no longer wants the answer."""


class Database:
    """`sessions.db`, and the files of tool text: several, as each takes only one writer at a time."""

    def __init__(self, folder: Path, shards: int, hurried: bool = False) -> None:
        self.folder = folder
        self.hurried = hurried  # Work in bulk does not wait for the disk, so a power cut may cost a rebuild.
        self.shards = [f"tools-{number}" for number in range(shards)]
        self._idle: dict[str, list[sqlite3.Connection]] = {name: [] for name in (SESSIONS, *self.shards)}
        self.close = weakref.finalize(self, _close_all, self._idle)

    def __reduce__(self) -> tuple[Any, ...]:
        return Database, (self.folder, len(self.shards), self.hurried)

    def path(self, name: str) -> Path:
        return self.folder / f"{name}.db"

    def create(self) -> None:
        for job in _JOBS:
            (self.folder / f"{job}.lock").touch(0o600)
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
        address = f"{self.path(name).as_uri()}?mode=rw"
        connection = sqlite3.connect(
            address, timeout=_WAIT_SECONDS, isolation_level=None, check_same_thread=False, uri=True
        )
        try:
            self._set_syncing(connection)
            connection.execute("PRAGMA journal_size_limit = 4194304")
            connection.execute("PRAGMA secure_delete = OFF")
            # kB, for each thread and file. Reading a page again is quicker than touching fresh memory.
            connection.execute("PRAGMA cache_size = -128")
        except sqlite3.Error:
            connection.close()
            raise
        return connection

    def _set_syncing(self, connection: sqlite3.Connection) -> None:
        connection.execute(f"PRAGMA synchronous = {'OFF' if self.hurried else 'NORMAL'}")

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
            if write:
                self._set_syncing(connection)
                connection.execute("PRAGMA cache_size = -1024")
            connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            yield connection
            connection.commit()

    def rows(self, sql: str, *values: Any, name: str = SESSIONS) -> list[Any]:
        with self.connection(name) as connection:
            return connection.execute(sql, values).fetchall()

    def rows_of_each(self, names: Sequence[str], sql: str, *values: Any) -> list[list[Any]]:
        """Ask several files at once. SQLite lets other threads run while it works."""
        answers: dict[str, list[Any] | sqlite3.Error] = {}

        def ask(name: str) -> None:
            try:
                answers[name] = self.rows(sql, *values, name=name)
            except sqlite3.Error as error:
                answers[name] = error

        threads = [threading.Thread(target=ask, args=(name,), daemon=True) for name in names[1:]]
        for thread in threads:
            thread.start()
        ask(names[0])
        for thread in threads:
            thread.join()
        found = []
        for name in names:
            if isinstance(answer := answers[name], sqlite3.Error):
                raise answer
            found.append(answer)
        return found

    @contextmanager
    def lock(self, name: str, waiting: Callable[[], None]) -> Iterator[None]:
        """Keep other threads and processes from a job. `waiting` is called meanwhile, and may raise.

        SQLite's own lock on an empty file does it on every system, with no slow import.
        """
        path = self.folder / f"{name}.lock"
        with closing(sqlite3.connect(path, timeout=0.1, isolation_level=None)) as connection:
            while not connection.in_transaction:
                try:
                    connection.executescript("PRAGMA journal_mode = OFF; BEGIN IMMEDIATE")
                except sqlite3.OperationalError as error:
                    if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY:
                        raise
                    waiting()
            yield

    def shrink(self, name: str) -> None:
        """Give free pages and the write-ahead log back to the file system."""
        with self.connection(name) as connection:
            connection.executescript("PRAGMA incremental_vacuum; PRAGMA wal_checkpoint(PASSIVE);")

    def size(self) -> int:
        total = 0
        for file in self.folder.iterdir():
            with suppress(FileNotFoundError):  # A log goes when its last connection closes.
                total += file.stat().st_size
        return total


def _close_all(idle: dict[str, list[sqlite3.Connection]]) -> None:
    for connections in idle.values():
        while connections:
            connections.pop().close()


def meta(connection: sqlite3.Connection, name: str) -> Any:
    return connection.execute("SELECT value FROM meta WHERE name = ?", (name,)).fetchone()[0]


def set_meta(connection: sqlite3.Connection, name: str, value: Any) -> None:
    connection.execute("UPDATE meta SET value = ? WHERE name = ?", (value, name))
