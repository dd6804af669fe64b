"""Step two: the sessions that may match, and the rows in which each has each term."""

import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from sessionbrowser.index.db import sessions
from sessionbrowser.index.db.database import SESSIONS, Cancelled, Database, Interrupted
from sessionbrowser.index.search import spelling
from sessionbrowser.index.search.english import MONTHS
from sessionbrowser.index.search.lookup import Vocabulary, matching_rows
from sessionbrowser.index.search.query import Query
from sessionbrowser.index.search.terms import AS_TYPED, PART, Term, any_of, near_each_other
from sessionbrowser.index.text import rows

Rows = dict[int, float]  # By row: how like the term its match is.

_BARELY = 2  # Messages. A word in no more than these may itself be a typo that someone made.
_COMMON = 1_000  # Messages. The longer words around so common a word are slow to find, and add nothing.
_FEW_TERMS = 4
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
    folded_project: str


class Nearest(NamedTuple):
    """The passage of a session that is most like the query in meaning."""

    similarity: float
    row: int
    start: int  # In the row's text.


@dataclass(slots=True)
class Candidate:
    facts: Facts
    rows: list[Rows]  # For each term. Empty where the session lacks it.
    nearest: Nearest | None = None


@dataclass
class Found:
    terms: list[Term]  # The query's, with their other spellings.
    scope: dict[int, Facts]  # Every session that the filters chose, by number.
    candidates: dict[int, Candidate] = field(default_factory=dict)
    suspects: list[tuple[Term, dict[int, Rows]]] = field(default_factory=list)  # Where a `-word` may be.
    pairs: list[set[int]] = field(default_factory=list)  # The rows in which a term is close to the next.
    in_a_row: set[int] = field(default_factory=set)  # The rows that have the words just as they were typed.

    def has_strict_terms(self, candidate: Candidate) -> bool:
        return all(held or not term.strict for term, held in zip(self.terms, candidate.rows, strict=True))


def find_candidates(
    database: Database,
    query: Query,
    where: sessions.Where,
    nearest: Mapping[int, Nearest],
    cancelled: Cancelled,
) -> Found:
    scope = {row[0]: Facts(*row) for row in sessions.values(database, ", ".join(Facts._fields), where)}
    source = _Source(database, query, scope, cancelled)
    looked_up = [source.look_up(term) for term in query.terms]
    found = Found([term for term, _ in looked_up], scope)
    held = [source.by_session(term, term_rows) for term, term_rows in looked_up]

    numbers = (set(nearest).union(*held) if held else set(scope)) & scope.keys()
    for term, holders in zip(found.terms, held, strict=True):
        if term.strict:
            numbers &= holders.keys()
    for term in query.unwanted:
        holders = source.by_session(term, source.as_typed(term, source.files))
        if term.needs_check:
            found.suspects.append((term, holders))
        else:
            numbers -= holders.keys()
    for number in numbers:
        own = [holders.get(number) or {} for holders in held]
        found.candidates[number] = Candidate(scope[number], own, nearest.get(number))

    _add_times(found)
    if len(query.words) > 1 and all(term.tokens for term in found.terms):
        found.pairs = [set(source.matching([SESSIONS], near)) for near in near_each_other(found.terms)]
        if set.intersection(*(set(term_rows) for _, term_rows in looked_up)):
            phrase = Term(" ".join(query.words), takes_prefix=False)
            found.in_a_row = set(source.as_typed(phrase, source.files))
    return found


def _add_times(found: Found) -> None:
    """`july` or `2025` also fits a session of that time, if other words have found it."""
    for number, term in enumerate(found.terms):
        word = term.text.lower()
        if not term.strict and (word in MONTHS or (word.isdigit() and len(word) == 4)):
            for candidate in found.candidates.values():
                ended = time.localtime(candidate.facts.updated)
                if word in (MONTHS[ended.tm_mon - 1], str(ended.tm_year)):
                    candidate.rows[number][rows.row_number(candidate.facts.number, 0, rows.TIME)] = AS_TYPED


