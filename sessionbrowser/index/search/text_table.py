"""Filling and merging the full-text table that each of the index's files has."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterable
from contextlib import suppress

from sessionbrowser.index.db.database import Database
from sessionbrowser.index.search import rows

# In bulk, one merge at the end is cheaper than many on the way.
# Either way, `hashsize` lets a batch become one segment.
_BULK = {"automerge": 0, "crisismerge": 1_000, "hashsize": 16 << 20}
_USUAL = _BULK | {"automerge": 4, "crisismerge": 16}


def set_bulk(connection: sqlite3.Connection, bulk: bool) -> None:
    if bulk:
        connection.execute("PRAGMA cache_size = -8192")
    current = dict(connection.execute("SELECT k, v FROM text_config").fetchall())
    for name, value in (_BULK if bulk else _USUAL).items():
        if current.get(name) != value:
            with suppress(sqlite3.OperationalError):  # A setting that this SQLite lacks only costs time.
                connection.execute("INSERT INTO text (text, rank) VALUES (?, ?)", (name, value))


def is_in_bulk(database: Database, name: str) -> bool:
    return bool(database.rows("SELECT 1 FROM text_config WHERE k = 'automerge' AND v = 0", name=name))


def end_bulk(database: Database, name: str) -> None:
    """Merge the table into one segment, in which a word is looked up ten times as fast."""
    with database.transaction(name) as connection:
        connection.execute("INSERT INTO text (text) VALUES ('optimize')")
        set_bulk(connection, False)
    database.shrink(name)


def add_rows(connection: sqlite3.Connection, session: int, made: Iterable[rows.Row]) -> None:
    """`made` are as for session number 0."""
    first = session << rows.SESSION_SHIFT
    sql = "INSERT INTO text (rowid, body) VALUES (?, CAST(? AS TEXT))"
    connection.executemany(sql, [(first | rowid, body) for rowid, body in made])
