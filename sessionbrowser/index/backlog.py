"""Which tool text is not indexed yet. Every search asks, so this is apart from the indexing."""

from typing import NamedTuple

from sessionbrowser.index.database import Database


class Backlog(NamedTuple):
    """The pieces of a session whose tool text is not indexed yet."""

    session: int
    shard: int
    start: int
    end: int
    size: int


def is_complete(database: Database) -> bool:
    sql = "SELECT count(DISTINCT value) FROM meta WHERE name IN ('revision', 'tools_revision')"
    return bool(database.rows(sql)[0][0] == 1)


def backlog(database: Database) -> list[Backlog]:
    if is_complete(database):
        return []
    sessions = database.rows("SELECT number, shard, pieces, size FROM sessions WHERE shown")
    done = [dict(database.rows("SELECT * FROM done", name=shard)) for shard in database.shards]
    return [
        Backlog(number, shard, start, pieces, size * (pieces - start) // pieces + 1_000)
        for number, shard, pieces, size in sessions
        if (start := done[shard].get(number, 0)) < pieces
    ]
