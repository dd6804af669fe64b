"""Choosing sessions by their facts. Flags and inline filters mean the same, so both end up here."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Sequence
from functools import cache

from sessionbrowser.base import dates
from sessionbrowser.base.config import is_inside
from sessionbrowser.base.text import fold
from sessionbrowser.errors import NotFoundError, UsageError
from sessionbrowser.index.search.query import Condition
from sessionbrowser.library.projects import project_folders
from sessionbrowser.library.workspace import Workspace
from sessionbrowser.model import Session
from sessionbrowser.model.message import ASIDES
from sessionbrowser.model.search import Filters
from sessionbrowser.model.transcript import project_path

Test = Callable[[Session], bool]

_ALTERNATIVES = ("client", "agent", "model", "project", "branch")  # Given twice, either will do.


class Chooser:
    def __init__(
        self, workspace: Workspace, filters: Filters | None, inline: Sequence[Condition] = ()
    ) -> None:
        self._workspace = workspace
        filters = filters or Filters()
        if filters.client and not self._clients(filters.client):
            raise UsageError(
                f"{filters.client!r} is not a client. Choose from {', '.join(workspace.clients)}."
            )
        names = ("client", "agent", "model", "project", "tag", "file")
        flags = [Condition(name, value) for name in names if (value := getattr(filters, name))]
        self.models = [c.value.lower() for c in (*flags, *inline) if c.name == "model" and not c.negated]
        self.since, self.until = _period(filters, inline)
        self._tests = [self._test(flag, is_flag=True) for flag in flags]
        for name in _ALTERNATIVES:
            if tests := [self._test(c) for c in inline if c.name == name and not c.negated]:
                self._tests.append(_any_of(tests))
        for condition in inline:
            if condition.negated:
                self._tests.append(_opposite(self._test(condition)))
            elif condition.name not in (*_ALTERNATIVES, "date"):
                self._tests.append(self._test(condition))

    def choose(self, sessions: Iterable[Session], *, by_date: bool = True) -> list[Session]:
        chosen = list(sessions)
        for test in self._tests:
            chosen = list(filter(test, chosen))
        if by_date and (self.since is not None or self.until is not None):
            chosen = list(filter(self._active_between(self.since, self.until), chosen))
        return chosen

    def _test(self, condition: Condition, is_flag: bool = False) -> Test:
        name, typed, _ = condition
        value = fold(typed)
        if name == "client":
            clients = self._clients(typed)
            return lambda session: session.client in clients
        if name == "project":
            return self._in_project(typed, is_flag)
        if name == "file":
            return self._changed(typed)
        if name == "date":
            return self._active_between(*dates.date_range(typed))
        tests: dict[str, Test] = {
            "agent": lambda session: fold(session.agent or "") == value,
            "model": lambda session: any(value in model.lower() for model in session.models),
            "branch": lambda session: value in fold(session.branch or ""),
            "tag": lambda session: any(fold(tag) == value for tag in session.tags),
            "is": lambda session: session.relation == value or getattr(session, value, False) is True,
        }
        return tests[name]

    def _clients(self, typed: str) -> set[str]:
        names = self._workspace.clients
        parts = [part for part in typed.lower().split(",") if part]
        return {
            name for part in parts for name in ([part] if part in names else names) if name.startswith(part)
        }

    def _in_project(self, typed: str, is_flag: bool) -> Test:
        """A path takes in the folders below it. A bare word is a folder's name; inline, a part of one."""
        folder = self._workspace.environment.path(typed)
        is_name = not typed.startswith((".", "~")) and "/" not in typed and os.sep not in typed
        folders = {typed} if os.path.isabs(typed) or typed[1:2] == ":" else set()
        if not is_name or (is_flag and folder.is_dir()):
            folders |= project_folders(folder, whole_repository=typed == ".")
        wanted = fold(typed)

        @cache
        def holds(project: str, name: str) -> bool:
            if folders:
                return any(is_inside(project, folder) for folder in folders)
            return wanted == fold(name) if is_flag else wanted in fold(name)

        return lambda session: holds(session.project or "", session.folder_name)

    def _changed(self, typed: str) -> Test:
        """By absolute path, by a path from here, or by the end of one. A folder takes in its files."""
        absolute = self._workspace.environment.path(typed).as_posix()
        tail = None
        if not (os.path.isabs(typed) or typed.startswith(("~", "../"))):
            tail = "/" + typed.replace(os.sep, "/").removeprefix("./").rstrip("/") + "/"
        is_stem = tail is not None and tail.count("/") == 2 and "." not in tail

        def test(session: Session) -> bool:
            own = project_path(absolute, session.project)
            for path in session.files_changed:
                marked = f"/{path}/"
                if marked.startswith(f"/{own}/") or own == session.project:
                    return True
                if tail and (tail in marked or (is_stem and tail[:-1] in marked)):
                    return True
            return False

        return test

    def _active_between(self, since: float | None, until: float | None) -> Test:
        start, end = since if since is not None else 0.0, until if until is not None else float("inf")

        def test(session: Session) -> bool:
            if session.updated < start or session.created > end:
                return False
            if session.updated <= end or session.created >= start:
                return True
            try:  # It spans the whole range, and may have lain idle through it.
                entries = self._workspace.index.transcript(session).entries
            except NotFoundError:
                return False
            moments = zip(entries.times, entries.kinds, strict=True)
            return any(start <= time <= end and kind not in ASIDES for time, kind in moments)

        return test


def _period(filters: Filters, inline: Sequence[Condition]) -> tuple[float | None, float | None]:
    since = dates.first_moment(filters.from_date) if filters.from_date else None
    until = dates.last_moment(filters.to_date) if filters.to_date else None
    if since is not None and until is not None and since > until:
        raise UsageError(f"The range starts ({filters.from_date}) after it ends ({filters.to_date}).")
    ranges = [
        (since, until),
        *(dates.date_range(c.value) for c in inline if c.name == "date" and not c.negated),
    ]
    return (
        max((start for start, _ in ranges if start is not None), default=None),
        min((end for _, end in ranges if end is not None), default=None),
    )


def _any_of(tests: Sequence[Test]) -> Test:
    return lambda session: any(test(session) for test in tests)


def _opposite(test: Test) -> Test:
    return lambda session: not test(session)
