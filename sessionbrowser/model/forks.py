"""What a fork or a continuation will be, and what it came to."""

from dataclasses import dataclass
from typing import Any, Literal

from sessionbrowser.model.launch import Launch
from sessionbrowser.model.session import Session


@dataclass(frozen=True, slots=True)
class Note:
    """Something that a person should know about a new session."""

    text: str
    warning: bool = False  # It may not be what they expect.
    files: tuple[str, ...] = ()  # Those that the text introduces.

    def __str__(self) -> str:
        return f"{self.text} {', '.join(self.files)}" if self.files else self.text


@dataclass(frozen=True, slots=True)
class Plan:
    """A fork or a continuation, before anything is written."""

    source: Session
    relation: Literal["fork", "continuation"]
    client: str
    folder: str
    title: str
    notes: tuple[Note, ...]
    turns: int = 0  # How many of the source's a fork keeps.
    agent: str | None = None
    as_text: bool = True  # False for a copy with full fidelity.
    redacted: int | None = None  # How many secrets are hidden. None where they stay in.
    folder_is_gone: bool = False
    obstacle: str | None = None  # Why it cannot be written.

    @property
    def files_changed_after(self) -> list[str]:
        """The files that the source changed after the cut."""
        return [path for note in self.notes for path in note.files]

    def to_json(self) -> dict[str, Any]:
        return {
            "client": self.client,
            "cwd": self.folder,
            "title": self.title,
            "parent_id": self.source.id,
            "relation": self.relation,
            "turns": self.turns if self.relation == "fork" else None,
            "as_text": self.as_text,
            "redacted": self.redacted,
            "files_changed_after": self.files_changed_after,
            "notes": [str(note) for note in self.notes],
        }


@dataclass(frozen=True, slots=True)
class Child:
    """A fork or a continuation that was written."""

    id: str
    plan: Plan  # As it was carried out.
    launch: Launch | None  # None if no command is known for its client.
    obstacle: str | None = None  # Why it cannot be started now. The notes say so too.

    @property
    def client(self) -> str:
        return self.plan.client

    @property
    def key(self) -> str:
        return f"{self.client}:{self.id}"

    @property
    def notes(self) -> tuple[Note, ...]:
        return self.plan.notes

    def to_json(self) -> dict[str, Any]:
        launch = self.launch.to_json() if self.launch else {"argv": None, "env": {}}
        return {"id": self.id} | self.plan.to_json() | launch
