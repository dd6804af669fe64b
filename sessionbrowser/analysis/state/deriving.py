"""The working state that a transcript alone gives."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from sessionbrowser.model.state import Item, WorkingState
from sessionbrowser.redaction import Redactor
from sessionbrowser.repository.transcript import StoredTranscript


def derive(
    transcript: StoredTranscript, memory: Path, max_episodes: int, cancelled: Callable[[], bool]
) -> WorkingState:
    turns, hide = transcript.turns, Redactor().text
    files = {
        path: transcript.turn_at(at) for at, paths in transcript.edited_paths().items() for path in paths
    }
    waiting = [todo for todo in transcript.todos if todo.status in ("pending", "in_progress")]
    return WorkingState(
        transcript.session.id,
        len(turns),
        goal=Item(hide(turns[0].opening), 1) if turns[0].opening else None,
        pending=tuple(Item(hide(todo.text), len(turns)) for todo in waiting),
        files=tuple(Item(hide(path), turn) for path, turn in files.items()),
    )
