"""Who wrote each line of a file."""

from __future__ import annotations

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

    def to_json(self) -> dict[str, Any]:
        author = self.author
        return {
            "line": self.number,
            "text": self.text,
            "commit": self.commit,
            "session_id": author and author.session.id,
            "client": author and author.session.client,
            "turn": author and author.turn,
            "prompt": self.prompt,
            "parent_id": author.session.parent_id
            if author and author.session.relation == "subagent"
            else None,
        }


@dataclass(frozen=True, slots=True)
class FileBlame:
    path: str  # Absolute.
    lines: Sequence[BlamedLine]
    note: str | None = None  # What a reader must know to trust it.

    def turns(self) -> list[BlamedLine]:
        """The first line of each turn that wrote any, in the order of the file."""
        first: dict[tuple[str, int], BlamedLine] = {}
        for line in self.lines:
            if line.author:
                first.setdefault((line.author.key, line.author.turn), line)
        return list(first.values())

    def runs(self) -> Iterator[list[BlamedLine]]:
        """Neighbouring lines with the same commit and turn."""
        for _, run in groupby(
            self.lines, lambda it: (it.commit, it.author and (it.author.key, it.author.turn))
        ):
            yield list(run)

    def to_json(self) -> list[dict[str, Any]]:
        return [line.to_json() for line in self.lines]
