"""Which sources hold which sessions, second copies included. An excluded project has none."""

from collections.abc import Iterable
from typing import NamedTuple

from sessionbrowser.index.db.blobs import unpack
from sessionbrowser.index.db.database import Database
from sessionbrowser.index.db.sessions import as_json
from sessionbrowser.repository.store import Source

# Also a file with no session of its own, in which a client put another session's title.
_HELD = """
FROM (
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
    sql = f"SELECT held.key, store, found {_HELD} WHERE held.key IN (SELECT value FROM json_each(?))"
    return [Holding(key, store, unpack(found)) for key, store, found in database.rows(sql, as_json(keys))]


def holders(database: Database, source_keys: Iterable[str]) -> list[tuple[str, str]]:
    """Each listed session that has a part in one of these sources: its key, and the source's."""
    sql = f"""SELECT held.key, sources.key {_HELD}
        WHERE sources.key IN (SELECT value FROM json_each(?)) AND held.key IN (SELECT key FROM sessions)"""
    return database.rows(sql, as_json(source_keys))


def stamps(database: Database, store_name: str) -> list[tuple[str, str, str]]:
    """For each session in that store: its key, and its source's key and stamp."""
    sql = """SELECT outlines.key, sources.key, stamp FROM sources JOIN outlines ON source = sources.number
        WHERE store = ?"""
    return database.rows(sql, store_name)


def left_out(database: Database, store_names: Iterable[str]) -> dict[str, str]:
    """By a source's key: the folder for which it is excluded, be that its old one or its new."""
    sql = """SELECT key, excluded FROM sources
        WHERE excluded NOT NULL AND store IN (SELECT value FROM json_each(?))"""
    return dict(database.rows(sql, as_json(store_names)))
