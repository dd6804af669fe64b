"""Which sessions of one store are open, and in which processes."""

import os
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from sessionbrowser.base import dates
from sessionbrowser.base.config import Environment, comparable
from sessionbrowser.index.db import conditions
from sessionbrowser.index.db.sessions import Where, among, where
from sessionbrowser.index.index import Index
from sessionbrowser.live.pairs import Candidate, candidate, is_named, pair_up
from sessionbrowser.live.processes import Process, Processes, look_at
from sessionbrowser.live.signals import Signal
from sessionbrowser.model import Session
from sessionbrowser.model.annotations import path_key
from sessionbrowser.repository.activity import CLOCK_SLACK, Sign
from sessionbrowser.repository.store import Store

_MOST_CANDIDATES = 12  # For each process: the latest sessions of its folder.
_SERVED_SECONDS = 3_600  # A turn that has been silent for longer is not taken to be a server's.


class Holding(NamedTuple):
    session: Session
    process: Process | None
    sign: Sign | None = None
    is_certain: bool = True  # That it is this process, and not another in the same folder.
    in_background: bool = False  # No window is known to show it, so it counts only during a turn.


class Holdings:
    """The client's own signs come first, then its hook's signals, then the rule in `pairs`."""

    def __init__(
        self, store: Store, index: Index, processes: Processes, title_of: Callable[[Process], str]
    ) -> None:
        self._title_of = title_of
        self.store, self._index, self._processes = store, index, processes
        self.family: list[Process] = []  # Every process of this client that uses this store.
        self.unpaired: list[Process] = []
        self._is_ours: dict[Process, bool] = {}
        self._candidates: dict[str, Candidate] = {}
        self._before: dict[str, Holding] = {}
        self._ended: dict[str, Session] = {}  # As each was when its process went.

    def find(self, named: Sequence[Process], signals: Sequence[Signal]) -> list[Holding]:
        """`named` are the processes that bear the client's name, or that of an editor that hosts it."""
        self._is_ours = {p: self._is_ours[p] if p in self._is_ours else self._uses_store(p) for p in named}
        self.family = [process for process in named if self._is_ours[process] and process.is_alive]
        signs = [(sign, self._writer_of(sign)) for sign in self.store.status()]
        if not (signs or self.family or self._before):
            self.unpaired = []
            return []
        for key, old in self._before.items():
            if old.process and old.is_certain and not old.process.is_alive:
                self._ended[key] = old.session
        self._before = found = self._find(signs, signals)
        return list(found.values())

    @property
    def windows(self) -> list[Process]:
        """One process for each terminal that shows the client."""
        return [p for p in self.family if not self._is_server(p) and self._window_of(p) is p]

    def _find(
        self, signs: list[tuple[Sign, Process | None]], signals: Sequence[Signal]
    ) -> dict[str, Holding]:
        live = [(sign, process) for sign, process in signs if process or not (sign.pid or sign.lock)]
        sessions = self._with_ids({sign.id for sign, _ in live})
        found = {
            session.key: Holding(session, process, sign, in_background=bool(process and process.is_daemon))
            for sign, process in live
            if (session := sessions.get(sign.id))
        }
        placed = {self._window_of(process).pid for _, process in live if process}
        for holding in self._signalled(signals, placed):
            found.setdefault(holding.session.key, holding)
        windows = [p for p in self.windows if p.pid not in placed]
        # A daemon locks each session that its windows show. A sign without a process is of a crash.
        served = {sign.id for sign, process in live if process and process.is_daemon}
        crashed = {sign.id for sign, _ in signs} - {sign.id for sign, _ in live}
        taken = {holding.session.id for holding in found.values() if not holding.in_background}
        allowed = among("id", served - taken) if served else ~among("id", taken | crashed)
        for holding in self._paired(windows, allowed):
            found[holding.session.key] = holding
        for holding in self._served(allowed):
            found.setdefault(holding.session.key, holding)
        shown = {self._window_of(h.process).pid for h in found.values() if h.process and not h.in_background}
        self.unpaired = [p for p in self.windows if p.pid not in shown]
        return found

    def _uses_store(self, process: Process) -> bool:
        """Not if it is another user's, or has another home or root."""
        if not (folder := process.folder):
            return False
        theirs = Environment(self._processes.variables_of(process), Path(folder))
        roots = {comparable(os.path.realpath(root)) for root in self.store.default_roots(theirs)}
        return comparable(os.path.realpath(self.store.root)) in roots or (
            bool(self.store.project_files) and theirs.home == self.store.environment.home
        )

    def _writer_of(self, sign: Sign) -> Process | None:
        if sign.lock:
            return self._processes.holder_of(sign.lock, self.family)
        process = look_at(sign.pid) if sign.pid else None
        return process if process and process.is_alive and sign.fits(process.started) else None

    def _is_server(self, process: Process) -> bool:
        return process.is_server or process.program in self.store.editors

    def _window_of(self, process: Process) -> Process:
        """A client may start through a wrapper of its own name, or start itself again."""
        parent = next((each for each in self.family if each.pid == process.parent), None)
        is_wrapper = parent and parent.started <= process.started and parent.pid != process.pid
        return self._window_of(parent) if parent and is_wrapper and not process.is_daemon else process

    def _select(self, chosen: Where, limit: int | None = None) -> list[Session]:
        own = where("client = ? AND NOT kept AND machine IS NULL", self.store.client) & ~conditions.SUBAGENT
        return self._index.select(own & chosen, limit=limit)

    def _with_ids(self, ids: Collection[str]) -> dict[str, Session]:
        return {session.id: session for session in self._select(among("id", ids))} if ids else {}

    def _signalled(self, signals: Sequence[Signal], placed: set[int]) -> Iterator[Holding]:
        """A window shows the session of its latest signal. Adds to `placed`."""
        sent = [(signal, process) for signal in signals if (process := self.sender_of(signal))]
        sessions, signed = self._with_ids({signal.id for signal, _ in sent}), set(placed)
        for signal, process in sent:
            window, session = self._window_of(process), sessions.get(signal.id)
            is_shown = not self._is_server(process) and window.pid not in placed
            if session and window.pid not in signed:
                yield Holding(session, window, in_background=not is_shown)
            if is_shown and not self._index.count(where("id = ?", signal.id) & conditions.SUBAGENT):
                placed.add(window.pid)

    def sender_of(self, signal: Signal) -> Process | None:
        senders = (process for pid in signal.pids for process in self.family if process.pid == pid)
        return next((process for process in senders if process.started <= signal.time + CLOCK_SLACK), None)

    def _paired(self, windows: Sequence[Process], allowed: Where) -> Iterator[Holding]:
        by_folders = defaultdict(list)
        for process in windows:
            by_folders[self._folders_of(process)].append(process)
        known, self._candidates = self._candidates, {}
        taken: set[str] = set()
        for folders, processes in by_folders.items():
            words = {word.rpartition("=")[2] for process in processes for word in process.arguments}
            named = self._select(allowed & (among("id", words) | among("path", words))) if words else []
            here = self._select(allowed & among("project_key", folders), _MOST_CANDIDATES * len(processes))
            candidates = []
            for session in here + [session for session in named if session not in here]:
                is_over = session.key in self._ended and self._ended[session.key].updated >= session.updated
                if session.key in taken or (is_over and not any(is_named(session, p) for p in processes)):
                    continue
                old = known.get(session.key)
                self._candidates[session.key] = old if old and old.session == session else candidate(session)
                candidates.append(self._candidates[session.key])
            for process, session, is_certain in pair_up(processes, candidates, self._title_of):
                taken.add(session.key)
                yield Holding(session, process, is_certain=is_certain)

    def _folders_of(self, process: Process) -> frozenset[str]:
        """Where it works, in each spelling that a session may have for it."""
        folder = process.folder
        given = (os.path.join(folder, word.rpartition("=")[2]) for word in process.arguments)
        folders = {folder, *(os.path.normpath(path) for path in given if os.path.isdir(path))}
        if os.path.realpath(typed := process.variables.get("PWD", folder)) == folder:
            folders.add(typed)
        if self.store.project_files:  # It files its sessions at the top of the repository.
            folders |= {str(above) for above in Path(folder).parents if (above / ".git").exists()}
        return frozenset(path_key(path) for each in folders for path in (each, os.path.realpath(each)))

    def _served(self, allowed: Where) -> Iterator[Holding]:
        if servers := [process for process in self.family if self._is_server(process)]:
            oldest = min(servers, key=lambda process: (process.started, process.pid))
            recent = where("updated > ?", max(oldest.started, dates.now() - _SERVED_SECONDS))
            for session in self._select(allowed & recent, _MOST_CANDIDATES):
                if self._ended.get(session.key) != session or oldest.is_daemon:
                    yield Holding(session, oldest, is_certain=len(servers) == 1, in_background=True)
