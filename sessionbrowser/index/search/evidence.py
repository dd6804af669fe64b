"""What the index says about where one term occurs."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Collection, Iterable, Sequence

import orjson

from sessionbrowser.index.db.database import SESSIONS, Database
from sessionbrowser.index.search import rows
from sessionbrowser.index.search.terms import Term

# By place. What a person named or asked for says most about what a session was.
WEIGHTS = (100.0, 70.0, 40.0, 25.0, 22.0, 20.0)
PREFIX_SHARE = 0.8

_SESSION_AND_PLACE = -1 << rows.SESSION_SHIFT | rows.PLACE_MASK
# A shorter prefix begins too many words to be quick or telling.
_LEAST_PREFIX, _LEAST_PREFIX_IN_TOOL_TEXT = 2, 3


def matching_rows(
    database: Database, files: Sequence[str], expression: str, session: int | None = None
) -> list[int]:
    """Ascending rowids. They come as one string, which is five times as quick as row by row."""
    sql = "SELECT group_concat(rowid) FROM text WHERE text MATCH ?"
    if session is not None:
        first = session << rows.SESSION_SHIFT
        sql += f" AND rowid >= {first} AND rowid < {first + (1 << rows.SESSION_SHIFT)}"
    if expression.endswith("*"):  # Only a prefix takes long enough to be worth threads.
        answers = database.rows_of_each(files, sql, expression)
    else:
        answers = [database.rows(sql, expression, name=name) for name in files]
    listed = [found[0][0] for found in answers]
    return sorted(orjson.loads(f"[{','.join(filter(None, listed))}]"))


def rows_of(session: int, ascending: Sequence[int]) -> Sequence[int]:
    first = session << rows.SESSION_SHIFT
    return ascending[
        bisect_left(ascending, first) : bisect_left(ascending, first + (1 << rows.SESSION_SHIFT))
    ]


def best_weights(found: Iterable[int], places: Collection[int], share: float = 1.0) -> dict[int, float]:
    """For each session among these rows, the weight of its best place."""
    pairs = sorted({row & _SESSION_AND_PLACE for row in found}, reverse=True)  # The best place comes last.
    return {
        pair >> rows.SESSION_SHIFT: WEIGHTS[pair & rows.PLACE_MASK] * share
        for pair in pairs
        if pair & rows.PLACE_MASK in places
    }


def raise_to(weights: dict[int, float], others: dict[int, float]) -> None:
    weights.update(
        [(session, weight) for session, weight in others.items() if weight > weights.get(session, 0)]
    )


class Evidence:
    def __init__(self, term: Term, places: Collection[int], only: int | None = None) -> None:
        self.term, self._places, self._only = term, places, only
        self.among: Collection[int] | None = None  # Set once no other session can make the answer.
        self.sure: dict[int, float] = {}  # By session: the weight of the best place that holds the term.
        self.likely: dict[int, float] = {}  # The same, where the text has yet to be checked.
        self.corrections: list[Evidence] = []
        self.has_whole_word = False
        self._rows: list[list[int]] = []

    def look_in(self, database: Database, files: Sequence[str], *, prefixes: bool = True) -> None:
        """Add what these files of the index say."""
        term = self.term
        if not term.is_indexed:
            return
        weights = self.likely if term.needs_check else self.sure
        found = self._matching(database, files, term.phrase)
        self.has_whole_word |= bool(found)
        raise_to(weights, best_weights(found, self._places))
        least = _LEAST_PREFIX if SESSIONS in files else _LEAST_PREFIX_IN_TOOL_TEXT
        if prefixes and term.takes_prefix and (not term.is_plain or term.last_token_length >= least):
            whole, found = found, self._matching(database, files, term.phrase + "*")
            raise_to(weights, best_weights(set(found).difference(whole), self._places, PREFIX_SHARE))
        self._rows.append(found)
        if expression := term.inside_identifier():
            self._rows.append(found := self._matching(database, files, expression))
            raise_to(self.likely, best_weights(found, self._places, PREFIX_SHARE))

    def _matching(self, database: Database, files: Sequence[str], expression: str) -> list[int]:
        found = matching_rows(database, files, expression, self._only)
        return found if self.among is None else [r for n in sorted(self.among) for r in rows_of(n, found)]

    def add_rows(self, ascending: list[int]) -> None:
        self._rows.append(ascending)

    def rows_in(self, session: int) -> set[int]:
        return {row for found in self._rows for row in rows_of(session, found)}

    def all_rows(self) -> set[int]:
        return set().union(*self._rows)

    def correction_in(self, session: int) -> Evidence | None:
        return next((other for other in self.corrections if session in other.sure), None)
