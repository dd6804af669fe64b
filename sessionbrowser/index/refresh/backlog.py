"""Which tool text is not indexed yet, and which worker gets which part of it."""

import threading
from collections import deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sessionbrowser.index.db.database import Database

_BATCH_BYTES = 24 << 20
_LEAST_BATCH_BYTES = 4 << 20  # Each batch writes its vocabulary anew.


class Backlog(NamedTuple):
    """The pieces of a session whose tool text is not indexed yet."""

    session: int
    shard: int | None  # The file that holds its earlier pieces, if any does.
    start: int
    end: int
    size: int


def is_complete(database: Database) -> bool:
    sql = "SELECT count(DISTINCT value) FROM meta WHERE name IN ('revision', 'tools_revision')"
    return bool(database.rows(sql)[0][0] == 1)


def backlog(database: Database) -> list[Backlog]:
    if is_complete(database):
        return []
    sessions = database.rows(
        "SELECT number, pieces, size FROM outlines WHERE number IN (SELECT number FROM sessions)"
    )
    done: dict[int, tuple[int, int | None]] = {}
    for shard, name in enumerate(database.shards):
        done |= {number: (pieces, shard) for number, pieces in database.rows("SELECT * FROM done", name=name)}
    return [
        Backlog(number, shard, start, pieces, size * (pieces - start) // pieces + 1_000)
        for number, pieces, size in sessions
        for start, shard in [done.get(number, (0, None))]
        if start < pieces
    ]


class Shares:
    """The backlog, dealt out to the files of tool text as each one's worker is ready for more.

    Shares fixed beforehand would leave a fast core waiting for a slow one.
    """

    def __init__(self, items: Sequence[Backlog], shards: int) -> None:
        # Giants first, or they would end long after the rest. Then by number: the newest were read first,
        # and FTS5 is quickest on rising rowids.
        ordered = sorted(items, key=lambda item: (item.size < _BATCH_BYTES, item.session))
        self._free = deque(item for item in ordered if item.shard is None)
        self._own = [
            deque(part for item in ordered if item.shard == shard for part in _split(item))
            for shard in range(shards)
        ]
        self._left = sum(item.size for item in items)
        self._lock = threading.Lock()

    def batches(self, shard: int) -> Iterator[list[Backlog]]:
        """A session stays in the file that it was begun in. Each file's may be drawn on its own thread."""
        while batch := self._draw(self._own[shard]):
            yield batch

    def _draw(self, own: deque[Backlog]) -> list[Backlog]:
        with self._lock:
            # They shrink, so that the workers end together.
            room = min(_BATCH_BYTES, max(self._left // (len(self._own) + 1), _LEAST_BATCH_BYTES))
            batch = []
            while room > 0 and (own or self._free):
                if not own:
                    own += _split(self._free.popleft())
                batch.append(part := own.popleft())
                room -= part.size
                self._left -= part.size
            return batch


def _split(item: Backlog) -> Iterator[Backlog]:
    count = item.end - item.start
    step = max(1, count * _BATCH_BYTES // item.size)
    for start in range(item.start, item.end, step):
        end = min(item.end, start + step)
        yield item._replace(start=start, end=end, size=item.size * (end - start) // count)
