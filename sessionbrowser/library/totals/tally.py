"""Gathering from the index all that a selection used."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import TypeVar

from sessionbrowser.analysis.cost.totals import Ledger, presence, tool_totals
from sessionbrowser.errors import NotFoundError
from sessionbrowser.index.db.database import Database
from sessionbrowser.index.db.sessions import Where, among
from sessionbrowser.index.db.usage import UsageQueries
from sessionbrowser.library.workspace import Workspace
from sessionbrowser.model import Kind, Message, Session
from sessionbrowser.model.totals.stats import Counted, Switch, ToolUse, UsageRow

T = TypeVar("T")
_COUNTED = """number, key, id, client, title, relation, agent, coalesce(repository, project), branch,
    machine, updated, updated - created, tokens NOT NULL"""


class Tally:
    def __init__(
        self,
        workspace: Workspace,
        chosen: Where,
        since: float | None = None,
        until: float | None = None,
        models: Sequence[str] = (),
    ) -> None:
        """`models` are as in `Scope`."""
        self.since, self.until = since, until
        self._workspace, self._index, self._models = workspace, workspace.index, models
        self._sessions = {row[0]: Counted._make(row) for row in self._index.values(_COUNTED, chosen)}
        self.keys = [session.key for session in self._sessions.values()]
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
        for session in self._whole(self._sessions.keys() - {row[0] for row in rows}):
            rows += self._presence(session)
        return Ledger(self._sessions, rows)

    def switches(self) -> list[Switch]:
        return self._ask(UsageQueries.switches)

    def _whole(self, numbers: Iterable[int]) -> list[Session]:
        return self._index.select(among("number", numbers))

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
        for session in self._whole({row[0] for row in cut}):
            for message in self._messages(session, Kind.TOOL):
                if message.tool:
                    time = message.time or session.created
                    calls[session.number, message.tool.name].append((time, message.tool.failed))
        for number, start, end, name, own in cut:
            # A fork's own calls come after those that it inherited.
            if failed := [failed for time, failed in calls[number, name] if start <= time < end][-own:]:
                rows.append((name, len(failed), sum(failed), [number]))
        stores, tools = self._workspace.store_types, tool_totals(rows, self._sessions)
        return [use._replace(kind=stores[use.sessions[0].client].tool_kinds.get(use.name)) for use in tools]
