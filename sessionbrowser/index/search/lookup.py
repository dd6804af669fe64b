"""Asking the text tables: which rows match, and which words there are."""

from collections.abc import Iterable, Sequence

import orjson

from sessionbrowser.index.db.database import SESSIONS, Database
from sessionbrowser.index.db.sessions import as_json
from sessionbrowser.index.text.rows import SESSION_SHIFT


def matching_rows(database: Database, file: str, expression: str, session: int | None = None) -> list[int]:
    """Their numbers come as one string, which is five times as quick as row by row."""
    sql = "SELECT json_group_array(rowid << 1 | ?) FROM text WHERE text MATCH ?"
    if session is not None:
        first, past = ((number << SESSION_SHIFT) >> 1 for number in (session, session + 1))
        sql += f" AND rowid >= {first} AND rowid < {past}"
    found: list[int] = orjson.loads(database.rows(sql, file != SESSIONS, expression, name=file)[0][0])
    return found


class Vocabulary:
    """The words of some of the index's files."""

    def __init__(self, database: Database, files: Sequence[str]) -> None:
        self.database, self.files = database, files

    def beginning(self, start: str, longest: int) -> set[str]:
        near = self._words(
            "SELECT list FROM words WHERE start >= ?1 AND start < ?1 || char(1114111)", start[:3]
        )
        return {word for word in near if word.startswith(start) and len(word) <= longest}

    def holding(self, part: str) -> set[str]:
        """Those that have `part`, which is letters and digits, after at least three other letters."""
        near = self._words("SELECT list FROM words WHERE list GLOB ?", f"*{part}*")
        return {word for word in near if part in word[3:]}

    def among(self, words: Iterable[str]) -> set[str]:
        """Those of `words` that exist."""
        sql = """SELECT value FROM json_each(?) JOIN words ON start = substr(value, 1, 3)
            WHERE instr(list, ' ' || value || ' ')"""
        return set(self._words(sql, as_json(words)))

    def count(self, word: str) -> int:
        """How many rows have it."""
        sql = "SELECT doc FROM vocabulary WHERE term = ?"
        return sum(count for name in self.files for (count,) in self.database.rows(sql, word, name=name))

    def _words(self, sql: str, value: str) -> list[str]:
        lists = (words for name in self.files for (words,) in self.database.rows(sql, value, name=name))
        return " ".join(lists).split()
