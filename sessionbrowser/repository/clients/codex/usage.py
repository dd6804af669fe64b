"""Turning Codex's two ways of reporting tokens into one request each."""

from functools import cache
from sys import intern

from sessionbrowser.model import Request
from sessionbrowser.model.usage import tier_of
from sessionbrowser.repository.fields import Json, as_count, as_object, as_text

# Input, the parts of it read from and written to the cache, output, and the part of it that is reasoning.
Counts = tuple[int, ...]

_tier_of = cache(tier_of)


class Meter:
    """Keys hold nothing that a fork's copy changes, such as a time, and always a turn's or session's id."""

    def __init__(self, session: str, requests: dict[str, Request]) -> None:
        self.session, self.requests = session, requests
        self.model = self.provider = self.service = ""
        self.scope = session  # The turn under way.
        self.carried_over = False  # The next total may be one that an earlier file already reported.
        self._total: Counts = _counts({})
        self._recorded = False  # A usage record has counted the next growth of the total.
        self._counted: tuple[str, str, Counts] | None = None  # Scope, key and counts, from an event alone.

    def take_record(self, body: Json, time: float, copied: bool) -> None:
        """A `token_usage_record`."""
        so_far = as_count(as_object(body.get("thread_token_usage")).get("total_tokens"))
        thread, response, model = (as_text(body.get(name)) for name in ("thread_id", "response_id", "model"))
        counts = _counts(body["usage"])
        # Some providers give every response the same id, but the running total still tells them apart.
        key = f"{self.scope}:{response}:{so_far}"
        model, counted, self._counted = intern(model) or self.model, self._counted, None
        self._recorded = True
        if counted and (counted[0], counted[2]) == (self.scope, counts):  # Its event came first.
            key, self._recorded = counted[1], False
        self._add(key, time, model, counts, thread != self.session if thread else copied)

    def take_count(self, event: Json, time: float, copied: bool) -> None:
        """A `token_count` event. One that leaves the total as it was is a repeat or an estimate."""
        if not (info := event.get("info")):
            return
        last = info.get("last_token_usage")
        total, counts = _counts(info.get("total_token_usage") or last or {}), _counts(last) if last else None
        before, self._total = self._total, total
        if total == before:
            return
        if self._recorded or self.carried_over:
            self._recorded = False
            return
        if counts is None:
            growth = tuple(now - then for now, then in zip(total, before, strict=True))
            counts = growth if min(growth) >= 0 else total
        key = f"{self.scope}:{total[0]}:{total[3]}"
        self._counted = self.scope, key, counts
        self._add(key, time, self.model, counts, copied)

    def _add(self, key: str, time: float, model: str, counts: Counts, inherited: bool) -> None:
        given, read, written, output, reasoning = counts
        if any(counts):
            fresh = given - read - written if given > read + written else 0
            said = output - reasoning if output > reasoning else 0
            tier = _tier_of(self.provider, self.service)
            self.requests[key] = Request(
                time, model, fresh, said, reasoning, read, written, inherited=inherited, tier=tier
            )


def _counts(usage: Json) -> Counts:
    return (
        as_count(usage.get("input_tokens")),
        as_count(usage.get("cached_input_tokens")),
        as_count(usage.get("cache_write_input_tokens", 0)),
        as_count(usage.get("output_tokens")),
        as_count(usage.get("reasoning_output_tokens")),
    )
