"""Bringing the whole index up to date, and reporting on it."""

from __future__ import annotations

from dataclasses import replace

from sessionbrowser.index.db.health import diagnose
from sessionbrowser.index.refresh.workers import keeping_workers
from sessionbrowser.library.core import LibraryCore
from sessionbrowser.model.diagnosis import Diagnosis


class Upkeep(LibraryCore):
    def update_index(self, *, rebuild: bool = False) -> int:
        """Bring the whole index up to date; with `rebuild`, from nothing. Returns its count of sessions."""
        if rebuild:
            self.index.discard()
        with keeping_workers():
            self._refresh_unlisted()
            self.index_tool_text()
        return self.index.count()

    def doctor(self) -> Diagnosis:
        """What was found in each root, what was skipped and why, and the state of the index."""
        self.refresh()
        found = self.index.use(lambda database: diagnose(self.index, database))
        return replace(found, plugin_problems=self.plugin_problems)
