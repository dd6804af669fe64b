"""What the index is told of the user data."""

from __future__ import annotations

import os

from sessionbrowser.errors import UserDataError
from sessionbrowser.model.annotations import Note, Place
from sessionbrowser.userdata.database import UserDatabase, state
from sessionbrowser.userdata.notes import read_notes


class UserAnnotations:
    def __init__(self, database: UserDatabase) -> None:
        self.problem: str | None = None  # Why the last look failed, if it did.
        self._database = database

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
        return version

    def notes(self) -> dict[str, Note] | None:
        try:
            with self._database.reading() as connection:
                return read_notes(connection)
        except UserDataError as error:
            self.problem = str(error)
            return None

    def place(self, root: str, project: str | None) -> Place:
        return Place(project)
