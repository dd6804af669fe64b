"""Each session's requests, as one blob: a row for each would be a tenth of building the index.

Only their keys are rows, by which the sessions that hold the same request find each other.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable
from sqlite3 import Connection
from typing import Any

from sessionbrowser.index.db.database import Database
from sessionbrowser.index.db.packing import pack_plain, unpack_plain
from sessionbrowser.index.db.schema import QUARTER
from sessionbrowser.model import Request

Fields = tuple[Any, ...]  # Those of a `Request`. A plain tuple is packed in a tenth of the time.
TIME, MODEL, COST, AGENT, INHERITED = map(
    Request._fields.index, ("time", "model", "cost", "agent", "inherited")
)
# Those of `Tokens`, and those that a price depends on.
TOKENS, COUNTS = slice(MODEL + 1, Request._fields.index("cache_write_1h")), slice(MODEL + 1, COST)


def held_requests(connection: Connection, session: int) -> dict[int, Fields]:
    """By the fingerprint of their key."""
    row = connection.execute("SELECT held FROM requests WHERE session = ?", (session,)).fetchone()
    return unpack_plain(row[0]) if row else {}


def counted_requests(connection: Connection, session: int, since: float, until: float) -> list[Fields]:
    """Those of a shown session in this period that no other has a better claim to."""
    row = connection.execute("SELECT lost FROM requests WHERE session = ?", (session,)).fetchone()
    lost = set(unpack_plain(row[0]) if row and row[0] else ())
    held = held_requests(connection, session)
    return [fields for key, fields in held.items() if since <= fields[TIME] <= until and key not in lost]


def sessions_with_requests(database: Database, since: float, until: float) -> set[int]:
    """`usage` tells, but for the quarter hours at the period's ends."""
    sql = f"""SELECT session, max(quarter * {QUARTER} >= ?1 AND (quarter + 1) * {QUARTER} <= ?2) FROM usage
        WHERE quarter BETWEEN ?1 / {QUARTER} - 1 AND ?2 / {QUARTER} GROUP BY session"""
    with database.transaction(write=False) as connection:
        return {
            session
            for session, surely in connection.execute(sql, (since, until)).fetchall()
            if surely or counted_requests(connection, session, since, until)
        }


def other_holders(connection: Connection, session: int, keys: Iterable[int]) -> list[tuple[int, int]]:
    """Each of these keys that another session holds, and that session."""
    sql = """SELECT k.key, session FROM json_each(?) CROSS JOIN request_keys k ON k.key = value
        WHERE session != ?"""
    return connection.execute(sql, (_listed(keys), session)).fetchall()


def hold_requests(connection: Connection, session: int, held: bytes, new_keys: Iterable[int]) -> None:
    sql = "INSERT INTO requests VALUES (?1, NULL, ?2) ON CONFLICT (session) DO UPDATE SET held = ?2"
    connection.execute(sql, (session, held))
    sql = "INSERT OR IGNORE INTO request_keys SELECT value, ? FROM json_each(?)"
    connection.execute(sql, (session, _listed(new_keys)))


def drop_keys(connection: Connection, session: int, keys: Iterable[int]) -> None:
    sql = "DELETE FROM request_keys WHERE session = ? AND key IN (SELECT value FROM json_each(?))"
    connection.execute(sql, (session, _listed(keys)))


def set_lost(connection: Connection, session: int, keys: Collection[int]) -> None:
    sql = "UPDATE requests SET lost = ?2 WHERE session = ?1 AND lost IS NOT ?2"
    connection.execute(sql, (session, pack_plain(sorted(keys)) if keys else None))


def _listed(keys: Iterable[int]) -> str:
    """As JSON, which SQLite takes in several times as fast as a statement for each.

    Sorted, so that each page of `request_keys` is read once, however full the cache is.
    """
    return str(sorted(keys))
