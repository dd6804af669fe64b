"""Which tool text is not indexed yet. Every search asks, so this is apart from the indexing."""

from typing import NamedTuple

from sessionbrowser.index.db.database import Database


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
