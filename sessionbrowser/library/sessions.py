"""Listing sessions, naming one, and reading it."""

from collections.abc import Callable, Iterable, Iterator
from typing import cast

from sessionbrowser.errors import NotFoundError, UsageError
from sessionbrowser.index.db import conditions
from sessionbrowser.index.db.sessions import NOTHING, all_of, neighbouring_ids, where
from sessionbrowser.library.filters import scope
from sessionbrowser.library.workspace import Workspace, from_one_build, never
from sessionbrowser.model import Kind, Message, Session, Transcript
from sessionbrowser.model.search import Filters, Progress
from sessionbrowser.repository.store import Source, Store

MESSAGE_TYPES = ("user", "assistant", "tool", "all")
_FIRST_ROWS = 100


class Catalog:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self._version: str | None = None

    def refresh(
        self, progress: Callable[[Progress], None] | None = None, cancelled: Callable[[], bool] | None = None
    ) -> bool:
        """Take in what changed in the stores, except tool text. Returns whether the list changed."""
        self.workspace.refresh(progress or self.workspace.on_progress, cancelled or never)
        before, self._version = self._version, self.workspace.index.version()
        return self._version != before

    def every_session(self) -> list[Session]:
        """As of the last refresh, last real message first. Where some will do, ask the index for those."""
        return self.workspace.index.select()

    def first_rows(self) -> list[Session]:
        """Enough of a long list to fill a screen, and what is pinned. Nothing of a short one."""
        index = self.workspace.index
        newest = index.select(~conditions.SUBAGENT, limit=_FIRST_ROWS)
        if len(newest) < _FIRST_ROWS:
            return []
        older = ~conditions.one_of(session.key for session in newest)
        return newest + index.select(conditions.in_state("pinned") & older)

    def count(self) -> int:
        return self.workspace.index.count()

    def latest_paths(self, count: int) -> list[str]:
        return [path for (path,) in self.workspace.index.values("path", order="recent", limit=count)]

    def in_use(self, column: str) -> set[str]:
        """Every value of a column, such as `project`, or among their `tags` or `models`."""
        found = (value for (value,) in self.workspace.index.values(f"DISTINCT {column}") if value)
        return {item for value in found for item in (value if isinstance(value, list) else [value])}

    def with_keys(self, keys: Iterable[str]) -> list[Session]:
        return self.workspace.index.select(conditions.one_of(keys))

    def with_id(self, id: str) -> list[Session]:
        return self.workspace.index.select(where("id = ?", id))

    def session_by_key(self, key: str) -> Session | None:
        return next(iter(self.with_keys([key])), None)

    def session(self, id: str | Session) -> Session:
        """The session with this id, unique prefix of an id, or `client:id`. `last` is the latest."""
        if id == "last" and (latest := self._latest()):
            return latest[0]
        return id if isinstance(id, Session) else self._session_named(id)

    def _latest(self) -> list[Session]:
        """A parting `/clear` leaves an empty session, which is not the one that anybody means."""
        self.workspace.catch_up()
        real = conditions.USUAL & ~conditions.in_state("throwaway")
        return self.workspace.index.select(real, limit=1) or self.sessions(limit=1)

    def as_listed(self, session: str | Session) -> Session:
        """As of the last refresh. A `Session` from before it may have an old title, tags or number."""
        found = self.session(session)
        return self.session_by_key(found.key) or found

    @from_one_build
    def _session_named(self, id: str) -> Session:
        self.workspace.catch_up()
        client, colon, name = id.strip().partition(":")
        if not colon or client not in self.workspace.clients:
            client, name = "", id.strip()
        parent, _, name = name.rpartition("/")
        named = conditions.starts("id", name) if name else NOTHING
        if client:
            named &= where("client = ?", client)
        if parent:
            named &= conditions.starts("parent_id", parent)
        found = self.workspace.index.select(named)
        found = [session for session in found if session.id == name] or found
        if not found:
            raise NotFoundError(f"Session not found: {id}")
        if len(found) > 1:
            keys = ", ".join(session.key for session in found[:4]) + ", …" * (len(found) > 4)
            raise NotFoundError(f"{id} could be any of {len(found)} sessions: {keys}")
        return found[0]

    def parent(self, session: str | Session) -> Session | None:
        """The session that this one is a subagent, fork or continuation of, if it is still there."""
        child = self.session(session)
        if not child.parent_id:
            return None
        named = where("client = ? AND id = ?", child.parent_client or child.client, child.parent_id)
        return min(self.workspace.index.select(named), key=lambda s: s.relation == "subagent", default=None)

    def ancestors(self, session: Session) -> list[Session]:
        """Nearest first."""
        line = {session.key: session}
        while (parent := self.parent(session)) and parent.key not in line:
            line[parent.key] = session = parent
        return list(line.values())[1:]

    def children(self, session: str | Session) -> list[Session]:
        """Its subagents, forks and continuations, oldest first."""
        return self.workspace.index.select(conditions.children_of(self.session(session)), "created")

    def subagents(self, session: str | Session, child_id: str | None = None) -> list[Session]:
        """Those that it started, or the one that a call of it names."""
        own = [child for child in self.children(session) if child.relation == "subagent"]
        if child_id is None:
            return own
        # A fork inherits the call, while the subagent stays with the session that made it.
        return [child for child in own if child.id == child_id] or [self.session(child_id)]

    def transcript(self, session: str | Session) -> Transcript:
        """Its messages, which are read only as they are asked for."""
        return self.workspace.index.transcript(self.as_listed(session))

    @from_one_build
    def sessions(
        self, filters: Filters | None = None, *, all: bool = False, limit: int | None = None
    ) -> list[Session]:
        """Last real message first. `all` adds subagents, and archived and hidden sessions."""
        self.workspace.catch_up()
        chosen = scope(self.workspace, filters).where
        return self.workspace.index.select(chosen if all else chosen & conditions.USUAL, limit=limit)

    @from_one_build
    def page(
        self, filters: Filters, words: str, *, archived: bool, subagents: bool, offset: int, limit: int
    ) -> tuple[list[Session], int]:
        """Some of the sessions whose title or tags hold all the words, and how many of them there are."""
        self.workspace.catch_up()
        chosen = all_of([scope(self.workspace, filters).where, *map(conditions.titled, words.split())])
        if not archived:
            chosen &= ~conditions.PUT_AWAY
        if not subagents:
            chosen &= ~conditions.SUBAGENT
        index = self.workspace.index
        return index.select(chosen, limit=offset + limit)[offset:], index.count(chosen)

    def starting_with(self, typed: str, limit: int) -> list[Session]:
        """The newest whose id, or `client:id`, begins so. With nothing typed, no subagents."""
        named = conditions.starts("key" if ":" in typed else "id", typed) if typed else ~conditions.SUBAGENT
        return self.workspace.index.select(named, limit=limit)

    def messages(
        self,
        session: str | Session,
        type: str = "all",
        *,
        offset: int = 0,
        limit: int | None = None,
        rewound: bool = False,
        turns: str | None = None,
    ) -> Iterator[Message]:
        """A session's messages of one role. `rewound` adds those of abandoned branches.

        `turns` is `3`, `2-5` or `4-`.
        """
        if type not in MESSAGE_TYPES:
            raise UsageError(f"{type!r} is not a type of message. Choose from {', '.join(MESSAGE_TYPES)}.")
        transcript = self.transcript(session)
        positions = transcript.positions(
            [kind for kind in Kind if type in ("all", kind.role)], rewound=rewound
        )
        return transcript.load(transcript.within(turns, positions)[offset:][:limit])

    def short_ids(self, sessions: Iterable[Session]) -> dict[str, str]:
        """For each one's id, a prefix that no other has, of at least eight characters that tell it apart."""
        ids, short = [session.id for session in sessions], {}
        for before, id, after in self.workspace.index.use(lambda database: neighbouring_ids(database, ids)):
            shared = max(_shared_start(before, id), _shared_start(id, after))
            least = 8 + max(id.find("_", 0, 6), id.find("-", 0, 6)) + 1  # Past `ses_` or `agent-`.
            short[id] = id[: max(least, shared + 1)]
        return short

    def fresh(self, session: str | Session) -> Session:
        self.refresh()
        return self.as_listed(session)

    def home_of(self, session: Session) -> tuple[Store, Source]:
        """The store in which the client looks for the session."""
        transcript = self.workspace.index.transcript(session)
        return self.workspace.kept.at_home(cast(Store, transcript.store), transcript.source)


def _shared_start(one: str, other: str) -> int:
    pairs = enumerate(zip(one, other, strict=False))
    return next((at for at, (a, b) in pairs if a != b), min(len(one), len(other)))
