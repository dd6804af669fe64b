"""Models in daily use that genai-prices 0.4.0 does not know. Drop each once a release of it does."""

# USD per million tokens, as of 2026-12-25. These reproduce the totals that Claude Code reports. It showed
# a one-hour cache write only for Opus; the others follow the same rule, twice the input rate.
OVERLAY: dict[str, dict[str, float]] = {
    "claude-opus-5-6": {"input": 4, "output": 20, "cache_read": 0.2, "cache_write": 5, "cache_write_1h": 8},
    "claude-sonnet-5-6": {
        "input": 2,
        "output": 10,
        "cache_read": 0.1,
        "cache_write": 2.5,
        "cache_write_1h": 4,
    },
}
