"""What was done in a period, by project and branch."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sessionbrowser.base.dates import iso
from sessionbrowser.model.session import Session
from sessionbrowser.model.state.working_state import Item, Outcome
from sessionbrowser.model.totals.stats import Group

Span = tuple[float, float]  # From one moment to another.
PAUSE_MINUTES = 15  # A longer gap between two messages is not active time.


def seconds_in(spans: Sequence[Span]) -> int:
    """Time that several spans share counts once."""
    total, reached = 0.0, 0.0
    for start, end in sorted(spans):
        total += max(end - max(start, reached), 0)
        reached = max(reached, end)
    return round(total)


@dataclass(frozen=True, slots=True)
class Work:
    """What one session did on one branch in the period, with its subagents."""

    session: Session
    branch: str | None
    active: Sequence[Span]
    summary: str = ""
    topics: Sequence[str] = ()  # Only where it was on more than its title says.
    files: Sequence[str] = ()
    outcomes: Sequence[Outcome] = ()
    open: Sequence[Item] = ()

    def to_json(self) -> dict[str, Any]:
        return {
            "id": self.session.id,
            "client": self.session.client,
            "title": self.session.title,
            "summary": self.summary,
            "topics": list(self.topics),
            "files_changed": list(self.files),
            "active_s": seconds_in(self.active),
        }


@dataclass(frozen=True, slots=True)
class BranchReport:
    total: Group  # Its key is the branch.
    active_s: int
    work: Sequence[Work]  # Oldest first.
    outcomes: Sequence[Outcome]
    open: Sequence[Item]

    def to_json(self) -> dict[str, Any]:
        return {
            "branch": self.total.key,
            **self.total.figures_json(),
            "active_s": self.active_s,
            "work": [each.to_json() for each in self.work],
            "outcomes": [each.to_json() for each in self.outcomes],
            "open": [each.to_json() for each in self.open],
        }


@dataclass(frozen=True, slots=True)
class ProjectReport:
    total: Group  # Its key is the project's folder.
    active_s: int
    branches: Sequence[BranchReport]

    def to_json(self) -> dict[str, Any]:
        return {
            "project": self.total.key,
            **self.total.figures_json(),
            "active_s": self.active_s,
            "branches": [each.to_json() for each in self.branches],
        }


@dataclass(frozen=True, slots=True)
class Report:
    since: float | None
    until: float | None
    total: Group
    active_s: int
    projects: Sequence[ProjectReport]  # The most active first.

    def to_json(self) -> dict[str, Any]:
        return {
            "from": iso(self.since),
            "to": iso(self.until),
            **self.total.figures_json(),
            "active_s": self.active_s,
            "projects": [each.to_json() for each in self.projects],
        }
