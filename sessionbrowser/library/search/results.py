"""What the search box has found so far."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from sessionbrowser.base.text import one_line
from sessionbrowser.model import Session
from sessionbrowser.model.search import Hit, Match

if TYPE_CHECKING:
    from sessionbrowser.index.search.pipeline import Ranked


class Results:
    def __init__(
        self,
        query: str,
        sessions: Sequence[Session],
        notes: Sequence[str],
        elsewhere: Sequence[str],
        ranked: Ranked | None,
        complete: bool,
    ) -> None:
        self.query = query
        self.sessions = sessions  # Subagents and archived ones included. A family's members stand together.
        self.notes = notes  # How the query was read, where that may surprise.
        self.elsewhere = elsewhere  # With no sessions: what wider filters would find.
        self.complete = complete  # False while more places are being looked in.
        self._ranked = ranked
        self._terms = ranked.terms if ranked else []
        self.has_terms = bool(self._terms)  # Whether there are words, not only filters.
        self.corrections: dict[str, str] = {}  # Typed word: the word that was found instead or as well.
        if ranked and any(term.correction for term in self._terms):
            for session in sessions:
                self.corrections |= ranked.corrections(session)

    def missing(self, session: Session) -> list[str]:
        """The query's words that a session lacks."""
        return self._ranked.missing(session) if self._ranked else []

    def _lacking(self, text: str) -> int:
        """How many of the query's words are not in `text`."""
        return sum(not term.occurs_in(text) for term in self._terms)

    def has_every_word(self, text: str) -> bool:
        return not self._lacking(text)

    def best_match(self, session: Session) -> Match | None:
        """The line that best shows why a session was found: under a title with some words, the others."""
        if matches := self.hit(session, limit=1).matches:
            first = matches[0]
            if first.position is not None or self.has_every_word(first.snippet):
                return first
            others = self.hit(session, limit=3).matches[1:]
            return min(others, key=lambda m: self._lacking(f"{first.snippet}\n{m.snippet}"), default=first)
        names = (("project", one_line(session.folder_name)), ("id", one_line(session.id)))
        return next(
            (Match(1, kind, name, found) for kind, name in names if (found := self.spans(name))), None
        )

    def spans(self, text: str) -> list[tuple[int, int]]:
        """Where the query's words are in `text`, which should be clean."""
        return self._ranked.spans(text) if self._ranked else []

    def hit(self, session: Session, limit: int | None = 3) -> Hit:
        """A session's best matches or, with no limit, all of them in order. It reads the store."""
        return self._ranked.hit(session, limit, count=False) if self._ranked else Hit(session)
