"""What a request cost, from its tokens: `config.toml` first, then genai-prices."""

from __future__ import annotations

import os
import zlib
from contextlib import suppress
from fnmatch import fnmatchcase
from importlib.machinery import PathFinder
from pathlib import Path

import orjson

from sessionbrowser.analysis.cost.rates import (
    DAY,
    FALLBACKS,
    MILLION,
    Tariff,
    complete,
    published_tariffs,
    published_window,
)
from sessionbrowser.base.atomic import make_private_folder, write_atomically
from sessionbrowser.base.checkpoint import recall, remember
from sessionbrowser.base.config import Settings
from sessionbrowser.errors import ConfigError
from sessionbrowser.model import Request

_METHOD = 2  # Raise it when the same price lists would give a request another cost.

# `above`, `since`, `daily_start` and `daily_length` of a Tariff, and its complete rates.
_Rule = tuple[int, float, int, int, tuple[float, ...]]


class Prices:
    """Each model is looked up once and remembered on disk, as importing genai-prices takes 0.3 s."""

    def __init__(self, settings: Settings, cache_dir: Path) -> None:
        self._overrides = _overrides(settings.table("prices"))
        self._file = cache_dir / "prices.json"
        self._edition = f"{_METHOD}-{_installed_edition()}"
        self._rules: dict[tuple[str, str], list[_Rule]] = {}
        self._windows: dict[str, int | None] = {}
        self.fingerprint = f"{self._edition}-{zlib.crc32(repr(self._overrides).encode()):08x}"

    def price(self, request: Request) -> float | None:
        """USD for its tokens, or None if the model has no known price."""
        time, model, input, output, reasoning, cache_read, cache_write, cache_write_1h = request[:8]
        rules = self._rules.get((model, request.tier))
        if rules is None:
            rules = self._rules[model, request.tier] = self._resolve(model.strip().lower(), request.tier)
        prompt = input + cache_read + cache_write
        for above, since, daily_start, daily_length, rates in rules:
            if prompt > above and time >= since and (time - daily_start) % DAY < daily_length:
                for_an_hour = cache_write_1h if cache_write_1h < cache_write else cache_write
                return (
                    input * rates[0]
                    + output * rates[1]
                    + reasoning * rates[2]
                    + cache_read * rates[3]
                    + (cache_write - for_an_hour) * rates[4]
                    + for_an_hour * rates[5]
                    + rates[6]
                ) / MILLION
        return None

    def window(self, model: str) -> int | None:
        """The published size of a model's context."""
        key, file = f"{self._edition} {model}", self._file.with_name("windows")
        if key not in self._windows:
            self._windows = recall(file) or {}
        if key not in self._windows:
            self._windows[key] = published_window(model.strip().lower())
            remember(file, self._windows)
        return self._windows[key]

    def _resolve(self, model: str, tier: str) -> list[_Rule]:
        """The model's rules, the one that wins first."""
        own: dict[str, float] = {}
        for pattern, rates in self._overrides:
            if pattern == model or fnmatchcase(model, pattern):
                own |= rates
        tariffs = self._published(model, tier)
        if not tariffs and {"input", "output"} <= own.keys():
            tariffs = [Tariff({})]
        return [
            (above, -float("inf") if since is None else since, start, length, complete({**rates, **own}))
            for rates, above, since, start, length in reversed(tariffs)
        ]

    def _published(self, model: str, tier: str) -> list[Tariff]:
        remembered, key = self._remembered(), f"{model} {tier}"
        if key not in remembered:
            remembered[key] = published_tariffs(model, tier)
            rows = {name: [list(tariff) for tariff in tariffs] for name, tariffs in remembered.items()}
            # Without the file we are only slower. orjson refuses a name that holds half an emoji.
            with suppress(OSError, TypeError):
                body = orjson.dumps(rows)
                make_private_folder(self._file.parent)
                write_atomically(self._file, self._envelope(body))
        return remembered[key]

    def _remembered(self) -> dict[str, list[Tariff]]:
        try:
            data = self._file.read_bytes()
            rows = orjson.loads(data)["models"]
        except (OSError, ValueError, LookupError, TypeError):
            return {}
        if data != self._envelope(orjson.dumps(rows)):  # Damaged, or from another genai-prices.
            return {}
        return {name: [Tariff(*row) for row in tariffs] for name, tariffs in rows.items()}

    def _envelope(self, body: bytes) -> bytes:
        return b'{"edition":"%b","checksum":%d,"models":%b}' % (
            self._edition.encode(),
            zlib.crc32(body),
            body,
        )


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
