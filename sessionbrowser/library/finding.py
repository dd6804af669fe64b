"""Listing, searching and reading sessions."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from sessionbrowser.errors import UsageError
from sessionbrowser.index.search.matches import best_hits
from sessionbrowser.index.search.pipeline import Search
from sessionbrowser.index.search.pool import Pool, WholeHistory
from sessionbrowser.index.search.query import Query, parse_query
from sessionbrowser.library.core import LibraryCore, from_one_build
from sessionbrowser.library.filtering import Chooser
from sessionbrowser.model import Kind, Message, Session
from sessionbrowser.model.search import Filters, Hit, Selection

MESSAGE_TYPES = ("user", "assistant", "tool", "all")
MATCHES_SHOWN = 3


class Finding(LibraryCore):
    @from_one_build
    def sessions(
        self, filters: Filters | None = None, *, all: bool = False, limit: int | None = None
    ) -> list[Session]:
        """Last real message first. `all` adds subagents and archived sessions."""
        self._catch_up()

        def listed(sessions: Iterable[Session]) -> list[Session]:
            return [s for s in sessions if all or not (s.archived or s.relation == "subagent")]

        if filters not in (None, Filters()):
            return Chooser(self, filters).choose(listed(self.every_session()))[:limit]
        if limit is not None:  # The newest few are nearly always enough, and load far sooner.
            found = listed(self._annotate_some(self.index.newest(limit * 3)))
            if len(found) >= limit:
                return found[:limit]
        return listed(self.every_session())[:limit]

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
            return hits_among(self._choose(parsed, filters, [self.session(session)]))
        self._catch_up(searchable=True)
        if not parsed.conditions and filters in (None, Filters()):
            version = self.index.version()
            hits = hits_among(WholeHistory(self.index, self._annotated_sessions()))
            if self.index.version() == version:  # Or a session may have got a new number between two steps.
                return hits
        return hits_among(self._choose(parsed, filters, self.every_session()))

    def query_notes(self, query: str) -> list[str]:
        """How a query is read, where that may surprise: a date that is none, say."""
        return parse_query(query).notes

    @from_one_build
    def select(self, query: str = "", filters: Filters | None = None, *, so_far: bool = False) -> Selection:
        """Every session that a query and filters choose, subagents and archived ones included.

        `so_far` goes by the index alone, and does not read the text that it still lacks.
        """
        self._catch_up()
        if not query and filters in (None, Filters()):
            return Selection(self.every_session())
        parsed = parse_query(query)
        chooser = Chooser(self, filters, parsed.conditions)
        chosen = chooser.choose(self.every_session())
        if chooser.since is not None or chooser.until is not None:
            # A request can fall in the range when no message does: a rewound one, or one past midnight.
            numbers = {s.number for s in chosen} | self.index.sessions_with_requests(
                chooser.since, chooser.until
            )
            chosen = chooser.choose((s for s in self.every_session() if s.number in numbers), by_date=False)
        if parsed.words or parsed.unwanted:
            chosen = list(self._full_search(parsed, chosen, so_far=so_far).ranked())
        return Selection(chosen, chooser.since, chooser.until, chooser.models)

    def _choose(self, query: Query, filters: Filters | None, among: Iterable[Session]) -> list[Session]:
        return Chooser(self, filters, query.conditions).choose(among)

    def _full_search(
        self,
        query: Query,
        sessions: Sequence[Session] | Pool,
        case_sensitive: bool = False,
        limit: int | None = None,
        *,
        so_far: bool = False,
    ) -> Search:
        search = Search(self.index, sessions, query, case_sensitive)
        if query.words or query.unwanted:
            if self.auto_refresh and search.looks_in_tool_text:
                self.index_tool_text()
            search.look_in_titles()
            search.look_in_conversation(limit)
            search.look_in_tool_text(limit)
            search.look_for_typos()
            if search.needs_reading and not so_far:
                search.look_in_the_rest()
        return search

    def messages(
        self,
        session: str | Session,
        type: str = "all",
        *,
        offset: int = 0,
        limit: int | None = None,
        rewound: bool = False,
    ) -> Iterator[Message]:
        """A session's messages of one role. `rewound` adds those of abandoned branches."""
        if type not in MESSAGE_TYPES:
            raise UsageError(f"{type!r} is not a type of message. Choose from {', '.join(MESSAGE_TYPES)}.")
        transcript = self.transcript(session)
        positions = transcript.positions(
            [kind for kind in Kind if type in ("all", kind.role)], rewound=rewound
        )
        return transcript.load(positions[offset:][:limit])

    def short_ids(self) -> dict[str, str]:
        """For each id, a prefix that no other has, of at least eight characters that tell it apart."""
        ids = ["", *sorted({session.id for session in self.every_session()}), ""]
        short = {}
        for before, id, after in zip(ids, ids[1:], ids[2:], strict=False):
            shared = max(_shared_start(before, id), _shared_start(id, after))
            least = 8 + max(id.find("_", 0, 6), id.find("-", 0, 6)) + 1  # Past `ses_` or `agent-`.
            short[id] = id[: max(least, shared + 1)]
        return short


def _shared_start(one: str, other: str) -> int:
    pairs = enumerate(zip(one, other, strict=False))
    return next((at for at, (a, b) in pairs if a != b), min(len(one), len(other)))
