"""What every part of the library stands on: settings, stores, the index, and naming a session."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Sequence
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Concatenate, ParamSpec, Self, TypeVar

from sessionbrowser.analysis.cost.prices import Prices
from sessionbrowser.base.config import Environment, Settings
from sessionbrowser.errors import NotFoundError, StoreError, UsageError
from sessionbrowser.index.index import Index
from sessionbrowser.model import Client, Session, Transcript
from sessionbrowser.model.search import Progress
from sessionbrowser.repository.registry import find_stores, store_types
from sessionbrowser.repository.store import Store

if TYPE_CHECKING:
    Core = TypeVar("Core", bound="LibraryCore")
    Arguments = ParamSpec("Arguments")
    T = TypeVar("T")


def from_one_build(
    method: Callable[Concatenate[Core, Arguments], T],
) -> Callable[Concatenate[Core, Arguments], T]:
    """Ask again if the index was replaced between two steps: the new one is empty, or numbered anew."""

    @wraps(method)
    def ask(library: Core, /, *arguments: Arguments.args, **options: Arguments.kwargs) -> T:
        for _ in range(3 if library.auto_refresh else 0):
            build = library.index.build()
            try:
                answer = method(library, *arguments, **options)
            except NotFoundError:
                if library.index.build() == build:
                    raise
            else:
                if library.index.build() == build:
                    return answer
        return method(library, *arguments, **options)

    return ask


class LibraryCore:
    is_demo = False

    def __init__(self, environment: Environment | None = None, *, auto_refresh: bool = True) -> None:
        """Every call sees the stores as they are then, unless `auto_refresh` is off.

        A call that is given a `Session` rather than an id takes it as it was listed.
        """
        self.environment = environment or Environment()
        self.auto_refresh = auto_refresh
        self.on_progress: Callable[[Progress], None] = lambda _: None  # Told of long automatic indexing.
        self.plugin_problems: list[str] = []
        self.store_types = store_types(self.plugin_problems)
        self.clients = {name: Client(name, t.label, t.short_label) for name, t in self.store_types.items()}
        self._lock = threading.RLock()
        self._listed: Sequence[Session] | None = None
        self._last_refreshed: Sequence[Session] | tuple[str, list[Session]] | None = None
        self._by_key: dict[str, Session] = {}
        self._configure()

    def _configure(self) -> None:
        environment, file = self.environment, self.environment.config_dir / "config.toml"
        stamp, settings = _stamp(file), Settings.load(file)
        stores = find_stores(self.store_types, environment, settings)
        excluded = _exclusions(settings, environment)
        prices = Prices(settings, environment.cache_dir)
        self.settings, self.stores, self.prices, self._settings_stamp = settings, stores, prices, stamp
        self.index = Index(environment.cache_dir, stores, self._kept_stores, excluded, prices)

    def _kept_stores(self) -> Sequence[Store]:
        """Stores over our copies of sessions."""
        return ()

    def _annotate(self, sessions: list[Session]) -> Sequence[Session]:
        """The sessions with what a person added to them. The same object while neither has changed."""
        return sessions

    def _annotate_some(self, sessions: list[Session]) -> list[Session]:
        """The same for a passing answer."""
        return sessions

    def _annotated_sessions(self) -> list[Session]:
        """Only those to which a person added something."""
        return []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Let go of the index's files. They are opened again if need be."""
        self.index.close()

    def locations(self) -> list[tuple[str, Path]]:
        """Each client and root in which sessions are looked for."""
        return [(store.client, store.root) for store in self.stores]

    def _stores_of(self, client: str) -> list[Store]:
        """The one that the client itself uses comes first."""
        if client not in self.clients:
            raise UsageError(f"{client!r} is not a client. Choose from {', '.join(self.clients)}.")
        if stores := [store for store in self.stores if store.client == client]:
            return stores
        raise StoreError(f"{self.clients[client].label} has no folder for sessions here.")

    def refresh(
        self, progress: Callable[[Progress], None] | None = None, cancelled: Callable[[], bool] | None = None
    ) -> bool:
        """Take in what changed in the stores, except tool text. Returns whether the list changed."""
        self._refresh(progress or self.on_progress, cancelled or _never, searchable=True)
        before, self._last_refreshed = self._last_refreshed, self.every_session()
        if isinstance(before, tuple):
            return before != (self.index.version(), self._annotated_sessions())
        return self._last_refreshed is not before

    def _refresh_unlisted(self) -> None:
        """As `refresh`, but without the memory that the list of every session takes."""
        self._refresh(self.on_progress, _never, searchable=True)
        self._last_refreshed = self.index.version(), self._annotated_sessions()

    def index_tool_text(
        self, progress: Callable[[Progress], None] | None = None, cancelled: Callable[[], bool] | None = None
    ) -> bool:
        """Index the tool input and output that `refresh` left. Returns whether there was any."""
        return self.index.index_tool_text(progress or self.on_progress, cancelled or _never)

    def _catch_up(self, *, searchable: bool = False) -> None:
        if self.auto_refresh:
            self._refresh(self.on_progress, _never, searchable)

    def _refresh(
        self, progress: Callable[[Progress], None], cancelled: Callable[[], bool], searchable: bool
    ) -> None:
        if _stamp(self.settings.file) != self._settings_stamp:
            self._configure()
        self.index.refresh(progress, cancelled, searchable)

    def every_session(self) -> Sequence[Session]:
        """All of them as of the last refresh, last real message first."""
        with self._lock:
            listed = self._annotate(self.index.sessions())
            if listed is not self._listed:
                self._listed, self._by_key = listed, {}
            return listed

    def session_by_key(self, key: str) -> Session | None:
        with self._lock:
            listed = self.every_session()
            self._by_key = self._by_key or {session.key: session for session in listed}
            return self._by_key.get(key)

    def session(self, id: str | Session) -> Session:
        """The session with this id, unique prefix of an id, or `client:id`."""
        return id if isinstance(id, Session) else self._session_named(id)

    def _as_listed(self, session: str | Session) -> Session:
        """As of the last refresh. A `Session` from before it may have an old title, tags or number."""
        found = self.session(session)
        return self.session_by_key(found.key) or found

    @from_one_build
    def _session_named(self, id: str) -> Session:
        self._catch_up()
        client, colon, name = id.strip().partition(":")
        if not colon or client not in self.clients:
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
        return self.index.transcript(self._as_listed(session))

    def running(self) -> set[str]:
        """The keys of the sessions that a client has open now."""
        keys = set()
        for store in self.stores:
            keys |= {f"{store.client}:{id}" for id in store.running()}
        return keys


def _exclusions(settings: Settings, environment: Environment) -> list[str]:
    """Clients record a project's real path, and a person may name it through a symlink."""
    settings.refuse_strays("exclude_projects", like="exclud")  # A slip would show what is to be hidden.
    rules = []
    for rule in settings.strings("exclude_projects"):
        path = environment.path(rule)
        rules += [rule] if rule.startswith("*") else [str(path), os.path.realpath(path)]
    return list(dict.fromkeys(rules))


def _never() -> bool:
    return False


def _stamp(file: Path) -> tuple[int, int] | None:
    try:
        status = os.stat(file)
    except OSError:
        return None
    return status.st_size, status.st_ctime_ns
