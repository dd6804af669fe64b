"""Gathering from the index all that a selection used."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import TypeVar

from sessionbrowser.analysis.cost.totals import Ledger, presence, tool_totals
from sessionbrowser.errors import NotFoundError
from sessionbrowser.index.db.database import Database
from sessionbrowser.index.db.usage import UsageQueries
from sessionbrowser.library.workspace import Workspace
from sessionbrowser.model import Kind, Message, Session, Transcript
from sessionbrowser.model.search import Selection
from sessionbrowser.model.totals.stats import ToolUse, UsageRow

T = TypeVar("T")


class Tally:
    def __init__(self, workspace: Workspace, selection: Selection) -> None:
        self.since, self.until = selection.since, selection.until
        self._workspace, self._index, self._models = workspace, workspace.index, selection.models
        self._sessions = {session.number: session for session in selection.sessions}
        self._start = -math.inf if self.since is None else self.since
        self._end = math.inf if self.until is None else self.until

    def _ask(self, question: Callable[[UsageQueries], T]) -> T:
        def ask(database: Database) -> T:
            with database.transaction(write=False) as connection:
                return question(UsageQueries(connection, self._sessions, self.since, self.until))

        return self._index.use(ask)

    def ledger(self) -> Ledger:
        rows = self._ask(lambda queries: queries.usage(self._index.inputs.pricing))
        if self._models:
            rows = [row for row in rows if self._wants(row[2])]
        for number in sorted(self._sessions.keys() - {row[0] for row in rows}):
            rows += self._presence(self._sessions[number])
        return Ledger(self._sessions, rows)

    def _wants(self, model: str) -> bool:
        return not self._models or any(part in model.lower() for part in self._models)

    def _presence(self, session: Session) -> list[UsageRow]:
        """A session without requests stands where it began and ended, else at its first message in range."""
        model = next(filter(self._wants, session.models), "")
        times = [time for time in (session.created, session.updated) if self._start <= time <= self._end]
        if not times and session.created < self._start:
            times = [min((message.time or 0.0 for message in self._messages(session)), default=self._start)]
        return [presence(session, time, model) for time in times]

    def _messages(self, session: Session, *kinds: Kind) -> Iterator[Message]:
        """Those in the range, without their content."""
        with suppress(NotFoundError):
            transcript = self._index.transcript(session)
            for message in map(transcript.peek, transcript.positions(kinds or None)):
                if self._start <= (message.time or session.created) <= self._end:
                    yield message

    def tools(self) -> list[ToolUse]:
        rows, cut = self._ask(lambda queries: (queries.tool_use(), queries.cut_tool_use()))
        calls = defaultdict(list)
        for number in {row[0] for row in cut}:
            for message in self._messages(self._sessions[number], Kind.TOOL):
                if message.tool:
                    time = message.time or self._sessions[number].created
                    calls[number, message.tool.name].append((time, message.tool.failed))
        for number, start, end, name, own in cut:
            # A fork's own calls come after those that it inherited.
            if failed := [failed for time, failed in calls[number, name] if start <= time < end][-own:]:
                rows.append((name, len(failed), sum(failed), [number]))
        return _with_kinds(self._workspace, tool_totals(rows, self._sessions))


def transcript_tools(workspace: Workspace, transcript: Transcript) -> list[ToolUse]:
    made = ((call.name, 1, call.failed, [0]) for call in transcript.calls().values() if call.ran)
    return _with_kinds(workspace, tool_totals(made, {0: transcript.session}))


def _with_kinds(workspace: Workspace, tools: list[ToolUse]) -> list[ToolUse]:
    stores = workspace.store_types
    return [tool._replace(kind=stores[tool.sessions[0].client].tool_kinds.get(tool.name)) for tool in tools]
