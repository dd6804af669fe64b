"""The sessions that are running now, and the usage limits that clients have recorded."""

from collections import Counter
from collections.abc import Sequence
from enum import StrEnum
from typing import Any, NamedTuple

from sessionbrowser.base import dates
from sessionbrowser.model.session import Session

NEARLY_FULL = 0.8  # Of a context or a limit: from here on it is worth a warning.


class State(StrEnum):
    """In the board's order."""

    NEEDS_APPROVAL = "needs_approval"
    WAITING = "waiting"
    WORKING = "working"
    UNKNOWN = "unknown"

    @property
    def label(self) -> str:
        return self.replace("_", " ")

    @property
    def symbol(self) -> str:
        return "!◆●?"[list(State).index(self)]

    @property
    def needs_you(self) -> bool:
        return self in (State.NEEDS_APPROVAL, State.WAITING)


class Context(NamedTuple):
    used: int  # The whole input of the latest request, cached or not.
    window: int | None


class Pane(NamedTuple):
    socket: str  # Of its tmux server.
    id: str  # %3
    name: str  # work:2.0


class Running(NamedTuple):
    session: Session
    state: State
    since: float | None = None
    detail: str = ""  # The call that it asks about or is busy with, or what it said last.
    context: Context | None = None
    pid: int | None = None
    pane: Pane | None = None
    out_of_usage: bool = False  # Its client has recorded that a limit is used up.

    def to_json(self) -> dict[str, Any]:
        return {
            "session": self.session.to_json(),
            "state": self.state.value,
            "since": dates.iso(self.since),
            "detail": self.detail or None,
            "context": self.context and self.context._asdict(),
            "pid": self.pid,
            "pane": self.pane and self.pane._asdict(),
            "out_of_usage": self.out_of_usage,
        }


class OpenClient(NamedTuple):
    """One that has saved no session yet, or of which it cannot be told which one it shows."""

    client: str
    pid: int
    folder: str


class Limit(NamedTuple):
    client: str
    window_minutes: int | None
    used_percent: float
    resets_at: float | None
    seen: float  # When the client recorded it.
    name: str | None = None  # Only where a client has several, as for one model.

    @property
    def span(self) -> str:
        """5h, 7d."""
        if not (minutes := self.window_minutes):
            return "limit"
        return f"{minutes // 1_440}d" if minutes % 1_440 == 0 else f"{round(minutes / 60, 1):g}h"

    @property
    def has_reset(self) -> bool:
        return self.resets_at is not None and self.resets_at <= dates.now()

    @property
    def is_used_up(self) -> bool:
        return self.used_percent >= 100 and not self.has_reset

    def to_json(self) -> dict[str, Any]:
        return self._asdict() | {"resets_at": dates.iso(self.resets_at), "seen": dates.iso(self.seen)}


class Status(NamedTuple):
    sessions: Sequence[Running] = ()  # Those that need you first.
    limits: Sequence[Limit] = ()
    others: Sequence[OpenClient] = ()

    @property
    def counts(self) -> str:
        """`1 needs approval · 2 working`."""
        found = Counter(each.state for each in self.sessions)
        counts = [(found[state], state.label) for state in State if state in found]
        return " · ".join(f"{n} {label.replace('needs', 'need') if n > 1 else label}" for n, label in counts)

    @property
    def line(self) -> str:
        """For a prompt or a status bar. It holds no text of a session, and is empty when there is no news."""
        high = (each for each in self.limits if each.used_percent >= 100 * NEARLY_FULL and not each.has_reset)
        limits = (f"{limit.client} {limit.span} {limit.used_percent:.0f}%" for limit in high)
        return " · ".join(filter(None, (self.counts, *limits)))

    def of(self, session: Session) -> Running | None:
        return next((each for each in self.sessions if each.session.key == session.key), None)

    def to_json(self) -> dict[str, Any]:
        return {
            "sessions": [each.to_json() for each in self.sessions],
            "limits": [limit.to_json() for limit in self.limits],
            "others": [other._asdict() for other in self.others],
        }
