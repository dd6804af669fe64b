"""What sessions used and cost."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from typing import TYPE_CHECKING

from sessionbrowser.analysis.cost.totals import durations
from sessionbrowser.errors import UsageError
from sessionbrowser.index.db.conditions import one_of
from sessionbrowser.library.filters import Scope, scope
from sessionbrowser.library.sessions import Catalog
from sessionbrowser.library.totals.tally import Tally
from sessionbrowser.library.workspace import Workspace, from_one_build
from sessionbrowser.model import Session
from sessionbrowser.model.search import Filters
from sessionbrowser.model.totals.stats import BREAKDOWNS, Group, Stats

if TYPE_CHECKING:
    from sessionbrowser.library.search.finder import Finder


class Usage:
    def __init__(self, workspace: Workspace, catalog: Catalog, finder: Callable[[], Finder]) -> None:
        """The finder is asked for only when there is a query."""
        self.workspace, self.catalog, self._finder = workspace, catalog, finder

    @from_one_build
    def stats(
        self,
        filters: Filters | None,
        query: str,
        session: str | Session | None,
        by: str,
        also: Collection[str],
        so_far: bool,
    ) -> Stats:
        """`by` is one of `BREAKDOWNS`, and `also` names more of them for `Stats.breakdowns`.

        With dates, or a model, only those requests count. `so_far` is as in `Finder.select`.
        """
        wanted = _checked([by, "model", *also])
        tally = self.tally(filters, query, session, so_far)
        ledger = tally.ledger()
        total = ledger.total()
        breakdowns = {name: ledger.grouped(name) for name in wanted}
        return Stats(
            total, by, breakdowns, tally.tools(), durations(total.sessions), tally.since, tally.until
        )

    @from_one_build
    def timeline(self, filters: Filters | None, query: str, by: str) -> list[Group]:
        _checked([by])
        return self.tally(filters, query).ledger().grouped(by)

    def tally(
        self, filters: Filters | None, query: str, session: str | Session | None = None, so_far: bool = False
    ) -> Tally:
        found = self._select(filters, query, so_far)
        chosen = found.counted
        if session is not None:
            chosen &= one_of([self.catalog.session(session).key])
        return Tally(self.workspace, chosen, found.since, found.until, found.models)

    def extent(self, filters: Filters | None, query: str, so_far: bool) -> tuple[float, float] | None:
        """When the first of the chosen sessions began, and the last one ended."""
        chosen = self._select(filters, query, so_far).counted
        [(first, last)] = self.workspace.index.values("min(created), max(updated)", chosen)
        return None if first is None else (first, last)

    def _select(self, filters: Filters | None, query: str, so_far: bool) -> Scope:
        if query:
            return self._finder().select(query, filters, so_far=so_far)
        self.workspace.catch_up()
        return scope(self.workspace, filters)


def _checked(groupings: Sequence[str]) -> list[str]:
    for name in groupings:
        if name not in BREAKDOWNS:
            raise UsageError(f"Cannot group by {name!r}. Use one of: {', '.join(BREAKDOWNS)}.")
    return list(dict.fromkeys(groupings))
