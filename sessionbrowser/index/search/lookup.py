"""Asking the text tables: which rows match, and which words there are."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import orjson

from sessionbrowser.index.db.database import SESSIONS, Database
from sessionbrowser.index.db.sessions import as_json
from sessionbrowser.index.text.rows import SESSION_SHIFT


def matching_rows(database: Database, file: str, expression: str, session: int | None = None) -> list[int]:
    """Ascending. Their numbers come as one string, which is five times as quick as row by row."""
    sql = "SELECT json_group_array(rowid << 1 | ?) FROM text WHERE text MATCH ?"
    if session is not None:
        first, past = ((number << SESSION_SHIFT) >> 1 for number in (session, session + 1))
        sql += f" AND rowid >= {first} AND rowid < {past}"
    return sorted(orjson.loads(database.rows(sql, file != SESSIONS, expression, name=file)[0][0]))


@dataclass(frozen=True)
class Vocabulary:
    """The words of some of the index's files."""

    database: Database
    files: Sequence[str]

    def beginning(self, start: str, longest: int) -> set[str]:
        return self._select(
            "word >= ?1 AND word < ?1 || char(1114111) AND length(word) <= ?2", start, longest
        )

    def holding(self, part: str) -> set[str]:
        """Those that have `part` after at least three other letters."""
        return self._select("instr(word, ?) > 3", part)

    def among(self, words: Iterable[str]) -> set[str]:
        """Those of `words` that exist."""
        return self._select("word IN (SELECT value FROM json_each(?))", as_json(words))

    def count(self, word: str) -> int:
        """How many rows have it."""
        sql = "SELECT doc FROM vocabulary WHERE term = ?"
        return sum(count for name in self.files for (count,) in self.database.rows(sql, word, name=name))

    def _select(self, condition: str, *values: object) -> set[str]:
        sql = f"SELECT word FROM words WHERE {condition}"
        return {word for name in self.files for (word,) in self.database.rows(sql, *values, name=name)}
