"""Step two: the sessions that may match, and the rows in which each has each term."""

import re
import time
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import orjson

from sessionbrowser.base.text import fold
from sessionbrowser.index.db import conditions, sessions
from sessionbrowser.index.db.database import SESSIONS, Cancelled, Database, Interrupted
from sessionbrowser.index.search import spelling
from sessionbrowser.index.search.english import MONTHS
from sessionbrowser.index.search.lookup import Vocabulary, matching_rows
from sessionbrowser.index.search.query import Query
from sessionbrowser.index.search.terms import AS_TYPED, PART, Term, any_of, near_each_other
from sessionbrowser.index.text import rows

Rows = dict[int, float]  # By row: how like the term its match is.
Holders = dict[int, Rows]  # By session.
_Matches = dict[float, list[int]]  # Rows, by how like a term they are.

_BARELY = 2  # Messages. A word in no more than these may itself be a typo that someone made.
# Messages. The longer words around a word are slow to find, and add little if it is commoner than this.
_RARE_ALONE, _RARE_IN_COMPANY = 300, 20
_LEAST_ID = 8  # Characters.
# A shorter prefix begins too many words to be quick or telling.
_LEAST_PREFIX, _LEAST_PREFIX_IN_TOOL_TEXT = 2, 3


class Facts(NamedTuple):
    """The columns of a session that a search needs."""

    number: int
    key: str
    client: str
    relation: str | None
    updated: float
    messages: int


@dataclass(eq=False, slots=True)
class Candidate:
    facts: Facts
    rows: Sequence[Rows]  # For each term. Empty where the session lacks it.


class Found(NamedTuple):
    scope: set[int]  # The sessions that the filters chose,
    messages: int  # and their size.
    allowed: set[int]  # Those that have the strict terms, and are not known to have a `-word`.
    terms: Sequence[Term]  # The query's, with their other spellings.
    holders: Sequence[Holders]  # For each term.
    suspects: Sequence[tuple[Term, Holders]]  # Where a `-word` may be.
    pairs: Sequence[set[int]]  # The rows in which a term is close to the next.
    in_a_row: set[int]  # The rows that have the words just as they were typed.


def find_terms(database: Database, query: Query, where: sessions.Where, cancelled: Cancelled) -> Found:
    [(numbers, messages)] = sessions.values(database, "json_group_array(number), total(messages)", where)
    allowed = scope = set(orjson.loads(numbers))
    source = _Source(database, query, scope, cancelled)
    looked_up = [each for typed in query.terms for each in source.look_up_or_split(typed)]
    terms, holders = [term for term, _ in looked_up], [held for _, held in looked_up]
    for term, held in looked_up:
        if term.strict:
            allowed = allowed.intersection(held)
        else:
            for number in _sessions_of_the_time(database, term, terms, holders):
                held.setdefault(number, {})[rows.row_number(number, 0, rows.TIME)] = AS_TYPED
    suspects = [(term, source.as_typed(term)) for term in query.unwanted if term.needs_check]
    allowed = allowed.difference(*(source.as_typed(term) for term in query.unwanted if not term.needs_check))
    pairs: list[set[int]] = []
    in_a_row: set[int] = set()
    if len(query.words) > 1 and all(term.tokens for term in terms):
        pairs = [set(source.matching([SESSIONS], near)) for near in near_each_other(terms)]
        if allowed.intersection(*holders):
            in_a_row.update(*source.as_typed(Term(" ".join(query.words), takes_prefix=False)).values())
    return Found(scope, messages, allowed, terms, holders, suspects, pairs, in_a_row)


def candidates_of(database: Database, found: Found, others: Iterable[int]) -> list[Candidate]:
    """The sessions that have any term, and these others."""
    numbers = found.allowed & set(others).union(*found.holders) if found.terms else found.allowed
    listed = sessions.values(database, ", ".join(Facts._fields), sessions.among("number", numbers))
    return [Candidate(Facts(*row), [held.get(row[0]) or {} for held in found.holders]) for row in listed]


def _sessions_of_the_time(
    database: Database, term: Term, terms: Sequence[Term], holders: Sequence[Holders]
) -> Iterator[int]:
    """`july`, `july 4th` or `2025` also fits a session of that time, if other words have found it."""
    word = re.sub(r"(?<=\d)(st|nd|rd|th)$", "", term.text.lower())
    words = {other.text.lower() for other in terms}
    if word in MONTHS or (word.isdigit() and (len(word) == 4 or words.intersection(MONTHS))):
        others = sessions.among("number", set().union(*holders))
        for number, updated in sessions.values(database, "number, updated", others):
            ended = time.localtime(updated)
            month = MONTHS[ended.tm_mon - 1]
            if word in (month, str(ended.tm_year)) or (month in words and word == str(ended.tm_mday)):
                yield number


