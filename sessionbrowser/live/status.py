"""The state of each running session, from the best witness that there is."""

import re
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from sessionbrowser.base.config import Environment
from sessionbrowser.errors import SessionBrowserError
from sessionbrowser.index.db import conditions
from sessionbrowser.index.db.sessions import where
from sessionbrowser.index.index import Index
from sessionbrowser.live.endings import Ending, ending_of
from sessionbrowser.live.holdings import Holding, Holdings
from sessionbrowser.live.processes import Process, Processes
from sessionbrowser.live.signals import Signal, Signals
from sessionbrowser.live.tmux import ListedPane, Tmux, socket_in
from sessionbrowser.model import Session
from sessionbrowser.model.status import Context, OpenClient, Running, State
from sessionbrowser.model.tools.summary import command_of
from sessionbrowser.repository.activity import CLOCK_SLACK, Activity
from sessionbrowser.repository.store import Store

_QUICK_CALL_SECONDS = 2  # Most calls that need no approval are over by then.
_LONGEST_SILENCE_SECONDS = 600  # Of a model. After that, a turn may have ended without a record.
_RESTART_SECONDS = 5
_REVISION = "number, (SELECT revision FROM outlines WHERE outlines.number = sessions.number)"
# One that is dated at the session's start stands for a total.
_LATEST_REQUEST = """SELECT input + cache_read + cache_write, model FROM requests
    WHERE session = ? AND time > ? AND input + cache_read + cache_write ORDER BY time DESC, 1 DESC LIMIT 1"""


class _Verdict(NamedTuple):
    state: State
    since: float | None


