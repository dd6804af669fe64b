"""The requests behind a conversation's records. A response has a record for each of its blocks."""

import re
from sys import intern

from sessionbrowser.model import Request
from sessionbrowser.repository.clients.claude_code.records import SYNTHETIC
from sessionbrowser.repository.fields import Json, as_cost, as_count, as_object, as_objects, as_text, as_time

_ANTHROPICS_ID = re.compile(r"msg_(?:[a-z]+_)?01[0-9A-Za-z]{22}")
_BILLED_APART = ("advisor_message", "compaction")  # Steps that a response's own totals leave out.


class Meter:
    """A relay may give every response one id, so any other than Anthropic's counts with its time."""

    def __init__(self, requests: dict[str, Request]) -> None:
        self.requests = requests
        self._id = self._request_id = self._key = ""  # Of the latest response.
        self._since: str | None = None  # What the model was sent since: a "prompt" or a "result".
        self._reused: set[str] = set()
        self._reported: tuple[object, ...] = ()  # By the latest record.

    def note_input(self, is_prompt: bool) -> None:
        self._since = "prompt" if is_prompt else self._since or "result"

    def take(self, uuid: str, record: Json, last_time: float, branch: str | None, inherited: bool) -> None:
        body = as_object(record.get("message"))
        usage, model = body.get("usage"), as_text(body.get("model"))
        if type(usage) is not dict or model == SYNTHETIC:
            return
        id, request_id = as_text(body.get("id")) or uuid, as_text(record.get("requestId"))
        cost = as_cost(record.get("costUSD"))
        before, self._reported = self._reported, (id, request_id, model, usage, cost, inherited)
        if self._reported == before and not self._since:  # Another block of the same response.
            return
        time = as_time(record.get("timestamp")) or last_time
        request = _request(usage, time, model, branch, inherited, cost)
        key = self._key_of(id, request_id, request)
        if earlier := self.requests.get(key):
            if _total(request) < _total(earlier):  # Early records may hold only part of the usage.
                return
            request = request._replace(time=earlier.time, cost=earlier.cost if cost is None else cost)
        self.requests[key] = request
        for number, step in enumerate(as_objects(usage.get("iterations"))):
            if step.get("type") in _BILLED_APART:
                own_model = as_text(step.get("model")) or model
                self.requests[f"{key}#{number}"] = _request(step, request.time, own_model, branch, inherited)

    def _key_of(self, id: str, request_id: str, request: Request) -> str:
        is_unique = id not in self._reused and _ANTHROPICS_ID.fullmatch(id) is not None
        if id != self._id:
            self._key = id if is_unique else f"{id}@{request.time}"
        elif self._is_another(request_id, request, is_unique):
            if is_unique:
                self._reused.add(id)
                self.requests[f"{id}@{self.requests[id].time}"] = self.requests[id]
                del self.requests[id]
            self._key = f"{id}@{request.time}:{_given(request)}"
        self._id, self._request_id, self._since = id, request_id, None
        return self._key

    def _is_another(self, request_id: str, request: Request, is_unique: bool) -> bool:
        """Results can come between one response's blocks, but only a new request is given more."""
        if not self._since or (is_unique and request_id and request_id == self._request_id):
            return False
        before = _given(self.requests[self._key])
        return before not in (0, _given(request)) or (self._since == "prompt" and not is_unique)


def _request(
    usage: Json, time: float, model: str, branch: str | None, inherited: bool, cost: float | None = None
) -> Request:
    lifetimes, output = as_object(usage.get("cache_creation")), as_count(usage.get("output_tokens"))
    for_minutes = as_count(lifetimes.get("ephemeral_5m_input_tokens", 0))
    for_an_hour = as_count(lifetimes.get("ephemeral_1h_input_tokens", 0))
    written = as_count(usage.get("cache_creation_input_tokens")) or for_minutes + for_an_hour
    reasoning = min(as_count(as_object(usage.get("output_tokens_details")).get("thinking_tokens", 0)), output)
    return Request(
        time,
        intern(model),
        input=as_count(usage.get("input_tokens")),
        output=output - reasoning,
        reasoning=reasoning,
        cache_read=as_count(usage.get("cache_read_input_tokens")),
        cache_write=written,
        cache_write_1h=min(for_an_hour, written),
        cost=cost,
        branch=branch and intern(branch),
        inherited=inherited,
        tier="fast" if usage.get("speed") == "fast" else "",
    )


def _given(request: Request) -> int:
    return request.input + request.cache_read + request.cache_write


def _total(request: Request) -> int:
    return _given(request) + request.output + request.reasoning
