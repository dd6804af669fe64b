"""Forking and continuing a session, in its own client or another."""

from __future__ import annotations

from collections.abc import Sequence

from sessionbrowser.errors import SessionBrowserError, UsageError
from sessionbrowser.library.forks.drafts import Continuation, Fork, Ingredients
from sessionbrowser.model import Launch, Session
from sessionbrowser.model.forks import Child, Plan
from sessionbrowser.repository.registry import writable


class Forks:
    """`to` names a client and `folder` an existing folder; both default to the session's own. A fork's
    `worktree` is a new folder, which gets the files as they stood after turn `at`.

    Another client sends what it is given to another provider, so it gets no secrets unless `redact` is off.
    """

    def __init__(self, parts: Ingredients) -> None:
        self._parts = parts

    def targets(self) -> list[str]:
        """The clients that `to` can name."""
        return writable(self._parts.workspace.store_types)

    def plan_fork(
        self,
        session: str | Session,
        *,
        at: int | None = None,
        to: str | None = None,
        folder: str | None = None,
        worktree: str | None = None,
        redact: bool = True,
    ) -> Plan:
        """What `fork` would keep, lose and leave as it is, or why it cannot be done. It writes nothing."""
        return self._fork(session, at, to, folder, worktree, redact).plan()

    def fork(
        self,
        session: str | Session,
        *,
        at: int | None = None,
        to: str | None = None,
        folder: str | None = None,
        worktree: str | None = None,
        redact: bool = True,
    ) -> Child:
        """Write an independent session that holds turns 1 to `at`, by default all. It starts nothing."""
        return self._fork(session, at, to, folder, worktree, redact).write()

    def resume_as_fork(self, session: Session, folder: str | None, arguments: Sequence[str] = ()) -> Launch:
        """For a session that cannot be opened here as it is: see `Launcher.why_fork`."""
        child = self.fork(session, folder=folder)
        if child.launch is None or child.obstacle:
            raise SessionBrowserError(f"The fork {child.id} was written. {child.obstacle}")
        return child.launch._replace(argv=(*child.launch.argv, *arguments))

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

    def _fork(
        self,
        session: str | Session,
        at: int | None,
        to: str | None,
        folder: str | None,
        worktree: str | None,
        redact: bool,
    ) -> Fork:
        if worktree is None:
            return Fork(self._parts, session, to, folder, redact, at)
        if folder or not worktree.strip():
            raise UsageError("A worktree is the fork's folder: give its path, and no other folder.")
        from sessionbrowser.library.forks.worktree_fork import WorktreeFork

        return WorktreeFork(self._parts, session, to, worktree, redact, at)
