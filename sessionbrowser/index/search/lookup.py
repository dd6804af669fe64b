"""Asking the text tables: which rows match, and which words there are."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import orjson

from sessionbrowser.index.db.database import SESSIONS, Database
from sessionbrowser.index.search.terms import TOKEN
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
    """The words of some of the index's files, and of titles."""

    database: Database
    files: Sequence[str]
    titles: Sequence[str]  # Folded.

    def beginning(self, start: str, longest: int) -> set[str]:
        stored = self._select(
            "word >= ?1 AND word < ?1 || char(1114111) AND length(word) <= ?2", start, longest
        )
        return stored | {word for word in self._in_titles(start) if word.startswith(start)}

    def holding(self, part: str) -> set[str]:
        """Those that have `part` after at least three other letters."""
        stored = self._select("instr(word, ?) > 3", part)
        return stored | {word for word in self._in_titles(part) if part in word[3:]}

    def among(self, words: Iterable[str], *hints: str) -> set[str]:
        """Those of `words` that exist. Only titles with one of the `hints` are looked in."""
        wanted = set(words)
        stored = self._select("word IN (SELECT value FROM json_each(?))", orjson.dumps(list(wanted)).decode())
        return stored | wanted & self._in_titles(*hints)

    def counts(self, words: Iterable[str]) -> Counter[str]:
        """How many messages and titles have each."""
        counts = Counter({word: sum(word in title for title in self.titles) for word in words})
        for word in counts:
            for name in self.files:
                found = self.database.rows("SELECT doc FROM vocabulary WHERE term = ?", word, name=name)
                counts[word] += found[0][0] if found else 0
        return counts

    def _select(self, condition: str, *values: object) -> set[str]:
        sql = f"SELECT word FROM words WHERE {condition}"
        return {word for name in self.files for (word,) in self.database.rows(sql, *values, name=name)}

    def _in_titles(self, *parts: str) -> set[str]:
        return set(TOKEN.findall(" ".join(title for part in parts for title in self.titles if part in title)))
