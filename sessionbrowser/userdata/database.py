"""The one SQLite file of what a person made. Unlike the index, it is never discarded or rebuilt.

It has a rollback journal rather than a write-ahead log, so reading creates no file, a backup of the one
file is complete, and it works on a network file system.
"""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from sessionbrowser.base.atomic import make_private_folder, write_atomically
from sessionbrowser.errors import UserDataError, cause
from sessionbrowser.userdata.migrations import latest_version, migrate, version_of

FILE_NAME = "userdata.db"
_WAIT_SECONDS = 30
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)


class UserDatabase:
    if_damaged = "Put back a backup of it, or move it away to start without your tags, pins and titles."

    def __init__(self, data_dir: Path) -> None:
        self.path = data_dir / FILE_NAME

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """One consistent view, in today's format. An older or missing file is migrated only in memory."""
        with self._explained("read"), closing(self._connect(self.path.exists())) as connection:
            connection.execute("BEGIN")
            if self._checked_version(connection) == latest_version():
                yield connection
                return
            with closing(self._connect(on_disk=False)) as copy:
                connection.backup(copy)
                migrate(copy)
                yield copy

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """One transaction: all of it is saved, or none."""
        with self._explained("write to"):
            self._create()
            with closing(self._connect(on_disk=True)) as connection:
                connection.execute("PRAGMA secure_delete = ON")
                connection.execute("BEGIN IMMEDIATE")
                self._checked_version(connection)
                if connection.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
                    raise self._damaged("it fails SQLite's check")
                migrate(connection)
                yield connection
                set_state(connection, "revision", os.urandom(8).hex())
                connection.execute("COMMIT")

    def _create(self) -> None:
        # SQLite would make it readable by all. An existing file is never opened here, because closing
        # it would release the locks that other threads hold on it.
        make_private_folder(self.path.parent)
        if not os.path.lexists(self.path):
            with suppress(FileExistsError):
                write_atomically(self.path, b"", replace=False)

    def _connect(self, on_disk: bool) -> sqlite3.Connection:
        return sqlite3.connect(self.path if on_disk else ":memory:", _WAIT_SECONDS, isolation_level=None)

    def _checked_version(self, connection: sqlite3.Connection) -> int:
        version = version_of(connection)
        if version > latest_version():
            raise UserDataError(
                f"{self.path} has format version {version}, and this sessionbrowser knows only up to"
                f" {latest_version()}. Upgrade sessionbrowser to use your tags, pins and titles."
            )
        if version < 0:
            raise self._damaged(f"its format version is {version}")
        return version

    def _damaged(self, why: str) -> UserDataError:
        return UserDataError(f"{self.path} is damaged ({why}), and is left as it is. {self.if_damaged}")

    @contextmanager
    def _explained(self, verb: str) -> Iterator[None]:
        try:
            yield
        except sqlite3.ProgrammingError:
            raise
        except (sqlite3.DatabaseError, OSError) as error:
            if getattr(error, "sqlite_errorcode", 0) & 0xFF in _DAMAGE:
                raise self._damaged(cause(error)) from error
            raise UserDataError(f"Cannot {verb} {self.path}: {cause(error)}.") from error


def state(connection: sqlite3.Connection, name: str) -> object:
    row = connection.execute("SELECT value FROM state WHERE name = ?", (name,)).fetchone()
    return row[0] if row else None


def set_state(connection: sqlite3.Connection, name: str, value: object) -> None:
    connection.execute("REPLACE INTO state VALUES (?, ?)", (name, value))
