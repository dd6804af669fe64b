"""The sessions that a search chooses from, and their names in the form that it looks through."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from functools import cached_property, lru_cache
from itertools import compress

from sessionbrowser.base.text import fold
from sessionbrowser.index.search.terms import Term
from sessionbrowser.model import Session
from sessionbrowser.model.session import folder_name, tagged_title

_LEAST_ID = 8  # Characters.

_fold_accents = lru_cache(4_096)(fold)  # A filtered search has a new pool for each key.


class Pool:
    """Searches may share one, which spares each key that is typed several passes over all sessions."""

    def __init__(self, sessions: Iterable[Session]) -> None:
        self.sessions = {session.number: session for session in sessions}
        self.only = next(iter(self.sessions)) if len(self.sessions) == 1 else None

    def prepare(self) -> None:
        _ = self._titles, self._folders, self._ids

    def load(self, numbers: Collection[int] | None = None) -> None:
        """See that `sessions` holds those of these, or of all, that belong to the pool."""

    def _load_named(self, part: str) -> None:
        """The same for those whose folded title, tags, folder or id hold `part`."""

    @cached_property
    def _titles(self) -> list[str]:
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

    def titles_holding(self, one: str, other: str) -> list[str]:
        """Those that hold either, folded and with their tags."""
        return [title for title in self._titles if one in title or other in title]

    def titled_like(self, term: Term) -> list[Session]:
        """Those whose title or tags may hold the term."""
        self._load_named(probe := term.probe)
        return list(compress(self.sessions.values(), [probe in title for title in self._titles]))

    def named_by(self, term: Term) -> list[int]:
        """The numbers of those whose folder's name holds the term, or whose id begins with it."""
        self._load_named(term.probe)
        likely = [path for path, name in self._folders.items() if term.probe in name]
        named = {path for path in likely if term.occurs_in(folder_name(path))}
        may_be_id = len(term.text) >= _LEAST_ID and term.text in self._ids
        return [
            number
            for number, session in (self.sessions.items() if named or may_be_id else ())
            if session.project in named or (may_be_id and session.id.startswith(term.text))
        ]
