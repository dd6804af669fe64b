"""The index as the library sees it: always usable, whatever has happened to its files."""

from __future__ import annotations

import shutil
import sqlite3
import tempfile
import threading
import weakref
from collections import OrderedDict
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from sessionbrowser.errors import NotFoundError, SessionBrowserError, cause
from sessionbrowser.index.db import sessions
from sessionbrowser.index.db.blobs import unpack
from sessionbrowser.index.db.database import SESSIONS, Cancelled, Database, Interrupted, set_meta
from sessionbrowser.index.db.location import Location
from sessionbrowser.index.db.sessions import EVERYTHING, Where
from sessionbrowser.index.refresh.backlog import is_complete
from sessionbrowser.index.refresh.pipeline import Inputs, annotate, refresh
from sessionbrowser.index.refresh.scan import store_name
from sessionbrowser.model import Problem, Session
from sessionbrowser.model.search import Progress
from sessionbrowser.repository.store import Store

if TYPE_CHECKING:
    from sessionbrowser.repository.transcript import StoredTranscript

T = TypeVar("T")
Report = Callable[[Progress], None]

_NO_ROOM = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_PERM)
_IN_USE = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED)
_SIGNS_OF_DAMAGE = ("no such", "malformed", "vtable constructor", "file format", "SQL logic error")
_REMEMBERED_TRANSCRIPTS = 8


