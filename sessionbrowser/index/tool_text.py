"""Stage two: tool input and output, which are twenty times the rest and so are indexed after it."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from sessionbrowser.errors import StoreError
from sessionbrowser.index import rows
from sessionbrowser.index.backlog import Backlog, backlog, is_complete
from sessionbrowser.index.database import SESSIONS, Cancelled, Database, Interrupted, meta, set_meta
from sessionbrowser.index.lookup import stored_transcript
from sessionbrowser.index.text_table import add_rows, add_waiting_rows, end_bulk, is_in_bulk, set_bulk
from sessionbrowser.model.search import Progress
from sessionbrowser.repository.store import Store

if TYPE_CHECKING:
    from sessionbrowser.repository.transcript import StoredTranscript

_BATCH_BYTES = 24 << 20
_WORTH_PROCESSES_BYTES = 8 << 20
_BULK_BYTES = 64 << 20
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

    from sessionbrowser.index.workers import run_here, run_lanes

    with database.lock("tools", report):
        add_waiting_rows(database)
        drop_dead_rows(database, stores)
        items = backlog(database)
        left = sum(item.size for item in items)
        total = max(total, left)
        database.hurried = left >= _WORTH_PROCESSES_BYTES
        lanes = [deque(_jobs(database, stores, shard, items)) for shard in range(len(database.shards))]
        if left < _WORTH_PROCESSES_BYTES:
            finished = run_here(index_pieces, deque(job for lane in lanes for job in lane), cancelled)
        else:
            progress(Progress("tools", total - left, total))
            finished = run_lanes(index_pieces, [lane for lane in lanes if lane], cancelled)
        for _, size in finished:
            _merge_conversation(database)  # Meanwhile, rather than before the workers start.
            left -= size
            if total >= _WORTH_PROCESSES_BYTES:
                progress(Progress("tools", total - left, total))
        _merge_conversation(database)
        with database.transaction() as connection:
            if not backlog(database):  # Noted, so that a search need not compare every session.
                set_meta(connection, "tools_revision", meta(connection, "revision"))
    return bool(total)


def _merge_conversation(database: Database) -> None:
    if is_in_bulk(database, SESSIONS):
        end_bulk(database, SESSIONS)


def _jobs(
    database: Database, stores: Mapping[str, Store], shard: int, items: Sequence[Backlog]
) -> Iterator[tuple[object, ...]]:
    """In order of session number: the newest were read first, and FTS5 is quickest on rising rowids."""
    own = [part for item in items if item.shard == shard for part in _split(item)]
    bulk = sum(item.size for item in own) >= _BULK_BYTES
    batch: list[Backlog] = []
    for item in own:
        batch.append(item)
        if item is own[-1] or sum(part.size for part in batch) >= _BATCH_BYTES:
            yield database, stores, batch, bulk, bulk and item is own[-1]
            batch = []


def _split(item: Backlog) -> Iterator[Backlog]:
    count = item.end - item.start
    step = max(rows.BLOCK, count * _BATCH_BYTES // item.size)
    for start in range(item.start, item.end, step):
        end = min(item.end, start + step)
        yield item._replace(start=start, end=end, size=item.size * (end - start) // count)


def index_pieces(
    database: Database, stores: Mapping[str, Store], batch: Sequence[Backlog], bulk: bool, last: bool
) -> int:
    """Index one batch for one file. Returns its size."""
    shard = database.shards[batch[0].shard]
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
        set_bulk(connection, bulk)
        for session, own in made:
            add_rows(connection, session, own)
            connection.execute("REPLACE INTO done VALUES (?, ?)", (session, done[session]))
    if last:
        end_bulk(database, shard)
    return sum(item.size for item in batch)


def _rows_of(transcript: StoredTranscript, pieces: range, tools: bool) -> tuple[list[rows.Row], int]:
    """The text of these pieces, and how far it goes, which is to the end unless the store failed."""
    end = pieces.stop

    def texts() -> Iterator[tuple[int, int, str]]:
        nonlocal end
        wanted = rows.pieces_in(transcript.entries, pieces, rows.TOOL_KINDS if tools else rows.PLACE_OF_KIND)
        contents = transcript.pieces(wanted, edits=False)
        entries = transcript.entries
        for piece in wanted:
            try:
                content = next(contents)
            except StoreError:  # It changed or went since the scan. The next refresh sees to it.
                end = piece
                return
            kind = entries.kinds[entries.owners[piece]]
            for place in rows.TOOL_PLACES if tools else (rows.PLACE_OF_KIND[kind],):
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

    live = dict(database.rows("SELECT number, pieces FROM sessions"))
    for shard in database.shards:
        done = database.rows("SELECT * FROM done", name=shard)
        dead = sum(pieces for session, pieces in done if session not in live)
        if too_many(dead, sum(pieces for _, pieces in done) - dead):
            with database.transaction() as connection:
                set_meta(connection, "tools_revision", -1)
            with database.transaction(shard) as connection:
                connection.execute("INSERT INTO text (text) VALUES ('delete-all')")
                connection.execute("DELETE FROM done")
            database.shrink(shard)
    with database.connection() as connection:
        if not too_many(meta(connection, "dead_pieces"), sum(live.values())):
            return
    with database.transaction() as connection:
        connection.execute("INSERT INTO text (text) VALUES ('delete-all')")
        connection.execute("DELETE FROM waiting_text")
        for number, source, pieces in connection.execute(
            "SELECT number, source, pieces FROM sessions"
        ).fetchall():
            transcript = stored_transcript(connection, stores, number)
            made, end = _rows_of(transcript, range(pieces), tools=False) if transcript else ([], -1)
            add_rows(connection, number, made)
            if end < pieces:
                connection.execute("UPDATE sources SET stamp = '' WHERE number = ?", (source,))
                connection.execute("UPDATE reads SET reader = NULL WHERE source = ?", (source,))
        set_meta(connection, "dead_pieces", 0)
    database.shrink(SESSIONS)
