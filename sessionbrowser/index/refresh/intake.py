"""Taking in what a scan found: read, write, settle."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy

from sessionbrowser.index.db.database import SESSIONS, Cancelled, Database
from sessionbrowser.index.db.location import cores
from sessionbrowser.index.db.usage import Pricing
from sessionbrowser.index.refresh.ownership import settle
from sessionbrowser.index.refresh.places import Places
from sessionbrowser.index.refresh.read import Exclusions, read_source
from sessionbrowser.index.refresh.scan import Change, Scan
from sessionbrowser.index.refresh.tool_text import merge
from sessionbrowser.index.refresh.workers import drawn_from, run_here, run_lanes
from sessionbrowser.index.refresh.write import remove, write
from sessionbrowser.index.text.table import begin_bulk
from sessionbrowser.model.search import Progress

WORTH_PROCESSES_BYTES = 24 << 20  # Less is read before a worker would have started.
GIANT_BYTES = 64 << 20  # From here on, one source's reader would stall the browser and double its memory.
_FIRST_BATCH_BYTES = 2 << 20  # Small, so that the first rows show at once.
_BATCH_BYTES = 64 << 20
_SOURCE_BYTES = 50_000  # What even an empty source costs, as so many bytes read.
_MOST_WORKERS = 6


def take_in(
    database: Database,
    found: Scan,
    rules: Sequence[str],
    pricing: Pricing,
    places: Places,
    progress: Callable[[Progress], None],
    cancelled: Cancelled,
) -> None:
    """`rules` name the excluded projects. The caller holds the lock."""
    with database.transaction() as connection:
        connection.executemany("DELETE FROM glances WHERE client = ?", zip(found.glances))
    excluded = Exclusions(rules, deepcopy(places))  # For workers, while we use ours.
    for _ in _read_and_write(database, found.changes, excluded, progress, cancelled):
        with database.transaction() as connection:
            settle(connection, pricing, places)
    with database.transaction() as connection:  # Last, so that a session that moved is never missing.
        for store, key in found.gone:
            remove(connection, store, key)
        settle(connection, pricing, places)
        connection.executemany("INSERT INTO glances VALUES (?, ?)", found.glances.items())
    for (folder,) in database.rows("SELECT DISTINCT excluded FROM sources WHERE excluded NOTNULL"):
        places.of("", folder, 0)  # So that its worktree is remembered, and stays left out once removed.


def _read_and_write(
    database: Database,
    changes: Sequence[Change],
    excluded: Exclusions,
    progress: Callable[[Progress], None],
    cancelled: Cancelled,
) -> Iterator[None]:
    """Read and write them, in workers when there is much. Yields after each batch."""
    done, total = 0, sum(map(_weight, changes))
    # One growing file is read from where it stopped, which is quick however large it is.
    in_bulk = len(changes) >= 4 and total >= WORTH_PROCESSES_BYTES
    workers = min(cores(), _MOST_WORKERS) if in_bulk else 1
    jobs = deque((database, batch, excluded, in_bulk) for batch in _batches(changes, workers))
    if in_bulk or any(change.source.size >= GIANT_BYTES for change in changes):
        finished = run_lanes(index_batch, [drawn_from(jobs) for _ in range(workers)], cancelled)
    else:
        finished = run_here(index_batch, jobs, cancelled)
    if in_bulk:
        progress(Progress("sessions", done, total))
    for _, weight in finished:
        yield
        if in_bulk:
            progress(Progress("sessions", done := done + weight, total))
    if in_bulk:
        merge(database, SESSIONS)


def index_batch(database: Database, batch: Sequence[Change], excluded: Exclusions, in_bulk: bool) -> int:
    reads = [read_source(database, change, excluded, in_bulk) for change in batch]
    with database.transaction() as connection:
        if in_bulk:
            begin_bulk(connection)
        for read in reads:
            write(connection, read)
    return sum(map(_weight, batch))


def _weight(change: Change) -> int:
    return change.source.size + _SOURCE_BYTES


def _batches(changes: Sequence[Change], workers: int) -> Iterator[list[Change]]:
    """Newest first. They grow, as each commit has a cost, and shrink so that the workers end together."""
    left = sum(map(_weight, changes))
    # Begun in its turn, a source larger than this would end long after the rest.
    share = left // (2 * workers) if workers > 1 else left
    batch: list[Change] = []
    size, room = 0, _FIRST_BATCH_BYTES
    for change in sorted(changes, key=lambda change: (_weight(change) <= share, -change.source.modified)):
        batch.append(change)
        size += _weight(change)
        if size >= room:
            yield batch
            left -= size
            batch, size, room = [], 0, min(room * 2, _BATCH_BYTES, max(left // 4, _FIRST_BATCH_BYTES))
    if batch:
        yield batch
