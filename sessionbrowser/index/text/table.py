"""The full-text table that each of the index's files has, and the list of its words."""

import re
import sqlite3
from collections.abc import Sequence
from contextlib import suppress

from sessionbrowser.index.text import rows

_WORD = re.compile(r"(?<![^\W_])[^\W\d_]{2,40}(?![^\W_])")
_ADD_WORD = """INSERT INTO words VALUES (substr(?1, 1, 3), ' ' || ?1 || ' ')
    ON CONFLICT (start) DO UPDATE SET list = list || ?1 || ' ' WHERE NOT instr(list, excluded.list)"""
# In bulk, one merge at the end is cheaper than many on the way.
# Either way, `hashsize` lets a batch become one segment.
_BULK = {"automerge": 0, "crisismerge": 1_000, "hashsize": 16 << 20}
_USUAL = _BULK | {"automerge": 4, "crisismerge": 16}


def add_rows(connection: sqlite3.Connection, session: int, made: Sequence[rows.Row]) -> None:
    """`made` are as for session number 0."""
    numbered = [(session << rows.SESSION_SHIFT | number, body) for number, body in made]
    connection.executemany("INSERT INTO text (rowid, body) VALUES (? >> 1, ?)", numbered)
    if not is_in_bulk(connection):
        words = {word for _, body in made for word in _WORD.findall(body.lower())}
        connection.executemany(_ADD_WORD, zip(words))


def delete_rows(connection: sqlite3.Connection, added: Sequence[rows.Row]) -> None:
    connection.executemany("INSERT INTO text (text, rowid, body) VALUES ('delete', ? >> 1, ?)", added)


def clear(connection: sqlite3.Connection) -> None:
    connection.execute("INSERT INTO text (text) VALUES ('delete-all')")
    connection.execute("DELETE FROM words")


def begin_bulk(connection: sqlite3.Connection) -> None:
    """Leave merging, and the list of words, to `end_bulk`."""
    connection.execute("PRAGMA cache_size = -8192")
    if not is_in_bulk(connection):
        _configure(connection, _BULK)


def is_in_bulk(connection: sqlite3.Connection) -> bool:
    return bool(connection.execute("SELECT 1 FROM text_config WHERE k = 'automerge' AND v = 0").fetchone())


def end_bulk(connection: sqlite3.Connection) -> None:
    """Merge the table into one segment, in which a word is looked up ten times as fast."""
    connection.execute("INSERT INTO text (text) VALUES ('optimize')")
    connection.execute(
        """REPLACE INTO words SELECT substr(term, 1, 3), ' ' || group_concat(term, ' ') || ' ' FROM vocabulary
        WHERE term >= 'a' AND length(term) BETWEEN 2 AND 40 AND term NOT GLOB '*[0-9]*' GROUP BY 1"""
    )
    _configure(connection, _USUAL)


def _configure(connection: sqlite3.Connection, settings: dict[str, int]) -> None:
    for setting in settings.items():
        with suppress(sqlite3.OperationalError):  # A setting that this SQLite lacks only costs time.
            connection.execute("INSERT INTO text (text, rank) VALUES (?, ?)", setting)
