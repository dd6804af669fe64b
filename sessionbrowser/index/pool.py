"""The sessions that a search chooses from, and their names in the form that it looks through."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from itertools import compress

from sessionbrowser.index.terms import Term
from sessionbrowser.model import Session
from sessionbrowser.model.session import Heading, folder_name
from sessionbrowser.text import fold

_LEAST_ID = 8  # Characters.

_fold_accents = lru_cache(4_096)(fold)  # A filtered search has a new pool for each key.


def tagged_title(session: Heading | Session) -> str:
    return " ".join((session.title, *session.tags))


class Pool:
    """Searches may share one, which spares each key that is typed several passes over all sessions."""

    def __init__(self, sessions: Iterable[Heading | Session]) -> None:
        self.sessions = {session.number: session for session in sessions}

    def prepare(self) -> None:
        _ = self.titles, self._folders, self._ids

    @cached_property
    def titles(self) -> list[str]:
        """Folded, in the order of `sessions`."""
        titles = [tagged_title(s) if s.tags else s.title for s in self.sessions.values()]
        return [title.lower() if title.isascii() else _fold_accents(title) for title in titles]

    @cached_property
    def _folders(self) -> dict[str | None, str]:
        """The folded name of each project."""
        return {path: fold(folder_name(path)) for path in {s.project for s in self.sessions.values()}}

    @cached_property
    def _ids(self) -> str:
        return " ".join([session.id for session in self.sessions.values()])

    def titled_like(self, term: Term) -> Iterator[Heading | Session]:
        """Those whose title or tags may hold the term."""
        probe = term.probe
        return compress(self.sessions.values(), [probe in title for title in self.titles])

    def named_by(self, term: Term) -> list[int]:
        """The numbers of those whose folder's name holds the term, or whose id begins with it."""
        likely = [path for path, name in self._folders.items() if term.probe in name]
        named = {path for path in likely if term.occurs_in(folder_name(path))}
        may_be_id = len(term.text) >= _LEAST_ID and term.text in self._ids
        return [
            number
            for number, session in (self.sessions.items() if named or may_be_id else ())
            if session.project in named or (may_be_id and session.id.startswith(term.text))
        ]
