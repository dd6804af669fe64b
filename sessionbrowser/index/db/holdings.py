"""Which sources hold which sessions, second copies included. An excluded project has none."""

from __future__ import annotations

from typing import NamedTuple

from sessionbrowser.index.db.blobs import unpack
from sessionbrowser.index.db.database import Database
from sessionbrowser.repository.store import Source

# Also a file with no session of its own, in which a client put another session's title.
_SQL = """
SELECT held.key, store, found FROM (
    SELECT key, source FROM outlines
    UNION SELECT key, titles.source FROM titles JOIN anchors USING (anchor) JOIN outlines ON number = session
        WHERE titles.source NOT IN (SELECT source FROM outlines)
) held JOIN sources ON sources.number = held.source JOIN reads USING (source)
"""


class Holding(NamedTuple):
    session_key: str
    store_name: str
    source: Source


def holdings(database: Database) -> list[Holding]:
    return [Holding(key, store, unpack(found)) for key, store, found in database.rows(_SQL)]
