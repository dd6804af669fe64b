"""Bringing the whole index up to date, and reporting on it."""

from dataclasses import replace

from sessionbrowser.base.setting_names import unknown_settings
from sessionbrowser.errors import SessionBrowserError
from sessionbrowser.index.db.exclusion import is_excluded
from sessionbrowser.index.health import diagnose
from sessionbrowser.library.copies.eraser import Eraser
from sessionbrowser.library.search.meaning import Meaning
from sessionbrowser.library.sessions import Catalog
from sessionbrowser.library.workspace import Workspace
from sessionbrowser.model.diagnosis import Diagnosis, Exclusion


class Upkeep:
    def __init__(self, workspace: Workspace, catalog: Catalog, eraser: Eraser, meaning: Meaning) -> None:
        self.workspace, self.catalog, self.eraser, self.meaning = workspace, catalog, eraser, meaning

    def update_index(self, *, rebuild: bool = False) -> int:
        """Bring the whole index up to date; with `rebuild`, from nothing. Returns its count of sessions."""
        if rebuild:
            self.workspace.index.discard()
        self.workspace.index.look_at_folders_again()
        self.catalog.refresh()
        self.eraser.erase_deleted()
        self.workspace.index_tool_text()
        if problem := self.workspace.index.problem():
            raise SessionBrowserError(problem)
        self.meaning.build()
        return self.workspace.index.count()

    def doctor(self) -> Diagnosis:
        """What was found in each root, what was skipped and why, and the state of the index."""
        self.catalog.refresh()
        found = self.workspace.index.use(lambda database: diagnose(self.workspace.index, database))
        return replace(
            found,
            plugin_problems=self.workspace.plugin_problems,
            settings_problems=unknown_settings(self.workspace.settings),
            exclusions=self._exclusions(),
        )

    def _exclusions(self) -> list[Exclusion]:
        sql = "SELECT excluded, count(DISTINCT key) FROM sources WHERE excluded NOT NULL GROUP BY excluded"
        hidden = self.workspace.index.use(lambda database: database.rows(sql))
        return [
            Exclusion(rule, sum(count for project, count in hidden if is_excluded(project, patterns)))
            for rule, patterns in self.workspace.exclusions.items()
        ]
