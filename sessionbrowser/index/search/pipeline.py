"""One search, for every front end: candidates, rank, verify, and snippets for what is shown."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from sessionbrowser.errors import NotFoundError, StoreError
from sessionbrowser.index.db.database import Cancelled
from sessionbrowser.index.db.sessions import Where, among
from sessionbrowser.index.index import Index
from sessionbrowser.index.search.candidates import Candidate, Facts, Nearest, find_candidates
from sessionbrowser.index.search.query import Query
from sessionbrowser.index.search.rank import Family, Ranking
from sessionbrowser.index.search.snippets import message_matches, title_matches
from sessionbrowser.index.search.terms import CORRECTED, DOUBTFUL
from sessionbrowser.index.search.verify import Verifier
from sessionbrowser.index.text import rows
from sessionbrowser.model import Session
from sessionbrowser.model.search import Hit
from sessionbrowser.repository.transcript import StoredTranscript


class Search:
    def __init__(
        self,
        index: Index,
        query: Query,
        where: Where,
        nearest: Mapping[int, Nearest] | None = None,
        cancelled: Cancelled = lambda: False,
    ) -> None:
        """`nearest` is what a search by meaning found, by session."""
        self.query, self._index = query, index
        self._found = index.use(lambda db: find_candidates(db, query, where, nearest or {}, cancelled))
        self.terms = self._found.terms
        self._ranking = Ranking(query, self._found)
        self._verifier = Verifier(query, self._found, self._transcript, cancelled)
        self._candidates = {own.facts.key: own for own in self._found.candidates.values()}

    def families(self) -> Iterator[Family]:
        """The results, best first. Take only as many as are needed, as some queries read the stores."""
        return self._ranking.without_weak_tail(self._verified())

    def with_every_word(self) -> list[Candidate]:
        return [member for family in self._verified() for member in family.members if all(member.rows)]

    def _verified(self) -> Iterator[Family]:
        return self._verifier.verified(self._ranking.families(), self._ranking)

    def sessions(self, candidates: Sequence[Candidate]) -> list[Session]:
        """By key, as a session that was read again meanwhile has a new number."""
        keys = [candidate.facts.key for candidate in candidates]
        loaded = {session.key: session for session in self._index.select(among("key", keys), order=None)}
        return [loaded[key] for key in keys if key in loaded]

    def missing(self, session: Session) -> list[str]:
        """The query's words that a session lacks."""
        return [term.text for term, held in zip(self.terms, self._rows(session), strict=False) if not held]

    def corrections(self, session: Session) -> dict[str, str]:
        """For each word that a session has only as corrected: what it has."""
        return {
            term.text: term.correction
            for term, held in zip(self.terms, self._rows(session), strict=False)
            if term.correction and max(held.values(), default=0) in (CORRECTED, DOUBTFUL)
        }

    def _rows(self, session: Session) -> Sequence[Mapping[int, float]]:
        candidate = self._candidates.get(session.key)
        return candidate.rows if candidate else ()

    def hit(self, session: Session, limit: int | None, context: int = 0, *, count: bool = True) -> Hit:
        """With a limit, the best matches; with none, all of them in the transcript's order.

        Without `count`, `more_matches` may include some that differ in case or punctuation.
        """
        candidate = self._candidates.get(session.key)
        if candidate is None or not self.terms:
            return Hit(session)
        if count:
            pairs = zip(self.terms, candidate.rows, strict=True)
            confirmed = [
                self._verifier.confirmed(t, candidate.facts, held, thorough=True) for t, held in pairs
            ]
            candidate = replace(candidate, rows=confirmed)
        matches = title_matches(session, self.terms) if rows.TITLE in self.query.places else []
        more = 0
        if scores := self._ranking.message_scores(candidate):
            room = None if limit is None else limit - len(matches)
            with suppress(NotFoundError, StoreError):  # It went or changed since the refresh.
                transcript = self._index.transcript(session)
                others, more = message_matches(transcript, candidate, scores, self.terms, room, context)
                matches += others
        return Hit(session, matches, more, self.corrections(session), self.missing(session))

    def _transcript(self, facts: Facts) -> StoredTranscript | None:
        with suppress(NotFoundError):
            for session in self._index.select(among("key", [facts.key]), order=None):
                return self._index.transcript(session)
        return None
