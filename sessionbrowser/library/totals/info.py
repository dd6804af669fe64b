"""Gathering all that is known about one session."""

from collections.abc import Sequence

from sessionbrowser.library.links import Links
from sessionbrowser.library.provenance.part import Provenance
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
        children = self.catalog.children(session)
        own = Tally(self.workspace, Selection([session])).ledger()
        team = Tally(self.workspace, Selection(self._with_subagents(session, children))).ledger()
        problems: list[str] = []
        links = self.links.links(session=session, on_problem=problems.append)
        return SessionInfo(
            session,
            own.total(),
            team.total(),
            own.grouped("model"),
            transcript_tools(self.workspace, transcript),
            self._ancestors(session),
            children,
            transcript.todos,
            links,
            " ".join(problems) or None,
            self.provenance.commits(session, strict=False),
            standing(self.states.state(session).outcomes),
        )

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
