"""What a search is asked and what it answers."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from sessionbrowser.model.message import Message
from sessionbrowser.model.session import Session

PLACES = ("title", "prompt", "assistant", "thinking", "tool_input", "tool_output")
SORTS = ("best", "recent", "oldest", "cost", "tokens", "messages")


class Filters(NamedTuple):
    """Which sessions count. Dates are as people type them, and both ends are included."""

    project: str | None = None  # A path; `.` is this repository with its worktrees.
    client: str | None = None
    agent: str | None = None
    model: str | None = None
    tag: str | None = None
    file: str | None = None
    from_date: str | None = None
    to_date: str | None = None
    commit: str | None = None  # A hash, or the start of one.


class Match(NamedTuple):
    turn: int
    kind: str  # One of PLACES.
    snippet: str  # Clean text on one line.
    spans: Sequence[tuple[int, int]] = ()  # What to highlight in `snippet`.
    position: int | None = None  # In the transcript. None for a title.
    context: Sequence[Message] = ()  # The messages around it, if they were asked for.

    def to_json(self) -> dict[str, Any]:
        found: dict[str, Any] = {"turn": self.turn, "kind": self.kind, "snippet": self.snippet}
        if self.context:
            found["context"] = [message.to_json() for message in self.context]
        return found


class Hit(NamedTuple):
    """A session that a search found."""

    session: Session
    matches: Sequence[Match] = ()
    more_matches: int = 0
    corrections: Mapping[str, str] = {}  # Typed word: the word found instead.
    missing: Sequence[str] = ()  # The query's words that the session lacks.
    family: Sequence[Session] = ()  # Its original, forks and continuations that match too.

    def to_json(self) -> dict[str, Any]:
        return {
            "session": self.session.to_json(),
            "matches": [match.to_json() for match in self.matches],
            "more_matches": self.more_matches,
            "corrections": self.corrections,
            "missing": list(self.missing),
            "family": [session.id for session in self.family],
        }


class MeaningStatus(NamedTuple):
    on: bool
    model: str
    download_bytes: int
    folder: str
    sessions_waiting: int  # For their vectors.


_STAGES = {
    "sessions": "Reading sessions",
    "tools": "Indexing tool output",
    "secrets": "Looking for secrets",
    "model": "Fetching the model",
    "meaning": "Indexing meaning",
}


class Progress(NamedTuple):
    """How far a stage of indexing has come."""

    stage: str
    done: int
    total: int

    @property
    def label(self) -> str:
        return _STAGES.get(self.stage, self.stage)
