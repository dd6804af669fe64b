"""Stage two: tool input and output, which are twenty times the rest and so are indexed after it."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from operator import call

from sessionbrowser.errors import StoreError
from sessionbrowser.index.db.database import SESSIONS, Cancelled, Database, Interrupted, meta, set_meta
from sessionbrowser.index.db.transcripts import stored_transcript
from sessionbrowser.index.refresh import vectors
from sessionbrowser.index.refresh.backlog import Backlog, Shares, backlog, is_complete
from sessionbrowser.index.refresh.workers import run_here, run_lanes
from sessionbrowser.index.text import names, rows, table
from sessionbrowser.model.search import Progress
from sessionbrowser.repository.store import Store
from sessionbrowser.repository.transcript import StoredTranscript

_WORTH_PROCESSES_BYTES = 8 << 20
_BULK_BYTES = 32 << 20
_LEAST_DEAD_PIECES = 5_000


def catch_up(
    database: Database,
    stores: Mapping[str, Store],
    progress: Callable[[Progress], None],
    cancelled: Cancelled,
) -> bool:
    """Index the backlog. Returns whether there was one."""
    if is_complete(database):
        return False
    total = sum(item.size for item in backlog(database))

    def report() -> None:  # Another program is at it, and its work is ours too.
        if cancelled():
            raise Interrupted
        progress(Progress("tools", max(0, total - sum(item.size for item in backlog(database))), total))

    with database.lock("tools", report):
        drop_dead_rows(database, stores)
        items = backlog(database)
        left = sum(item.size for item in items)
        total = max(total, left)
        shares, bulk = Shares(items, len(database.shards)), left >= _BULK_BYTES
        # The smallest file first, as the first lane may get all that there is.
        shards = sorted(enumerate(database.shards), key=lambda shard: database.path(shard[1]).stat().st_size)
        lanes = [_jobs(database, stores, name, shares.batches(number), bulk) for number, name in shards]
        if left < _WORTH_PROCESSES_BYTES:
            finished = run_here(call, chain(*lanes), cancelled)
        else:
            progress(Progress("tools", total - left, total))
            finished = run_lanes(call, lanes, cancelled)
        for _, size in finished:
            left -= size
            if total >= _WORTH_PROCESSES_BYTES:
                progress(Progress("tools", total - left, total))
        for name in (SESSIONS, *database.shards):  # An earlier run may have been cut short.
            merge(database, name)
        with database.transaction() as connection:
            if not backlog(database):  # Noted, so that a search need not compare every session.
                set_meta(connection, "tools_revision", meta(connection, "revision"))
    return bool(total)


def merge(database: Database, name: str) -> int:
    """End a file's work in bulk, if there was any. As a job, it indexes no bytes."""
    with database.transaction(name) as connection:
        if not table.is_in_bulk(connection):
            return 0
        table.end_bulk(connection)
    database.shrink(name)
    return 0


def _jobs(
    database: Database, stores: Mapping[str, Store], shard: str, batches: Iterable[list[Backlog]], bulk: bool
) -> Iterator[tuple[object, ...]]:
    for batch in batches:
        yield index_pieces, database, stores, shard, batch, bulk
    if bulk:
        yield merge, database, shard


def index_pieces(
    database: Database, stores: Mapping[str, Store], shard: str, batch: Sequence[Backlog], bulk: bool
) -> int:
    """Index one batch for one file. Returns its size."""
    done: dict[int, int] = {}
    made = []
    # All rows are made first: taking turns with SQLite empties the processor's caches and costs a tenth.
    for item in batch:
        if item.session not in done:
            earlier = database.rows("SELECT pieces FROM done WHERE session = ?", item.session, name=shard)
            done[item.session] = earlier[0][0] if earlier else 0
        if done[item.session] != item.start:  # An earlier part of it could not be read.
            continue
        with database.connection() as sessions:
            transcript = stored_transcript(sessions, stores, item.session)
        if transcript:
            own, done[item.session] = _rows_of(transcript, range(item.start, item.end), tools=True)
            made.append((item.session, own))
    with database.transaction(shard) as connection:
        if bulk:
            table.begin_bulk(connection)
        for session, own in made:
            table.add_rows(connection, session, own)
            connection.execute("REPLACE INTO done VALUES (?, ?)", (session, done[session]))
    return sum(item.size for item in batch)


def _rows_of(transcript: StoredTranscript, pieces: range, tools: bool) -> tuple[list[rows.Row], int]:
    """The text of these pieces, and how far it goes, which is to the end unless the store failed."""
    end = pieces.stop

    def texts() -> Iterator[tuple[int, int, str]]:
        nonlocal end
        wanted = rows.pieces_in(transcript.entries, pieces, rows.TOOL_KINDS if tools else rows.PLACE_OF_KIND)
        contents = transcript.pieces(wanted, edits=False)
        for piece in wanted:
            try:
                content = next(contents)
            except StoreError:  # It changed or went since the scan. The next refresh sees to it.
                end = piece
                return
            for place in rows.places_of(transcript.entries, piece):
                if text := rows.text_in(place, content):
                    yield piece, place, text

    made = list(rows.make_rows(texts()))
    return made, end


def drop_dead_rows(database: Database, stores: Mapping[str, Store], *, any_amount: bool = False) -> None:
    """Empty each text table of which a fifth is dead. The caller holds the lock `tools`.

    SQLite before 3.43 cannot delete a row of a contentless table, so a session that was rewritten or
    removed leaves its rows behind. Conversation is put back here; tool text becomes backlog.
    """

    def too_many(dead: int, live: int) -> bool:
        return dead > (0 if any_amount else max(_LEAST_DEAD_PIECES, live // 4))

    vectors.drop_dead(database, any_amount=any_amount)
    live = dict(database.rows("SELECT number, pieces FROM outlines"))
    for shard in database.shards:
        done = database.rows("SELECT * FROM done", name=shard)
        dead = sum(pieces for session, pieces in done if session not in live)
        if too_many(dead, sum(pieces for _, pieces in done) - dead):
            with database.transaction() as connection:
                set_meta(connection, "tools_revision", -1)
            with database.transaction(shard) as connection:
                table.clear(connection)
                connection.execute("DELETE FROM done")
            database.shrink(shard)
    with database.connection() as connection:
        if not too_many(meta(connection, "dead_pieces"), sum(live.values())):
            return
    with database.transaction() as connection:
        table.clear(connection)
        for number, source, pieces in connection.execute(
            "SELECT number, source, pieces FROM outlines"
        ).fetchall():
            transcript = stored_transcript(connection, stores, number)
            made, end = _rows_of(transcript, range(pieces), tools=False) if transcript else ([], -1)
            table.add_rows(connection, number, made)
            if end < pieces:
                connection.execute("UPDATE sources SET stamp = '' WHERE number = ?", (source,))
                connection.execute("UPDATE reads SET reader = NULL WHERE source = ?", (source,))
        names.put_back(connection)
        set_meta(connection, "dead_pieces", 0)
    database.shrink(SESSIONS)
