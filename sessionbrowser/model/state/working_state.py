"""Where a session's work stands. Every text in here is redacted and on one line."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from sessionbrowser.base.dates import iso
from sessionbrowser.model.transcript import turn_span

VIEWS = ("full", "summary", "episodes", "xml")
_OUTLINED_PARTS = 5


@dataclass(frozen=True, slots=True)
class Item:
    text: str
    turn: int
    detail: str = ""  # The command that failed, a task's status, or why a file matters.
    source: str = "transcript"  # Or model, or file.

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    def __str__(self) -> str:
        return f"{self.text} ({self.detail})" if self.detail else self.text


@dataclass(frozen=True, slots=True)
class Outcome(Item):
    """Something that was done beyond the files, and must not be done twice, or a run of the tests."""

    kind: str = ""  # commit, push, tag, pull_request, release or tests. Empty if it was handed over.
    time: float | None = None

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"time": iso(self.time)}


def standing(outcomes: Sequence[Outcome]) -> tuple[Outcome, ...]:
    """Without the test runs that a later one has replaced, and with each push only once."""
    latest = {"tests" if each.kind == "tests" else each.text: each for each in outcomes}
    return tuple(each for each in outcomes if any(each is last for last in latest.values()))


@dataclass(frozen=True, slots=True)
class Episode:
    """A stretch of turns on one topic."""

    title: str
    summary: str
    turn: int
    last_turn: int
    started: float | None = None
    ended: float | None = None
    parts: tuple[Item, ...] = ()  # The titles of the later episodes that were merged into this one.
    source: str = "transcript"

    @property
    def span(self) -> str:
        return turn_span(self.turn, self.last_turn)

    @property
    def outline(self) -> str:
        """Its title and the latest of those merged into it. Its summary may be of any of them."""
        left_out = ["…"] * (len(self.parts) > _OUTLINED_PARTS)
        return " → ".join([self.title, *left_out, *(part.text for part in self.parts[-_OUTLINED_PARTS:])])

    def to_json(self) -> dict[str, Any]:
        parts = [{"title": part.text, "turn": part.turn} for part in self.parts]
        return asdict(self) | {"started": iso(self.started), "ended": iso(self.ended), "parts": parts}


@dataclass(frozen=True, slots=True)
class WorkingState:
    """Episodes, decisions and errors are oldest first; files, last changed first."""

    session_id: str
    turns: int
    goal: Item | None = None
    task: Item | None = None  # The latest request, if it is not the goal.
    summary: Item | None = None  # How the work last stood.
    episodes: tuple[Episode, ...] = ()
    decisions: tuple[Item, ...] = ()
    pending: tuple[Item, ...] = ()
    files: tuple[Item, ...] = ()
    errors: tuple[Item, ...] = ()
    outcomes: tuple[Outcome, ...] = ()  # With earlier test runs, for a report of an earlier day.
    risks: tuple[Item, ...] = ()  # These two come only from a state file.
    conclusions: tuple[Item, ...] = ()
    refined_turns: int = 0  # How many turns a model has read.
    notes: tuple[str, ...] = ()  # What went wrong on the way, such as a model that did not answer.

    def headlines(self) -> list[tuple[str, Item]]:
        named = (("Goal", self.goal), ("Latest request", self.task), ("Where it stands", self.summary))
        return [(name, item) for name, item in named if item]

    def sections(self) -> list[tuple[str, tuple[Item, ...]]]:
        """The lists that are not empty, most urgent first."""
        named = (
            ("Pending", self.pending),
            ("Open errors", self.errors),
            ("Outcomes", standing(self.outcomes)),
            ("Decisions", self.decisions),
            ("Risks", self.risks),
            ("Conclusions", self.conclusions),
            ("Files", self.files),
        )
        return [(name, items) for name, items in named if items]

    def to_json(self) -> dict[str, Any]:
        return {
            "session_id": self.session_id,
            "turns": self.turns,
            "goal": self.goal.text if self.goal else "",
            "goal_turn": self.goal and self.goal.turn,
            "task": self.task and self.task.to_json(),
            "summary": self.summary.text if self.summary else "",
            "episodes": [episode.to_json() for episode in self.episodes],
            "decisions": [item.to_json() for item in self.decisions],
            "pending": [item.to_json() for item in self.pending],
            "files": [{"path": item.text} | item.to_json() for item in self.files],
            "errors": [item.to_json() for item in self.errors],
            "outcomes": [outcome.to_json() for outcome in standing(self.outcomes)],
            "risks": [item.to_json() for item in self.risks],
            "conclusions": [item.to_json() for item in self.conclusions],
            "refined_turns": self.refined_turns,
            "notes": list(self.notes),
        }
