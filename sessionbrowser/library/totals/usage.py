"""What sessions used and cost."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from sessionbrowser.analysis.cost.totals import durations
from sessionbrowser.errors import UsageError
from sessionbrowser.library.links import Links
from sessionbrowser.library.provenance.part import Provenance
from sessionbrowser.library.search.finder import Finder
from sessionbrowser.library.sessions import Catalog
from sessionbrowser.library.state import States
from sessionbrowser.library.totals.tally import Tally, transcript_tools
from sessionbrowser.library.workspace import Workspace, from_one_build
from sessionbrowser.model import Session
from sessionbrowser.model.search import Filters, Selection
from sessionbrowser.model.state.working_state import standing
from sessionbrowser.model.totals.stats import BREAKDOWNS, Group, SessionInfo, Stats, ToolUse


class Usage:
    def __init__(
        self,
        workspace: Workspace,
        catalog: Catalog,
        finder: Finder,
        links: Links,
        provenance: Provenance,
        states: States,
    ) -> None:
        self.workspace, self.catalog, self.finder, self.links = workspace, catalog, finder, links
        self._provenance, self._states = provenance, states

    @from_one_build
    def stats(
        self,
        filters: Filters | None = None,
        *,
        query: str = "",
        session: str | Session | None = None,
        by: str = "day",
        also: Collection[str] = (),
        so_far: bool = False,
    ) -> Stats:
        """Totals over every selected session, subagents and archived ones included, or over one alone.

        `by` is one of `model.stats.BREAKDOWNS`, and `also` names more of them for `Stats.breakdowns`.
        With dates, or a model, only those requests count. `so_far` is as in `select`.
        """
        wanted = _checked([by, "model", *also])
        tally = self._tally(self._only(session, self.finder.select(query, filters, so_far=so_far)))
        ledger = tally.ledger()
        total = ledger.total()
        breakdowns = {name: ledger.grouped(name) for name in wanted}
        return Stats(
            total,
            by,
            breakdowns,
            self._with_kinds(tally.tools()),
            durations(total.sessions),
            tally.since,
            tally.until,
        )

    @from_one_build
    def timeline(self, filters: Filters | None = None, *, query: str = "", by: str = "day") -> list[Group]:
        """The groups of `stats` alone: each hour, day or week in which something happened, oldest first."""
        _checked([by])
        return self._tally(self.finder.select(query, filters)).ledger().grouped(by)

    @from_one_build
    def info(self, session: str | Session) -> SessionInfo:
        session = self.catalog.as_listed(session)
        transcript = self.catalog.transcript(session)
        children = self.catalog.children(session)
        own = self._tally(Selection([session])).ledger()
        team = self._tally(Selection(self._with_subagents(session, children))).ledger()
        problems: list[str] = []
        links = self.links.links(session=session, on_problem=problems.append)
        return SessionInfo(
            session,
            own.total(),
            team.total(),
            own.grouped("model"),
            self._with_kinds(transcript_tools(transcript)),
            self._ancestors(session),
            children,
            transcript.todos,
            links,
            " ".join(problems) or None,
            self._provenance.commits(session, strict=False),
            standing(self._states.state(session).outcomes),
        )

    def _tally(self, selection: Selection) -> Tally:
        return Tally(self.workspace.index, selection)

    def _with_kinds(self, tools: Sequence[ToolUse]) -> list[ToolUse]:
        stores = self.workspace.store_types
        return [
            tool._replace(kind=stores[tool.sessions[0].client].tool_kinds.get(tool.name)) for tool in tools
        ]

    def _only(self, session: str | Session | None, chosen: Selection) -> Selection:
        if session is None:
            return chosen
        key = self.catalog.session(session).key
        alone = [other for other in chosen.sessions if other.key == key]
        return Selection(alone, chosen.since, chosen.until, chosen.models)

    def _with_subagents(self, session: Session, children: Sequence[Session]) -> list[Session]:
        found, waiting = {session.key: session}, list(children)
        while waiting:
            child = waiting.pop()
            if child.relation == "subagent" and child.key not in found:
                found[child.key] = child
                waiting += self.catalog.children(child)
        return list(found.values())

    def _ancestors(self, session: Session) -> list[Session]:
        line = {session.key: session}
        while (parent := self.catalog.parent(session)) and parent.key not in line:
            line[parent.key] = session = parent
        return list(line.values())[1:]


def _checked(groupings: Sequence[str]) -> list[str]:
    for name in groupings:
        if name not in BREAKDOWNS:
            raise UsageError(f"Cannot group by {name!r}. Use one of: {', '.join(BREAKDOWNS)}.")
    return list(dict.fromkeys(groupings))
