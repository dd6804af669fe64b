"""A fork that resumes in a new worktree, with the files as they stood at its last turn."""

from dataclasses import replace
from functools import cached_property

from sessionbrowser.library.forks.drafts import Fork
from sessionbrowser.library.provenance.rewind import Rewind
from sessionbrowser.model.forks import Note, Plan
from sessionbrowser.repository.writer import NewSession


class WorktreeFork(Fork):
    """Its folder is the worktree to make."""

    makes_folder = True
    _has_worktree = False

    @cached_property
    def _rewind(self) -> Rewind:
        transcript, parts = self.transcript, self.parts
        snapshot = transcript.store.snapshot(transcript.source, transcript, self.turns)
        family = parts.provenance.family()
        return Rewind(family, self.session, self.turns, snapshot, parts.workspace.environment)

    def plan(self) -> Plan:
        plan = super().plan()
        in_use = None if self._has_worktree else self._rewind.obstacle(plan.folder)
        return replace(plan, obstacle=plan.obstacle or in_use)

    def _files(self) -> list[Note]:
        return self._rewind.notes()

    def _write(self, new: NewSession) -> str:
        self._rewind.create(new.folder)
        self._has_worktree = True
        try:
            return super()._write(new)
        except BaseException:
            self._rewind.take_back(new.folder)
            raise
