"""What was done in a period."""

from collections import defaultdict
from typing import Any

from sessionbrowser.analysis.changes.comparison import common_turns
from sessionbrowser.analysis.report import assemble, branches_of_turns, work_in
from sessionbrowser.base import dates
from sessionbrowser.base.redaction import Redactor
from sessionbrowser.errors import NotFoundError, StoreError, UsageError
from sessionbrowser.export.report import ReportDocument
from sessionbrowser.library.exports import Exports
from sessionbrowser.library.sessions import Catalog
from sessionbrowser.library.state import States
from sessionbrowser.library.totals.usage import Usage
from sessionbrowser.library.workspace import Workspace, from_one_build
from sessionbrowser.model import Session
from sessionbrowser.model.export import Export
from sessionbrowser.model.search import Filters
from sessionbrowser.model.totals.report import Report, Work


class Reports:
    def __init__(
        self, workspace: Workspace, catalog: Catalog, usage: Usage, states: States, exports: Exports
    ) -> None:
        self.workspace, self.catalog, self.usage, self.states = workspace, catalog, usage, states
        self.exports = exports

    @from_one_build
    def report(self, period: str, filters: Filters | None, query: str) -> Report:
        tally = self.usage.tally(_in_period(period, filters or Filters()), query)
        ledger, switches, counted = tally.ledger(), defaultdict(list), defaultdict(list)
        for branch in ledger.grouped("branch"):
            for each in branch.sessions:
                counted[each.number].append(branch.key)
        for switch in tally.switches():
            switches[switch.session].append(switch)

        def work_of(session: Session) -> list[Work]:
            branches = counted[session.number] or [session.branch]
            bare = [Work(session, branches[0], ())]
            try:
                transcript, state = self.catalog.transcript(session), self.states.state(session)
                original = self.catalog.parent(session) if session.relation == "fork" else None
                inherited = common_turns(self.catalog.transcript(original), transcript) if original else 0
            except (NotFoundError, StoreError):  # It changed just now. Its usage still counts.
                return bare
            by_turn = branches_of_turns(transcript, switches[session.number], branches)
            return work_in(transcript, state, by_turn, tally.since, tally.until, inherited) or bare

        work = {session.key: work_of(session) for session in self.catalog.with_keys(tally.keys)}
        return assemble(ledger, tally.since, tally.until, work)

    def shareable(self, report: Report) -> dict[str, Any]:
        """Its JSON shape, with secrets hidden and home folders as `~`."""
        homes = self.exports.homes(self.catalog.with_keys(each.key for each in report.total.sessions))
        return dict(Redactor(homes).value(report.to_json()))

    def export_report(self, report: Report, format: str) -> Export:
        return ReportDocument(self.shareable(report), format, self.workspace.clients)


def _in_period(period: str, filters: Filters) -> Filters:
    has_dates = filters.from_date or filters.to_date
    if period and has_dates:
        raise UsageError("Give either a period, or --from and --to.")
    if has_dates or period == "all":
        return filters
    since, until = dates.date_range(period or "this-week")
    return filters._replace(from_date=dates.iso(since), to_date=dates.iso(until))
