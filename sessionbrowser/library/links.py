"""Links between tasks and sessions, which each project holds in a file of its own."""

import os
import unicodedata
from collections.abc import Callable, Iterable
from pathlib import Path

from sessionbrowser.base.text import clean
from sessionbrowser.errors import NotFoundError, SessionBrowserError, UserDataError
from sessionbrowser.git.checkout import find_checkout
from sessionbrowser.library.sessions import Catalog
from sessionbrowser.library.workspace import Workspace
from sessionbrowser.model import Session
from sessionbrowser.model.link import Link
from sessionbrowser.userdata.links import LinksFile

_STATE_FOLDER = ".rolebox"


class Links:
    def __init__(self, workspace: Workspace, catalog: Catalog) -> None:
        self.workspace, self.catalog = workspace, catalog

    def link(self, task: str, session: str | Session, *, project: str | None = None) -> Link:
        """Link them in the session's project or, if that folder is gone, in the current one."""
        task = checked_task(task)
        found = self.catalog.session(session)
        return self._file(self._link_folders([found.project], project)[0]).add(task, found.id)

    def unlink(self, task: str, session: str | Session, *, project: str | None = None) -> list[Link]:
        """Returns the links that were removed. A session that is gone can be named by its whole id."""
        found = self.links(task=checked_task(task), session=session, project=project)
        for link in found:
            self._file(Path(link.file).parents[2]).remove(link.task_id, link.session_id)
        return found

    def links(
        self,
        *,
        task: str | None = None,
        session: str | Session | None = None,
        project: str | None = None,
        on_problem: Callable[[str], object] | None = None,
    ) -> list[Link]:
        """The links in every project, or in one. A broken file raises, unless there is an `on_problem`."""
        missing: NotFoundError | None = None
        try:
            named = None if session is None else self.catalog.session(session)
        except NotFoundError as error:
            named, missing = None, error
        if session is None:
            self.workspace.catch_up()
        session_id = named.id if named else session
        links: list[Link] = []
        projects = [named.project] if named else sorted(self.catalog.in_use("project"))
        for folder in self._link_folders(projects, project):
            try:
                links += [link for link in self._file(folder).read() if session_id in (None, link.session_id)]
            except UserDataError as error:
                if on_problem is None:
                    raise
                on_problem(str(error))
        if missing and not links:
            raise missing
        return [link for link in links if task is None or link.task_id == _as_stored(task)]

    def shared_tasks(self, sessions: Iterable[Session]) -> list[str]:
        """The ids of the tasks that all of these are linked to."""
        shared: list[str] | None = None
        for session in sessions:
            own = dict.fromkeys(link.task_id for link in self.links(session=session))
            if not (shared := [task for task in shared or own if task in own]):
                break
        return shared or []

    def _file(self, project: Path) -> LinksFile:
        return LinksFile(project, self.workspace.environment.data_dir)

    def _link_folders(self, projects: Iterable[str | None], project: str | None) -> list[Path]:
        """The folder that was named, else the sessions' own that still exist, then the current project."""
        if project is not None:
            if not (folder := self.workspace.environment.path(project)).is_dir():
                raise SessionBrowserError(f"{folder} is not a folder.")
            return [folder]
        here = self.workspace.environment.cwd
        if not os.path.isdir(here / _STATE_FOLDER) and (checkout := find_checkout(here)):
            here = checkout.root
        folders = [Path(path) for path in projects if path and os.path.isabs(path) and os.path.isdir(path)]
        return list({os.path.realpath(folder): folder for folder in (*folders, here)}.values())


def _as_stored(task: str) -> str:
    return unicodedata.normalize("NFC", task.strip())


def checked_task(typed: str) -> str:
    task = _as_stored(typed)
    if not task or clean(task) != task or "\n" in task:
        raise SessionBrowserError(f"A task's id is one line of text, not {typed[:40]!a}.")
    return task
