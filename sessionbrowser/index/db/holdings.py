"""Which sources hold which sessions, second copies included. An excluded project has none."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from sessionbrowser.index.db.blobs import unpack
from sessionbrowser.index.db.database import Database
from sessionbrowser.index.db.sessions import as_json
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


def holdings(database: Database, keys: Iterable[str]) -> list[Holding]:
    """Of the sessions with these keys."""
    rows = database.rows(f"{_SQL} WHERE held.key IN (SELECT value FROM json_each(?))", as_json(keys))
    return [Holding(key, store, unpack(found)) for key, store, found in rows]


def stamps(database: Database, store_name: str) -> list[tuple[str, str, str]]:
    """For each session in that store: its key, and its source's key and stamp."""
    sql = """SELECT outlines.key, sources.key, stamp FROM sources JOIN outlines ON source = sources.number
        WHERE store = ?"""
    return database.rows(sql, store_name)
