"""Listing sessions, naming one, and reading it."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from sessionbrowser.errors import NotFoundError, UsageError
from sessionbrowser.library.filters import Chooser
from sessionbrowser.library.workspace import Workspace, from_one_build, never
from sessionbrowser.model import Kind, Message, Session, Transcript
from sessionbrowser.model.search import Filters, Progress
from sessionbrowser.repository.store import Source, Store
from sessionbrowser.userdata import notes

MESSAGE_TYPES = ("user", "assistant", "tool", "all")


class Catalog:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self._lock = threading.RLock()
        self._listed: Sequence[Session] | None = None
        self._last_refreshed: Sequence[Session] | tuple[str, list[Session]] | None = None
        self._by_key: dict[str, Session] = {}
        self._last_annotated: tuple[list[Session], Mapping[str, notes.Note], Sequence[Session]] | None = None

    def refresh(
        self, progress: Callable[[Progress], None] | None = None, cancelled: Callable[[], bool] | None = None
    ) -> bool:
        """Take in what changed in the stores, except tool text. Returns whether the list changed."""
        self.workspace.refresh(progress or self.workspace.on_progress, cancelled or never, searchable=True)
        before, self._last_refreshed = self._last_refreshed, self.every_session()
        if isinstance(before, tuple):
            return before != (self.workspace.index.version(), self.annotated_sessions())
        return self._last_refreshed is not before

    def refresh_unlisted(self) -> None:
        """As `refresh`, but without the memory that the list of every session takes."""
        self.workspace.refresh(self.workspace.on_progress, never, searchable=True)
        self._last_refreshed = self.workspace.index.version(), self.annotated_sessions()

    def every_session(self) -> Sequence[Session]:
        """All of them as of the last refresh, last real message first."""
        with self._lock:
            listed = self._annotate(self.workspace.index.sessions())
            if listed is not self._listed:
                self._listed, self._by_key = listed, {}
            return listed

    def latest_paths(self, count: int) -> list[str]:
        return [session.path for session in (self._listed or ())[:count]]

    def session_by_key(self, key: str) -> Session | None:
        with self._lock:
            listed = self.every_session()
            self._by_key = self._by_key or {session.key: session for session in listed}
            return self._by_key.get(key)

    def session(self, id: str | Session) -> Session:
        """The session with this id, unique prefix of an id, or `client:id`. `last` is the latest."""
        if id == "last" and (latest := self.sessions(limit=1)):
            return latest[0]
        return id if isinstance(id, Session) else self._session_named(id)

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
        found = [
            session
            for session in self.every_session()
            if name
            and session.id.startswith(name)
            and client in ("", session.client)
            and (not parent or (session.parent_id or "").startswith(parent))
        ]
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
        client = child.parent_client or child.client
        nested = (s for s in self.every_session() if s.id == child.parent_id and s.client == client)
        return self.session_by_key(f"{client}:{child.parent_id}") or next(nested, None)

    def children(self, session: str | Session) -> list[Session]:
        """Its subagents, forks and continuations, oldest first."""
        parent = self.session(session)
        found = [
            child
            for child in self.every_session()
            if child.parent_id == parent.id and (child.parent_client or child.client) == parent.client
        ]
        return sorted(found, key=lambda child: (child.created, child.id))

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
        """Last real message first. `all` adds subagents and archived sessions."""
        self.workspace.catch_up()

        def listed(sessions: Iterable[Session]) -> list[Session]:
            return [s for s in sessions if all or not (s.archived or s.relation == "subagent")]

        if filters not in (None, Filters()):
            return Chooser(self.workspace, filters).choose(listed(self.every_session()))[:limit]
        if limit is not None:  # The newest few are nearly always enough, and load far sooner.
            found = listed(self.annotate(self.workspace.index.newest(limit * 3)))
            if len(found) >= limit:
                return found[:limit]
        return listed(self.every_session())[:limit]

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

    def short_ids(self) -> dict[str, str]:
        """For each id, a prefix that no other has, of at least eight characters that tell it apart."""
        ids = ["", *sorted({session.id for session in self.every_session()}), ""]
        short = {}
        for before, id, after in zip(ids, ids[1:], ids[2:], strict=False):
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
        return self.workspace.kept.at_home(transcript.store, transcript.source)

    def _annotate(self, sessions: list[Session]) -> Sequence[Session]:
        current, last = self.workspace.notes.current(), self._last_annotated
        if not current:
            return sessions
        if last is None or last[0] is not sessions or last[1] is not current:
            last = self._last_annotated = (sessions, current, _with_notes(sessions, current))
        return last[2]

    def annotate(self, sessions: list[Session]) -> list[Session]:
        with self._lock:
            return _with_notes(sessions, self.workspace.notes.current())

    def annotated_sessions(self) -> list[Session]:
        with self._lock:
            current = self.workspace.notes.current()
        return _with_notes(self.workspace.index.with_keys(current), current)


def _with_notes(sessions: list[Session], by_key: Mapping[str, notes.Note]) -> list[Session]:
    return [note.applied_to(s) if (note := by_key.get(s.key)) else s for s in sessions]


def _shared_start(one: str, other: str) -> int:
    pairs = enumerate(zip(one, other, strict=False))
    return next((at for at, (a, b) in pairs if a != b), min(len(one), len(other)))
