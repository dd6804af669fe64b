"""Stage three, once search by meaning is on: a vector for each excerpt of the prompts and replies."""

import hashlib
import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from sessionbrowser.errors import StoreError
from sessionbrowser.index.db.database import SESSIONS, Cancelled, Database, Interrupted
from sessionbrowser.index.db.transcripts import stored_transcript
from sessionbrowser.index.text import rows
from sessionbrowser.index.text.excerpts import RECORD, SCALE, excerpts
from sessionbrowser.index.text.model import Model
from sessionbrowser.model import Kind
from sessionbrowser.model.search import Progress
from sessionbrowser.repository.store import Store
from sessionbrowser.repository.transcript import StoredTranscript

_KINDS = (Kind.PROMPT, Kind.TASK, Kind.REPLY, Kind.COMPACTION, Kind.ERROR)
_WORKERS = 2  # Each holds the model, in about 150 MB.
_WORTH_PROCESSES = 300  # Pieces.
_UNFINISHED = -1  # As `pieces`.


class Waiting(NamedTuple):
    key: str
    session: int
    title: str
    pieces: int
    new_pieces: int


def backlog(database: Database) -> list[Waiting]:
    """The newest first."""
    sql = """SELECT s.key, number, title, o.pieces, max(1, o.pieces - coalesce(v.pieces, 0))
        FROM sessions s JOIN outlines o USING (number) LEFT JOIN vectors v ON v.key = s.key
        WHERE v.session IS NOT number OR v.pieces IS NOT o.pieces ORDER BY updated DESC"""
    return [Waiting(*row) for row in database.rows(sql)]


def catch_up(
    database: Database,
    stores: Mapping[str, Store],
    model: Model,
    progress: Callable[[Progress], None],
    cancelled: Cancelled,
) -> bool:
    """Returns whether there was a backlog."""
    from sessionbrowser.index.refresh.workers import drawn_from, run_here, run_lanes  # No search needs them.

    total = sum(item.new_pieces for item in backlog(database))

    def report() -> None:  # Another program is at it, and its work is ours too.
        if cancelled():
            raise Interrupted
        progress(
            Progress("meaning", max(0, total - sum(item.new_pieces for item in backlog(database))), total)
        )

    if not total:
        return False
    with suppress(Interrupted), database.lock("vectors", report):
        items = backlog(database)
        jobs = deque((database, stores, model, item) for item in items)
        left = sum(item.new_pieces for item in items)
        if left < _WORTH_PROCESSES:
            finished = run_here(embed_session, jobs, cancelled)
        else:
            finished = run_lanes(embed_session, [drawn_from(jobs) for _ in range(_WORKERS)], cancelled)
        for (*_, item), _ in finished:
            left -= item.new_pieces
            if total >= _WORTH_PROCESSES:
                progress(Progress("meaning", max(0, total - left), total))
    return True


def top_up(database: Database, stores: Mapping[str, Store], model: Model, seconds: float) -> int:
    """As much of the backlog as fits in about this time. Returns how many sessions are left."""
    model.embed("")  # Loading it may take all the time that there is.
    deadline = time.monotonic() + seconds
    for item in backlog(database):
        if time.monotonic() < deadline:
            embed_session(database, stores, model, item, deadline)
    return len(backlog(database)) if time.monotonic() >= deadline else 0


def embed_session(
    database: Database,
    stores: Mapping[str, Store],
    model: Model,
    item: Waiting,
    deadline: float = float("inf"),
) -> None:
    import numpy

    with database.connection() as connection:
        transcript = stored_transcript(connection, stores, item.session)
    stored = database.rows("SELECT excerpts FROM vectors WHERE key = ?", item.key)
    earlier = numpy.frombuffer(stored[0][0] if stored else b"", RECORD)
    known = dict(zip(earlier["digest"].tolist(), earlier["vector"], strict=True))
    records, pieces = [], item.pieces
    for row, start, text in _excerpts_of(transcript, item) if transcript else ():
        digest = int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest(), signed=True)
        if digest not in known and time.monotonic() < deadline:
            known[digest] = (model.embed(text) * SCALE).round().clip(-127, 127)
        if digest in known:
            records.append((row, start, digest, known[digest]))
        else:
            pieces = _UNFINISHED
    with database.transaction() as connection:  # Only if it has not been forgotten meanwhile.
        connection.execute(
            "REPLACE INTO vectors SELECT key, number, ?, ? FROM sessions WHERE number = ?",
            (pieces, numpy.array(records, RECORD).tobytes(), item.session),
        )


def _excerpts_of(transcript: StoredTranscript, item: Waiting) -> Iterator[tuple[int, int, str]]:
    """Each with its row and where it starts. The title counts as a part of the first message."""
    pieces = rows.pieces_in(transcript.entries, range(item.pieces), _KINDS)
    with suppress(StoreError):  # It changed or went since the scan. The next refresh sees to it.
        for piece, message in zip(pieces, transcript.pieces(pieces, edits=False), strict=True):
            [place] = rows.places_of(transcript.entries, piece)
            row = rows.row_number(item.session, piece, place, len(message.text))
            yield from ((row, start, text) for start, text in excerpts(message.text))
            if piece == pieces[0]:
                yield from ((row, 0, text) for _, text in excerpts(item.title))


def drop_dead(database: Database, *, any_amount: bool) -> None:
    """Those of sessions that are gone; with `any_amount`, also those of a session's earlier text."""
    ours, theirs = ("session", "number") if any_amount else ("key", "key")
    with database.transaction() as connection:
        connection.execute(f"DELETE FROM vectors WHERE {ours} NOT IN (SELECT {theirs} FROM sessions)")


def clear(database: Database) -> None:
    with database.transaction() as connection:
        connection.execute("DELETE FROM vectors")
    database.shrink(SESSIONS)
