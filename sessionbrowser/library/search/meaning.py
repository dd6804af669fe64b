"""Search by meaning: fetching its model, and keeping its vectors up to date. Without it, all else works."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from sessionbrowser.base.text import plural
from sessionbrowser.errors import SessionBrowserError
from sessionbrowser.index.db.database import Database
from sessionbrowser.index.refresh import vectors
from sessionbrowser.index.search.query import Query
from sessionbrowser.index.text.model import DamagedModel, Model
from sessionbrowser.library.workspace import Workspace, never
from sessionbrowser.model.search import MeaningStatus, Progress

if TYPE_CHECKING:
    from sessionbrowser.index.search.meaning import Nearest
    from sessionbrowser.index.search.pipeline import Search

# What a search spends on the vectors of new messages before it answers without the rest.
_QUICK_SECONDS = 1.0


class Meaning:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.model = Model(workspace.environment.data_dir / "models")
        self.problem: str | None = None  # Why the last search went without meaning, wholly or in part.

    @property
    def is_on(self) -> bool:
        return self.model.is_fetched and self.model.can_run

    def status(self) -> MeaningStatus:
        waiting = len(self.workspace.index.use(vectors.backlog)) if self.is_on else 0
        model = self.model
        return MeaningStatus(self.is_on, model.name, model.download_bytes, str(model.folder), waiting)

    def why_not_on(self) -> str | None:
        """What must be done before `turn_on` can work."""
        if self.workspace.is_demo:
            return "The demo keeps nothing. Run `sessionbrowser meaning on` for your own sessions."
        if not self.model.can_run:
            return "Search by meaning needs more packages. Install again, with `[meaning]` after the name."
        return None

    def turn_on(self, progress: Callable[[Progress], None] | None = None) -> None:
        """Fetch the model, unless it is here. Nothing else in a search uses the network."""
        if reason := self.why_not_on():
            raise SessionBrowserError(reason)
        if not self.model.is_fetched:
            report = progress or self.workspace.on_progress
            self.model.fetch(lambda done: report(Progress("model", done, self.model.download_bytes)))

    def turn_off(self) -> None:
        """Delete the model and the vectors."""
        self.model.delete()
        self.workspace.index.use(vectors.clear)

    def build(
        self, progress: Callable[[Progress], None] | None = None, cancelled: Callable[[], bool] = never
    ) -> bool:
        """Make the vectors of new messages, if it is on. Returns whether there were any."""
        index, report = self.workspace.index, progress or self.workspace.on_progress
        return self.is_on and index.use(
            lambda database: vectors.catch_up(database, index.named_stores(), self.model, report, cancelled)
        )

    def applies_to(self, query: Query) -> bool:
        return query.is_prose and self.is_on

    def nearest(self, search: Search) -> Mapping[int, Nearest]:
        """By session, among the vectors that there are."""
        if not self.applies_to(search.query):
            return {}
        from sessionbrowser.index.search.meaning import nearest_passages

        index, self.problem = self.workspace.index, None
        try:
            if self.workspace.auto_refresh and (waiting := index.use(self._top_up)):
                lacking = plural(waiting, "session")
                self.problem = f"Search by meaning lacks {lacking}, which `sessionbrowser index` adds."
            wanted, places = self.model.embed(search.gist()), search.query.places
            return index.use(lambda database: nearest_passages(database, wanted, places))
        except DamagedModel as error:
            self.problem = str(error)
            return {}

    def _top_up(self, database: Database) -> int:
        return vectors.top_up(database, self.workspace.index.named_stores(), self.model, _QUICK_SECONDS)
