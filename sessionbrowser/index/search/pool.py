"""The sessions that a search chooses from, and their names in the form that it looks through."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from functools import cached_property, lru_cache
from itertools import compress

from sessionbrowser.base.text import fold
from sessionbrowser.index.db.lookup import folded_titles, headings_named, headings_numbered
from sessionbrowser.index.index import Index
from sessionbrowser.index.search.terms import Term
from sessionbrowser.model import Session
from sessionbrowser.model.session import Heading, folder_name, tagged_title

_LEAST_ID = 8  # Characters.

_fold_accents = lru_cache(4_096)(fold)  # A filtered search has a new pool for each key.


class Pool:
    """Searches may share one, which spares each key that is typed several passes over all sessions."""

    def __init__(self, sessions: Iterable[Heading | Session]) -> None:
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

    def titled_like(self, term: Term) -> list[Heading | Session]:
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


class WholeHistory(Pool):
    """Every session, for one search. Only those that it comes across are loaded from the index."""

    def __init__(self, index: Index, annotated: Iterable[Session]) -> None:
        """`annotated` are those whose title or tags are not as the index has them."""
        super().__init__(annotated)
        self.only, self._index = None, index
        self._parts: set[str] = set()

    def load(self, numbers: Collection[int] | None = None) -> None:
        lacking = None if numbers is None else [n for n in numbers if n not in self.sessions]
        if lacking != []:
            self._add(self._index.use(lambda database: headings_numbered(database, lacking)))

    def _load_named(self, part: str) -> None:
        if part not in self._parts:
            self._parts.add(part)
            self._add(self._index.use(lambda database: headings_named(database, part)))

    def titles_holding(self, one: str, other: str) -> list[str]:
        stored = self._index.use(lambda database: folded_titles(database, one, other))
        unloaded = [title for number, title in stored.items() if number not in self.sessions]
        return super().titles_holding(one, other) + unloaded

    def _add(self, headings: Iterable[Heading]) -> None:
        for heading in headings:
            self.sessions.setdefault(heading.number, heading)
        for derived in ("_titles", "_folders", "_ids"):
            vars(self).pop(derived, None)