class _Source:
    """The titles and text tables that a query looks in."""

    def __init__(
        self, database: Database, query: Query, scope: dict[int, Facts], cancelled: Cancelled
    ) -> None:
        self.database, self.query, self.scope, self.cancelled = database, query, scope, cancelled
        self.tool_files = list(database.shards) if query.reaches_tool_text else []
        self.files = [SESSIONS, *self.tool_files]
        self.vocabulary = Vocabulary(database, self.files, [facts.folded_title for facts in scope.values()])

    def look_up(self, term: Term) -> tuple[Term, Rows]:
        if not term.tokens:
            return term, {}
        said = self.matching([SESSIONS], term.expression())
        is_rare = len(said) <= (_COMMON if len(self.query.terms) <= _FEW_TERMS else _BARELY)
        term = spelling.with_variants(term, self.vocabulary, compounds=is_rare)
        found = self._as_prefix(term, in_tool_text=is_rare or term.strict) | self._as_variants(term)
        found |= dict.fromkeys(said, AS_TYPED) | self.as_typed(term, self.tool_files)
        uses = sum(rows.place_of(row) != rows.TITLE for row in found) if len(found) <= _BARELY + 1 else None
        if self.query.corrects and uses is not None and uses <= _BARELY:
            term = spelling.corrected(term, self.vocabulary, uses or len(found))
            if term.correction:
                found = self._as_variants(term) | dict(self._in_names(term)) | found
        return term, found

    def as_typed(self, term: Term, files: Sequence[str]) -> Rows:
        found = dict.fromkeys(self.matching(files, term.expression()) if term.tokens else (), AS_TYPED)
        found.update(self._in_names(term))
        return found

    def _as_prefix(self, term: Term, in_tool_text: bool) -> Rows:
        length = _LEAST_PREFIX_IN_TOOL_TEXT if term.has_punctuation else len(term.tokens[-1])
        if not term.takes_prefix or length < _LEAST_PREFIX:
            return {}
        files = self.files if in_tool_text and length >= _LEAST_PREFIX_IN_TOOL_TEXT else [SESSIONS]
        return dict.fromkeys(self.matching(files, term.expression(prefix=True)), PART)

    def _as_variants(self, term: Term) -> Rows:
        found: Rows = {}
        for likeness in sorted(set(term.variants.values())):
            alike = [variant for variant, own in term.variants.items() if own == likeness]
            found |= dict.fromkeys(self.matching(self.files, any_of(alike)), likeness)
        return found

    def _in_names(self, term: Term) -> Iterator[tuple[int, float]]:
        """Rows that stand for a session's title and tags, or its folder and id."""
        every = self.scope.values()
        for facts in {facts for probe in term.probes for facts in every if probe in facts.folded_title}:
            # The title as written has the case and the humps, and the folded one has the tags.
            text = facts.title if term.case_sensitive else f"{facts.title}\n{facts.folded_title}"
            if likeness := max((likeness for _, _, likeness in term.matches(text)), default=0):
                yield rows.row_number(facts.number, 0, rows.TITLE), likeness
        if term in self.query.unwanted or term.correction:
            return
        folders = set(filter(term.occurs_in, {facts.folded_project or "" for facts in every}))
        may_be_id = len(term.text) >= _LEAST_ID
        for facts in every if folders or may_be_id else ():
            if facts.folded_project in folders or (may_be_id and facts.id.startswith(term.text)):
                yield rows.row_number(facts.number, 0, rows.NAME), AS_TYPED

    def matching(self, files: Iterable[str], expression: str) -> list[int]:
        if self.cancelled():
            raise Interrupted
        return matching_rows(self.database, files, expression)

    def by_session(self, term: Term, found: Rows) -> dict[int, Rows]:
        """Those in the places that count. Bare punctuation may be anywhere, until `verify` has looked."""
        grouped: dict[int, Rows] = {}
        if not term.tokens:
            return {number: {rows.row_number(number, 0, rows.NAME): PART} for number in self.scope}
        wanted = {sort for sort in range(rows.SORT_MASK + 1) if rows.place_of(sort) in self.query.places}
        for row, likeness in found.items():
            if row & rows.SORT_MASK in wanted:
                grouped.setdefault(row >> rows.SESSION_SHIFT, {})[row] = likeness
        return {number: own for number, own in grouped.items() if number in self.scope}
