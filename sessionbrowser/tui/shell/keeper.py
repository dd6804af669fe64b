"""The offer to keep sessions, and keeping them in the background once it is taken up."""

import threading
from collections.abc import Sequence

from textual.content import Content

from sessionbrowser.base.text import plural
from sessionbrowser.errors import SessionBrowserError, UserDataError, cause
from sessionbrowser.library import Library
from sessionbrowser.model import Session
from sessionbrowser.model.copies import KeepReport
from sessionbrowser.tui.shell.actions import ACTIONS
from sessionbrowser.tui.shell.background import tell
from sessionbrowser.tui.shell.host import Host
from sessionbrowser.tui.shell.indexer import Crashed

REST_SECONDS = 60.0  # Between two runs. A live session changes every second, and expires after weeks.


def who_deletes(library: Library, clients: Sequence[str]) -> str:
    labels = " and ".join(library.clients[name].label for name in clients)
    return f"{labels} delete{'s' * (len(clients) == 1)}"


def keep_and_tell(app: Host, sessions: Sequence[Session]) -> None:
    """It blocks, so call it off the UI thread."""
    report = app.library.keep(sessions, cancelled=app.stopping.is_set)
    status = app.library.keep_status()
    tell(app, status.summary(), title=f"Kept {plural(report.sessions, 'session')}")
    for warning in _warnings(app.library, report, status.warning).values():
        tell(app, warning, title="Keep", problem=True)


def _warnings(library: Library, report: KeepReport, too_large: str | None) -> dict[str, str]:
    """By kind."""
    found = {"size": too_large} if too_large else {}
    if report.problems:
        first = report.problems[0]
        found["files"] = f"{library.environment.tilde(first.path)} {first.cause}."
    return found


class Keeper:
    """It copies on a thread of its own, so that a long first copy never holds up indexing."""

    def __init__(self, app: Host) -> None:
        self._app = app
        self._lock = threading.Lock()
        self._wanted = self._running = False
        self._told: set[str] = set()

    def chore(self) -> None:
        """The indexer calls it after each change in the stores."""
        app, library = self._app, self._app.library
        if problem := library.workspace.user_data_problem():
            raise UserDataError(problem)
        if library.copies.keeps_automatically():
            self._ask()
        elif clients := library.copies.take_keep_offer():
            (action,) = (action for action in ACTIONS if action.name == "keep")
            key = app.key_for(action.bindings()[0])
            how = (key or "The command Keep", "bold $accent")
            offer = Content.assemble(f"{who_deletes(library, clients)} old sessions. ", how, " keeps copies.")
            app.call_later(app.sessions_screen.offer, offer)

    def _ask(self) -> None:
        with self._lock:
            self._wanted = True
            if not self._running:
                self._running = True
                threading.Thread(target=self._run, name="keep", daemon=True).start()

    def _take_request(self) -> bool:
        with self._lock:
            self._running, self._wanted = self._wanted, False
            return self._running

    def _run(self) -> None:
        app = self._app
        while self._take_request() and not app.stopping.is_set():
            try:
                warnings = self._keep()
            except (SessionBrowserError, OSError) as error:
                warnings = {cause(error): cause(error)}
            except Exception as error:
                app.post_message(Crashed(error))
                return
            for kind in warnings.keys() - self._told:
                self._told.add(kind)
                tell(app, warnings[kind], title="Keep", problem=True)
            app.stopping.wait(REST_SECONDS)

    def _keep(self) -> dict[str, str]:
        library, stopping = self._app.library, self._app.stopping
        if not library.copies.keeps_automatically():
            return {}
        report = library.keep(cancelled=stopping.is_set)
        return {} if stopping.is_set() else _warnings(library, report, library.keep_status().warning)
