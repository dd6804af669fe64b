"""What requests to a model used."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sessionbrowser.base.text import short_cost

TOKEN_KINDS = ("input", "output", "reasoning", "cache_read", "cache_write")
LOCAL = "local"
ESTIMATE = "estimate"  # The tier of a request whose `cost` is not the client's own figure.
_LOCAL_PROVIDERS = ("ollama", "ollamachat", "lmstudio", "llamacpp", "oss", "local")
UNATTRIBUTED = "unattributed"  # Stands for the model of usage that only a session's total holds.


@dataclass(slots=True)
class Tokens:
    """Five disjoint counts: `input` leaves out the caches, and `output` leaves out `reasoning`."""

    input: int = 0
    output: int = 0
    reasoning: int = 0
    cache_read: int = 0
    cache_write: int = 0

    @property
    def total(self) -> int:
        return self.input + self.output + self.reasoning + self.cache_read + self.cache_write

    def __add__(self, other: "Tokens") -> "Tokens":
        return Tokens(
            self.input + other.input,
            self.output + other.output,
            self.reasoning + other.reasoning,
            self.cache_read + other.cache_read,
            self.cache_write + other.cache_write,
        )


def cost_in_words(usd: float | None, estimated: bool, unpriced_models: Sequence[str]) -> str:
    """`$1.42`, `$1.42 + unpriced` where some models have no price, or `unpriced` where none has."""
    if not unpriced_models:
        return short_cost(usd, estimated)
    return "unpriced" if usd is None else f"{short_cost(usd, estimated)} + unpriced"


def tokens_json(tokens: Tokens | None) -> dict[str, int | None]:
    """Always the five keys. Unknown is null, never 0."""
    return {kind: getattr(tokens, kind, None) for kind in TOKEN_KINDS}


class Request(NamedTuple):
    """One call to a model, with the counts of `Tokens`. It is a tuple because it is a table row."""

    time: float
    model: str
    input: int = 0
    output: int = 0
    reasoning: int = 0
    cache_read: int = 0
    cache_write: int = 0
    cache_write_1h: int = 0  # The part of `cache_write` that was written for an hour.
    cost: float | None = None  # The client's own figure, in USD.
    agent: str | None = None  # Only where it can differ from the session's.
    branch: str | None = None  # Likewise.
    inherited: bool = False  # A fork's copy of a request that another session made.
    tier: str = ""  # From `tier_of`.


def tier_of(provider: str = "", service: str = "") -> str:
    """What sets a request's price apart: a service tier such as `fast`, or a local model."""
    if re.sub("[^a-z]", "", provider.lower()) in _LOCAL_PROVIDERS:
        return LOCAL
    return "" if service in ("default", "standard", "auto") else service