class _Source:
    """The text tables that a query looks in."""

    def __init__(self, database: Database, query: Query, scope: set[int], cancelled: Cancelled) -> None:
        self.database, self.query, self.scope, self.cancelled = database, query, scope, cancelled
        self.tool_files = database.shards if query.reaches_tool_text else []
        self.files = [SESSIONS, *self.tool_files]
        self.vocabulary = Vocabulary(database, self.files)

    def as_typed(self, term: Term) -> Holders:
        if not term.tokens:  # Bare punctuation may be anywhere, until `verify` has looked.
            return {number: {rows.row_number(number, 0, rows.NAME): PART} for number in self.scope}
        return self._by_session({AS_TYPED: self.matching(self.files, term.expression())})

    def look_up_or_split(self, typed: Term) -> list[tuple[Term, Holders]]:
        term, holders = self.look_up(typed)
        pairs = [] if holders else term.character_pairs()
        return [*map(self.look_up, pairs)] or [(term, holders)]

    def look_up(self, term: Term) -> tuple[Term, Holders]:
        """The term with its other spellings, and where any of them is."""
        if not term.tokens:
            return term, self.as_typed(term)
        said = self.matching([SESSIONS], term.expression())
        is_rare = len(said) <= (_RARE_ALONE if len(self.query.terms) == 1 else _RARE_IN_COMPANY)
        term = spelling.with_variants(term, self.vocabulary, compounds=is_rare)
        found = {
            AS_TYPED: said + self.matching(self.tool_files, term.expression()),
            PART: self._as_prefix(term, in_tool_text=is_rare or term.strict),
        }
        self._add_variants(term, found)
        if self.query.corrects and (uses := sum(map(len, found.values()))) <= _BARELY:
            term = spelling.corrected(term, self.vocabulary, uses)
            if term.correction:
                self._add_variants(term, found)
        if len(term.text) >= _LEAST_ID:
            found[AS_TYPED] += self._named(conditions.starts("id", term.text), rows.NAME)
        return term, self._by_session(found)

    def _as_prefix(self, term: Term, in_tool_text: bool) -> list[int]:
        length = _LEAST_PREFIX_IN_TOOL_TEXT if term.has_punctuation else len(term.tokens[-1])
        if not term.takes_prefix:
            return []
        if length < _LEAST_PREFIX:
            return self._named(
                sessions.where("instr(' ' || folded_title, ?)", " " + fold(term.text)), rows.TITLE
            )
        files = self.files if in_tool_text and length >= _LEAST_PREFIX_IN_TOOL_TEXT else [SESSIONS]
        return self.matching(files, f"({term.expression(prefix=True)}) NOT ({term.expression()})")

    def _add_variants(self, term: Term, found: _Matches) -> None:
        for likeness in set(term.variants.values()):
            alike = [variant for variant, own in term.variants.items() if own == likeness]
            found.setdefault(likeness, []).extend(self.matching(self.files, any_of(alike)))

    def _named(self, where: sessions.Where, place: int) -> list[int]:
        return [rows.row_number(n, 0, place) for (n,) in sessions.values(self.database, "number", where)]

    def matching(self, files: Iterable[str], expression: str) -> list[int]:
        found = []
        for file in files:
            if self.cancelled():
                raise Interrupted
            found += matching_rows(self.database, file, expression)
        return found

    def _by_session(self, found: _Matches) -> Holders:
        """Those in the sessions and places that count, each with its best likeness."""
        sorts = {sort for sort, (place, _) in enumerate(rows.SORTS) if place in self.query.places}
        holders: Holders = {}
        for likeness, matched in sorted(found.items(), reverse=True):
            if len(sorts) < len(rows.SORTS):
                matched = [row for row in matched if row & rows.SORT_MASK in sorts]
            matched.sort()
            start = 0
            while start < len(matched):  # A slice for each session, as a common word has many rows in each.
                number = matched[start] >> rows.SESSION_SHIFT
                end = bisect_left(matched, number + 1 << rows.SESSION_SHIFT, start)
                if number in self.scope:
                    own = dict.fromkeys(matched[start:end], likeness)
                    holders[number] = own | holders[number] if number in holders else own
                start = end
        return holders
