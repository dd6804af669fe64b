"""Stage one: bringing sessions, usage and conversation text up to date."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator, Sequence

from sessionbrowser.index import writing
from sessionbrowser.index.database import SESSIONS, Cancelled, Database, Interrupted
from sessionbrowser.index.location import cores
from sessionbrowser.index.reading import Manner, Read, read_source
from sessionbrowser.index.scanning import Change, Scan
from sessionbrowser.index.settling import Pricing, settle
from sessionbrowser.index.text_table import set_bulk
from sessionbrowser.model.search import Progress

WORTH_PROCESSES_BYTES = 24 << 20  # Less is read before a worker would have started.
_FIRST_BATCH_BYTES = 2 << 20  # Small, so that the first rows show at once.
_BATCH_BYTES = 64 << 20
_SOURCE_BYTES = 50_000  # What even an empty source costs, as so many bytes read.
_MOST_WORKERS = 6
_GIANT_BYTES = 64 << 20  # From here on, a source's reader would stall the browser and double its memory.


def apply(
    database: Database,
    scan: Scan,
    excluded: Sequence[str],
    pricing: Pricing,
    progress: Callable[[Progress], None],
    cancelled: Cancelled,
    searchable: bool,
) -> None:
    """The caller holds the lock. Each batch is committed, so an interrupted refresh loses little."""
    changes = sorted(scan.changes, key=lambda change: -change.source.modified)
    # One growing file is read from where it stopped, which is quick however large it is.
    if len(changes) < 4 or sum(map(_weight, changes)) < WORTH_PROCESSES_BYTES:
        _finish(database, changes, scan, excluded, pricing, cancelled)
        return
    from sessionbrowser.index.workers import run_lanes

    database, manner = database.hurried(), Manner(excluded, searchable, in_bulk=True)
    workers = min(cores(), _MOST_WORKERS)
    jobs = deque((database, batch, manner) for batch in _batches(changes, workers))
    done, total = 0, sum(map(_weight, changes))
    progress(Progress("sessions", done, total))
    for job, models in run_lanes(index_batch, [jobs] * workers, cancelled):
        for model in models:  # A first price takes a while to look up, and the workers need the database.
            pricing.price(model, 0, 0, 0, 0, 0, 0, 0)
        with database.transaction() as connection:
            settle(connection, pricing)
        done += sum(map(_weight, job[1]))
        progress(Progress("sessions", done, total))
    _finish(database, [], scan, excluded, pricing, cancelled)
    database.shrink(SESSIONS)


def _finish(
    database: Database,
    changes: Sequence[Change],
    scan: Scan,
    excluded: Sequence[str],
    pricing: Pricing,
    cancelled: Cancelled,
) -> None:
    """In one transaction, so that no reader sees a moved session twice or not at all."""
    reads = []
    for change in changes:
        if cancelled():
            raise Interrupted
        reads.append(_read(database, change, Manner(excluded), cancelled))
    with database.transaction() as connection:
        sizes = writing.shard_sizes(connection, len(database.shards))
        for read in reads:
            writing.write(connection, read, sizes)
        for store, key in scan.gone:
            writing.remove(connection, store, key)
        settle(connection, pricing)


def _read(database: Database, change: Change, manner: Manner, cancelled: Cancelled) -> Read:
    if change.source.size < _GIANT_BYTES:
        return read_source(database, change, manner)
    from sessionbrowser.index.workers import run_lanes

    [(_, result)] = run_lanes(read_source, [deque([(database, change, manner)])], cancelled)
    read: Read = result
    return read


def index_batch(database: Database, changes: Sequence[Change], manner: Manner) -> set[str]:
    """Returns the models whose prices will be needed."""
    reads = [read_source(database, change, manner) for change in changes]
    with database.transaction() as connection:
        set_bulk(connection, True)
        sizes = writing.shard_sizes(connection, len(database.shards))
        for read in reads:
            writing.write(connection, read, sizes)
    return {model for read in reads for session in read.sessions for model in session.models_to_price}


def _weight(change: Change) -> int:
    return change.source.size + _SOURCE_BYTES


def _batches(changes: Sequence[Change], workers: int) -> Iterator[list[Change]]:
    """They grow, as each commit has a cost, and shrink again so that the workers end together."""
    batch: list[Change] = []
    size, room, left = 0, _FIRST_BATCH_BYTES, sum(map(_weight, changes))
    largest = max(changes, key=_weight)
    if workers > 1 and _weight(largest) > left // (
        2 * workers
    ):  # Begun late, it would end long after the rest.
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
