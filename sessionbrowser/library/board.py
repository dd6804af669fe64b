"""The sessions that are running now: their state, the limits of their clients, and the way to them."""

import threading
from collections.abc import Iterator

from sessionbrowser.base import dates
from sessionbrowser.index.db import conditions
from sessionbrowser.index.db.exclusion import is_excluded
from sessionbrowser.index.db.sessions import where
from sessionbrowser.library.workspace import Workspace
from sessionbrowser.live.alerts import newly_in_need, show_on_desktop
from sessionbrowser.live.status import Monitor
from sessionbrowser.live.tmux import Tmux
from sessionbrowser.model.status import Limit, Pane, Running, State, Status
from sessionbrowser.repository.store import Store

LOOK_SECONDS = 0.7
_SESSIONS_FOR_LIMITS = 10


class Board:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self._made_up: Status | None = None
        self._latest: Status | None = None  # While someone follows.
        self._monitor: Monitor | None = None
        self._limits: tuple[str, list[Limit]] = ("", [])
        self._lock = threading.Lock()

    def status(self) -> Status:
        """The running sessions, those that need you first, and the usage limits that were recorded."""
        self.workspace.catch_up()
        return self._look(thorough=True)

    def line(self) -> str:
        """The counts alone, which take less time."""
        self.workspace.catch_up()
        return self._look(thorough=True, brief=True).line

    def current(self) -> Status:
        """As of the last refresh, and at no cost while the board is followed."""
        return self._latest or self._look(thorough=True)

    def follow(self, stop: threading.Event) -> Iterator[tuple[Status, list[Running]]]:
        """Each look until `stop` is set, with the sessions that began to need you since the one before.

        It does not refresh: run it beside a watcher that does.
        """
        try:
            while not stop.is_set():
                before, now = self._latest, self._look(thorough=False)
                self._latest = now
                yield now, newly_in_need(before, now) if before else []
                stop.wait(LOOK_SECONDS)
        finally:
            self._latest = None

    def alert(self, needy: list[Running]) -> bool:
        """Send the desktop notices that the settings ask for. Returns whether to ring the bell."""
        if not needy:
            return False
        settings = self.workspace.settings.table("board")
        for each in needy if settings.get("desktop", False) else ():
            what = "needs approval" if each.state is State.NEEDS_APPROVAL else "is waiting for you"
            title = f"{self.workspace.clients[each.session.client].label} {what}"
            notice = (title, each.session.title, self.workspace.environment.variables)
            threading.Thread(target=show_on_desktop, args=notice, daemon=True).start()
        return settings.get("bell", True)

    def go_to(self, pane: Pane) -> list[str] | None:
        """Show a tmux pane. From outside its server, returns the command that attaches to it."""
        return Tmux(self.workspace.environment.variables).go_to(pane)

    def make_up(self) -> None:
        """For the demo, in which nothing runs: show its latest sessions as if they did."""
        from sessionbrowser.demo.board import made_up_status  # Only that command needs it.

        self._made_up = made_up_status(self.workspace.index.select(conditions.USUAL), dates.now())

    def _look(self, *, thorough: bool, brief: bool = False) -> Status:
        workspace, index = self.workspace, self.workspace.index
        if self._made_up or workspace.sent:
            return self._made_up or Status()
        with self._lock:
            stores = [store for store in workspace.stores if str(store.root) not in workspace.foreign_roots]
            if self._monitor is None or self._monitor.index is not index:
                self._monitor = Monitor(workspace.environment, index, stores, workspace.prices.window)
            running, others = self._monitor.look(thorough=thorough, brief=brief)
            if self._limits[0] != (version := index.version()):
                self._limits = version, [limit for store in stores for limit in self._limits_of(store)]
        limits = self._limits[1]
        spent = {limit.client for limit in limits if limit.is_used_up and not limit.name}
        running = [r._replace(out_of_usage=True) if r.session.client in spent else r for r in running]
        others = [other for other in others if not is_excluded(other.folder, index.inputs.excluded)]
        return Status(tuple(sorted(running, key=_place)), tuple(limits), tuple(others))

    def _limits_of(self, store: Store) -> list[Limit]:
        def latest_paths() -> Iterator[str]:
            own = where("client = ? AND root = ?", store.client, str(store.root))
            rows = self.workspace.index.values("path", own, "recent", _SESSIONS_FOR_LIMITS)
            yield from (path for (path,) in rows)

        return store.limits(latest_paths())


def _place(running: Running) -> tuple[int, float, str]:
    """Of those that ask, the one that has asked longest. Of the others, the latest."""
    since = running.since or 0
    order = since if running.state is State.NEEDS_APPROVAL else -since
    return list(State).index(running.state), order, running.session.key
