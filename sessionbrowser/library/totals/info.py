"""Gathering all that is known about one session."""

from sessionbrowser.library.links import Links
from sessionbrowser.library.provenance.provenance import Provenance
from sessionbrowser.library.sessions import Catalog
from sessionbrowser.library.state import States
from sessionbrowser.library.totals.tally import Tally, transcript_tools
from sessionbrowser.library.workspace import Workspace, from_one_build
from sessionbrowser.model import Session
from sessionbrowser.model.search import Selection
from sessionbrowser.model.state.working_state import standing
from sessionbrowser.model.totals.info import SessionInfo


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
        own = Tally(self.workspace, Selection([session])).ledger()
        team = Tally(self.workspace, Selection(self._with_subagents(session))).ledger()
        problems: list[str] = []
        links = self.links.links(session=session, on_problem=problems.append)
        return SessionInfo(
            session,
            own.total(),
            team.total(),
            own.grouped("model"),
            transcript_tools(self.workspace, transcript),
            self.catalog.ancestors(session),
            self.catalog.children(session),
            transcript.todos,
            links,
            " ".join(problems) or None,
            self.provenance.commits(session, strict=False),
            standing(self.states.state(session).outcomes),
        )

    def _with_subagents(self, session: Session) -> list[Session]:
        found, waiting = {}, [session]
        while waiting:
            if (each := waiting.pop()).key not in found:
                found[each.key] = each
                waiting += self.catalog.subagents(each)
        return list(found.values())
