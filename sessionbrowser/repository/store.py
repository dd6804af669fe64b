"""The contract that a client's store fulfils.

Every command imports every store in order to scan it, so a store's own module stays light and
imports its other parts only when they are asked for.
"""

from __future__ import annotations

import os
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from sessionbrowser.base.config import Environment
from sessionbrowser.errors import StoreError
from sessionbrowser.model import Message, Problem, Session, ToolKind, Transcript
from sessionbrowser.model.message import Image
from sessionbrowser.model.status import Limit, State
from sessionbrowser.repository.activity import Activity, Sign
from sessionbrowser.repository.entries import Locator
from sessionbrowser.repository.files import File, look_at, open_bytes
from sessionbrowser.repository.formats.images import images_in
from sessionbrowser.repository.formats.located import record_at
from sessionbrowser.repository.settings.values import Retention
from sessionbrowser.repository.source import (
    Source,
    file_source,
    fixed_folder,
    in_folders,
    in_projects_below,
    matching,
)

if TYPE_CHECKING:
    from sessionbrowser.model.git.snapshot import Snapshot
    from sessionbrowser.repository.integration import Integration
    from sessionbrowser.repository.reader import Reader
    from sessionbrowser.repository.writer import Writer

__all__ = ["LineStore", "Source", "Store"]


