"""What keeping, restoring and forgetting report."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from sessionbrowser.base.text import plural, short_size
from sessionbrowser.model.session import Problem, Session


@dataclass(frozen=True, slots=True)
class KeepStatus:
    automatic: bool  # Sessions are kept without being asked for.
    clients: Sequence[str]  # Those of which every session is kept.
    path: str
    bytes: int
    limit_bytes: int
    only_copies: int  # Sessions that their client has deleted.

    @property
    def warning(self) -> str | None:
        if self.bytes <= self.limit_bytes:
            return None
        return (
            f"Kept copies use {short_size(self.bytes)}, over the limit of {short_size(self.limit_bytes)}."
            " Keeping goes on: forget some sessions, or raise keep.size_limit_mb in config.toml."
        )

    def summary(self) -> str:
        only = f" They hold {plural(self.only_copies, 'deleted session')}." if self.only_copies else ""
        return f"Kept copies use {short_size(self.bytes)} of {short_size(self.limit_bytes)}.{only}"

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"warning": self.warning}


@dataclass(slots=True)
class KeepReport:
    sessions: int = 0  # Whose copies are up to date. A subagent counts with its parent.
    files_copied: int = 0
    set_aside: list[str] = field(default_factory=list)  # Folders with the copy from before a rewrite.
    problems: list[Problem] = field(default_factory=list)

    def problem(self, shown: Callable[[str], str]) -> str | None:
        """One line for all that could not be copied. `shown` shortens a path."""
        if not self.problems:
            return None
        first, more = self.problems[0], len(self.problems) - 1
        others = f" Nor can {plural(more, 'more file')}: keep --json lists them." if more else ""
        return f"{shown(first.path)} {first.cause}.{others}"

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"problems": [problem.to_json() for problem in self.problems]}


@dataclass(frozen=True, slots=True)
class Restored:
    session: Session
    files: Sequence[str]  # Those that were put back.
    warning: str | None

    def to_json(self) -> dict[str, Any]:
        return {"session": self.session.to_json(), "files": list(self.files), "warning": self.warning}


@dataclass(frozen=True, slots=True)
class Forgotten:
    session: Session
    files: int  # How many copies were deleted.
    still_listed: bool  # Its client has the original.

    def summary(self, client_label: str) -> str:
        if not self.still_listed:
            return "The session is forgotten: no file of ours holds its text."
        done = "Our copy is deleted, and the" if self.files else "There was no copy. The"
        listed = f"It stays listed while {client_label} has it, and so is indexed again."
        return f"{done} session will not be kept. {listed}"

    def to_json(self) -> dict[str, Any]:
        session = self.session
        return {
            "id": session.id,
            "client": session.client,
            "files": self.files,
            "still_listed": self.still_listed,
        }
