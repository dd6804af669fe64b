"""Whether the index is behind the stores. A client that looks the same at a glance is not scanned."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from sessionbrowser.index.db.database import Database
from sessionbrowser.index.refresh.scan import Scan, known_stamps, scan, store_name
from sessionbrowser.repository.store import Store

_GLANCE = "glance:"  # With a client's name, in `meta`: what its stores looked like when all was indexed.


class Survey:
    def __init__(self, database: Database, stores: Sequence[Store], kept: Sequence[Store]) -> None:
        self._database = database
        self._glances = _glances([*stores, *kept])  # Before the scan, which may see a later state.
        recorded = dict(database.rows("SELECT name, value FROM meta"))
        same = {
            client for client, glance in self._glances.items() if recorded.get(_GLANCE + client) == glance
        }
        # A source that could not be read has an empty stamp, and must be tried again.
        failed = {name for (name,) in database.rows("SELECT store FROM sources WHERE stamp = ''")}
        same -= {store.client for store in (*stores, *kept) if store_name(store) in failed}
        self._skipped = [store_name(store) for store in (*stores, *kept) if store.client in same]
        self._stores, self._kept = ([s for s in group if s.client not in same] for group in (stores, kept))
        self._known = known_stamps(database, self._skipped)
        self._prices = recorded["prices"]
        self.scan = scan(database, self._known, self._stores, self._kept)

    def finds_work(self, prices: str) -> bool:
        return bool(
            self.scan.changes
            or self.scan.gone
            or self._new_glances()
            or prices != self._prices
            or self._database.rows("SELECT 1 FROM sessions WHERE NOT settled LIMIT 1")
        )

    @contextmanager
    def taken_in(self) -> Iterator[Scan]:
        """Yields what to take in, and notes when that is done. The caller holds the lock."""
        database, scanned = self._database, (*self._stores, *self._kept)
        if (latest := known_stamps(database, self._skipped)) != self._known:  # Someone else got there first.
            self.scan = scan(database, latest, self._stores, self._kept)
        with database.transaction() as connection:
            connection.executemany(
                "DELETE FROM meta WHERE name = ?", {(_GLANCE + s.client,) for s in scanned}
            )
        yield self.scan
        with database.transaction() as connection:
            for client, glance in self._new_glances().items():
                connection.execute("INSERT INTO meta VALUES (?, ?)", (_GLANCE + client, glance))

    def _new_glances(self) -> dict[str, str]:
        """None for a client with a problem: only a scan reports that."""
        scanned = (*self._stores, *self._kept)
        troubled = {store.client for store in scanned if self.scan.problems[store_name(store)]}
        clients = {store.client for store in scanned} - troubled
        return {client: glance for client, glance in self._glances.items() if client in clients}


def _glances(stores: Sequence[Store]) -> dict[str, str]:
    """By client, as a kept copy counts only while its original is missing."""
    seen: dict[str, list[tuple[str, str | None]]] = {}
    for store in stores:
        try:
            glance = store.glance()
        except Exception:  # The scan will name the cause.
            glance = None
        seen.setdefault(store.client, []).append((store_name(store), glance))
    return {client: ascii(own) for client, own in seen.items() if all(glance for _, glance in own)}
