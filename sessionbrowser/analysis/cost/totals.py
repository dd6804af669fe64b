"""Summing usage. Every grouping is a partition of the same rows, so each adds up to the same total."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import compress
from operator import itemgetter
from typing import Any, Final

from sessionbrowser.model import Session, Tokens
from sessionbrowser.model.totals.periods import UNIT_SECONDS, following, period_key, start_of
from sessionbrowser.model.totals.stats import Counted, Durations, Group, ToolRow, ToolUse, UsageRow

UNKNOWN_MODEL = "unknown"
_SESSION: Final = 0
_TIME: Final = 1
_MODEL: Final = 2
_AGENT: Final = 3
_BRANCH: Final = 4
_REQUESTS: Final = 5


class Ledger:
    """`sessions` are by number. Each needs a row, if only one from `presence`."""

    def __init__(self, sessions: Mapping[int, Counted], rows: Sequence[UsageRow]) -> None:
        self.sessions, self._rows = sessions, rows

    def total(self) -> Group:
        return self._sum(None, self._rows) if self._rows else Group(None, (), 0, Tokens(), 0.0)

    def only(self, sessions: Iterable[Counted]) -> Ledger:
        own = {session.number: session for session in sessions}
        return Ledger(own, [row for row in self._rows if row[_SESSION] in own])

    def grouped(self, by: str) -> list[Group]:
        """Periods in order of time; anything else the costliest first."""
        if by in UNIT_SECONDS:
            starts = _period_starts(map(itemgetter(_TIME), self._rows), by)
            periods = sorted(self._split(lambda row: starts[row[_TIME]]).items())
            return [self._sum(period_key(start, by), rows, start) for start, rows in periods]
        groups = [self._sum(key, rows) for key, rows in self._split(self._key(by)).items()]
        groups.sort(key=lambda g: (-(g.cost_usd or 0), -(g.tokens.total if g.tokens else 0), g.key or ""))
        return groups

    def _key(self, by: str) -> Callable[[UsageRow], str | None]:
        sessions = self.sessions
        if by == "model":
            return lambda row: row[_MODEL] or (UNKNOWN_MODEL if row[_REQUESTS] else None)
        if by == "agent":
            return lambda row: row[_AGENT] or sessions[row[_SESSION]].agent
        if by == "branch":
            return lambda row: row[_BRANCH] or sessions[row[_SESSION]].branch
        keys = {
            number: getattr(session, "key" if by == "session" else by) for number, session in sessions.items()
        }
        return lambda row: keys[row[_SESSION]]

    def _split(self, key: Callable[[UsageRow], Any]) -> dict[Any, list[UsageRow]]:
        parts = defaultdict(list)
        for row in self._rows:
            parts[key(row)].append(row)
        return parts

    def _sum(self, key: str | None, rows: Sequence[UsageRow], time: float | None = None) -> Group:
        numbers, _, models, _, _, requests, *counts, costs, estimated, unpriced = zip(*rows, strict=True)
        sessions = [self.sessions[number] for number in dict.fromkeys(numbers)]
        # A session that spent nothing, such as a new fork, must not turn the others' unknown into 0.
        if not any(requests) and not all(session.has_usage for session in sessions):
            return Group(key, sessions, time=time)
        made, left_out = sum(requests), sum(unpriced)
        names = {model or UNKNOWN_MODEL for model in compress(models, unpriced)}
        cost = None if left_out and left_out == made else round(sum(filter(None, costs), 0.0), 10)
        tokens = Tokens(*map(sum, counts))
        return Group(key, sessions, made, tokens, cost, any(estimated), sorted(names), time)


def presence(session: Session, time: float, model: str) -> UsageRow:
    """A row that only says that a session was active, for one that has no request to show it."""
    return (session.number, time, model, "", "", 0, 0, 0, 0, 0, 0, None, 0, 0)


def _period_starts(moments: Iterable[float], unit: str) -> dict[float, float]:
    starts, start, end = {}, 0.0, -float("inf")
    for moment in sorted(set(moments)):
        if moment >= end:
            start = start_of(moment, unit)
            end = following(start, unit)
        starts[moment] = start
    return starts


def tool_totals(rows: Iterable[ToolRow], sessions: Mapping[int, Counted]) -> list[ToolUse]:
    """The most used first."""
    by_name = defaultdict(list)
    for row in rows:
        by_name[row[0]].append(row)
    tools = []
    for name, some in by_name.items():
        _, calls, failures, numbers = zip(*some, strict=True)
        users = [sessions[number] for number in set().union(*numbers)]
        tools.append(ToolUse(name, sum(calls), sum(failures), users))
    return sorted(tools, key=lambda tool: (-tool.calls, tool.name))


def durations(sessions: Iterable[Counted]) -> Durations:
    lengths = [session.duration for session in sessions]
    figures = (min(lengths), sum(lengths) / len(lengths), max(lengths)) if lengths else ()
    return Durations(*(round(seconds, 3) for seconds in figures))
