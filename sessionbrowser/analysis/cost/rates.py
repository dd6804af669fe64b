"""A model's prices as plain numbers, and how to get them out of genai-prices."""

import re
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime, time
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from genai_prices.types import ConditionalPrice, ModelInfo, ModelPrice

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


class Tariff(NamedTuple):
    """Rates in USD per million tokens, and which requests they are for. The last that applies wins."""

    rates: Mapping[str, float]  # By the names in FALLBACKS; `request` is a flat fee per million requests.
    above: int = -1  # Only for a prompt of more tokens than this.
    since: float | None = None
    daily_start: int = 0  # Seconds after midnight UTC.
    daily_length: int = DAY


def complete(rates: Mapping[str, float]) -> tuple[float, ...]:
    """Every rate in the order of FALLBACKS, then the fee."""
    filled: dict[str, float] = {}
    for name, fallback in FALLBACKS.items():
        filled[name] = rates.get(name, filled[fallback] if fallback else 0.0)
    return (*filled.values(), rates.get("request", 0.0))


def bare_name(model: str) -> str:
    """A model's name without what a gateway or a client put around it."""
    name = re.sub(r"\[.*\]$|@\w+$|-v\d+:\d+$", "", model.rpartition("/")[2])
    name = re.sub(r"^(?:[a-z-]+\.)?anthropic\.", "", name)
    return name.replace(".", "-") if name.startswith("claude") else name


def published_tariffs(model: str) -> list[Tariff]:
    """What genai-prices knows, from its bundled data: nothing here starts its updater. Slow to import."""
    info = _look_up(model)
    if info is None:
        return []
    if not isinstance(info.prices, list):
        return list(_tiers(info.prices))
    tariffs = list(_tiers(info.prices[0].prices))  # It also covers the time before any condition holds.
    for conditional in info.prices[1:]:
        tariffs += [_limited(tariff, conditional) for tariff in _tiers(conditional.prices)]
    return tariffs


def _look_up(model: str) -> "ModelInfo | None":
    from genai_prices.data_snapshot import get_snapshot

    gateway = "openrouter" if "/" in model else "aws" if "anthropic." in model else None
    for name, provider in ((model, gateway), (model, None), (bare_name(model), None)):
        try:
            return get_snapshot().find_provider_model(name, None, provider, None)[1]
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


def _limited(tariff: Tariff, conditional: "ConditionalPrice") -> Tariff:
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
