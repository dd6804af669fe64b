"""What OpenCode's requests used."""

from collections.abc import Collection

from sessionbrowser.model import Request
from sessionbrowser.model.usage import UNATTRIBUTED, tier_of
from sessionbrowser.repository.clients.opencode.generation import FILES, release
from sessionbrowser.repository.clients.opencode.records import Record
from sessionbrowser.repository.fields import Json, as_cost, as_count, as_object, as_text, as_time

_LAST_TO_NEST_REASONING = (1, 3)
_OWN_GATEWAY = "opencode"  # Whose free models do cost nothing.
_ROUNDING_USD = 1e-9

Counts = tuple[int, ...]  # As stored, in the order of `Request`.


def stored_counts(fields: Json) -> Counts:
    tokens = as_object(fields.get("tokens"))
    cache = as_object(tokens.get("cache"))
    own = map(tokens.get, ("input", "output", "reasoning"))
    return tuple(map(as_count, (*own, cache.get("read"), cache.get("write"))))


def request_of(record: Record, session: Json, generation: int) -> tuple[str, Request] | None:
    """The request that a message stands for, under a key that its copies in forks have too."""
    counts, cost = stored_counts(record.info), _own_cost(record)
    if not any(counts) and not cost:  # It failed, is under way, or is a copy that we made.
        return None
    if record.model[0] != _OWN_GATEWAY:
        cost = cost or None  # It writes 0 under a subscription, or for lack of a price.
    input, output, reasoning, read, written = counts
    if reasoning and _output_holds_reasoning(record, sum(counts) - reasoning, session, generation):
        output = max(output - reasoning, 0)
    began, time = as_time(as_object(session.get("time")).get("created")) or 0.0, as_time(record.created)
    model = record.model[1] or "unknown"
    agent = as_text(record.info.get("agent") or record.info.get("mode"))
    agent = agent or ("compaction" if record.type == "compaction" else "")
    inherited = time is not None and time < began
    # A fork gives its copies new ids, and keeps their times, counts and the ids of their tool calls.
    calls = (part.get("callID") or part.get("id") for part in record.parts if part.get("type") == "tool")
    key = f"opencode:{time or record.id}:{model}:{':'.join(map(str, counts))}:{next(calls, '')}"
    request = Request(time or began, model, input, output, reasoning, read, written, cost=cost)
    return key, request._replace(agent=agent or None, inherited=inherited, tier=tier_of(record.model[0]))


def _own_cost(record: Record) -> float | None:
    """Kilo Code adds a subagent's cost to the message that started it, but not to that message's step."""
    cost = as_cost(record.info.get("cost"))
    steps = [as_cost(part.get("cost")) for part in record.parts if part.get("type") == "step-finish"]
    has_subagent = any(part.get("tool") == "task" for part in record.parts)
    return steps[0] if has_subagent and len(steps) == 1 and steps[0] is not None else cost


def _output_holds_reasoning(record: Record, total_if_so: int, session: Json, generation: int) -> bool:
    total = as_object(record.info.get("tokens")).get("total")
    if generation == FILES or total:
        return generation == FILES or total == total_if_so
    # An old message that was copied into a database, where only the session tells its age.
    made_by = release(as_text(session.get("version")))
    streamed_by_v2 = "streamed" in as_object(record.info.get("time"))
    return made_by is not None and made_by <= _LAST_TO_NEST_REASONING and not streamed_by_v2


def unattributed(session: Json, requests: Collection[tuple[Request, Counts]]) -> Request | None:
    """What version 2 has in a session's totals and in no message: its title's request, and undone turns."""
    made_by = release(as_text(session.get("version")))
    from_v1 = made_by is not None and made_by[0] < 2  # Whose totals count a fork's copies.
    summed = [(request, counts) for request, counts in requests if from_v1 or not request.inherited]
    columns = zip(stored_counts(session), *(counts for _, counts in summed), strict=True)
    input, output, reasoning, cache_read, cache_write = left = [
        max(total - sum(counts), 0) for total, *counts in columns
    ]
    cost = (as_cost(session.get("cost")) or 0.0) - sum(request.cost or 0.0 for request, _ in summed)
    cost = cost if cost > _ROUNDING_USD else 0.0
    if not any(left) and not cost:
        return None
    created = as_time(as_object(session.get("time")).get("created")) or 0.0
    known = cost or (None if any(request.cost is None for request, _ in summed) else 0.0)
    return Request(created, UNATTRIBUTED, input, output, reasoning, cache_read, cache_write, cost=known)
