"""Usage that a client stores only as a session's running total."""

from sessionbrowser.model import Request
from sessionbrowser.model.usage import TOKEN_KINDS


def growth(total: Request, earlier: Request) -> Request:
    """What `total` adds to the count that it carried on from. All of it, if the count began again."""
    counts = {kind: getattr(total, kind) - getattr(earlier, kind) for kind in TOKEN_KINDS}
    if min(counts.values()) < 0:
        return total
    cost = total.cost and max(0.0, total.cost - (earlier.cost or 0.0))
    return total._replace(cost=cost, **counts)


def has_tokens(request: Request) -> bool:
    return any(getattr(request, kind) for kind in TOKEN_KINDS)
