"""Made-up states for a few of the demo's sessions."""

from collections.abc import Sequence

from sessionbrowser.model import Session
from sessionbrowser.model.status import Context, Limit, Running, State, Status

# For each client's latest session: its state, for how many seconds, what it does, and its context.
_STATES = {
    "claude-code": (State.NEEDS_APPROVAL, 42, "Run alembic upgrade head", Context(164_000, 200_000)),
    "gemini": (State.WAITING, 415, "Shall I drop the unused locales?", Context(96_000, 1_048_576)),
    "codex": (State.WORKING, 188, "Run pytest -q", Context(121_000, 258_400)),
}


def made_up_status(sessions: Sequence[Session], now: float) -> Status:
    """`sessions` has the latest first."""
    latest = {session.client: session for session in reversed(sessions)}
    running = [
        Running(latest[client], state, now - seconds, detail, context)
        for client, (state, seconds, detail, context) in _STATES.items()
    ]
    limits = [
        Limit("codex", 300, 64, now + 6_000, now - 70),
        Limit("codex", 10_080, 23, now + 390_000, now - 70),
    ]
    return Status(running, limits)
