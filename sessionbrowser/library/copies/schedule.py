"""When a client will delete each session, by its own settings."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

from sessionbrowser.base import dates
from sessionbrowser.model import Session
from sessionbrowser.repository.store import Store

SOON_DAYS = 14
_DAY = 86_400


class Schedule:
    """For one store. `sessions` are those of its client."""

    def __init__(self, store: Store, sessions: Iterable[Session]) -> None:
        self._by_project = defaultdict[str, list[Session]](list)
        for session in sessions:
            self._by_project[session.project or ""] += [session] * (session.relation != "subagent")
        self._retentions = store.retentions(list(self._by_project))

    def is_due(self, session: Session, modified: float, within_days: float) -> bool:
        """`modified` is the time of its file."""
        project, now = session.project or "", dates.now()
        days, most, by_file_time = self._retentions[project]
        since = modified if by_file_time else min(modified, session.updated)
        if since + days * _DAY <= now + within_days * _DAY:
            return True
        if most is None:
            return False
        # Each new session pushes an old one out, and as many are expected as have lately come.
        siblings = self._by_project[project]
        newer = sum(other.updated > session.updated for other in siblings)
        expected = sum(other.created > now - within_days * _DAY for other in siblings)
        return newer + max(expected, 1) >= most
