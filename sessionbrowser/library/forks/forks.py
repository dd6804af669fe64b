"""Forking and continuing a session, in its own client or another."""

from collections.abc import Sequence

from sessionbrowser.errors import SessionBrowserError, UsageError
from sessionbrowser.library.forks.drafts import Continuation, Destination, Fork, Ingredients
from sessionbrowser.library.forks.worktree_fork import WorktreeFork
from sessionbrowser.model import Launch, Session
from sessionbrowser.repository.registry import writable


class Forks:
    """It makes drafts, which can tell their `plan` and then `write` it."""

    def __init__(self, parts: Ingredients) -> None:
        self._parts = parts

    def targets(self) -> list[str]:
        """The clients that `to` can name."""
        return writable(self._parts.workspace.store_types)

    def fork(
        self,
        session: str | Session,
        to: str | None,
        folder: str | None,
        redact: bool,
        at: int | None,
        worktree: str | None,
    ) -> Fork:
        """`worktree` is a new folder, which gets the files as they stood after turn `at`."""
        if worktree is None:
            return Fork(self._parts, session, Destination(to, folder, redact), at)
        if folder or not worktree.strip():
            raise UsageError("A worktree is the fork's folder: give its path, and no other folder.")
        return WorktreeFork(self._parts, session, Destination(to, worktree, redact), at)

    def continuation(
        self, session: str | Session, to: str | None, folder: str | None, redact: bool, agent: str | None
    ) -> Continuation:
        return Continuation(self._parts, session, Destination(to, folder, redact), agent)

    def resume_as_fork(self, session: Session, folder: str | None, arguments: Sequence[str] = ()) -> Launch:
        """For a session that cannot be opened here as it is: see `Launcher.why_fork`."""
        child = Fork(self._parts, session, Destination(None, folder), None).write()
        if child.launch is None or child.obstacle:
            raise SessionBrowserError(f"The fork {child.id} was written. {child.obstacle}")
        return child.launch._replace(argv=(*child.launch.argv, *arguments))