class Index:
    def __init__(self, cache_dir: Path, inputs: Inputs) -> None:
        self.inputs = inputs
        self.scan_problems: dict[str, list[Problem]] = {}
        self.fallback_cause: str | None = None  # Why the index is in a temporary folder, if it is.
        self.was_damaged = False  # And so was built anew, by this program.
        self._clients_stores = {store_name(store): store for store in inputs.stores}
        self._location = self._locate(cache_dir)
        self._database: Database | None = None
        self._refreshed: Database | None = None
        self._transcripts: OrderedDict[tuple[object, ...], StoredTranscript] = OrderedDict()
        self._lock = threading.RLock()

    def _locate(self, cache_dir: Path) -> Location:
        return Location(cache_dir, self._clients_stores, self.inputs.excluded)

    def named_stores(self) -> dict[str, Store]:
        return self._clients_stores | {store_name(store): store for store in self.inputs.kept_stores()}

    def use(self, action: Callable[[Database], T]) -> T:
        """Run `action`. If the index is damaged or has no room, build another and run it again."""
        database, repairing = None, False
        for attempts_left in (3, 2, 1, 0):
            try:
                database = self._current()
                if self._refreshed not in (None, database) and repairing:
                    self._refresh(database, lambda _: None, lambda: False)
                return action(database)
            except (sqlite3.DatabaseError, OSError) as error:
                code = getattr(error, "sqlite_errorcode", 0) & 0xFF
                if isinstance(error, sqlite3.ProgrammingError | BrokenPipeError):
                    raise
                if not attempts_left or not _can_be_repaired(error, code):
                    where = self._location.folder
                    raise SessionBrowserError(
                        f"The index in {where} cannot be used: {cause(error)}."
                    ) from error
                self._repair(database, error, code)
                repairing = True
        raise AssertionError("unreachable")

    def _repair(self, database: Database | None, error: Exception, code: int) -> None:
        with self._lock:
            removed = database is not None and not database.folder.is_dir()
            no_room = isinstance(error, OSError) or code in _NO_ROOM or database is None
            if database and (removed or self.fallback_cause or not no_room):
                self._location.discard(database)
                no_room = database.path(SESSIONS).exists()  # What cannot be deleted is read-only.
                self.was_damaged |= not (removed or no_room)
            if no_room and not self.fallback_cause:
                self._fall_back(f"{self._location.folder.parent.parent}: {cause(error)}")
            self._database = None

    def _fall_back(self, why: str) -> None:
        try:
            folder = tempfile.mkdtemp(prefix="sessionbrowser-")
        except OSError as error:
            raise SessionBrowserError(f"There is no room for the index in {why}.") from error
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        self._location, self.fallback_cause = self._locate(Path(folder)), why

    def _current(self) -> Database:
        """Another program may have rebuilt or deleted the index since we last looked."""
        with self._lock:
            self._database = self._location.open(self._database)
            return self._database

    def build(self) -> Path:
        """The folder of the build in use, which no later build will have."""
        return self.use(lambda database: database.folder)

    def version(self) -> str:
        """It changes whenever a row of the list does."""
        return self.use(lambda database: f"{database.folder} {database.meta('revision')}")

    @property
    def pointer(self) -> Path:
        """A file that changes when the build does."""
        return self._location.pointer

    def select(
        self, where: Where = EVERYTHING, order: str | None = "recent", limit: int | None = None
    ) -> list[Session]:
        return self.use(lambda database: sessions.select(database, where, order, limit))

    def values(
        self, columns: str, where: Where = EVERYTHING, order: str | None = None, limit: int | None = None
    ) -> list[Any]:
        return self.use(lambda database: sessions.values(database, columns, where, order, limit))

    def count(self, where: Where = EVERYTHING) -> int:
        return self.use(lambda database: sessions.count(database, where))

    def as_read(self, session: Session) -> Session:
        """As its client has it, without a person's notes."""
        sql = "SELECT facts FROM outlines JOIN sessions USING (number) WHERE sessions.key = ?"
        return self.use(
            lambda db: next((unpack(row[0]).session for row in db.rows(sql, session.key)), session)
        )

    def refresh(self, progress: Report, cancelled: Cancelled) -> None:
        with suppress(Interrupted):
            self._refreshed = None
            self.use(lambda database: self._refresh(database, progress, cancelled))

    def _refresh(self, database: Database, progress: Report, cancelled: Cancelled) -> None:
        self.scan_problems = refresh(database, self.inputs, progress, cancelled)
        self._refreshed = database

    def annotate(self) -> None:
        """The part of a refresh that takes in the user data."""
        self.use(lambda database: annotate(database, self.inputs))

    def look_at_folders_again(self) -> None:
        """At the next refresh, as one may have become part of a repository since its sessions were read."""
        self.use(lambda database: database.rows("UPDATE meta SET value = '' WHERE name = 'annotations'"))

    def problem(self) -> str | None:
        if self.fallback_cause is None:
            return None
        return f"Cannot write the index in {self.fallback_cause}. Make room there, or set XDG_CACHE_HOME."

    def index_tool_text(self, progress: Report, cancelled: Cancelled) -> bool:
        if self.use(is_complete):
            return False
        from sessionbrowser.index.refresh.tool_text import catch_up

        with suppress(Interrupted):
            return self.use(lambda database: catch_up(database, self.named_stores(), progress, cancelled))
        return True

    def transcript(self, session: Session) -> StoredTranscript:
        """As of the latest refresh, even if `session` is from before it."""
        from sessionbrowser.index.db.transcripts import stored_transcript

        def find(database: Database) -> StoredTranscript | None:
            with database.transaction(write=False) as connection:
                sql = "SELECT number, revision FROM sessions s JOIN outlines USING (number) WHERE s.key = ?"
                row = connection.execute(sql, (session.key,)).fetchone()
                if row is None:
                    return None
                version = (database.folder, *row)
                with self._lock:
                    found = self._transcripts.pop(version, None)
                # Finding the stores of kept copies takes as long as all the rest.
                found = found or stored_transcript(connection, self._clients_stores, row[0], session)
                found = found or stored_transcript(connection, self.named_stores(), row[0], session)
            with self._lock:
                if found:
                    self._transcripts[version] = found
                for old in list(self._transcripts):
                    outdated = old[:2] == version[:2] and old != version
                    if outdated or len(self._transcripts) > _REMEMBERED_TRANSCRIPTS:
                        del self._transcripts[old]
            return found

        transcript = self.use(find)
        if transcript is None:
            raise NotFoundError(f"Session {session.id} is no longer there.")
        transcript.session = session
        return transcript

    def discard(self) -> None:
        """The next refresh builds it anew."""
        self.use(self._location.discard)

    def purge(self) -> None:
        """Leave no trace, in any file, of text that the stores no longer have. Call it after a refresh."""
        self.use(self._purge)
        if problem := self.problem():  # The temporary index is clean, and the real one is not.
            raise SessionBrowserError(problem)

    def _purge(self, database: Database) -> None:
        from sessionbrowser.index.refresh.tool_text import drop_dead_rows

        self._location.discard_other_formats()
        if database.meta("purged") and not database.meta("stale_text"):
            return
        self._location.discard_others()  # They may hold what went before this build began.
        with database.lock(SESSIONS, lambda: None), database.lock("tools", lambda: None):
            if database.meta("stale_text"):
                drop_dead_rows(database, self.named_stores(), any_amount=True)
                for cache in ("state", "hooks"):  # They hold excerpts.
                    shutil.rmtree(database.folder / cache, ignore_errors=True)
                for name in (SESSIONS, *database.shards):
                    database.scrub(name)
            with database.transaction() as connection:
                set_meta(connection, "stale_text", 0)
                set_meta(connection, "purged", 1)

    def close(self) -> None:
        with self._lock:
            if self._database:
                self._database.close()
            self._database = None


def _can_be_repaired(error: Exception, code: int) -> bool:
    """SQLite gives a wrong statement the code of some damage. Only damage calls for a rebuild."""
    if code == sqlite3.SQLITE_ERROR:
        return any(sign in str(error) for sign in _SIGNS_OF_DAMAGE)
    return code not in _IN_USE