class Monitor:
    """It remembers what it has read, so that a look at sessions at rest costs next to nothing."""

    def __init__(
        self,
        environment: Environment,
        index: Index,
        stores: Sequence[Store],
        window_of: Callable[[str], int | None],
    ) -> None:
        self.index, self._window_of = index, window_of
        self._processes, self._signals = Processes(), Signals(environment.cache_dir)
        self._tmux = Tmux(environment.variables)
        self._holdings = [Holdings(store, index, self._processes, self._title_of) for store in stores]
        self._endings: dict[str, tuple[object, Ending]] = {}
        self._panes: dict[str, tuple[float, list[ListedPane]]] = {}
        self._began = 0.0

    def look(self, *, thorough: bool, brief: bool) -> tuple[list[Running], list[OpenClient]]:
        """As of the index's last refresh. `brief` leaves out what each is doing, and its context."""
        self._began = time.time()
        self._processes.update(thorough=thorough)
        by_name: dict[str, list[Process]] = defaultdict(list)
        for process in self._processes:
            by_name[process.program].append(process)
        running: dict[str, Running] = {}
        others: dict[int, OpenClient] = {}
        for holdings in self._holdings:
            store = holdings.store
            names = filter(None, (store.program, *store.editors))
            named = [process for name in names for process in by_name[name]]
            received = self._signals.received() if named else []
            signals = [each for each in received if each.client == store.client]
            with suppress(SessionBrowserError, OSError):  # One client's trouble must not hide the rest.
                for each in self._running_in(holdings, holdings.find(named, signals), signals, brief):
                    running.setdefault(each.session.key, each)
            others |= {p.pid: OpenClient(store.client, p.pid, p.folder) for p in holdings.unpaired}
        paired = {each.pid for each in running.values()}
        return list(running.values()), [other for pid, other in others.items() if pid not in paired]

    def _running_in(
        self, holdings: Holdings, found: list[Holding], signals: list[Signal], brief: bool
    ) -> Iterator[Running]:
        store = holdings.store
        signals = [signal for signal in signals if signal.state and holdings.sender_of(signal)]
        for holding in found:
            session, process = holding.session, holding.process if holding.is_certain else None
            ending = self._ending(store, session)
            if holding.in_background and not ending.in_turn:
                continue
            listed = self._pane_of(process) if process and not holding.in_background else None
            helpers = self._busy_subagents(store, session, ending)
            ids = (session.id, *helpers)
            signal = next((signal for signal in signals if signal.id in ids), None)
            current = helpers.get(signal.id if signal else "") or next(iter(helpers.values()), ending)
            state, since = self._verdict(holdings, holding, ending, current, listed, signal)
            is_asking = signal is not None and state is State.NEEDS_APPROVAL
            can_be_seen = holdings.unpaired or (is_asking and holdings.windows)
            if state is not State.WORKING and _is_with_daemon(holding) and not can_be_seen:
                continue
            if brief:
                yield Running(session, state, since)
                continue
            detail = ending.said if state is State.WAITING and not ending.asks_a_question else current.doing
            context, pane = self._context(store, session, ending), listed.pane if listed else None
            pid = process.pid if process else None
            yield Running(session, state, since, detail, context, pid, pane, ending.out_of_usage)

    def _verdict(
        self,
        holdings: Holdings,
        holding: Holding,
        ending: Ending,
        current: Ending,
        listed: ListedPane | None,
        signal: Signal | None,
    ) -> _Verdict:
        """`current` is the ending of the subagent that is at work, if one is."""
        store, sign, process = holdings.store, holding.sign, holding.process
        called = current.call_time or current.time
        times = {State.WAITING: ending.time, State.WORKING: ending.turn_began}

        def verdict(state: State) -> _Verdict:
            return _Verdict(state, times.get(state, called))

        if sign and sign.state:
            return _Verdict(sign.state, sign.since or verdict(sign.state).since)
        shown = listed if listed and process and listed.terminal == process.terminal else None
        titled = next((s for mark, s in store.titles.items() if shown and re.match(mark, shown.title)), None)
        if titled is State.WORKING and not ending.in_turn and State.WAITING not in store.titles.values():
            titled = None  # A mere spinner also turns for work after the turn, such as making a title.
        if current.asks_a_question and ending.in_turn:
            return verdict(State.WAITING)
        if titled in (State.NEEDS_APPROVAL, State.WORKING):
            return verdict(titled)
        command = command_of(current.call.input) if current.call else ""
        has_begun = bool(command) and self._processes.runs(
            command, (called or 0) - CLOCK_SLACK, [*holdings.family, *filter(None, [process])]
        )
        if signal and signal.state and ending.in_turn and not titled:
            is_over = has_begun or signal.time < (current.call_time or 0) or not current.call
            if store.signals_answers or not is_over:
                return (
                    _Verdict(signal.state, signal.time) if signal.state.needs_you else verdict(signal.state)
                )
        if process and (ending.time or 0) < process.started - _RESTART_SECONDS:
            return _Verdict(State.WAITING, process.started)  # Whatever it was doing ended with the last run.
        if titled or ending.in_turn is False:
            return verdict(State.WAITING)
        silence = self._began - (current.time or 0)
        if current.may_ask and not has_begun:
            asking = store.approval_screen
            if shown and asking and re.search(asking, self._tmux.screen(shown.pane)):
                return verdict(State.NEEDS_APPROVAL)
            return verdict(State.WORKING if silence < _QUICK_CALL_SECONDS else State.UNKNOWN)
        is_lost = ending.in_turn is None or (not current.call and silence > _LONGEST_SILENCE_SECONDS)
        return verdict(State.UNKNOWN if is_lost else State.WORKING)

    def _ending(self, store: Store, session: Session) -> Ending:
        version = self.index.values(_REVISION, where("key = ?", session.key))
        known = self._endings.get(session.key)
        if known and known[0] == version and known[1].in_turn is not None:
            return known[1]
        try:
            transcript, activity = self.index.transcript(session), Activity()
            with suppress(OSError, SessionBrowserError):
                activity = store.activity(transcript.source)
        except SessionBrowserError:  # It has just gone.
            return Ending(None, None)
        self._endings[session.key] = version, ending_of(transcript, activity)
        return self._endings[session.key][1]

    def _busy_subagents(self, store: Store, session: Session, ending: Ending) -> dict[str, Ending]:
        """Those of this turn that are in a call, by id. It is theirs that a person may be asked about."""
        if ending.may_ask or not (ending.in_turn and ending.call):
            return {}
        recent = where("updated >= ?", ending.turn_began or 0) & conditions.SUBAGENT
        children = self.index.select(conditions.children_of(session) & recent, limit=8)
        endings = {child.id: self._ending(store, child) for child in children}
        return {id: each for id, each in endings.items() if each.call and each.in_turn}

    def _context(self, store: Store, session: Session, ending: Ending) -> Context | None:
        rows = self.index.use(
            lambda database: database.rows(_LATEST_REQUEST, session.number, session.created)
        )
        if not rows or store.sums_requests:
            return None
        used, model = rows[0]
        published = None if ending.window else self._window_of(model)
        return Context(used, ending.window or (published if published and published >= used else None))

    def _title_of(self, process: Process) -> str:
        listed = self._pane_of(process)
        return listed.title if listed and listed.terminal == process.terminal else ""

    def _pane_of(self, process: Process) -> ListedPane | None:
        """A title changes only when its terminal is written to, so tmux is not asked while all is still."""
        if not (socket := socket_in(self._processes.variables_of(process))):
            return None
        asked, panes = self._panes.get(socket, (0.0, []))
        if asked < min(self._began, max(process.terminal_used or 0, process.started + CLOCK_SLACK)):
            self._panes[socket] = self._began, (panes := self._tmux.panes(socket))
        line = {process.pid, *(each.pid for each in self._processes.ancestors(process))}
        return next((listed for listed in panes if listed.pid in line), None)


def _is_with_daemon(holding: Holding) -> bool:
    """A daemon keeps a session whose window was closed or killed, and nobody can answer it there."""
    return bool(holding.in_background and holding.process and holding.process.is_daemon)
