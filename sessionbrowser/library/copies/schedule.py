"""When a client will delete each session, by its own settings."""

from collections import defaultdict

from sessionbrowser.base import dates
from sessionbrowser.index.db.sessions import among
from sessionbrowser.index.index import Index
from sessionbrowser.library.copies.families import Original
from sessionbrowser.model import Session
from sessionbrowser.repository.settings.values import Retention
from sessionbrowser.repository.store import Store

_SOON_DAYS = 14
_DAY = 86_400


class Schedule:
    """For one store."""

    def __init__(self, index: Index, store: Store) -> None:
        self._times = defaultdict[str, list[tuple[float, float]]](list)  # By project: created and updated.
        columns, own = "project, relation, created, updated", among("client", [store.client])
        for project, relation, created, updated in index.values(columns, own):
            self._times[project or ""] += [(created, updated)] * (relation != "subagent")
        self._retentions = store.retentions(list(self._times))

    def is_due_soon(self, family: Original) -> bool:
        """Whether the client will delete any of its files within two weeks."""
        return self._is_due(family.session, min(source.modified for source in family.sources), _SOON_DAYS)

    def was_due(self, session: Session, modified: float) -> bool:
        """Whether the client's settings explain why it is gone. `modified` was the time of its file."""
        return not self._retention(session).only_subagents and self._is_due(session, modified, 0)

    def _retention(self, session: Session) -> Retention:
        return self._retentions.get(session.project or "", Retention())

    def _is_due(self, session: Session, modified: float, within_days: float) -> bool:
        project, now = session.project or "", dates.now()
        days, most, by_file_time, _ = self._retention(session)
        since = modified if by_file_time else min(modified, session.updated)
        if since + days * _DAY <= now + within_days * _DAY:
            return True
        if most is None:
            return False
        # Each new session pushes an old one out, and as many are expected as have lately come.
        newer = sum(updated > session.updated for _, updated in self._times[project])
        expected = sum(created > now - within_days * _DAY for created, _ in self._times[project])
        return newer + max(expected, 1) >= most
