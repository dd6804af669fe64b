"""What the search box has found so far."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from sessionbrowser.base.text import one_line
from sessionbrowser.index.search.terms import Term
from sessionbrowser.model import Session
from sessionbrowser.model.search import Hit, Match

if TYPE_CHECKING:
    from sessionbrowser.index.search.pipeline import Ranked, Result


@dataclass(eq=False)
class Results:
    query: str
    sessions: Sequence[Session]  # Subagents and archived ones included. A family's members stand together.
    complete: bool  # False while more places are being looked in.
    notes: Sequence[str] = ()  # How the query was read, where that may surprise.
    elsewhere: Sequence[str] = ()  # With no sessions: what wider filters would find.
    _ranked: Ranked | None = None
    _found: Mapping[str, Result] = field(default_factory=dict)

    @property
    def _terms(self) -> Sequence[Term]:
        return self._ranked.terms if self._ranked else ()

    @property
    def has_terms(self) -> bool:
        """Whether there are words, not only filters."""
        return bool(self._terms)

    @cached_property
    def corrections(self) -> dict[str, str]:
        """By typed word: the word that was found instead or as well."""
        if not (self._ranked and any(term.correction for term in self._terms)):
            return {}
        each = (self._ranked.corrections(result.candidate) for result in self._found.values())
        return {typed: word for own in each for typed, word in own.items()}

    def missing(self, session: Session) -> list[str]:
        """The query's words that a session lacks."""
        result = self._found.get(session.key)
        return self._ranked.missing(result.candidate) if self._ranked and result else []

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
        result = self._found.get(session.key)
        return self._ranked.hit(result, limit, count=False) if self._ranked and result else Hit(session)
