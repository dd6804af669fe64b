"""Keeping sessions in the background, and telling of it."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from typing import TYPE_CHECKING

from textual.content import Content

from sessionbrowser.base.setting_names import unknown_settings
from sessionbrowser.base.text import listing, plural
from sessionbrowser.errors import SessionBrowserError, UserDataError, cause
from sessionbrowser.library import Library
from sessionbrowser.model import Session
from sessionbrowser.tui.shell.background import tell
from sessionbrowser.tui.shell.host import Host
from sessionbrowser.tui.shell.indexer import Crashed

if TYPE_CHECKING:
    from sessionbrowser.model.copies import KeepReport

REST_SECONDS = 60.0  # Between two runs. A live session changes every second, and expires after weeks.


def who_deletes(library: Library, clients: Sequence[str]) -> str:
    labels = listing(library.clients[name].label for name in clients)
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
    found = {"size": too_large, "files": report.problem(library.environment.tilde)}
    return {kind: warning for kind, warning in found.items() if warning}


class Keeper:
    """It copies on a thread of its own, so that a long first copy never holds up indexing."""

    def __init__(self, app: Host) -> None:
        self._app = app
        self._lock = threading.Lock()
        self._wanted = self._running = False
        self._told: set[str] = set()

    def chore(self) -> None:
        """The indexer calls it after each change in the stores."""
        if problem := self._app.library.workspace.user_data_problem():
            raise UserDataError(problem)
        self._ask()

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
        for problem in set(unknown_settings(app.library.workspace.settings)) - self._told:
            self._told.add(problem)
            tell(app, problem, title="Settings", problem=True)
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
        app, library = self._app, self._app.library
        report = library.copies.automatic.copy_all(app.stopping.is_set)
        if app.stopping.is_set():
            return {}
        if news := library.copies.automatic.take_news():  # Said only once, so on a line that stays.
            app.call_later(app.sessions_screen.offer, Content("\n".join(news)))
        too_large = library.keep_status().warning if report.files_copied else None
        return _warnings(library, report, too_large)
