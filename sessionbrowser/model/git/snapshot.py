"""What is known, and not known, of a project's files at the end of a turn."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

_MOST_NAMED = 20


@dataclass(frozen=True, slots=True)
class Snapshot:
    """A client's own copy: of some files, or of the whole checkout as a tree in a git store of its own."""

    files: Mapping[str, Path | None] = field(default_factory=dict)  # Paths as in edits. None: no such file.
    git_dirs: Sequence[Path] = ()  # Where the tree may be.
    tree: str | None = None


@dataclass(frozen=True, slots=True)
class ShellChange:
    """A shell command that changed files."""

    command: str
    turn: int
    time: float
    paths: Sequence[str] = ()  # Relative to the project. Empty if they cannot be told.

    def __str__(self) -> str:
        return f"{self.command} (turn {self.turn})"


def name_changes(changes: Sequence[ShellChange]) -> str:
    more = f"; and {len(changes) - _MOST_NAMED:,} more" * (len(changes) > _MOST_NAMED)
    return "; ".join(map(str, changes[:_MOST_NAMED])) + more
