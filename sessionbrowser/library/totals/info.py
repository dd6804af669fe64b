"""Gathering all that is known about one session."""

from sessionbrowser.analysis.cost.totals import tool_totals
from sessionbrowser.index.db.conditions import one_of
from sessionbrowser.library.links import Links
from sessionbrowser.library.provenance.provenance import Provenance
from sessionbrowser.library.sessions import Catalog
from sessionbrowser.library.state import States
from sessionbrowser.library.totals.tally import Tally
from sessionbrowser.library.workspace import Workspace, from_one_build
from sessionbrowser.model import Session, Transcript
from sessionbrowser.model.state.working_state import standing
from sessionbrowser.model.totals.info import SessionInfo
from sessionbrowser.model.totals.stats import ToolUse


class Facts:
    def __init__(
        self, workspace: Workspace, catalog: Catalog, links: Links, provenance: Provenance, states: States
    ) -> None:
        self.workspace, self.catalog, self.links = workspace, catalog, links
        self.provenance, self.states = provenance, states

    @from_one_build
    def info(self, session: str | Session) -> SessionInfo:
        session = self.catalog.as_listed(session)
        transcript = self.catalog.transcript(session)
        own = Tally(self.workspace, one_of([session.key])).ledger()
        team = Tally(self.workspace, one_of(self._team_of(session))).ledger()
        problems: list[str] = []
        links = self.links.links(session=session, on_problem=problems.append)
        return SessionInfo(
            session,
            own.total(),
            team.total(),
            own.grouped("model"),
            self._tools(transcript),
            self.catalog.ancestors(session),
            self.catalog.children(session),
            transcript.todos,
            links,
            " ".join(problems) or None,
            self.provenance.commits(session, strict=False),
            standing(self.states.state(session).outcomes),
        )

    def _tools(self, transcript: Transcript) -> list[ToolUse]:
        kinds = self.workspace.store_types[transcript.session.client].tool_kinds
        made = ((call.name, 1, call.failed, ()) for call in transcript.calls().values() if call.ran)
        return [tool._replace(kind=kinds.get(tool.name)) for tool in tool_totals(made, {})]

    def _team_of(self, session: Session) -> set[str]:
        """Its key, and those of its subagents at any depth."""
        keys, waiting = set(), [session]
        while waiting:
            if (each := waiting.pop()).key not in keys:
                keys.add(each.key)
                waiting += self.catalog.subagents(each)
        return keys
