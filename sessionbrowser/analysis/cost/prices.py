"""What a request cost, from its tokens: `config.toml` first, then genai-prices."""

import os
import zlib
from collections.abc import Callable
from fnmatch import fnmatchcase
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Any, TypeVar, cast

from sessionbrowser.analysis.cost.rates import (
    DAY,
    FALLBACKS,
    MILLION,
    Tariff,
    complete,
    published_tariffs,
    published_window,
)
from sessionbrowser.base.checkpoint import recall, remember
from sessionbrowser.base.config import Settings
from sessionbrowser.errors import ConfigError
from sessionbrowser.model import Request

_METHOD = 2  # Raise it when the same price lists would give a request another cost.

T = TypeVar("T")


class Prices:
    """Each model is looked up once and remembered on disk, as importing genai-prices takes 0.3 s."""

    def __init__(self, settings: Settings, cache_dir: Path) -> None:
        self._overrides = _overrides(settings.table("prices"))
        self._file = cache_dir / "prices"
        self._edition = f"{_METHOD}-{_installed_edition()}"
        self._tariffs: dict[tuple[str, str], list[Tariff]] = {}
        self._published: dict[tuple[str, ...], Any] = {}
        self.fingerprint = f"{self._edition}-{zlib.crc32(repr(self._overrides).encode()):08x}"

    def price(self, request: Request) -> float | None:
        """USD for its tokens, or None if the model has no known price."""
        time, model, input, output, reasoning, cache_read, cache_write, cache_write_1h = request[:8]
        tariffs = self._tariffs.get((model, request.tier))
        if tariffs is None:
            tariffs = self._tariffs[model, request.tier] = self._resolve(model.strip().lower(), request.tier)
        prompt = input + cache_read + cache_write
        for rates, above, since, daily_start, daily_length in tariffs:
            if prompt > above and time >= since and (time - daily_start) % DAY < daily_length:
                for_an_hour = min(cache_write_1h, cache_write)
                return (
                    input * rates["input"]
                    + output * rates["output"]
                    + reasoning * rates["reasoning"]
                    + cache_read * rates["cache_read"]
                    + (cache_write - for_an_hour) * rates["cache_write"]
                    + for_an_hour * rates["cache_write_1h"]
                    + rates["request"]
                ) / MILLION
        return None

    def window(self, model: str) -> int | None:
        """The published size of a model's context."""
        return self._remembered(published_window, model.strip().lower())

    def _resolve(self, model: str, tier: str) -> list[Tariff]:
        """With every rate filled in, the one that wins first."""
        own: dict[str, float] = {}
        for pattern, rates in self._overrides:
            if pattern == model or fnmatchcase(model, pattern):
                own |= rates
        tariffs = self._remembered(published_tariffs, model, tier)
        if not tariffs and {"input", "output"} <= own.keys():
            tariffs = [Tariff({})]
        return [each._replace(rates=complete({**each.rates, **own})) for each in reversed(tariffs)]

    def _remembered(self, look_up: Callable[..., T], *names: str) -> T:
        key = (self._edition, look_up.__name__, *names)
        known = self._published
        if key not in known:
            known = recall(self._file) or {}  # Another program may have looked it up meanwhile.
        if key not in known:
            known[key] = look_up(*names)
            remember(self._file, known)
        self._published = known
        return cast(T, known[key])


def _installed_edition() -> str:
    """Tells one release of genai-prices from another by its data file, without importing anything."""
    spec = PathFinder.find_spec("genai_prices")
    try:
        status = os.stat(Path((spec and spec.origin) or "").with_name("data.py"))
    except (OSError, ValueError):
        return "unknown"
    return f"{status.st_size}-{int(status.st_mtime)}"


def _overrides(prices: Settings) -> list[tuple[str, dict[str, float]]]:
    """Each `[prices."model"]` table. Patterns come first, so that an exact name has the last word."""
    found = []
    for model in prices.values:
        table = prices.table(model)
        for name, value in table.values.items():
            if isinstance(value, dict):
                raise ConfigError(
                    f'{prices.file}: put a name with a dot in quotes: [prices."{model}.{name}"].'
                )
            if name not in FALLBACKS:
                raise ConfigError(
                    f"{prices.file}: prices.{model}.{name} is not a rate. Use {', '.join(FALLBACKS)}."
                )
            if not 0 <= table.get(name, 0.0) < float("inf"):
                raise table.error(name, "USD per million tokens, 0 or more")
        found.append((model.lower(), {name: table.get(name, 0.0) for name in table.values}))
    return sorted(found, key=lambda override: "*" not in override[0])
