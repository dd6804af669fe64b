"""What sessions used, summed up. Every number that a chart, a command or a tool shows is one of these."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from sessionbrowser.base.dates import iso
from sessionbrowser.model.message import ToolKind
from sessionbrowser.model.tools.kinds import tool_label
from sessionbrowser.model.usage import Tokens, tokens_json

GROUPINGS = ("day", "week", "month", "model", "agent", "client", "project", "branch", "machine")
BREAKDOWNS = ("hour", *GROUPINGS, "session")  # All that the library can group by.
TIMELINE_UNITS = ("hour", "day", "week")

# Some requests of one session: its number, their time, model, agent and branch (empty: the session's),
# how many they are, the five token counts, their cost, and how many were priced from tokens or not at all.
UsageRow = tuple[int, float, str, str, str, int, int, int, int, int, int, float | None, int, int]

# A tool, its calls and its failures, and the numbers of the sessions that called it.
ToolRow = tuple[str, int, int, Sequence[int]]


class Switch(NamedTuple):
    """A session's first request on another branch."""

    session: int
    time: float
    old: str
    new: str


class Counted(NamedTuple):
    """What totals need to know of a session. Thousands of whole ones would take most of their time."""

    number: int
    key: str
    id: str
    client: str
    title: str
    relation: str | None
    agent: str | None
    project: str | None  # As `Session.project_root`.
    branch: str | None
    machine: str | None
    updated: float
    duration: float
    has_usage: bool


class Group(NamedTuple):
    """The requests of one day, model, project or the like, and the sessions that made them."""

    key: str | None  # None gathers those with no model, agent or project.
    sessions: Sequence[Counted] = ()
    requests: int = 0
    tokens: Tokens | None = None  # None if none of the sessions records its usage.
    cost_usd: float | None = None
    cost_estimated: bool = False  # Some of the cost was priced from tokens.
    unpriced_models: Sequence[str] = ()  # Left out of `cost_usd`.
    time: float | None = None  # When it starts, if it is an hour, day, week or month.

    @property
    def cache_hit_rate(self) -> float | None:
        """The share of all that was sent to the models which came from their caches."""
        tokens = self.tokens or Tokens()
        sent = tokens.input + tokens.cache_read + tokens.cache_write
        return tokens.cache_read / sent if sent else None

    def figures_json(self) -> dict[str, Any]:
        return {
            "sessions": len(self.sessions),
            "requests": self.requests,
            "tokens": tokens_json(self.tokens),
            "cost_usd": self.cost_usd,
            "cost_estimated": self.cost_estimated,
            "unpriced_models": list(self.unpriced_models),
        }

    def to_json(self) -> dict[str, Any]:
        when = {} if self.time is None else {"time": iso(self.time)}
        return {"key": self.key, **when, **self.figures_json()}


class ToolUse(NamedTuple):
    name: str
    calls: int
    failed: int
    sessions: Sequence[Counted] = ()
    kind: ToolKind | None = None  # Where its client names one.
    names: Sequence[str] = ()  # Of the tools that `by_kind` added up in it.

    @property
    def failure_rate(self) -> float:
        return self.failed / self.calls if self.calls else 0.0


def by_kind(tools: Iterable[ToolUse]) -> list[ToolUse]:
    """One for each kind, named as `tool_label` does. The most used first."""
    kinds = defaultdict(list)
    for tool in tools:
        kinds[tool_label(tool.name, tool.kind)].append(tool)
    totals = (
        ToolUse(
            label,
            sum(tool.calls for tool in alike),
            sum(tool.failed for tool in alike),
            list({session.key: session for tool in alike for session in tool.sessions}.values()),
            names=[tool.name for tool in alike],
        )
        for label, alike in kinds.items()
    )
    return sorted(totals, key=lambda total: (-total.calls, total.name))


class Durations(NamedTuple):
    """Seconds from a session's start to its last message."""

    min: float | None = None
    mean: float | None = None
    max: float | None = None


class Stats(NamedTuple):
    total: Group
    by: str
    breakdowns: Mapping[str, Sequence[Group]]  # Always `by` and `model`. Times in order, else largest first.
    tools: Sequence[ToolUse]  # The most used first.
    durations: Durations
    since: float | None = None
    until: float | None = None

    @property
    def groups(self) -> Sequence[Group]:
        return self.breakdowns[self.by]

    def to_json(self) -> dict[str, Any]:
        return {
            **self.total.figures_json(),
            "cache_hit_rate": self.total.cache_hit_rate,
            **tools_json(self.tools),
            "models": {group.key: group.figures_json() for group in self.breakdowns["model"] if group.key},
            "duration_s": self.durations._asdict(),
            "from": iso(self.since),
            "to": iso(self.until),
            "by": self.by,
            "groups": [group.to_json() for group in self.groups],
        }


def tools_json(tools: Sequence[ToolUse]) -> dict[str, dict[str, int]]:
    return {
        "tools": {tool.name: tool.calls for tool in tools},
        "tool_failures": {tool.name: tool.failed for tool in tools if tool.failed},
    }
