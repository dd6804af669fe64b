"""Stage one: bringing sessions, usage and conversation text up to date.

What reads, writes and settles is imported late, so that workers start without waiting for it.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from sessionbrowser.index.db.database import SESSIONS, Cancelled, Database, Interrupted
from sessionbrowser.index.db.location import cores
from sessionbrowser.index.db.packing import pack, pack_source, unpack, unpack_source
from sessionbrowser.index.refresh import write
from sessionbrowser.index.refresh.ownership import Pricing, settle
from sessionbrowser.index.refresh.read import Manner, Read, read_source
from sessionbrowser.index.refresh.scan import Change, Scan
from sessionbrowser.index.refresh.workers import drawn_from, run_lanes
from sessionbrowser.index.search.text_table import set_bulk
from sessionbrowser.model.search import Progress
from sessionbrowser.repository.store import Store

WORTH_PROCESSES_BYTES = 24 << 20  # Less is read before a worker would have started.
_FIRST_BATCH_BYTES = 2 << 20  # Small, so that the first rows show at once.
_BATCH_BYTES = 64 << 20
_SOURCE_BYTES = 50_000  # What even an empty source costs, as so many bytes read.
_MOST_WORKERS = 6
_GIANT_BYTES = 64 << 20  # From here on, a source's reader would stall the browser and double its memory.


class Batch(NamedTuple):
    """Changes that wait for a worker, packed: as objects, 20,000 would take a third of our memory."""

    stores: list[Store]
    packed: bytes
    weight: int

    @classmethod
    def of(cls, changes: Sequence[Change]) -> Batch:
        stores = list({id(change.store): change.store for change in changes}.values())
        plain = [(stores.index(store), pack_source(source), *rest) for store, source, *rest in changes]
        return cls(stores, pack(plain), sum(map(_weight, changes)))

    def changes(self) -> Iterator[Change]:
        for store, source, *rest in unpack(self.packed):
            yield Change(self.stores[store], unpack_source(source), *rest)


def apply(
    database: Database,
    scan: Scan,
    excluded: Sequence[str],
    pricing: Pricing,
    progress: Callable[[Progress], None],
    cancelled: Cancelled,
    searchable: bool,
) -> None:
    """Take in the scan's changes, which may leave that list empty. The caller holds the lock.

    Each batch is committed, so an interrupted refresh loses little.
    """
    scan.changes.sort(key=lambda change: -change.source.modified)
    done, total = 0, sum(map(_weight, scan.changes))
    # One growing file is read from where it stopped, which is quick however large it is.
    database.hurried = in_bulk = len(scan.changes) >= 4 and total >= WORTH_PROCESSES_BYTES
    if not in_bulk:
        _finish(database, scan, excluded, pricing, cancelled)
        return
    workers = min(cores(), _MOST_WORKERS)
    jobs = deque((database, Batch.of(own), excluded, searchable) for own in _batches(scan.changes, workers))
    scan.changes.clear()
    progress(Progress("sessions", done, total))
    for job, models in run_lanes(index_batch, [drawn_from(jobs) for _ in range(workers)], cancelled):
        for model in models:  # A first price takes a while to look up, and the workers need the database.
            pricing.price(model, 0, 0, 0, 0, 0, 0, 0)
        with database.transaction() as connection:
            settle(connection, pricing)
        done += job[1].weight
        progress(Progress("sessions", done, total))
    _finish(database, scan, excluded, pricing, cancelled)
    database.shrink(SESSIONS)


def _finish(
    database: Database, scan: Scan, excluded: Sequence[str], pricing: Pricing, cancelled: Cancelled
) -> None:
    """In one transaction, so that no reader sees a moved session twice or not at all."""
    reads = []
    for change in scan.changes:
        if cancelled():
            raise Interrupted
        reads.append(_read(database, change, excluded, cancelled))
    with database.transaction() as connection:
        for read in reads:
            write.write(connection, read)
        for store, key in scan.gone:
            write.remove(connection, store, key)
        settle(connection, pricing)


def _read(database: Database, change: Change, excluded: Sequence[str], cancelled: Cancelled) -> Read:
    if change.source.size < _GIANT_BYTES:
        return read_source(database, change, Manner(excluded))
    [(_, result)] = run_lanes(read_source, [[(database, change, Manner(excluded))]], cancelled)
    read: Read = result
    return read


def index_batch(database: Database, batch: Batch, excluded: Sequence[str], searchable: bool) -> set[str]:
    """Returns the models whose prices will be needed."""
    manner = Manner(excluded, searchable, in_bulk=True)
    reads = [read_source(database, change, manner) for change in batch.changes()]
    with database.transaction() as connection:
        set_bulk(connection, True)
        for read in reads:
            write.write(connection, read)
    return {model for read in reads for session in read.sessions for model in session.models_to_price}


def _weight(change: Change) -> int:
    return change.source.size + _SOURCE_BYTES


def _batches(changes: Sequence[Change], workers: int) -> Iterator[list[Change]]:
    """They grow, as each commit has a cost, and shrink again so that the workers end together."""
    batch: list[Change] = []
    size, room, left = 0, _FIRST_BATCH_BYTES, sum(map(_weight, changes))
    largest = max(changes, key=_weight)
    # Begun in its turn, so large a share would end long after the rest.
    if workers > 1 and _weight(largest) > left // (2 * workers):
        yield [largest]
        left -= _weight(largest)
        changes = [change for change in changes if change is not largest]
    for change in changes:
        batch.append(change)
        size += _weight(change)
        if size >= room:
            yield batch
            left -= size
            batch, size, room = [], 0, min(room * 2, _BATCH_BYTES, max(left // 4, _FIRST_BATCH_BYTES))
    if batch:
        yield batch
