"""One search, for every front end: candidates, rank, verify, and snippets for what is shown."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from sessionbrowser.errors import NotFoundError, StoreError
from sessionbrowser.index.db.database import Cancelled, Interrupted
from sessionbrowser.index.db.sessions import Where, among
from sessionbrowser.index.index import Index
from sessionbrowser.index.search.candidates import Candidate, Facts, candidates_of, find_terms
from sessionbrowser.index.search.meaning import RELATED, Nearest
from sessionbrowser.index.search.query import Query
from sessionbrowser.index.search.rank import Family, rank, without_weak_tail
from sessionbrowser.index.search.scores import Scorer
from sessionbrowser.index.search.snippets import message_matches, title_matches
from sessionbrowser.index.search.terms import CORRECTED, DOUBTFUL, spans
from sessionbrowser.index.search.verify import Verifier
from sessionbrowser.index.text import rows
from sessionbrowser.model import Session
from sessionbrowser.model.search import Hit
from sessionbrowser.repository.transcript import StoredTranscript

_NEARLY_ALL = 0.75
_CARRIED_ON = Where("relation != 'subagent' AND parent_key IS NOT NULL")


class Result(NamedTuple):
    session: Session
    candidate: Candidate


class Search:
    """A query, looked up in the index."""

    def __init__(
        self, index: Index, query: Query, where: Where, cancelled: Cancelled = lambda: False
    ) -> None:
        self.index, self.query, self.cancelled = index, query, cancelled
        self.found = index.use(lambda database: find_terms(database, query, where, cancelled))
        self.verifier = Verifier(self.found, query.places, self._transcript, cancelled)

    def ranked(self, nearest: Mapping[int, Nearest] | None = None) -> "Ranked":
        """By its words, and by `nearest`: what a search by meaning found in each session."""
        return Ranked(self, nearest or {})

    def gist(self) -> str:
        """The query without words that nearly every conversation has, which would blur what it means."""
        found = self.found
        usual = {
            term.text
            for term, holders in zip(found.terms, found.holders, strict=True)
            if sum(map(rows.any_said, holders.values())) > _NEARLY_ALL * len(found.scope) + 2
        }
        return " ".join(w for w in self.query.words if w not in usual or len(usual) == len(found.terms))

    def _transcript(self, facts: Facts) -> StoredTranscript | None:
        with suppress(NotFoundError):
            for session in self.index.select(among("key", [facts.key]), order=None):
                return self.index.transcript(session)
        return None


class Ranked:
    """The results of a search. Take only as many as are needed, as some queries read the stores."""

    def __init__(self, search: Search, nearest: Mapping[int, Nearest]) -> None:
        self._search, self.terms = search, search.found.terms
        related = [number for number, own in nearest.items() if own.similarity >= RELATED]
        candidates = search.index.use(lambda database: candidates_of(database, search.found, related))
        if search.cancelled():  # The first letters of a word find nearly every session.
            raise Interrupted
        origins = dict(search.index.values("key, parent_key", _CARRIED_ON))
        self._scorer = Scorer(search.query, search.found, candidates, nearest)
        self._families = rank(candidates, origins, self._scorer)

    def families(self) -> Iterator[Family]:
        """Best first."""
        return without_weak_tail(self._verified(), self.terms, self._scorer)

    def with_every_word(self) -> list[Candidate]:
        return [member for family in self._verified() for member in family.members if all(member.rows)]

    def _verified(self) -> Iterator[Family]:
        return self._search.verifier.verified(self._families, self._scorer)

    def load(self, candidates: Sequence[Candidate]) -> dict[str, Result]:
        """With their sessions, in order. By key, as one that is read again gets a new number."""
        by_key = {candidate.facts.key: candidate for candidate in candidates}
        listed = {session.key: session for session in self._search.index.select(among("key", by_key), None)}
        return {key: Result(listed[key], candidate) for key, candidate in by_key.items() if key in listed}

    def spans(self, text: str) -> list[tuple[int, int]]:
        return spans(self.terms, text)

    def missing(self, candidate: Candidate) -> list[str]:
        """The query's words that it lacks."""
        return [term.text for term, held in zip(self.terms, candidate.rows, strict=True) if not held]

    def corrections(self, candidate: Candidate) -> dict[str, str]:
        """For each word that it has only as corrected: what it has."""
        return {
            term.text: term.correction
            for term, held in zip(self.terms, candidate.rows, strict=True)
            if term.correction and max(held.values(), default=0) in (CORRECTED, DOUBTFUL)
        }

    def hit(self, result: Result, limit: int | None, context: int = 0, *, count: bool = True) -> Hit:
        """With a limit, the best matches; with none, all of them in the transcript's order.

        Without `count`, `more_matches` may include some that differ in case or punctuation.
        """
        session, candidate = result
        if not self.terms:
            return Hit(session)
        if count:
            candidate = self._search.verifier.checked(candidate, thorough=True)
        matches = title_matches(session, self.terms) if rows.TITLE in self._search.query.places else []
        more = 0
        if scores := self._scorer.message_scores(candidate):
            room, related = limit and limit - len(matches), self._scorer.related_passage(candidate)
            with suppress(NotFoundError, StoreError):  # It went or changed since the refresh.
                transcript = self._search.index.transcript(session)
                others, more = message_matches(
                    transcript, self.terms, candidate, scores, related, room, context
                )
                matches += others
        return Hit(session, matches, more, self.corrections(result.candidate), self.missing(result.candidate))
