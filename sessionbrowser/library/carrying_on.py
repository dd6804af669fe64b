"""Forking and continuing a session, in its own client or another."""

from __future__ import annotations

from sessionbrowser.library.drafts import Continuation, Fork
from sessionbrowser.library.organising import Organising
from sessionbrowser.library.resuming import Resuming
from sessionbrowser.library.state import State
from sessionbrowser.model import Session
from sessionbrowser.model.forks import Child, Plan


class CarryingOn(Organising, Resuming, State):
    """`to` names a client and `folder` an existing folder; both default to the session's own."""

    def plan_fork(
        self,
        session: str | Session,
        *,
        at: int | None = None,
        to: str | None = None,
        folder: str | None = None,
    ) -> Plan:
        """What `fork` would keep, lose and leave as it is, or why it cannot be done. It writes nothing."""
        return self._fork(session, at, to, folder).plan()

    def fork(
        self,
        session: str | Session,
        *,
        at: int | None = None,
        to: str | None = None,
        folder: str | None = None,
    ) -> Child:
        """Write an independent session that holds turns 1 to `at`, by default all. It starts nothing."""
        return self._fork(session, at, to, folder).write()

    def plan_continuation(
        self,
        session: str | Session,
        *,
        to: str | None = None,
        agent: str | None = None,
        folder: str | None = None,
    ) -> Plan:
        """What `continue_session` would write, or why it cannot. It writes nothing."""
        return self._continuation(session, to, agent, folder).plan()

    def continue_session(
        self,
        session: str | Session,
        *,
        to: str | None = None,
        agent: str | None = None,
        folder: str | None = None,
    ) -> Child:
        """Write a short session that opens with where this one's work stands. It starts nothing."""
        return self._continuation(session, to, agent, folder).write()

    def _fork(self, session: str | Session, at: int | None, to: str | None, folder: str | None) -> Fork:
        return Fork(self, session, to, folder, at)

    def _continuation(
        self, session: str | Session, to: str | None, agent: str | None, folder: str | None
    ) -> Continuation:
        return Continuation(self, session, to, folder, agent)
