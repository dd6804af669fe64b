"""Projects that have moved, and the notes of other machines."""

import os
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath

from sessionbrowser.base import dates
from sessionbrowser.base.config import is_inside
from sessionbrowser.base.encoding import mend
from sessionbrowser.base.machines import Machine
from sessionbrowser.errors import NotFoundError, SessionBrowserError, UsageError
from sessionbrowser.index.db import conditions
from sessionbrowser.index.refresh.places import folder_here
from sessionbrowser.library.sessions import Catalog
from sessionbrowser.library.workspace import Workspace
from sessionbrowser.model import Session
from sessionbrowser.model.annotations import Move, WorkTree, path_key
from sessionbrowser.userdata import folders
from sessionbrowser.userdata.database import FILE_NAME
from sessionbrowser.userdata.merge import merge_notes, reading_copy

_USER_DATA = Path(".local/share/sessionbrowser", FILE_NAME)  # Below a home folder.


class Projects:
    def __init__(self, workspace: Workspace, catalog: Catalog) -> None:
        self.workspace, self.catalog = workspace, catalog

    def moved(self, old: str, new: str) -> list[Session]:
        """The sessions that ran in or below the folder `old` now belong to `new`. Returns them."""
        environment = self.workspace.environment
        old, new = self._as_recorded(old), os.path.realpath(environment.path(new))
        if not os.path.isdir(new) or mend(new) != new:
            raise SessionBrowserError(f"{environment.tilde(new)} is not a folder.")
        if path_key(old) == path_key(new):
            raise UsageError("The old folder and the new one are the same.")
        self.workspace.catch_up()
        with self.workspace.user_database.reading() as connection:
            earlier = [move.new for move in folders.read_moves(connection) if move.old == old]
        sessions = [
            session
            for session in self.workspace.index.select(conditions.below([old, *earlier]))
            if session.recorded_project or not earlier or is_inside(session.project or "", old)
        ]
        if not sessions:
            raise NotFoundError(
                f"No session ran in {environment.tilde(old)}. `stats --by project` lists the folders."
            )
        if is_inside(new, old) and self.workspace.index.count(conditions.below([new])) and not earlier:
            raise UsageError("The new folder is inside the old one, and has sessions of its own.")
        with self.workspace.editing() as connection:
            folders.add_move(connection, Move(old, new, dates.now()))
        return self.catalog.with_keys(session.key for session in sessions)

    def moves(self) -> list[Move]:
        with self.workspace.user_database.reading() as connection:
            return folders.read_moves(connection)

    def undo_move(self, old: str) -> None:
        old = self._as_recorded(old)
        if all(move.old != old for move in self.moves()):
            raise NotFoundError(f"No move of {self.workspace.environment.tilde(old)} is recorded.")
        with self.workspace.editing() as connection:
            folders.remove_move(connection, old)

    def follow(self, session: Session, folder: str) -> Move | None:
        """A session whose folder is gone is resumed in another: take that for where its project is now."""
        if not session.project or os.path.isdir(session.repository or session.project):
            return None  # A worktree or a subfolder was removed, and the project is where it was.
        old, new = Path(session.project), Path(os.path.realpath(self.workspace.environment.path(folder)))
        if new == self.workspace.environment.home.resolve():
            return None
        while old.name == new.name and str(old) != (session.checkout or session.project):
            old, new = old.parent, new.parent
        try:
            self.moved(str(old), str(new))
        except SessionBrowserError:  # It must not stop the client.
            return None
        return self.moves()[-1]

    def _as_recorded(self, typed: str) -> str:
        """Clients record real paths, and those of another system can only be taken as they are."""
        if PureWindowsPath(typed).is_absolute() and not os.path.isabs(typed):
            return str(mend(typed))
        path = str(self.workspace.environment.path(typed))
        is_recorded = self.workspace.index.count(conditions.below([path]))
        return str(mend(path if is_recorded else os.path.realpath(path)))

    def merge(self, sources: Sequence[str] = ()) -> dict[str, int]:
        """Take in the tags, pins, titles and hidden sessions of other machines.

        A source is a machine's label or a `userdata.db`; none stands for every machine that has one.
        Returns for each how many sessions' notes changed.
        """
        self.workspace.catch_up()
        machines = {machine.label: machine for machine in self.workspace.machines if machine.home}
        files = {label: Path(machine.home or "", _USER_DATA) for label, machine in machines.items()}
        if not (sources := sources or [label for label, file in files.items() if file.is_file()]):
            raise NotFoundError(
                f"No machine in {self.workspace.settings_path()} has a {_USER_DATA} in its home."
                f" Sync that file too, or name a copy of it."
            )
        path = self.workspace.environment.path
        return {each: self._merge(files.get(each) or path(each), machines.get(each)) for each in sources}

    def _merge(self, file: Path, machine: Machine | None) -> int:
        home = self.workspace.environment.home
        with reading_copy(file) as theirs, self.workspace.editing() as ours:
            if machine:  # Only that machine could see which repository its worktrees are of.
                known = folders.read_work_trees(ours)
                for root, repository, name in folders.read_work_trees(theirs).values():
                    root, repository = (folder_here(each, machine, home) for each in (root, repository))
                    if name and root not in known:
                        folders.add_work_trees(ours, [WorkTree(root, repository, name)])
            return len(merge_notes(ours, theirs))
