"""The contract for adding a new session to a client's store."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Literal

from sessionbrowser.base.atomic import make_private_folder, write_atomically
from sessionbrowser.errors import StoreError, cause
from sessionbrowser.repository.fields import Json
from sessionbrowser.repository.formats.jsonl import encode_lines
from sessionbrowser.repository.transcript import StoredTranscript


@dataclass(frozen=True, slots=True)
class NewSession:
    title: str
    folder: str  # The project: absolute. It may be gone, unless the writer `needs_folder`.
    agent: str | None = None


@dataclass(frozen=True, slots=True)
class Said:
    """One message of a conversation in plain text."""

    role: Literal["user", "assistant"]
    text: str


class CannotFork(Exception):
    """This session cannot be copied as it is, but its conversation can be carried over as text."""


class Writer(ABC):
    """It only ever adds: a new file, atomically, or a call of the client's own import command.

    `create` and `fork` return the new session's id and raise StoreError with the cause. What they write
    adds nothing to any token or cost total, even once the source is gone.
    """

    needs_folder: ClassVar[bool] = False  # Whether it can write only for a folder that exists.
    runs_client: ClassVar[bool] = False  # Whether it writes through the client's program.

    def obstacle(self) -> str | None:
        """Why it can write nothing now, as a sentence."""
        return None

    def why_not_copy(self, transcript: StoredTranscript) -> str | None:
        """Why a fork has to be text, as a sentence, where that is quick to tell. `fork` may find more."""
        is_subagent = transcript.session.relation == "subagent"
        return "A subagent's session works only under its parent." if is_subagent else None

    def agent_arguments(self, agent: str) -> list[str] | None:
        """What resumes the session just created with this agent. None if the client has no agents."""
        return None

    @abstractmethod
    def create(self, new: NewSession, conversation: Sequence[Said]) -> str:
        """Write a conversation whose roles alternate from user to assistant, with no empty text."""

    @abstractmethod
    def fork(self, new: NewSession, transcript: StoredTranscript, turns: int) -> str:
        """Copy the first `turns` live turns of one of this client's sessions, with full fidelity.

        The source may be under another root, or a kept copy. The result must not depend on it.
        """


def write_session_file(path: Path, records: list[Json]) -> None:
    add_file(path, encode_lines(records))


def add_file(path: Path, data: bytes) -> None:
    """Add a file to a client's store, never over an existing one."""
    try:
        make_private_folder(path.parent)
        write_atomically(path, data, replace=False)
    except OSError as error:
        raise StoreError(f"Cannot write {path}: {cause(error)}.") from error
