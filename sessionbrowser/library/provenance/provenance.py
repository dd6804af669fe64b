"""The questions that link sessions to git: who wrote a line, and what became of a session's work."""

import os
from dataclasses import replace
from itertools import count
from pathlib import Path

from sessionbrowser.analysis.changes.edits import edit_calls
from sessionbrowser.base.text import one_line
from sessionbrowser.errors import UsageError
from sessionbrowser.git.checkout import find_checkout
from sessionbrowser.git.program import GitError
from sessionbrowser.library.diffs import Diffs
from sessionbrowser.library.provenance.blame import blame, file_today, reasons
from sessionbrowser.library.provenance.commits import SessionWork, sessions_of
from sessionbrowser.library.provenance.family import Family
from sessionbrowser.library.provenance.rewind import unrecorded_changes
from sessionbrowser.library.sessions import Catalog
from sessionbrowser.library.workspace import Workspace
from sessionbrowser.model import Session
from sessionbrowser.model.filters import is_hash
from sessionbrowser.model.git.blame import Author, FileBlame, Reasons
from sessionbrowser.model.git.commits import GitWork
from sessionbrowser.model.git.snapshot import ShellChange


class Provenance:
    def __init__(self, workspace: Workspace, catalog: Catalog, diffs: Diffs) -> None:
        self.workspace, self.catalog, self._diffs = workspace, catalog, diffs
        self._environment = workspace.environment
        self._last_commit: tuple[object, list[str]] = (None, [])

    def family(self) -> Family:
        return Family(self.catalog, self._diffs)

    def blame(self, file: str | os.PathLike[str], lines: str | None = None) -> FileBlame:
        self.workspace.catch_up()
        return blame(self.family(), self._environment, self._environment.path(file), lines)

    def reasons(self, author: Author) -> Reasons:
        """The prompt behind a line, and what the agent said as it wrote it."""
        return reasons(self.family(), author)

    def files_to_blame(self, session: Session, position: int | None = None) -> list[str]:
        """Those that the edit at `position` changed, or else all that the session and its subagents did."""
        (transcript, _), *subagents = self.family().with_subagents(session)
        calls = edit_calls(transcript, subagents)
        here = [call for call in calls if call.origin.position == position and not call.origin.subagent]
        return sorted({path for call in here or calls for path in call.paths})

    def file_today(self, session: Session, path: str) -> Path:
        """Where a file of the session's is now. It may have been renamed, or its worktree removed."""
        return file_today(self.family(), self._environment, session, path)

    def commits(self, session: str | Session, *, strict: bool = True) -> GitWork:
        """The commits that a session made or whose lines it wrote, and how much of its work is in HEAD.

        Without `strict`, a missing git or repository is only a note.
        """
        work = SessionWork(self.family(), self.catalog.as_listed(session), self._environment)
        try:
            found = work.in_git() if strict or work.may_have_commits else GitWork()
        except GitError as error:
            if strict:
                raise
            found = GitWork(note=str(error))
        return replace(found, pull_requests=work.pull_requests())

    def keys_of_commit(self, commit: str) -> list[str]:
        """The sessions that made a commit or wrote its lines, and those that started such a subagent."""
        prefix = commit.strip().lower()
        if not is_hash(prefix):
            raise UsageError(f"“{one_line(commit, 70)}” is not a commit's hash, or the start of one.")
        asked, (last, keys) = (prefix, self.workspace.index.version()), self._last_commit
        if asked != last:  # The browser asks again with every letter that is typed after it.
            keys = [session.key for session in sessions_of(self.family(), prefix, self._environment)]
            self._last_commit = asked, keys
        return keys

    def worktree_path(self, session: Session, turn: int) -> Path | None:
        """A free name for a worktree, beside the session's repository. None if it has none."""
        checkout = find_checkout(session.repository or session.project or "")
        if checkout is None:
            return None
        names = (f"{checkout.repository.name}-turn-{turn}" + f"-{n}" * (n > 1) for n in count(1))
        paths = (checkout.repository.parent / name for name in names)
        return next(path for path in paths if not os.path.lexists(path) and path not in checkout.all_roots())

    def unrecorded_changes(self, session: Session) -> list[ShellChange]:
        """The shell commands, its subagents' too, that changed files. No diff shows what they did."""
        return unrecorded_changes(self.family(), session)
