"""The contract that a client's store fulfils.

Every command imports every store in order to scan it, so a store's own module stays light and
imports its reader and writer only when they are asked for.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from sessionbrowser.base.config import Environment
from sessionbrowser.errors import StoreError
from sessionbrowser.model import Message, Problem, Session
from sessionbrowser.repository.entries import Locator
from sessionbrowser.repository.files import open_bytes
from sessionbrowser.repository.formats.located import record_at

if TYPE_CHECKING:
    from sessionbrowser.repository.integration import Integration
    from sessionbrowser.repository.reader import Reader
    from sessionbrowser.repository.writer import Writer


@dataclass(slots=True)
class Source:
    """Where one session is stored, as a scan finds it."""

    key: str  # Unique within the store, and free of the root, so that a kept copy has the same one.
    path: str  # The main file or database.
    stamp: str  # Changes whenever anything that the reader would see changes, `details` included.
    size: int  # In bytes, roughly: it spreads the work and drives the progress bar.
    modified: float  # The newest are read first.
    details: Any = None  # Whatever else the store's reader and `fetch` need. Plain JSON values.


class Store(ABC):
    """One client's sessions under one root. It never changes or deletes what the client wrote."""

    client: ClassVar[str]  # As in `--client`.
    label: ClassVar[str]  # As people write it: "Claude Code".
    short_label: ClassVar[str]  # For a narrow column: "claude".
    program: ClassVar[str | None] = None  # The command that starts the client, if there is a usual one.
    no_program: ClassVar[str] = ""  # Why `resume_program` can be None although there is a usual command.
    home_folder: ClassVar[str]  # The usual root, relative to a home folder.
    context_tokens: ClassVar[int] = 200_000  # What its usual models can be given.
    expires: ClassVar[bool] = False  # Whether the client deletes old sessions, so that we keep them.
    copyable: ClassVar[bool] = False  # Whether a session can be kept on request: its files never move.
    version: ClassVar[int] = 1  # Raise it when reading changes, and its sources are read again.

    def __init__(self, root: Path, environment: Environment) -> None:
        self.root = root
        self.environment = environment

    @classmethod
    def default_roots(cls, environment: Environment) -> list[Path]:
        """Where the client would look now, given its own variables. New sessions go to the first."""
        return [environment.home / cls.home_folder]

    # Reading

    @abstractmethod
    def scan(self, problems: list[Problem]) -> list[Source]:
        """List the sources without parsing them. A missing root has none.

        What was indexed at or below a path in `problems` is kept. Raise StoreError rather than
        return only some without saying so.
        """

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

    def watched_folders(self) -> list[Path]:
        """The folders below which a change may mean a new or changed session. They need not exist."""
        return [self.root]

    def watched_files(self) -> list[Path]:
        """A few files outside those folders that bear on a scan, such as a database or its log."""
        return []

    def concerns(self, path: str) -> bool:
        """Whether a change to this file or folder, below a watched one, calls for a scan."""
        return True

    def running(self) -> set[str]:
        """The ids of the sessions that a client has open now, as far as the store can tell."""
        return set()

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
        return None

    def unarchive_arguments(self, session: Session) -> list[str] | None:
        """What follows the program's name to make this archived session resumable, if it needs that."""
        return None

    # Carrying on and keeping

    def writer(self, program: Sequence[str] = ()) -> Writer:
        """`program` is the configured command, for a client that has to import a session itself."""
        raise StoreError(f"sessionbrowser cannot write sessions for {self.label}.")

    def files_to_keep(self, source: Source) -> list[str]:
        """Every file below the root that belongs to this source or is needed to read it."""
        return [source.path]

    def restore_warning(self, session: Session) -> str | None:
        """What a person should know after this session was put back."""
        return None

    # Working inside the client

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
