"""What the search box has found so far."""

from __future__ import annotations

from collections.abc import Sequence

from sessionbrowser.base.text import one_line
from sessionbrowser.index.search.matches import make_hit
from sessionbrowser.index.search.pipeline import Search
from sessionbrowser.index.search.snippets import merged_spans
from sessionbrowser.model import Session
from sessionbrowser.model.search import Hit, Match


class Results:
    def __init__(
        self,
        query: str,
        sessions: Sequence[Session],
        notes: Sequence[str],
        search: Search | None,
        complete: bool,
    ) -> None:
        self.query = query
        self.sessions = sessions  # Subagents and archived sessions included.
        self.notes = notes  # How the query was read, where that may surprise.
        self.complete = complete  # False while more places are being looked in.
        self.has_terms = bool(search and search.wanted)  # Whether there are words, not only filters.
        self.corrections: dict[str, str] = {}  # Typed word: the word that was found instead or as well.
        self._search = search
        for evidence in search.wanted if search else ():
            by_typo = (s.number for s in sessions if evidence.corrections and s.number not in evidence.sure)
            if other := next(filter(None, map(evidence.correction_in, by_typo)), None):
                self.corrections[evidence.term.text] = other.term.text

    @property
    def words_are_apart(self) -> bool:
        """Whether sessions were found, and none of them has the words in a row."""
        typed = self.query.split()
        repeats = len(set(typed)) < len(typed)  # A word is looked for once, so such a row never is.
        if not (self._search and self.sessions and self.complete) or self.corrections or repeats:
            return False
        return self._search.lacks_phrase(self.sessions)

    def _lacking(self, text: str) -> int:
        """How many of the query's words are not in `text`."""
        wanted = self._search.wanted if self._search else ()
        return sum(not any(e.term.occurs_in(text) for e in (own, *own.corrections)) for own in wanted)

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
            (Match(1, kind, name, spans) for kind, name in names if (spans := self.spans(name))), None
        )

    def spans(self, text: str) -> list[tuple[int, int]]:
        """Where the query's words are in `text`, which should be clean."""
        if not self._search:
            return []
        return merged_spans((e.term for own in self._search.wanted for e in (own, *own.corrections)), text)

    def hit(self, session: Session, limit: int | None = 3, context: int = 0) -> Hit:
        """A session's best matches or, with no limit, all of them in order. It reads the store."""
        if not self._search:
            return Hit(session)
        return make_hit(self._search, session, limit, context)
