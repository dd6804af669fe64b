"""Commits, and how they relate to a session."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from sessionbrowser.base.dates import iso
from sessionbrowser.base.text import plural


@dataclass(frozen=True, slots=True)
class Commit:
    hash: str
    parents: tuple[str, ...]
    authored: float  # A rebase or an amendment keeps this time.
    committed: float
    subject: str

    @property
    def short(self) -> str:
        return self.hash[:8]


@dataclass(frozen=True, slots=True)
class SessionCommit:
    commit: Commit
    how: Literal["made", "contains"]  # The session ran the commit, or else it first brought in its lines.
    turns: Sequence[int]

    def to_json(self) -> dict[str, Any]:
        return {
            "commit": self.commit.hash,
            "subject": self.commit.subject,
            "time": iso(self.commit.committed),
            "turns": list(self.turns),
            "how": self.how,
        }


@dataclass(frozen=True, slots=True)
class PullRequest:
    url: str
    turn: int


@dataclass(frozen=True, slots=True)
class GitWork:
    """What became of a session's work, its subagents' included."""

    commits: Sequence[SessionCommit] = ()  # Oldest first.
    pull_requests: Sequence[PullRequest] = ()
    lines_written: int = 0  # Without those that it replaced itself, and those that cannot be told.
    lines_in_head: int = 0
    note: str | None = None  # Why commits are missing, or may be.

    @property
    def share_in_head(self) -> str:
        """`38 of 40 lines (95%)`. Empty if it wrote none."""
        if not self.lines_written:
            return ""
        share = 100 * self.lines_in_head // self.lines_written
        return f"{self.lines_in_head:,} of {plural(self.lines_written, 'line')} ({share}%)"

    @property
    def summary(self) -> str:
        """One line, which is empty if there is nothing to say."""
        parts = [plural(len(self.commits), "commit")] if self.commits else []
        parts += [f"{self.share_in_head} in HEAD"] if self.lines_written else []
        return " · ".join([*parts, *(request.url for request in self.pull_requests)])

    def to_json(self) -> dict[str, Any]:
        in_head = {"lines": self.lines_in_head, "of": self.lines_written} if self.lines_written else None
        return {
            "commits": [commit.to_json() for commit in self.commits],
            "pull_requests": [request.url for request in self.pull_requests],
            "in_head": in_head,
        }
