"""Every key of `config.toml`, so that a mistyped one is named rather than ignored."""

from collections.abc import Iterator, Mapping
from typing import Any

from sessionbrowser.base.config import Settings
from sessionbrowser.base.text import nearest

# `*` is any name. What stands below a key here is checked by the code that reads it.
KEYS = (
    *("theme", "homes", "exclude_projects", "keys", "prices", "clients.*.roots", "clients.*.command"),
    *("machines.*.home", "machines.*.roots", "machines.*.paths"),
    *("keep.automatic", "keep.size_limit_mb", "keep.clients"),
    *("board.bell", "board.desktop"),
    *("state.max_episodes", "state.max_tokens", "state.injection", "state.storage_folder", "state.log_level"),
    *("state.refine", "state.auto_summary", "state.provider", "state.base_url", "state.api_key_variable"),
    *("state.model", "state.temperature", "state.timeout", "state.context_tokens"),
)


def unknown_settings(settings: Settings) -> list[str]:
    """One sentence for each key that nothing reads."""
    return [f"{settings.file}: {problem}" for problem in _unknown(settings.values, "", "")]


def _unknown(table: Mapping[str, Any], place: str, typed: str) -> Iterator[str]:
    """`place` is the table's name as `KEYS` has it, and `typed` as the file does."""
    known = list(dict.fromkeys(key[len(place) :].partition(".")[0] for key in KEYS if key.startswith(place)))
    for name, value in table.items():
        key = place + ("*" if "*" in known else name)
        if key.removeprefix(place) not in known:
            yield f"{typed}{name} is not a setting, and is ignored. {_advice(name, known, typed)}"
        elif key not in KEYS and isinstance(value, dict):
            yield from _unknown(value, f"{key}.", f"{typed}{name}.")


def _advice(name: str, siblings: list[str], typed: str) -> str:
    name = name.lower().replace("-", "_")
    if typed and name in KEYS:
        return f"Write {name} at the top, above the first [table]."
    if near := nearest(name, siblings):
        return f"Did you mean {typed}{near}?"
    elsewhere = {key.rpartition(".")[2]: key.replace("*", "NAME") for key in reversed(KEYS)}
    if near := nearest(name, elsewhere):
        return f"Did you mean {elsewhere[near]}?"
    return f"Choose from {', '.join(siblings)}."
