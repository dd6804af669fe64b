"""Who wrote each line of a file."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from sessionbrowser.model.session import Session


@dataclass(frozen=True, slots=True)
class Author:
    """The tool call that wrote a line."""

    session: Session = field(compare=False)  # A subagent, if one made the edit.
    key: str  # The session's.
    turn: int
    position: int
    time: float


@dataclass(frozen=True, slots=True)
class Reasons:
    """Why an edit was made."""

    prompt: str  # For a subagent, its task.
    reasoning: str  # What the agent thought and said just before the edit.
    asker: Session | None = None  # For a subagent: the session in which a person asked,
    asker_turn: int | None = None  # in which turn,
    asker_prompt: str = ""  # and for what.


@dataclass(frozen=True, slots=True)
class BlamedLine:
    number: int
    text: str
    commit: str | None  # None while it is uncommitted.
    author: Author | None  # None if a person wrote it, or if that cannot be told.
    prompt: str | None = None  # The beginning of the prompt of the author's turn.

    @property
    def turn_key(self) -> tuple[str, int] | None:
        """The same for all lines that one turn of one session wrote."""
        return (self.author.key, self.author.turn) if self.author else None

    def to_json(self) -> dict[str, Any]:
        author = self.author
        subagent = author.session if author and author.session.relation == "subagent" else None
        return {
            "line": self.number,
            "text": self.text,
            "commit": self.commit,
            "session_id": author and author.session.id,
            "client": author and author.session.client,
            "turn": author and author.turn,
            "prompt": self.prompt,
            "parent_id": subagent and subagent.parent_id,
        }


@dataclass(frozen=True, slots=True)
class FileBlame:
    path: str  # Absolute.
    lines: Sequence[BlamedLine]
    note: str | None = None  # What a reader must know to trust it.

    def by_turn(self) -> list[list[BlamedLine]]:
        """The lines of each turn that wrote any, in the order of the file."""
        turns = defaultdict(list)
        for line in self.lines:
            if line.author:
                turns[line.turn_key].append(line)
        return list(turns.values())

    def turns(self) -> list[BlamedLine]:
        """The first line of each."""
        return [lines[0] for lines in self.by_turn()]

    def runs(self) -> Iterator[list[BlamedLine]]:
        """Neighbouring lines with the same commit and turn."""
        return (list(run) for _, run in groupby(self.lines, lambda line: (line.commit, line.turn_key)))

    def to_json(self) -> list[dict[str, Any]]:
        return [line.to_json() for line in self.lines]
