"""Step two: the sessions that may match, and the rows in which each has each term."""

import time
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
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
        found.pairs = [set(source.matching(SESSIONS, near)) for near in near_each_other(found.terms)]
        if found.allowed.intersection(*found.holders):
            phrase = Term(" ".join(query.words), takes_prefix=False)
            found.in_a_row.update(*source.as_typed(phrase).values())
    return found


def _add_times(database: Database, found: Found, term: Term, holders: Holders) -> None:
    """`july` or `2025` also fits a session of that time, if other words have found it."""
    word = term.text.lower()
    if word in MONTHS or (word.isdigit() and len(word) == 4):
        others = sessions.among("number", set().union(*found.holders))
        for number, updated in sessions.values(database, "number, updated", others):
            ended = time.localtime(updated)
            if word in (MONTHS[ended.tm_mon - 1], str(ended.tm_year)):
                holders.setdefault(number, {})[rows.row_number(number, 0, rows.TIME)] = AS_TYPED


class _Matches(NamedTuple):
    """Rows that are equally like a term."""

    likeness: float
    rows: list[int]  # Ascending.


class _Source:
    """The text tables that a query looks in."""

    def __init__(self, database: Database, query: Query, scope: set[int], cancelled: Cancelled) -> None:
        self.database, self.query, self.scope, self.cancelled = database, query, scope, cancelled
        self.tool_files = list(database.shards) if query.reaches_tool_text else []
        self.files = [SESSIONS, *self.tool_files]
        self.vocabulary = Vocabulary(database, self.files)

    def as_typed(self, term: Term) -> Holders:
        if not term.tokens:  # Bare punctuation may be anywhere, until `verify` has looked.
            return {number: {rows.row_number(number, 0, rows.NAME): PART} for number in self.scope}
        return self._by_session(self._ask(self.files, term.expression(), AS_TYPED))

    def look_up(self, term: Term) -> tuple[Term, Holders]:
        """The term with its other spellings, and where any of them is."""
        if not term.tokens:
            return term, self.as_typed(term)
        found = self._ask(self.files, term.expression(), AS_TYPED)
        is_rare = len(found[0].rows) <= (_RARE_ALONE if len(self.query.terms) == 1 else _RARE_IN_COMPANY)
        term = spelling.with_variants(term, self.vocabulary, compounds=is_rare)
        found += [*self._as_prefix(term, in_tool_text=is_rare or term.strict), *self._as_variants(term)]
        uses = sum(len(matches.rows) for matches in found)
        if self.query.corrects and uses <= _BARELY:
            term = spelling.corrected(term, self.vocabulary, uses)
            if term.correction:
                found += self._as_variants(term)
        if len(term.text) >= _LEAST_ID:
            found.append(self._named(conditions.starts("id", term.text), rows.NAME, AS_TYPED))
        return term, self._by_session(found)

    def _as_prefix(self, term: Term, in_tool_text: bool) -> list[_Matches]:
        length = _LEAST_PREFIX_IN_TOOL_TEXT if term.has_punctuation else len(term.tokens[-1])
        if not term.takes_prefix:
            return []
        if length < _LEAST_PREFIX:
            begun = sessions.where("instr(' ' || folded_title, ?)", " " + fold(term.text))
            return [self._named(begun, rows.TITLE, PART)]
        files = self.files if in_tool_text and length >= _LEAST_PREFIX_IN_TOOL_TEXT else [SESSIONS]
        return self._ask(files, f"({term.expression(prefix=True)}) NOT ({term.expression()})", PART)

    def _as_variants(self, term: Term) -> Iterator[_Matches]:
        for likeness in set(term.variants.values()):
            alike = [variant for variant, own in term.variants.items() if own == likeness]
            yield from self._ask(self.files, any_of(alike), likeness)

    def _named(self, where: sessions.Where, place: int, likeness: float) -> _Matches:
        named = sorted(sessions.values(self.database, "number", where))
        return _Matches(likeness, [rows.row_number(number, 0, place) for (number,) in named])

    def _ask(self, files: Iterable[str], expression: str, likeness: float) -> list[_Matches]:
        return [_Matches(likeness, self.matching(file, expression)) for file in files]

    def matching(self, file: str, expression: str) -> list[int]:
        if self.cancelled():
            raise Interrupted
        return matching_rows(self.database, file, expression)

    def _by_session(self, found: Iterable[_Matches]) -> Holders:
        """Those in the sessions and places that count, each with its best likeness."""
        sorts = {sort for sort, (place, _) in enumerate(rows.SORTS) if place in self.query.places}
        holders: Holders = {}
        for likeness, matched in sorted(found, key=lambda matches: matches.likeness):
            if len(sorts) < len(rows.SORTS):
                matched = [row for row in matched if row & rows.SORT_MASK in sorts]
            start = 0
            while start < len(matched):  # A slice for each session, as a common word has many rows in each.
                number = matched[start] >> rows.SESSION_SHIFT
                end = bisect_left(matched, number + 1 << rows.SESSION_SHIFT, start)
                if number in holders:
                    holders[number].update(dict.fromkeys(matched[start:end], likeness))
                elif number in self.scope:
                    holders[number] = dict.fromkeys(matched[start:end], likeness)
                start = end
        return holders
