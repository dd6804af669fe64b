"""Step two: the sessions that may match, and the rows in which each has each term."""

import time
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple
from weakref import WeakKeyDictionary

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
    id: str
    client: str
    parent_key: str | None
    relation: str | None
    updated: float
    messages: int
    title: str
    folded_title: str  # With the tags.
    folded_project: str | None


@dataclass(slots=True, eq=False)
class Candidate:
    facts: Facts
    rows: Sequence[Rows]  # For each term. Empty where the session lacks it.


@dataclass
class Found:
    scope: dict[int, Facts]  # Every session that the filters chose, by number.
    terms: list[Term]  # The query's, with their other spellings.
    holders: list[Holders]  # For each term.
    allowed: set[int]  # The sessions that have the strict terms, and are not known to have a `-word`.
    suspects: list[tuple[Term, Holders]] = field(default_factory=list)  # Where a `-word` may be.
    pairs: list[set[int]] = field(default_factory=list)  # The rows in which a term is close to the next.
    in_a_row: set[int] = field(default_factory=set)  # The rows that have the words just as they were typed.

    def candidates(self, others: Iterable[int] = ()) -> list[Candidate]:
        """The sessions that have any term, and these others."""
        numbers = self.allowed & set(others).union(*self.holders) if self.terms else self.allowed
        return [Candidate(self.scope[n], [held.get(n) or {} for held in self.holders]) for n in numbers]


_last_scope: WeakKeyDictionary[Database, tuple[object, dict[int, Facts]]] = WeakKeyDictionary()


def find_candidates(database: Database, query: Query, where: sessions.Where, cancelled: Cancelled) -> Found:
    scope = _scope(database, where)
    source = _Source(database, query, scope, cancelled)
    looked_up: list[tuple[Term, Holders]] = []
    for typed in query.terms:
        term, holders = source.look_up(typed)
        pairs = [] if holders else term.character_pairs()
        looked_up += map(source.look_up, pairs) if pairs else [(term, holders)]
    found = Found(scope, [term for term, _ in looked_up], [held for _, held in looked_up], set(scope))
    for term, holders in looked_up:
        if term.strict:
            found.allowed &= holders.keys()
        else:
            _add_times(found, term, holders)
    for term in query.unwanted:
        if term.needs_check:
            found.suspects.append((term, source.as_typed(term)))
        else:
            found.allowed -= source.as_typed(term).keys()
    if len(query.words) > 1 and all(term.tokens for term in found.terms):
        found.pairs = [set(source.matching(SESSIONS, near)) for near in near_each_other(found.terms)]
        if found.allowed.intersection(*found.holders):
            phrase = Term(" ".join(query.words), takes_prefix=False)
            found.in_a_row.update(*source.as_typed(phrase).values())
    return found


def _scope(database: Database, where: sessions.Where) -> dict[int, Facts]:
    """As a person types, each key asks about the same sessions."""
    asked = database.meta("revision"), database.meta("writes"), where
    last, scope = _last_scope.get(database, (None, {}))
    if last != asked:
        scope = {row[0]: Facts(*row) for row in sessions.values(database, ", ".join(Facts._fields), where)}
        _last_scope[database] = asked, scope
    return scope


def _add_times(found: Found, term: Term, holders: Holders) -> None:
    """`july` or `2025` also fits a session of that time, if other words have found it."""
    word = term.text.lower()
    if word in MONTHS or (word.isdigit() and len(word) == 4):
        for number in set().union(*found.holders):
            ended = time.localtime(found.scope[number].updated)
            if word in (MONTHS[ended.tm_mon - 1], str(ended.tm_year)):
                holders.setdefault(number, {})[rows.row_number(number, 0, rows.TIME)] = AS_TYPED


class _Matches(NamedTuple):
    """Rows that are equally like a term."""

    likeness: float
    rows: list[int]  # Ascending.


class _Source:
    """The titles and text tables that a query looks in."""

    def __init__(
        self, database: Database, query: Query, scope: dict[int, Facts], cancelled: Cancelled
    ) -> None:
        self.database, self.query, self.scope, self.cancelled = database, query, scope, cancelled
        self.tool_files = list(database.shards) if query.reaches_tool_text else []
        self.files = [SESSIONS, *self.tool_files]
        self.vocabulary = Vocabulary(database, self.files, [facts.folded_title for facts in scope.values()])

    def as_typed(self, term: Term) -> Holders:
        if not term.tokens:  # Bare punctuation may be anywhere, until `verify` has looked.
            return {number: {rows.row_number(number, 0, rows.NAME): PART} for number in self.scope}
        return self._by_session([*self._ask(self.files, term.expression(), AS_TYPED), *self._in_titles(term)])

    def look_up(self, term: Term) -> tuple[Term, Holders]:
        """The term with its other spellings, and where any of them is."""
        if not term.tokens:
            return term, self.as_typed(term)
        found = self._ask(self.files, term.expression(), AS_TYPED)
        is_rare = len(found[0].rows) <= (_RARE_ALONE if len(self.query.terms) == 1 else _RARE_IN_COMPANY)
        term = spelling.with_variants(term, self.vocabulary, compounds=is_rare)
        found += [*self._as_prefix(term, in_tool_text=is_rare or term.strict), *self._as_variants(term)]
        uses = sum(len(matches.rows) for matches in found)
        found += [*self._in_titles(term), *self._in_names(term)]
        if self.query.corrects and uses <= _BARELY:
            term = spelling.corrected(term, self.vocabulary, uses or sum(len(m.rows) for m in found))
            if term.correction:
                found += [*self._as_variants(term), *self._in_titles(term)]
        return term, self._by_session(found)

    def _as_prefix(self, term: Term, in_tool_text: bool) -> list[_Matches]:
        length = _LEAST_PREFIX_IN_TOOL_TEXT if term.has_punctuation else len(term.tokens[-1])
        if not term.takes_prefix or length < _LEAST_PREFIX:
            return []
        files = self.files if in_tool_text and length >= _LEAST_PREFIX_IN_TOOL_TEXT else [SESSIONS]
        return self._ask(files, f"({term.expression(prefix=True)}) NOT ({term.expression()})", PART)

    def _as_variants(self, term: Term) -> Iterator[_Matches]:
        for likeness in set(term.variants.values()):
            alike = [variant for variant, own in term.variants.items() if own == likeness]
            yield from self._ask(self.files, any_of(alike), likeness)

    def _in_titles(self, term: Term) -> Iterator[_Matches]:
        every = self.scope.values()
        for number in {
            facts.number for probe in term.probes for facts in every if probe in facts.folded_title
        }:
            facts = self.scope[number]
            # The title as written has the case and the humps, and the folded one has the tags.
            text = facts.title if term.case_sensitive else f"{facts.title}\n{facts.folded_title}"
            if likeness := term.likeness_in(text):
                yield _Matches(likeness, [rows.row_number(facts.number, 0, rows.TITLE)])

    def _in_names(self, term: Term) -> Iterator[_Matches]:
        """In the name of a session's folder, or at the start of its id."""
        every = self.scope.values()
        folders = set(filter(term.occurs_in, {facts.folded_project or "" for facts in every}))
        numbers = {facts.number for facts in every if facts.folded_project in folders} if folders else set()
        if len(term.text) >= _LEAST_ID:
            by_id = sessions.values(self.database, "number", conditions.starts("id", term.text))
            numbers |= {number for (number,) in by_id if number in self.scope}
        for number in numbers:
            yield _Matches(AS_TYPED, [rows.row_number(number, 0, rows.NAME)])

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
