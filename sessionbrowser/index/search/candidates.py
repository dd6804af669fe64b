"""Step two: the sessions that may match, and the rows in which each has each term."""

import re
import time
from bisect import bisect_left
from collections.abc import Iterable, Sequence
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


class Candidate:
    def __init__(self, facts: Facts, rows: Sequence[Rows]) -> None:
        self.facts = facts
        self.rows = rows  # For each term. Empty where the session lacks it.


class Found:
    def __init__(self, scope: set[int], messages: int, looked_up: Sequence[tuple[Term, Holders]]) -> None:
        self.scope, self.messages = scope, messages  # The sessions that the filters chose, and their size.
        self.terms = [term for term, _ in looked_up]  # The query's, with their other spellings.
        self.holders = [holders for _, holders in looked_up]
        self.allowed = scope  # The sessions that have the strict terms, and are not known to have a `-word`.
        self.suspects: list[tuple[Term, Holders]] = []  # Where a `-word` may be.
        self.pairs: list[set[int]] = []  # The rows in which a term is close to the next.
        self.in_a_row: set[int] = set()  # The rows that have the words just as they were typed.

    def candidates(self, database: Database, others: Iterable[int]) -> list[Candidate]:
        """The sessions that have any term, and these others."""
        numbers = self.allowed & set(others).union(*self.holders) if self.terms else self.allowed
        listed = sessions.values(database, ", ".join(Facts._fields), sessions.among("number", numbers))
        return [Candidate(Facts(*row), [held.get(row[0]) or {} for held in self.holders]) for row in listed]


def find_candidates(database: Database, query: Query, where: sessions.Where, cancelled: Cancelled) -> Found:
    [(numbers, messages)] = sessions.values(database, "json_group_array(number), total(messages)", where)
    scope = set(orjson.loads(numbers))
    source = _Source(database, query, scope, cancelled)
    looked_up: list[tuple[Term, Holders]] = []
    for typed in query.terms:
        term, holders = source.look_up(typed)
        pairs = [] if holders else term.character_pairs()
        looked_up += map(source.look_up, pairs) if pairs else [(term, holders)]
    found = Found(scope, messages, looked_up)
    for term, holders in looked_up:
        if term.strict:
            found.allowed = found.allowed.intersection(holders)
        else:
            _add_times(database, found, term, holders)
    for term in query.unwanted:
        if term.needs_check:
            found.suspects.append((term, source.as_typed(term)))
        else:
            found.allowed = found.allowed.difference(source.as_typed(term))
    if len(query.words) > 1 and all(term.tokens for term in found.terms):
        found.pairs = [set(source.matching([SESSIONS], near)) for near in near_each_other(found.terms)]
        if found.allowed.intersection(*found.holders):
            phrase = Term(" ".join(query.words), takes_prefix=False)
            found.in_a_row.update(*source.as_typed(phrase).values())
    return found


def _add_times(database: Database, found: Found, term: Term, holders: Holders) -> None:
    """`july`, `july 4th` or `2025` also fits a session of that time, if other words have found it."""
    word = re.sub(r"(?<=\d)(st|nd|rd|th)$", "", term.text.lower())
    words = {other.text.lower() for other in found.terms}
    if word in MONTHS or (word.isdigit() and (len(word) == 4 or words.intersection(MONTHS))):
        others = sessions.among("number", set().union(*found.holders))
        for number, updated in sessions.values(database, "number, updated", others):
            ended = time.localtime(updated)
            month = MONTHS[ended.tm_mon - 1]
            if word in (month, str(ended.tm_year)) or (month in words and word == str(ended.tm_mday)):
                holders.setdefault(number, {})[rows.row_number(number, 0, rows.TIME)] = AS_TYPED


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
