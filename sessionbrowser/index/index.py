"""The index as the library sees it: always usable, whatever has happened to its files."""

from __future__ import annotations

import shutil
import sqlite3
import tempfile
import threading
import weakref
from collections import OrderedDict
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from sessionbrowser.errors import NotFoundError, SessionBrowserError, cause
from sessionbrowser.index.db.catalog import Catalog
from sessionbrowser.index.db.database import SESSIONS, Cancelled, Database, Interrupted
from sessionbrowser.index.db.location import Location
from sessionbrowser.index.db.lookup import load_session, newest, sessions_where, stored_transcript
from sessionbrowser.index.db.requests import sessions_with_requests
from sessionbrowser.index.refresh import scan
from sessionbrowser.index.refresh.backlog import is_complete
from sessionbrowser.index.refresh.ownership import Pricing
from sessionbrowser.index.refresh.pipeline import apply
from sessionbrowser.index.refresh.survey import Survey
from sessionbrowser.index.refresh.tool_text import catch_up, drop_dead_rows
from sessionbrowser.model import Problem, Session
from sessionbrowser.model.search import Progress
from sessionbrowser.model.session import Heading
from sessionbrowser.repository.store import Store
from sessionbrowser.repository.transcript import StoredTranscript

T = TypeVar("T")
Report = Callable[[Progress], None]

_NO_ROOM = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_PERM)
_IN_USE = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED)
_SIGNS_OF_DAMAGE = ("no such", "malformed", "vtable constructor", "file format", "SQL logic error")
_REMEMBERED_TRANSCRIPTS = 8


