"""Searching: every session at once, as a person types, and within one transcript."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Iterator, Sequence

from sessionbrowser.errors import UsageError
from sessionbrowser.index.db import conditions
from sessionbrowser.index.db.database import Interrupted
from sessionbrowser.index.db.sessions import EVERYTHING
from sessionbrowser.index.search.matches import best_hits
from sessionbrowser.index.search.pipeline import Search
from sessionbrowser.index.search.pool import Pool
from sessionbrowser.index.search.query import Query, Word, parse_query
from sessionbrowser.index.search.snippets import merged_spans
from sessionbrowser.index.search.terms import Term
from sessionbrowser.library.filters import scope
from sessionbrowser.library.results import Results
from sessionbrowser.library.sessions import Catalog
from sessionbrowser.library.workspace import Workspace, from_one_build
from sessionbrowser.model import Session, Transcript
from sessionbrowser.model.search import SORTS, Filters, Hit, Selection

MATCHES_SHOWN = 3
_MANY_SESSIONS = 5_000  # From here on, the newest titles are worth showing before all else is searched.
_NEWEST_TITLES = 500
_UPDATE_SECONDS = 0.25
_ORDERS: dict[str, Callable[[Session], float]] = {
    "recent": lambda session: -session.updated,
    "oldest": lambda session: session.updated,
    "cost": lambda session: -(-1 if (usd := session.cost_with_subagents_usd) is None else usd),
    "tokens": lambda session: -(session.tokens.total if session.tokens else -1),
    "messages": lambda session: -session.messages,
}


class Finder:
    def __init__(self, workspace: Workspace, catalog: Catalog) -> None:
        self.workspace, self.catalog = workspace, catalog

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
            only = conditions.one_of([self.catalog.session(session).key])
        else:
            only = EVERYTHING
            self.workspace.catch_up()
        return hits_among(
            self.workspace.index.select(scope(self.workspace, filters, parsed.conditions).where & only)
        )

    def query_notes(self, query: str) -> list[str]:
        """How a query is read, where that may surprise: a date that is none, say."""
        return parse_query(query).notes

    @from_one_build
    def select(self, query: str = "", filters: Filters | None = None, *, so_far: bool = False) -> Selection:
        """Every session that a query and filters choose, subagents and archived ones included.

        `so_far` goes by the index alone, and does not read the text that it still lacks.
        """
        self.workspace.catch_up()
        parsed = parse_query(query)
        chooser = scope(self.workspace, filters, parsed.conditions)
        chosen = self.workspace.index.select(chooser.counted)
        if parsed.words or parsed.unwanted:
            chosen = list(self._full_search(parsed, chosen, so_far=so_far).ranked())
        return Selection(chosen, chooser.since, chooser.until, chooser.models)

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

    def prepare_browsing(self) -> None:
        """Do now what `browse` would do for the first word that is typed."""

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
        parsed = parse_query(query)
        chosen = self.workspace.index.select(scope(self.workspace, filters, parsed.conditions).where)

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
            search = Search(self.workspace.index, chosen, parsed, cancelled=cancelled)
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
