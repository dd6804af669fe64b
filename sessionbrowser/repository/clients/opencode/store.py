"""Where OpenCode keeps its sessions, and how it is pointed at one."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sessionbrowser.base.config import Environment
from sessionbrowser.errors import cause
from sessionbrowser.model import Message, Problem, Session, Transcript
from sessionbrowser.model.message import Image
from sessionbrowser.repository.activity import Activity
from sessionbrowser.repository.clients.opencode.checksums import add_checksums, database_stamp
from sessionbrowser.repository.clients.opencode.database import activity_of, scan_database
from sessionbrowser.repository.clients.opencode.generation import FILES
from sessionbrowser.repository.clients.opencode.storage import scan_storage
from sessionbrowser.repository.entries import Locator
from sessionbrowser.repository.formats.sqlite import DatabaseError, database_files, log_problems
from sessionbrowser.repository.store import Source, Store

if TYPE_CHECKING:
    from sessionbrowser.model.git.snapshot import Snapshot
    from sessionbrowser.repository.integration import Integration
    from sessionbrowser.repository.reader import Reader
    from sessionbrowser.repository.writer import Writer

# Not `part`, which has a folder for each message and would use up a person's inotify watches.
_WATCHED_STORAGE = ("session", "message", "todo")


class OpenCodeSessions(Store):
    """The store as OpenCode and its forks have it, each under its own name.

    A source is one session, and a locator is a message's id. A source's details are `[generation, id]`,
    or None for one of Kilo Code's tasks.

    It is no `WholeStore`: the client changes rows in place, and each change would have all of the session
    parsed and indexed anew, which takes two seconds for 20 MB.
    """

    approval_screen = r"(?s)Permission required.*Allow once.*Reject"
    signals_answers = True

    @classmethod
    def default_roots(cls, environment: Environment) -> list[Path]:
        return [environment.xdg("XDG_DATA_HOME", ".local/share") / cls.client]

    @property
    def _is_default(self) -> bool:
        return self.root == self.default_roots(self.environment)[0]

    @property
    def _variable(self) -> str:
        return f"{self.client.upper()}_DB"

    @property
    def _chosen_database(self) -> str:
        """The one that the client opens under this root."""
        chosen = self.environment.variables.get(self._variable) if self._is_default else None
        return os.path.normpath(
            self.root / (chosen if chosen and chosen != ":memory:" else f"{self.client}.db")
        )

    def _databases(self, problems: list[Problem]) -> list[str]:
        paths = [self._chosen_database]
        try:
            names = [
                name for name in sorted(os.listdir(self.root)) if name.startswith((self.client, "opencode"))
            ]
            paths += [str(self.root / name) for name in names if name.endswith(".db")]
        except (FileNotFoundError, NotADirectoryError):
            pass
        except OSError as error:
            problems.append(Problem(str(self.root), None, f"cannot be listed: {cause(error)}"))
        return [path for path in dict.fromkeys(paths) if os.path.exists(path)]

    def scan(self, problems: list[Problem], only: str | None = None) -> list[Source]:
        """`only` is the id of the one session that is wanted."""
        found: dict[str, Source] = {}
        for path in self._databases(problems):
            try:
                stamp = database_stamp(path)
                sources = scan_database(path, path.removeprefix(f"{self.root}{os.sep}"), only)
                if not only:
                    add_checksums(sources, path, stamp, self.environment.cache_dir)
            except DatabaseError as error:
                problems.append(error.problem)
                continue
            problems += log_problems(path)
            for id in sources.keys() & found.keys():
                sources[id] = max(found[id], sources[id], key=lambda copy: (copy.details[0], copy.modified))
            found |= sources
        if only and found:
            return [*found.values()]
        return [*found.values(), *scan_storage(str(self.root / "storage"), found, problems, only).values()]

    def reader(self, source: Source) -> Reader:
        from sessionbrowser.repository.clients.opencode.reader import OpenCodeReader

        return OpenCodeReader()

    def fetch(self, source: Source, locators: Iterable[Locator]) -> Iterator[Sequence[Message]]:
        from sessionbrowser.repository.clients.opencode.contents import fetch_messages

        return fetch_messages(source, locators)

    def images(self, source: Source, locator: Locator) -> list[Image]:
        from sessionbrowser.repository.clients.opencode.contents import fetch_images

        return fetch_images(source, locator)

    def snapshot(self, source: Source, transcript: Transcript, turn: int) -> Snapshot | None:
        from sessionbrowser.repository.clients.opencode.snapshots import snapshot_after

        return snapshot_after(self.root, source, transcript, turn) if source.details else None

    def watched_folders(self) -> list[Path]:
        return [self.root / "storage" / folder for folder in _WATCHED_STORAGE]

    def watched_files(self) -> list[Path]:
        return [file for database in self._databases([]) for file in database_files(database)]

    def activity(self, source: Source) -> Activity:
        generation, id = source.details or (FILES, "")
        return Activity() if generation == FILES else activity_of(source.path, generation, id)

    def delete_arguments(self, session: Session) -> list[str] | None:
        return ["session", "delete", session.id]

    def resume_arguments(self, session: Session, source: Source) -> list[str]:
        return ["-s", session.id]

    def root_variables(self, source: Source | None = None) -> dict[str, str]:
        variables = {}
        database = source.path if source and source.details[0] != FILES else self._chosen_database
        # Where the client would look without being told.
        found = self._chosen_database if self._is_default else None
        if not self._is_default and self.root.name == self.client:
            variables["XDG_DATA_HOME"] = str(self.root.parent)
            found = None if self.environment.variables.get(self._variable) else self._chosen_database
        if database != found:
            variables[self._variable] = database
        return variables

    def why_not_resume(self, session: Session, source: Source) -> str | None:
        if source.details[0] == FILES and self.root.name != self.client:
            why = f"{self.label} cannot be pointed at {self.root}, which is not named {self.client}."
            return f"{why} Fork it instead."
        return None


class OpenCodeStore(OpenCodeSessions):
    client = "opencode"
    label = "OpenCode"
    short_label = "opencode"
    colour = "#e6d27f"
    program = "opencode"
    home_folder = ".local/share/opencode"
    sent_files = ("opencode.db",)
    no_program = "OpenCode 2 does not know this session. Fork it, or resume with a command for OpenCode 1."

    def resume_program(self, session: Session, source: Source) -> str | None:
        from sessionbrowser.repository.clients.opencode.program import program_for

        return program_for(source, self.environment)

    @classmethod
    def calling_session(cls, meta: Mapping[str, Any], environment: Environment) -> object:
        return meta.get("ai.opencode/sessionID")

    def integration(self) -> Integration:
        from sessionbrowser.repository.clients.opencode.integration import OpenCodeIntegration

        return OpenCodeIntegration(self, lambda id: self.scan([], only=id))

    def writer(self, program: Sequence[str] = ()) -> Writer:
        from sessionbrowser.repository.clients.opencode.writer import OpenCodeWriter

        return OpenCodeWriter(self, program)
