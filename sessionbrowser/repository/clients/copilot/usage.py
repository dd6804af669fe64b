"""What Copilot CLI's requests used.

The latest releases record each request. Earlier ones give a reply's output tokens, and the rest as
totals when the program exits: for that run alone at first, and later for all the session's runs.
"""

from collections import Counter
from collections.abc import Mapping

from sessionbrowser.model import Request
from sessionbrowser.model.usage import UNATTRIBUTED
from sessionbrowser.repository.fields import Json, as_cost, as_count, as_object, as_text
from sessionbrowser.repository.whole import ParsedSession

_COUNTS = ("inputTokens", "outputTokens", "reasoningTokens", "cacheReadTokens", "cacheWriteTokens")
_NANO_CREDITS_PER_USD = 1e11  # An AI credit is a cent.

Totals = Counter[tuple[str, str, str]]  # By agent, model and the name of the count.


class Ledger:
    def __init__(self, main: ParsedSession, subagents: Mapping[str, ParsedSession]) -> None:
        self._main, self._subagents = main, subagents
        self._totals: Totals = Counter()  # As of the last exit.
        self._begin_run()

    def _begin_run(self) -> None:
        self._replies: list[tuple[ParsedSession, str, Request]] = []
        self._compactions: Totals = Counter()  # Totals hold their credits, but not their tokens.
        self._has_records = False

    def take(
        self, type: str, data: Json, id: str, time: float | None, session: ParsedSession, model: str | None
    ) -> None:
        key, time, model = f"copilot:{id}", time or 0.0, as_text(data.get("model")) or model or UNATTRIBUTED
        if type == "assistant.message":
            self._replies.append((session, key, _request(data, time, model)))
        elif type == "session.usage_record":
            self._has_records = True
            session.requests[key] = _request(as_object(data.get("usage")), time, model)
        elif type == "session.compaction_complete" and (used := as_object(data.get("compactionTokensUsed"))):
            # At first the names had no `Tokens`.
            used = {f"{name}Tokens": used.get(name) for name in ("input", "output")} | used
            request = session.requests[key] = _request(used, time, model)
            agent = "main" if session is self._main else session.id
            self._compactions[agent, request.model, "credits"] += _credits(used)
        elif type == "session.shutdown" and (totals := _totals(data)):
            self._book_totals(totals, key, time)
        elif type == "session.resume":
            self.book_unfinished_run()

    def book_unfinished_run(self) -> None:
        """A run that was killed, or is still going, has no totals."""
        if not self._has_records:
            _book(self._replies)
        self._begin_run()

    def _book_totals(self, totals: Totals, key: str, time: float) -> None:
        now, before, replies = _requests_in(totals), _requests_in(self._totals), len(self._replies)
        is_cumulative = now >= before and abs(now - before - replies) <= abs(now - replies)
        used = (totals - self._totals if is_cumulative else totals) - self._compactions
        time = self._replies[-1][2].time if self._replies else time  # It may have idled for days.
        if not self._has_records:
            self._book_rewound(used)
            for agent, model in dict.fromkeys(name[:2] for name in used):
                counts: Json = {name: used[agent, model, name] for name in _COUNTS}
                counts["totalNanoAiu"] = used[agent, model, "credits"]
                session = self._subagents.get(agent, self._main)
                session.requests[f"{key}:{agent}:{model}"] = _request(counts, time, model)
        self._totals = totals
        self._begin_run()

    def _book_rewound(self, used: Totals) -> None:
        """A rewind starts the totals again, so they lack exactly the output of the replies before it."""
        before = self._replies[: max(len(self._replies) - _requests_in(used), 0)]
        counted = sum(count for (_, _, name), count in used.items() if name == "outputTokens")
        if counted == sum(request.output for _, _, request in self._replies[len(before) :]):
            _book(before)


def _book(replies: list[tuple[ParsedSession, str, Request]]) -> None:
    for session, key, request in replies:
        if request.output:
            session.requests[key] = request


def _totals(shutdown: Json) -> Totals:
    totals: Totals = Counter()
    for agent, metrics in (as_object(shutdown.get("agentMetrics")) or {"main": shutdown}).items():
        for model, own in as_object(as_object(metrics).get("modelMetrics")).items():
            own = as_object(own)
            totals[agent, model, "requests"] = as_count(as_object(own.get("requests")).get("count"))
            totals[agent, model, "credits"] = _credits(own)
            for name in _COUNTS:
                totals[agent, model, name] = as_count(as_object(own.get("usage")).get(name))
    return totals


def _requests_in(totals: Totals) -> int:
    return sum(count for (_, _, name), count in totals.items() if name == "requests")


def _credits(usage: Json) -> int:
    credits = (as_object(usage.get("copilotUsage")) or usage).get("totalNanoAiu")
    return (
        int(credits) if isinstance(credits, int | float) and as_cost(credits / _NANO_CREDITS_PER_USD) else 0
    )


def _request(usage: Json, time: float, model: str) -> Request:
    """Its input includes the caches, and its output the reasoning."""
    sent, output, reasoning, read, written = (as_count(usage.get(name)) for name in _COUNTS)
    fresh = sent - read - written if sent >= read + written else max(sent - read, 0)
    cost = _credits(usage) / _NANO_CREDITS_PER_USD or None
    model = as_text(usage.get("model")) or model
    return Request(time, model, fresh, max(output - reasoning, 0), reasoning, read, written, cost=cost)