class Index:
    def __init__(
        self,
        cache_dir: Path,
        stores: Sequence[Store],
        kept_stores: Callable[[], Sequence[Store]],
        excluded: Sequence[str],
        pricing: Pricing,
    ) -> None:
        self.stores, self.pricing = stores, pricing
        self.scan_problems: dict[str, list[Problem]] = {}
        self.fallback_cause: str | None = None  # Why the index is in a temporary folder, if it is.
        self._kept_stores, self.excluded = kept_stores, excluded
        self._clients_stores = {scan.store_name(store): store for store in stores}
        self._location = self._locate(cache_dir)
        self._catalog: Catalog | None = None
        self._transcripts: OrderedDict[tuple[object, ...], StoredTranscript] = OrderedDict()
        self._lock = threading.RLock()
        self._refreshed: Database | None = None
        self.was_damaged = False  # And so was built anew, by this program.

    def _locate(self, cache_dir: Path) -> Location:
        return Location(cache_dir, map(scan.store_name, self.stores), self.excluded)

    def named_stores(self) -> dict[str, Store]:
        return self._clients_stores | {scan.store_name(store): store for store in self._kept_stores()}

    def use(self, action: Callable[[Database], T]) -> T:
        """Run `action`. If the index is damaged or has no room, build another and run it again."""
        database, repairing = None, False
        for attempts_left in (3, 2, 1, 0):
            try:
                database = self._current().database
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
            self._catalog = None

    def _fall_back(self, why: str) -> None:
        try:
            folder = tempfile.mkdtemp(prefix="sessionbrowser-")
        except OSError as error:
            raise SessionBrowserError(f"There is no room for the index in {why}.") from error
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        self._location, self.fallback_cause = self._locate(Path(folder)), why

    def _current(self) -> Catalog:
        """Another program may have rebuilt or deleted the index since we last looked."""
        with self._lock:
            known = self._catalog
            database = self._location.open(known.database if known else None)
            if known is None or database is not known.database:
                known = self._catalog = Catalog(database)
            return known

    def build(self) -> Path:
        """The folder of the build in use, which no later build will have."""
        return self.use(lambda database: database.folder)

    def version(self) -> str:
        """It changes whenever the answer of `sessions` does."""
        sql = "SELECT value FROM meta WHERE name = 'revision'"
        return self.use(lambda database: f"{database.folder} {database.rows(sql)}")

    def count(self) -> int:
        return int(
            self.use(lambda database: database.rows("SELECT count(*) FROM sessions WHERE shown")[0][0])
        )

    @property
    def pointer(self) -> Path:
        """A file that changes when the build does."""
        return self._location.pointer

    def sessions(self) -> list[Session]:
        return self.use(lambda _: self._current().sessions())

    def newest(self, count: int) -> list[Session]:
        return self.use(lambda database: newest(database, count))

    def with_keys(self, keys: Collection[str]) -> list[Session]:
        return self.use(lambda database: sessions_where(database, "key", keys))

    def forks_of(self, keys: Collection[str]) -> list[Session]:
        return self.use(lambda database: sessions_where(database, "parent_key", keys))

    def whole(self, heading: Heading | Session) -> Session | None:
        """None if it has gone since."""
        if isinstance(heading, Session):
            return heading
        return self.use(lambda database: load_session(database, heading))

    def refresh(self, progress: Report, cancelled: Cancelled, searchable: bool = True) -> None:
        """Without `searchable`, a large read leaves its conversation text for the first search to index."""
        with suppress(Interrupted):
            self._refreshed = None
            self.use(lambda database: self._refresh(database, progress, cancelled, searchable))

    def _refresh(
        self, database: Database, progress: Report, cancelled: Cancelled, searchable: bool = True
    ) -> None:
        def wait() -> None:
            if cancelled():
                raise Interrupted

        survey = Survey(database, self.stores, self._kept_stores())
        self.scan_problems = survey.scan.problems
        if survey.finds_work(self.pricing.fingerprint):
            with database.lock(SESSIONS, wait), survey.taken_in() as scan:
                self.scan_problems = scan.problems
                apply(database, scan, self.excluded, self.pricing, progress, cancelled, searchable)
        self._refreshed = database

    def index_tool_text(self, progress: Report, cancelled: Cancelled) -> bool:
        if self.use(is_complete):
            return False
        with suppress(Interrupted):
            return self.use(lambda database: catch_up(database, self.named_stores(), progress, cancelled))
        return True

    def transcript(self, session: Session) -> StoredTranscript:
        """As of the latest refresh, even if `session` is from before it."""

        def find(database: Database) -> StoredTranscript | None:
            with database.transaction(write=False) as connection:
                sql = "SELECT number, revision FROM sessions WHERE key = ? AND shown"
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

    def sessions_with_requests(self, since: float | None, until: float | None) -> set[int]:
        """The numbers of the sessions that made a request in this period."""
        period = (since or 0, 1e12 if until is None else until)
        return self.use(lambda database: sessions_with_requests(database, *period))

    def discard(self) -> None:
        """The next refresh builds it anew."""
        self.use(self._location.discard)

    def purge(self) -> None:
        """Leave no trace, in any file, of the text of sessions that are gone."""

        def scrub(database: Database) -> None:
            with database.lock("tools", lambda: None):
                drop_dead_rows(database, self.named_stores(), any_amount=True)
            for name in (SESSIONS, *database.shards):
                with database.connection(name) as connection:
                    connection.executescript("VACUUM; PRAGMA wal_checkpoint(TRUNCATE);")
            for cache in ("state", "hooks"):  # They hold excerpts.
                shutil.rmtree(database.folder / cache, ignore_errors=True)

        self.use(scrub)
        self._location.discard_others()

    def close(self) -> None:
        with self._lock:
            if self._catalog:
                self._catalog.database.close()
            self._catalog = None


def _can_be_repaired(error: Exception, code: int) -> bool:
    """SQLite gives a wrong statement the code of some damage. Only damage calls for a rebuild."""
    if code == sqlite3.SQLITE_ERROR:
        return any(sign in str(error) for sign in _SIGNS_OF_DAMAGE)
    return code not in _IN_USE
