"""Searching: every session at once, as a person types, and within one transcript."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from typing import TYPE_CHECKING

from sessionbrowser.base.text import plural
from sessionbrowser.errors import UsageError
from sessionbrowser.index.db import conditions
from sessionbrowser.index.db.database import Interrupted
from sessionbrowser.index.db.sessions import Where, among
from sessionbrowser.index.search.query import Query, parse_query
from sessionbrowser.index.search.terms import Term, spans
from sessionbrowser.index.text.rows import TOOL_OUTPUT
from sessionbrowser.library.filters import Scope, scope, why_no_client
from sessionbrowser.library.search.meaning import Meaning
from sessionbrowser.library.search.results import Results
from sessionbrowser.library.sessions import Catalog
from sessionbrowser.library.workspace import Workspace, from_one_build, never
from sessionbrowser.model import Session, Transcript
from sessionbrowser.model.search import SORTS, Filters, Hit

if TYPE_CHECKING:
    from sessionbrowser.index.search.candidates import Candidate
    from sessionbrowser.index.search.pipeline import Ranked, Result, Search

MATCHES_SHOWN = 3
_UPDATE_SECONDS = 0.25
_FIRST_ROWS = 100  # Of an answer that a fuller one is about to replace.
_ORDERS: dict[str, Callable[[Session], float]] = {
    "recent": lambda session: -session.updated,
    "oldest": lambda session: session.updated,
    "cost": lambda session: -(-1 if (usd := session.cost_with_subagents_usd) is None else usd),
    "tokens": lambda session: -(session.tokens.total if session.tokens else -1),
    "messages": lambda session: -session.messages,
}


class Finder:
    def __init__(self, workspace: Workspace, catalog: Catalog, meaning: Meaning) -> None:
        self.workspace, self.catalog, self.meaning = workspace, catalog, meaning

    @from_one_build
    def search(
        self,
        query: str,
        filters: Filters | None = None,
        *,
        session: str | Session | None = None,
        exact: bool = False,
        case_sensitive: bool = False,
        context: int = 0,
        limit: int | None = None,
        tool_output: bool = True,
        without: str | None = None,
    ) -> list[Hit]:
        """Best first, with three matches each. Within one `session`, all its matches in order.

        `exact` finds only the sessions that have every word as typed, and lists each fork by itself.
        `without` is the whole id of a session to leave out.
        """
        parsed = parse_query(query, exact=exact, case_sensitive=case_sensitive)
        if not tool_output:
            parsed = parsed._replace(places=parsed.places - {TOOL_OUTPUT})
        self._catch_up(parsed)
        where = self._where(parsed, filters) & ~among("id", [without] if without else [])
        if session is None:
            search = self._search(parsed, where)
            ranked = search.ranked(self.meaning.nearest(search))
        else:
            only = conditions.one_of([self.catalog.session(session).key])
            ranked = self._search(parsed, where & only).ranked()
        families = (family.members for family in ranked.families())
        if exact or not parsed.terms:
            families = ([member] for members in families for member in members)
        shown = list(islice(families, limit))
        loaded = ranked.load([member for members in shown for member in members])
        hits = []
        for members in shown:
            if kin := [loaded[member.facts.key] for member in members if member.facts.key in loaded]:
                hit = ranked.hit(kin[0], MATCHES_SHOWN if session is None else None, context)
                hits.append(hit._replace(family=[other.session for other in kin[1:]]))
        return hits

    def query_notes(self, query: str) -> Sequence[str]:
        """How a query is read, where that may surprise: a date that is none, say."""
        return parse_query(query).notes

    def elsewhere(
        self, query: str, filters: Filters | None = None, *, exact: bool = False, case_sensitive: bool = False
    ) -> list[str]:
        """For a search that found nothing: what it finds in other projects, on other dates, or unfiltered."""
        parsed = parse_query(query, exact=exact, case_sensitive=case_sensitive)
        filters, inline = filters or Filters(), parsed.conditions

        def but(name: str) -> Query:
            return parsed._replace(conditions=[condition for condition in inline if condition.name != name])

        def count(wider: Query, wider_filters: Filters) -> int:
            if not parsed.terms or (wider.conditions, wider_filters) == (inline, filters):
                return 0
            search = self._search(wider, self._where(wider, wider_filters))
            return sum(1 for _ in search.ranked().families())

        counts = {
            "in other projects": count(but("project"), filters._replace(project=None)),
            "on other dates": count(but("date"), filters._replace(from_date=None, to_date=None)),
        }
        if not any(counts.values()):
            counts = {"without the filters": count(parsed._replace(conditions=[]), Filters())}
        mistyped = (why_no_client(self.workspace, each.value) for each in inline if each.name == "client")
        return [*filter(None, mistyped)] + [
            f"{plural(found, 'session matches', 'sessions match')} {where}."
            for where, found in counts.items()
            if found
        ]

    @from_one_build
    def select(self, query: str = "", filters: Filters | None = None, *, so_far: bool = False) -> Scope:
        """Every session that the filters choose and that has each word, subagents and archived ones included.

        `so_far` does not wait for tool text to be indexed.
        """
        parsed = parse_query(query)
        self._catch_up(parsed.in_conversation() if so_far else parsed)
        chosen = scope(self.workspace, filters, parsed.conditions)
        if not parsed.has_text:
            return chosen
        found = self._search(parsed, chosen.counted).ranked().with_every_word()
        keys = conditions.one_of(candidate.facts.key for candidate in found)
        return chosen._replace(where=chosen.where & keys, counted=keys)

    def _catch_up(self, query: Query) -> None:
        self.workspace.catch_up()
        if self.workspace.auto_refresh and query.has_text and query.reaches_tool_text:
            self.workspace.index_tool_text()

    def _search(self, query: Query, where: Where, cancelled: Callable[[], bool] = never) -> Search:
        """The pipeline loads with the first word: a list and totals need none of it."""
        from sessionbrowser.index.search.pipeline import Search

        return Search(self.workspace.index, query, where, cancelled)

    def _where(self, query: Query, filters: Filters | None) -> Where:
        return scope(self.workspace, filters, query.conditions).where

    def browse(
        self,
        query: str,
        filters: Filters | None = None,
        *,
        sort: str = "best",
        cancelled: Callable[[], bool] = never,
    ) -> Iterator[Results]:
        """Search as a person types: conversation, then all text, then meaning. Each replaces the last.

        It does not refresh, or wait for what is still being indexed.
        """
        if sort not in SORTS:
            raise UsageError(f"{sort!r} is not a sort order. Choose from {', '.join(SORTS)}.")
        index, parsed = self.workspace.index, parse_query(query)
        where = self._where(parsed, filters)

        def results(
            sessions: Iterable[Session], complete: bool, ranked: Ranked | None, found: Mapping[str, Result]
        ) -> Results:
            ordered = sorted(sessions, key=_ORDERS[sort]) if sort in _ORDERS else list(sessions)
            elsewhere = self.elsewhere(query, filters) if complete and not ordered else []
            return Results(query, ordered, complete, parsed.notes, elsewhere, ranked, found)

        def answers(ranked: Ranked, complete: bool) -> Iterator[Results]:
            found: dict[str, Result] = {}
            waiting: list[Candidate] = []
            due = time.monotonic() + _UPDATE_SECONDS
            for family in islice(ranked.families(), None if complete or sort != "best" else _FIRST_ROWS):
                waiting += family.members
                if time.monotonic() > due:  # Checking text is slow, so show the best meanwhile.
                    found, waiting = found | ranked.load(waiting), []
                    yield results((each.session for each in found.values()), False, ranked, found)
                    due = time.monotonic() + _UPDATE_SECONDS
            found = found | ranked.load(waiting)
            if found or complete:  # An empty list that is about to fill would only flicker.
                yield results((each.session for each in found.values()), complete, ranked, found)

        if not parsed.has_text:
            yield results(index.select(where), True, None, {})
            return
        with suppress(Interrupted):
            if parsed.reaches_tool_text and parsed.terms and not parsed.unwanted:
                yield from answers(self._search(parsed.in_conversation(), where, cancelled).ranked(), False)
            search, by_meaning = self._search(parsed, where, cancelled), self.meaning.applies_to(parsed)
            if by_meaning and not self.meaning.model.is_loaded:  # Words do not wait for that.
                yield from answers(search.ranked(), False)
            if not cancelled():
                yield from answers(search.ranked(self.meaning.nearest(search)), True)

    def find(self, transcript: Transcript, text: str, cancelled: Callable[[], bool] = never) -> Iterator[int]:
        """The positions of the messages that hold `text` at the start of a word, in order."""
        from sessionbrowser.index.search.find import positions

        for term in _as_typed(text):
            session = self.catalog.as_listed(transcript.session)
            found = set(positions(self.workspace.index, session, term, cancelled))
            yield from sorted(position for position in found if position < len(transcript))

    def find_spans(self, text: str) -> Callable[[str], list[tuple[int, int]]]:
        """A function that says where in a clean string `find` would see `text`."""
        terms = _as_typed(text)
        return lambda shown: spans(terms, shown)


def _as_typed(text: str) -> list[Term]:
    wanted = " ".join(text.split())
    return [Term(wanted, strict=True, takes_prefix=wanted[-1].isalnum())] if wanted else []
