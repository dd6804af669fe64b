"""Reading sessions and their transcripts back out of the index."""

from __future__ import annotations

import threading
from collections.abc import Collection, Iterable, Mapping
from itertools import islice, starmap
from sqlite3 import Connection
from weakref import WeakValueDictionary

from sessionbrowser.index.db.catalog import newest_first
from sessionbrowser.index.db.database import Database
from sessionbrowser.index.db.packing import unpack, unpack_headings, unpack_session, unpack_source
from sessionbrowser.model import Session
from sessionbrowser.model.session import Heading
from sessionbrowser.repository.entries import Entries
from sessionbrowser.repository.store import Store
from sessionbrowser.repository.transcript import StoredTranscript

_MANY = 200

# When a session grows, several threads want it at once. They share one copy, as a giant's is 4 MB.
_unpacked: WeakValueDictionary[bytes, Entries] = WeakValueDictionary()
_unpacking = threading.Lock()


def newest(database: Database, count: int) -> list[Session]:
    """The start of `Catalog.sessions`."""
    sql = """SELECT summary, number FROM sessions WHERE shown AND updated >= (
        SELECT min(updated) FROM (SELECT updated FROM sessions WHERE shown ORDER BY updated DESC LIMIT ?))"""
    return newest_first(starmap(unpack_session, database.rows(sql, count)))[:count]


def headings_named(database: Database, part: str) -> list[Heading]:
    """Of the sessions whose folded title, tags, folder or id hold `part`."""
    sql = "SELECT number, heading FROM sessions INDEXED BY sessions_by_name WHERE shown AND instr(names, ?)"
    return unpack_headings(database.rows(sql, _encoded(part)))


def folded_titles(database: Database, *parts: str) -> dict[int, str]:
    """By number, with their tags: at least those that hold one of the parts."""
    holds = " OR ".join(["instr(names, ?)"] * len(parts))
    found = database.rows(
        f"SELECT number, names FROM sessions WHERE shown AND ({holds})", *map(_encoded, parts)
    )
    return {number: names.partition(b"\0")[0].decode("utf-8", "replace") for number, names in found}


def _encoded(part: str) -> bytes:
    return part.encode("utf-8", "replace")


def headings_numbered(database: Database, numbers: Collection[int] | None) -> list[Heading]:
    """None stands for all."""
    sql = "SELECT number, heading FROM sessions WHERE shown"
    if numbers is not None:
        # For many, a `+` keeps SQLite to the index that holds every heading side by side.
        sql += f" AND {'+' * (len(numbers) > _MANY)}number IN ({','.join(map(str, numbers))})"
    return unpack_headings(database.rows(sql))


def sessions_where(database: Database, column: str, keys: Iterable[str]) -> list[Session]:
    found, waiting = list[Session](), iter(keys)
    while some := list(islice(waiting, _MANY)):
        sql = (
            f"SELECT summary, number FROM sessions WHERE {column} IN ({','.join('?' * len(some))}) AND shown"
        )
        found += starmap(unpack_session, database.rows(sql, *some))
    return found


def load_session(database: Database, heading: Heading) -> Session | None:
    rows = database.rows("SELECT summary FROM sessions WHERE key = ? AND shown", heading.key)
    return unpack_session(rows[0][0], heading.number) if rows else None


def stored_transcript(
    connection: Connection, stores: Mapping[str, Store], number: int, session: Session | None = None
) -> StoredTranscript | None:
    """None if the session or its store is gone."""
    sql = """SELECT store, found, entries FROM sessions s
        JOIN sources o ON o.number = s.source JOIN reads USING (source) JOIN outlines ON session = s.number
        WHERE s.number = ?"""
    row = connection.execute(sql, (number,)).fetchone()
    if row is None or row[0] not in stores:
        return None
    with _unpacking:
        entries = _unpacked[row[2]] = _unpacked.get(row[2]) or unpack(row[2])
    return StoredTranscript(session or Session("", "", ""), entries, stores[row[0]], unpack_source(row[1]))
