"""Forking and continuing a session, in its own client or another."""

from __future__ import annotations

from sessionbrowser.library.drafts import Continuation, Fork, Parts
from sessionbrowser.model import Session
from sessionbrowser.model.forks import Child, Plan


class Forks:
    """`to` names a client and `folder` an existing folder; both default to the session's own.

    Another client sends what it is given to another provider, so it gets no secrets unless `redact` is off.
    """

    def __init__(self, parts: Parts) -> None:
        self._parts = parts

    def plan_fork(
        self,
        session: str | Session,
        *,
        at: int | None = None,
        to: str | None = None,
        folder: str | None = None,
        redact: bool = True,
    ) -> Plan:
        """What `fork` would keep, lose and leave as it is, or why it cannot be done. It writes nothing."""
        return Fork(self._parts, session, to, folder, redact, at).plan()

    def fork(
        self,
        session: str | Session,
        *,
        at: int | None = None,
        to: str | None = None,
        folder: str | None = None,
        redact: bool = True,
    ) -> Child:
        """Write an independent session that holds turns 1 to `at`, by default all. It starts nothing."""
        return Fork(self._parts, session, to, folder, redact, at).write()

    def plan_continuation(
        self,
        session: str | Session,
        *,
        to: str | None = None,
        agent: str | None = None,
        folder: str | None = None,
        redact: bool = True,
    ) -> Plan:
        """What `continue_session` would write, or why it cannot. It writes nothing."""
        return Continuation(self._parts, session, to, folder, redact, agent).plan()

    def continue_session(
        self,
        session: str | Session,
        *,
        to: str | None = None,
        agent: str | None = None,
        folder: str | None = None,
        redact: bool = True,
    ) -> Child:
        """Write a short session that opens with where this one's work stands. It starts nothing."""
        return Continuation(self._parts, session, to, folder, redact, agent).write()
