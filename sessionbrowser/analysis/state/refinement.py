"""What a model has said of a session, and how that is laid over the state that we derived."""

from __future__ import annotations

import zlib
from dataclasses import replace
from typing import Any, NamedTuple

from sessionbrowser.model import Kind, Transcript
from sessionbrowser.model.state.working_state import Episode, Item, WorkingState

LISTS = ("decisions", "pending", "errors")


class Refinement(NamedTuple):
    position: int  # The model has read the messages before it.
    turns: int
    mark: int
    notes: dict[str, Any]  # Checked and redacted, in the shape that the model is asked for.

    @classmethod
    def restore(cls, saved: object, transcript: Transcript) -> Refinement | None:
        """None if the messages that the model read are no longer how the session begins."""
        try:
            found = cls(**saved)  # type: ignore[arg-type]
            found.apply(WorkingState("", 0), transcript)
            return found if found.mark == mark(transcript, found.position) else None
        except (TypeError, LookupError, AttributeError):
            return None

    def is_current(self, transcript: Transcript) -> bool:
        said = transcript.positions((Kind.PROMPT, Kind.TASK, Kind.REPLY, Kind.TOOL))
        return max(said, default=-1) < self.position

    def apply(self, state: WorkingState, transcript: Transcript) -> WorkingState:
        """What happened after the model last read comes from `state`."""
        notes, current = self.notes, self.is_current(transcript)

        def listed(key: str, derived: tuple[Item, ...], certain: int = 0) -> tuple[Item, ...]:
            if key not in notes:
                return derived
            said = [Item(entry["text"], entry["turn"], source="model") for entry in notes[key]]
            later = [item for item in derived[certain:] if not current and item.turn >= self.turns]
            first: dict[str, Item] = {}
            for item in (*derived[:certain], *said, *later):
                first.setdefault(item.text.lower().rstrip("."), item)
            return tuple(first.values())

        def retold(episode: Episode) -> Episode:
            said = next((each for each in notes.get("episodes", ()) if each["turn"] == episode.turn), None)
            if said is None:
                return episode
            summary = said["summary"] if said["last_turn"] == episode.last_turn else ""
            return replace(episode, title=said["title"], summary=summary or episode.summary, source="model")

        goal_turn = state.goal.turn if state.goal else 1
        todos = sum(todo.status in ("pending", "in_progress") for todo in transcript.todos)
        goal, summary = goal_turn <= self.turns and notes.get("goal"), current and notes.get("summary")
        return replace(
            state,
            goal=Item(goal, goal_turn, source="model") if goal else state.goal,
            summary=Item(summary, self.turns, source="model") if summary else state.summary,
            episodes=tuple(map(retold, state.episodes)),
            decisions=listed("decisions", state.decisions),
            pending=listed("pending", state.pending, todos),
            errors=listed("errors", state.errors) if current else state.errors,
            refined_turns=self.turns,
        )


def mark(transcript: Transcript, position: int) -> int:
    """It outlasts the index, so that nobody pays for the same turns twice."""
    turns = [(turn.start, turn.opening, turn.time) for turn in transcript.turns if turn.start < position]
    return zlib.crc32(ascii([turns, transcript.peek(position - 1).rewound]).encode())
