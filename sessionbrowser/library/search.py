"""Searching: every session at once, as a person types, and within one transcript."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Iterator, Sequence

from sessionbrowser.errors import UsageError
from sessionbrowser.index.db.catalog import newest_first
from sessionbrowser.index.db.database import Interrupted
from sessionbrowser.index.search.matches import best_hits
from sessionbrowser.index.search.pipeline import Search
from sessionbrowser.index.search.pool import Pool, WholeHistory
from sessionbrowser.index.search.query import Query, Word, parse_query
from sessionbrowser.index.search.snippets import merged_spans
from sessionbrowser.index.search.terms import Term
from sessionbrowser.library.filters import Chooser
from sessionbrowser.library.results import Results
from sessionbrowser.library.sessions import Catalog
from sessionbrowser.library.workspace import Workspace, from_one_build
from sessionbrowser.model import Session, Transcript
from sessionbrowser.model.search import SORTS, Filters, Hit, Selection

MATCHES_SHOWN = 3
_MANY_SESSIONS = 5_000  # From here on, the newest titles are worth showing before all else is searched.
_NEWEST_TITLES = 500
_GLIMPSED = 200  # Most of them may be subagents, which are folded away.
_UPDATE_SECONDS = 0.25
_ORDERS: dict[str, Callable[[Session], float]] = {
    "recent": lambda session: -session.updated,
    "oldest": lambda session: session.updated,
    "cost": lambda session: -(session.cost_usd if session.cost_usd is not None else -1),
    "tokens": lambda session: -(session.tokens.total if session.tokens else -1),
    "messages": lambda session: -session.messages,
}


class Finder:
    def __init__(self, workspace: Workspace, catalog: Catalog) -> None:
        self.workspace, self.catalog = workspace, catalog
        self._pooled: tuple[Sequence[Session], Pool] | None = None

    @from_one_build
    def search(
        self,
        query: str,
        filters: Filters | None = None,
        *,
        session: str | Session | None = None,
        case_sensitive: bool = False,
        context: int = 0,
        limit: int | None = None,
    ) -> list[Hit]:
        """Best first, with three matches each. Within one `session`, all its matches in order."""
        parsed, shown = parse_query(query), MATCHES_SHOWN if session is None else None

        def hits_among(chosen: Sequence[Session] | Pool) -> list[Hit]:
            search = self._full_search(parsed, chosen, case_sensitive, limit if shown else None)
            return best_hits(search, limit, shown, context)

        if session is not None:
            return hits_among(self._choose(parsed, filters, [self.catalog.session(session)]))
        self.workspace.catch_up(searchable=True)
        if not parsed.conditions and filters in (None, Filters()):
            version = self.workspace.index.version()
            hits = hits_among(WholeHistory(self.workspace.index, self.catalog.annotated_sessions()))
            if (
                self.workspace.index.version() == version
            ):  # Or a session may have got a new number between two steps.
                return hits
        return hits_among(self._choose(parsed, filters, self.catalog.every_session()))

    def query_notes(self, query: str) -> list[str]:
        """How a query is read, where that may surprise: a date that is none, say."""
        return parse_query(query).notes

    @from_one_build
    def select(self, query: str = "", filters: Filters | None = None, *, so_far: bool = False) -> Selection:
        """Every session that a query and filters choose, subagents and archived ones included.

        `so_far` goes by the index alone, and does not read the text that it still lacks.
        """
        self.workspace.catch_up()
        if not query and filters in (None, Filters()):
            return Selection(self.catalog.every_session())
        parsed = parse_query(query)
        chooser = Chooser(self.workspace, filters, parsed.conditions)
        chosen = chooser.choose(self.catalog.every_session())
        if chooser.since is not None or chooser.until is not None:
            # A request can fall in the range when no message does: a rewound one, or one past midnight.
            numbers = {s.number for s in chosen} | self.workspace.index.sessions_with_requests(
                chooser.since, chooser.until
            )
            chosen = chooser.choose(
                (s for s in self.catalog.every_session() if s.number in numbers), by_date=False
            )
        if parsed.words or parsed.unwanted:
            chosen = list(self._full_search(parsed, chosen, so_far=so_far).ranked())
        return Selection(chosen, chooser.since, chooser.until, chooser.models)

    def _choose(self, query: Query, filters: Filters | None, among: Iterable[Session]) -> list[Session]:
        return Chooser(self.workspace, filters, query.conditions).choose(among)

    def _full_search(
        self,
        query: Query,
        sessions: Sequence[Session] | Pool,
        case_sensitive: bool = False,
        limit: int | None = None,
        *,
        so_far: bool = False,
    ) -> Search:
        search = Search(self.workspace.index, sessions, query, case_sensitive)
        if query.words or query.unwanted:
            if self.workspace.auto_refresh and search.looks_in_tool_text:
                self.workspace.index_tool_text()
            search.look_in_titles()
            search.look_in_conversation(limit)
            search.look_in_tool_text(limit)
            search.look_for_typos()
            if search.needs_reading and not so_far:
                search.look_in_the_rest()
        return search

    def _pool_of(self, sessions: Sequence[Session]) -> Pool:
        pooled = self._pooled
        if pooled is None or pooled[0] is not sessions:
            pooled = self._pooled = (sessions, Pool(sessions))
        return pooled[1]

    def prepare_browsing(self) -> None:
        """Do now what `browse` would do for the first word that is typed."""
        self._pool_of(self.catalog.every_session()).prepare()

    def glimpse(self) -> Results:
        """Enough of what `browse("")` finds to fill a screen, without waiting for every session to load."""
        found: dict[str, Session] = {}
        # With pins and kin, or the rows would shift when the rest comes.
        added = [
            *self.catalog.annotate(self.workspace.index.newest(_GLIMPSED)),
            *self.catalog.annotated_sessions(),
        ]
        while added := [session for session in added if session.key not in found]:
            found |= {session.key: session for session in added}
            parents = {f"{s.parent_client or s.client}:{s.parent_id}" for s in added if s.parent_id}
            forks = self.workspace.index.forks_of([session.key for session in added])
            added = self.catalog.annotate(self.workspace.index.with_keys(parents - found.keys()) + forks)
        return Results("", newest_first(found.values()), (), None, complete=False)

    def browse(
        self,
        query: str,
        filters: Filters | None = None,
        *,
        sort: str = "best",
        cancelled: Callable[[], bool] | None = None,
    ) -> Iterator[Results]:
        """Search as a person types: the quick places first, each answer replacing the one before.

        It does not refresh or wait for indexing. Tool text that is not indexed yet is read from the stores.
        """
        if sort not in SORTS:
            raise UsageError(f"{sort!r} is not a sort order. Choose from {', '.join(SORTS)}.")
        parsed = None
        chosen = every = self.catalog.every_session()
        if query.strip() or filters not in (None, Filters()):
            parsed = parse_query(query)
            if parsed.conditions or filters not in (None, Filters()):
                chosen = self._choose(parsed, filters, every)

        def results(found: Iterable[Session], search: Search | None, complete: bool = False) -> Results:
            ordered = sorted(found, key=_ORDERS[sort]) if sort in _ORDERS else list(found)
            return Results(query, ordered, parsed.notes if parsed else (), search, complete)

        if not parsed or not (parsed.words or parsed.unwanted):
            yield results(chosen, None, complete=True)
            return
        cancelled = cancelled or (lambda: False)
        shown: list[Session] = []
        try:
            if len(chosen) > _MANY_SESSIONS:
                newest = Search(self.workspace.index, chosen[:_NEWEST_TITLES], parsed)
                newest.look_in_titles()
                if shown := list(newest.ranked()):
                    yield results(shown, newest)
            pool = self._pool_of(every) if chosen is every else chosen
            search = Search(self.workspace.index, pool, parsed, cancelled=cancelled)
            for last in _stages(search):
                found, due = [], time.monotonic() + _UPDATE_SECONDS / 5
                for session in search.ranked():
                    if cancelled():
                        return
                    found.append(session)
                    if time.monotonic() > due:  # Checking text is slow: show the best, above the older hits.
                        numbers = {session.number for session in found}
                        yield results([*found, *(s for s in shown if s.number not in numbers)], search)
                        due = time.monotonic() + _UPDATE_SECONDS
                shown = found
                if found or last:  # An empty list that is about to fill would only flicker.
                    yield results(found, search, complete=last)
        except Interrupted:
            return

    def find(
        self, transcript: Transcript, text: str, cancelled: Callable[[], bool] | None = None
    ) -> Iterator[int]:
        """The positions of the messages that hold `text` at the start of a word, in order."""
        if not (wanted := " ".join(text.split())):
            return
        session = self.catalog.as_listed(transcript.session)
        search = Search(
            self.workspace.index, [session], Query([Word(wanted)]), cancelled=cancelled or (lambda: False)
        )
        try:
            yield from (
                position for position in search.positions(session.number) if position < len(transcript)
            )
        except Interrupted:
            return

    def find_spans(self, text: str) -> Callable[[str], list[tuple[int, int]]]:
        """A function that says where in a clean string `find` would see `text`."""
        wanted = " ".join(text.split())
        terms = [Term(Word(wanted))] if wanted else []
        return lambda shown: merged_spans(terms, shown)


def _stages(search: Search) -> Iterator[bool]:
    """Widen the search step by step. Yields whether that was the last step."""
    search.look_in_titles()
    search.look_in_conversation()
    yield False
    search.look_in_tool_text()
    search.look_for_typos()
    yield not search.needs_reading
    if search.needs_reading:
        search.look_in_the_rest()
        yield True