class Store(ABC):
    """One client's sessions under one root. It never changes or deletes what the client wrote."""

    client: ClassVar[str]  # As in `--client`.
    label: ClassVar[str]  # As people write it: "Claude Code".
    short_label: ClassVar[str]  # For a narrow column: "claude".
    colour: ClassVar[str] = ""  # `#rrggbb`, as it looks on a dark background. A theme may name another.
    program: ClassVar[str | None] = None  # The command that starts the client, if there is a usual one.
    no_program: ClassVar[str] = ""  # Why `resume_program` can be None although there is a usual command.
    home_folder: ClassVar[str]  # The usual root, relative to a home folder.
    session_files: ClassVar[tuple[str, ...]] = ()  # Patterns below the root: `projects/*/chats/*.jsonl`.
    project_files: ClassVar[tuple[str, ...]] = ()  # Names of files that it writes into a project's folder.
    sent_files: ClassVar[tuple[str, ...]] = ()  # Where `open` lays a file, if not at one of those patterns.
    tool_kinds: ClassVar[Mapping[str, ToolKind]] = {}  # By a tool's name, where its input would mislead.
    context_tokens: ClassVar[int] = 200_000  # What its usual models can be given.
    expires: ClassVar[bool] = False  # Whether the client deletes old sessions, so that we keep them.
    copyable: ClassVar[bool] = False  # Whether a session can be kept on request: its files never move.
    resumes_subagents: ClassVar[bool] = True
    resumes_anywhere: ClassVar[bool] = False  # Not only in the folder in which a session began.
    editors: ClassVar[tuple[str, ...]] = ()  # The programs that it can run inside: `code`.
    titles: ClassVar[
        Mapping[str, State]
    ] = {}  # Patterns for the start of the title that it gives a terminal.
    approval_screen: ClassVar[str] = ""  # A pattern for what a terminal shows while it asks for approval.
    signals_answers: ClassVar[bool] = False  # Its hook hears when a question is answered, not only of it.
    sums_requests: ClassVar[bool] = False  # It records totals, so the size of its context is unknown.
    version: ClassVar[int] = 1  # Raise it when reading changes, and its sources are read again.

    def __init__(self, root: Path, environment: Environment) -> None:
        self.root = root
        self.environment = environment
        self.known_projects: Collection[str] = ()  # The index sets them, if there are `project_files`.

    @classmethod
    def default_roots(cls, environment: Environment) -> list[Path]:
        """Where the client would look now, given its own variables. New sessions go to the first."""
        return [environment.home / cls.home_folder]

    def is_installed(self) -> bool:
        """Whether the client has left any trace here. One that has not is left out of lists of clients."""
        return bool(self.scan([])) if self.project_files else os.path.lexists(self.root)

    # Reading

    def scan(self, problems: list[Problem]) -> list[Source]:
        """List the sources without parsing them. A missing root has none.

        What was indexed at or below a path in `problems` is kept. Raise StoreError rather than
        return only some without saying so.
        """
        if not (self.session_files or self.project_files):
            raise StoreError(f"{type(self).__name__} needs `session_files` or a `scan` of its own")
        skip = len(os.path.join(self.root, ""))
        found = {
            file.path[skip:].replace(os.sep, "/"): file
            for pattern in self.session_files
            for file in matching(self.root, pattern, problems)
        }
        found |= {file.path: file for file in self.files_in_projects(problems)}
        return [file_source(key, file, self.side_files(file.path)) for key, file in found.items()]

    def files_in_projects(self, problems: list[Problem]) -> Iterable[File]:
        """The `project_files` of the known projects, or all those below a root that the settings name."""
        if not self.project_files:
            return ()
        if self.root in self.default_roots(self.environment):
            return in_folders(self._project_folders(), self.project_files)
        return in_projects_below(self.root, self.project_files, problems)

    def _project_folders(self) -> set[str]:
        """A session may have run in a subfolder of its repository, so the folders above it count too."""
        home, cwd = self.environment.home, self.environment.cwd
        folders = {os.path.normpath(project) for project in self.known_projects if os.path.isabs(project)}
        above, inside_home = folders, os.path.normcase(os.path.join(home, ""))
        while above := {
            parent
            for parent in map(os.path.dirname, above)
            if parent not in folders and os.path.normcase(parent).startswith(inside_home)
        }:
            folders |= above
        return folders.union(map(str, (home, cwd, *cwd.parents)))

    def side_files(self, path: str) -> Iterable[str]:
        """The other files that the session in `path` is read from. They need not exist."""
        return ()

    def glance(self) -> str | None:
        """Something quicker than `scan` that changes whenever its answer would, if there is such."""
        return None

    @abstractmethod
    def reader(self, source: Source) -> Reader:
        """A new reader, which has read nothing yet."""

    @abstractmethod
    def fetch(self, source: Source, locators: Iterable[Locator]) -> Iterator[Sequence[Message]]:
        """For each locator, the messages that its record decodes to, with all their content.

        They must be the ones that the reader numbered as parts, in the same order.
        """

    def fetch_text(self, source: Source, locators: Iterable[Locator]) -> Iterator[Sequence[Message]]:
        """The same for searching, which looks at no edits. Override it if leaving them out saves time."""
        return self.fetch(source, locators)

    def images(self, source: Source, locator: Locator) -> list[Image]:
        """Those in a record. Override it unless a locator starts with the offset and length of one."""
        with open_bytes(source.path) as file:
            return images_in(record_at(file, *locator[:2]))

    def watched_folders(self) -> list[Path]:
        """The folders below which a change may mean a new or changed session. They need not exist."""
        if self.session_files or self.project_files:
            return list(dict.fromkeys(fixed_folder(self.root, pattern) for pattern in self.session_files))
        return [self.root]

    def watched_files(self) -> list[Path]:
        """A few files outside those folders that bear on a scan, such as a database or its log."""
        return [Path(source.path) for source in self.scan([])] if self.project_files else []

    def concerns(self, path: str) -> bool:
        """Whether a change to this file or folder, below a watched one, calls for a scan."""
        return True

    # Running. With none of these, a session is told from the process of `program` and its last messages.

    def status(self) -> Iterable[Sign]:
        """The client's own notes or locks on open sessions. The board checks that their processes live."""
        return map(Sign, self.running())

    def running(self) -> set[str]:
        """A simpler `status`: the ids of the sessions that are certainly open now."""
        return set()

    def activity(self, source: Source) -> Activity:
        """Whether a turn is under way, if the client records that. May raise OSError or StoreError."""
        return Activity()

    def limits(self, latest_paths: Iterable[str]) -> list[Limit]:
        """The usage limits that the client recorded last. The paths are those of its latest sessions."""
        return []

    # Resuming

    def resume_arguments(self, session: Session, source: Source) -> list[str]:
        """What follows the program's name to open this session."""
        return ["--resume", session.id]

    def resume_program(self, session: Session, source: Source) -> str | None:
        """The program that can open this session."""
        return self.program

    def _is_usual_root(self) -> bool:
        """Whether this is the root in the home folder, and no variable sends the client elsewhere."""
        usual = self.environment.home / self.home_folder
        return self.root == usual and self.default_roots(self.environment) == [usual]

    def root_variables(self, source: Source | None = None) -> dict[str, str]:
        """The variables that point the client at this root. Empty where it looks here by default."""
        return {}

    def why_not_resume(self, session: Session, source: Source) -> str | None:
        """Why the client cannot open this session at all, as a sentence."""
        if session.relation == "subagent" and not self.resumes_subagents:
            return f"{self.label} cannot resume a subagent. Resume its parent, or fork it."
        return None

    def delete_arguments(self, session: Session) -> list[str] | None:
        """What follows the program's name to delete this session, if it can. It is shown, and never run."""
        return None

    def unarchive_arguments(self, session: Session) -> list[str] | None:
        """What follows the program's name to make this archived session resumable, if it needs that."""
        return None

    # Carrying on and keeping

    def writer(self, program: Sequence[str] = ()) -> Writer:
        """`program` is the configured command, for a client that has to import a session itself."""
        raise StoreError(f"sessionbrowser cannot write sessions for {self.label}.")

    def snapshot(self, source: Source, transcript: Transcript, turn: int) -> Snapshot | None:
        """The client's own copy of the project's files at the end of a turn, if it keeps one."""
        return None

    def retentions(self, projects: Collection[str]) -> Mapping[str, Retention]:
        """If it `expires`: how long it keeps the sessions of each of these projects, by its settings."""
        return dict.fromkeys(projects, Retention())

    def files_to_keep(self, source: Source) -> list[str]:
        """Every file below the root that belongs to this source or is needed to read it."""
        return [source.path, *filter(look_at, self.side_files(source.path))]

    def restore_warning(self, session: Session) -> str | None:
        """What a person should know after this session was put back."""
        return None

    # Working inside the client

    @classmethod
    def calling_session(cls, meta: Mapping[str, Any], environment: Environment) -> object:
        """The id of the session that calls an MCP tool, if this client names it. `meta` is the request's."""
        return None

    def integration(self) -> Integration:
        """What `setup` and `hook` need to know of the client."""
        raise StoreError(f"sessionbrowser knows no way to add hooks or an MCP server to {self.label}.")


class LineStore(Store):
    """A store whose sources are single files of JSON lines, read by a `LineReader`."""

    @abstractmethod
    def decode(self, record: dict[str, Any], source: Source) -> Sequence[Message]:
        """The messages in one record, from that record alone."""

    def fetch(self, source: Source, locators: Iterable[Locator]) -> Iterator[Sequence[Message]]:
        with open_bytes(source.path) as file:
            for offset, length in locators:
                yield self.decode(record_at(file, offset, length), source)
