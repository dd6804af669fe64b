"""The plainest uses of the commonest commands, understood without click, which is a third of their time.

Anything else is left to click: other options, help, and every mistake with its message.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

_FLAGS = {
    "list": {"--json": "as_json", "--all": "everything"},
    "search": {"--json": "as_json"},
    "stats": {"--json": "as_json"},
}
_FILTERS = {f"--{name}": name for name in ("project", "client", "agent", "model", "tag", "file")}
_FILTERS |= {"--from": "from_date", "--to": "to_date"}


def plain_command(arguments: Sequence[str]) -> Callable[[], None] | None:
    command, rest = arguments[0], iter(arguments[1:])
    if command not in _FLAGS:
        return None
    options: dict[str, Any] = {}
    filters, words = {}, []
    for word in rest:
        if word in _FLAGS[command]:
            options[_FLAGS[command][word]] = True
        elif word in _FILTERS and not (value := next(rest, "-")).startswith("-"):
            filters[_FILTERS[word]] = value
        elif word == "--limit" and command != "stats" and _is_count(value := next(rest, "")):
            options["limit"] = int(value)
        elif command == "search" and not word.startswith("-"):
            words.append(word)
        else:
            return None
    return partial(_run, command, words, filters, options) if words or command != "search" else None


def _is_count(text: str) -> bool:
    return text.isdecimal() and len(text) < 10


def _run(command: str, words: list[str], chosen: dict[str, str], options: dict[str, Any]) -> None:
    from sessionbrowser.cli import asking
    from sessionbrowser.model.search import Filters

    if command == "search":
        asking.search(tuple(words), Filters(**chosen), **options)
    else:
        (asking.list_sessions if command == "list" else asking.stats)(Filters(**chosen), **options)
