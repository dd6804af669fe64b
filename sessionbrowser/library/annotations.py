"""What the index is told of the user data and of other machines."""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from sessionbrowser.base.encoding import mend
from sessionbrowser.base.machines import Machine
from sessionbrowser.errors import UserDataError
from sessionbrowser.index.refresh.places import Places
from sessionbrowser.model.annotations import Note, WorkTree
from sessionbrowser.userdata import folders
from sessionbrowser.userdata.database import UserDatabase, state
from sessionbrowser.userdata.notes import read_notes


class UserAnnotations:
    def __init__(self, database: UserDatabase, home: Path, machines: Mapping[str, Machine]) -> None:
        """`machines` are by the root of a store."""
        self.problem: str | None = None  # Why the last look failed, if it did.
        self._database, self._home, self._machines = database, home, machines
        self._seen: dict[str, WorkTree] = {}

    def version(self) -> str | None:
        try:
            status = os.stat(self._database.path)  # It also tells of an edit by another tool.
            with self._database.reading() as connection:
                version = f"{state(connection, 'revision')} {status.st_mtime_ns}"
        except (FileNotFoundError, NotADirectoryError):
            version = "none"
        except OSError as error:
            self.problem = f"Cannot read {self._database.path}: {error.strerror}."
            return None
        except UserDataError as error:
            self.problem = str(error)
            return None
        self.problem = None
        return f"{version} {self._machines!a}"

    def notes(self) -> dict[str, Note] | None:
        try:
            with self._database.reading() as connection:
                return read_notes(connection)
        except UserDataError as error:
            self.problem = str(error)
            return None

    def places(self) -> Places:
        moves, trees = [], {}
        with suppress(UserDataError), self._database.reading() as connection:
            moves, trees = folders.read_moves(connection), folders.read_work_trees(connection)
        return Places(self._home, self._machines, moves, trees, self._seen)

    def remember_work_trees(self) -> bool:
        """Those that were seen, for when they are gone. Returns whether there were any."""
        seen = [self._seen.pop(root, None) for root in list(self._seen)]
        if not (trees := [tree for tree in seen if tree and mend(list(tree)) == list(tree)]):
            return False
        with suppress(UserDataError), self._database.writing() as connection:  # Listing must work without.
            folders.add_work_trees(connection, trees)
        return True
