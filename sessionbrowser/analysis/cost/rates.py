"""A model's prices as plain numbers, and how to get them out of genai-prices."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime, time
from typing import TYPE_CHECKING, NamedTuple

from sessionbrowser.model.usage import LOCAL

if TYPE_CHECKING:
    from genai_prices.types import ConditionalPrice, ModelInfo, ModelPrice, PriceVariant

DAY = 86_400
MILLION = 1_000_000

# Each rate, and the one that stands in where a price list leaves it out.
FALLBACKS = {
    "input": None,
    "output": None,
    "reasoning": "output",
    "cache_read": "input",
    "cache_write": "input",
    "cache_write_1h": "cache_write",
}
_GENAI_KEYS = {
    "input": "input_mtok",
    "output": "output_mtok",
    "reasoning": "output_reasoning_mtok",
    "cache_read": "cache_read_mtok",
    "cache_write": "cache_write_mtok",
    "cache_write_1h": "cache_write_1h_mtok",
}
# Ollama's names end in a tag, as `deepseek-r1:8b` does. OpenRouter's `:free` follows a maker's name.
_LOCAL_NAME = re.compile(r"(?:ollama(?:_chat)?|lm_?studio|hf\.co)/|[^/:]+:(?!\d+$|extended$)[^/:]+$")
_BEDROCK_NAME = re.compile(r"(?:[a-z-]+\.)?(?:anthropic|amazon|meta|mistral|deepseek|qwen|openai|cohere)\.")
# How many times the standard price a tier costs, where genai-prices 0.4.1 has no variant for it.
_UNLISTED_TIERS = {("claude-opus-4-6", "fast"): 6, ("claude-opus-4-7", "fast"): 6}


class Tariff(NamedTuple):
    """Rates in USD per million tokens, and which requests they are for. The last that applies wins."""

    rates: Mapping[str, float]  # By the names in FALLBACKS; `request` is a flat fee per million requests.
    above: int = -1  # Only for a prompt of more tokens than this.
    since: float = -math.inf
    daily_start: int = 0  # Seconds after midnight UTC.
    daily_length: int = DAY


def complete(rates: Mapping[str, float]) -> dict[str, float]:
    """With every rate in FALLBACKS, and the fee."""
    filled = {"request": rates.get("request", 0.0)}
    for name, fallback in FALLBACKS.items():
        filled[name] = rates.get(name, filled[fallback] if fallback else 0.0)
    return filled


def bare_name(model: str) -> str:
    """A model's name without what a gateway or a client put around it."""
    name = re.sub(r"\[.*\]$|@\w+$|-v\d+:\d+$", "", model.rpartition("/")[2])
    name = re.sub(r"^(?:[a-z-]+\.)?anthropic\.", "", name)
    return name.replace(".", "-") if name.startswith("claude") else name


def published_tariffs(model: str, tier: str) -> list[Tariff]:
    """What genai-prices knows, from its bundled data: nothing here starts its updater. Slow to import."""
    info = None if tier == LOCAL or _LOCAL_NAME.match(model) else _look_up(model)
    if info is None:
        return []
    if variants := [each for each in info.price_variants or () if list(each.when.values()) == [tier]]:
        return _dated(sorted(variants, key=lambda each: str(getattr(each.constraint, "start_date", ""))))
    tariffs = _dated(info.prices) if isinstance(info.prices, list) else list(_tiers(info.prices))
    factor = _UNLISTED_TIERS.get((info.id, tier), 1)
    return [
        each._replace(rates={kind: rate * factor for kind, rate in each.rates.items()}) for each in tariffs
    ]


def published_window(model: str) -> int | None:
    """How many tokens it can be given. A local model's depends on how it is served."""
    info = None if _LOCAL_NAME.match(model) else _look_up(model)
    return info.context_window if info else None


def _dated(lists: "Sequence[ConditionalPrice | PriceVariant]") -> list[Tariff]:
    """The first list also covers the time before any condition holds."""
    later = [_limited(tariff, each) for each in lists[1:] for tariff in _tiers(each.prices)]
    return [*_tiers(lists[0].prices), *later]


def _look_up(model: str) -> "ModelInfo | None":
    from genai_prices.data_snapshot import get_snapshot

    last = model.rpartition("/")[2]  # Of an ARN, or after a gateway's name.
    if _BEDROCK_NAME.match(last):
        first = last.partition("[")[0], "aws"
    else:
        first = model, "openrouter" if "/" in model else ""
    for name, provider in (first, (model, ""), (bare_name(model), "")):
        try:
            return get_snapshot().find_provider_model(name, None, provider or None, None)[1]
        except LookupError:
            continue
    return None


def _tiers(prices: "ModelPrice") -> Iterator[Tariff]:
    from genai_prices.types import TieredPrices

    listed = {name: price for name, key in _GENAI_KEYS.items() if (price := getattr(prices, key)) is not None}
    tiered = [price for price in listed.values() if isinstance(price, TieredPrices)]
    fee = prices.requests_kcount
    for above in sorted({-1, *(tier.start for price in tiered for tier in price.tiers)}):
        rates = {}
        for name, price in listed.items():
            if isinstance(price, TieredPrices):
                price = [price.base, *(tier.price for tier in price.tiers if tier.start <= above)][-1]
            rates[name] = float(price)
        if fee is not None and not isinstance(fee, TieredPrices):
            rates["request"] = float(fee) * 1_000
        yield Tariff(rates, above)


def _limited(tariff: Tariff, conditional: "ConditionalPrice | PriceVariant") -> Tariff:
    from genai_prices.types import StartDateConstraint

    when = conditional.constraint
    if when is None:
        return tariff
    if isinstance(when, StartDateConstraint):
        return tariff._replace(since=datetime.combine(when.start_date, time(), UTC).timestamp())
    start, end = _after_utc_midnight(when.start_time), _after_utc_midnight(when.end_time)
    return tariff._replace(daily_start=start, daily_length=(end - start) % DAY)


def _after_utc_midnight(clock: time) -> int:
    return int(datetime.combine(datetime(1970, 1, 2), clock, clock.tzinfo or UTC).timestamp()) % DAY
