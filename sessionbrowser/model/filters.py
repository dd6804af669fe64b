"""The filters that can be typed into a query as `name:value`."""

import re
from typing import NamedTuple

from sessionbrowser.base import dates
from sessionbrowser.errors import UsageError

AMOUNTS = ("turns", "cost", "tokens")
FILTER_NAMES = (
    "client",
    "agent",
    "model",
    "project",
    "branch",
    "machine",
    "tag",
    "file",
    "commit",
    "date",
    "is",
    *AMOUNTS,
)
STATES = ("pinned", "kept", "archived", "hidden", "throwaway", "subagent", "fork", "continuation")
LIVE_STATES = ("running", "waiting")  # The board knows these, not the index.

_AMOUNT = re.compile(r"\$?([0-9]+(?:,[0-9]{3})*(?:\.[0-9]+)?|\.[0-9]+)([kmb]?)", re.IGNORECASE | re.ASCII)
_UNITS = {"": 1, "k": 1e3, "m": 1e6, "b": 1e9}


class Condition(NamedTuple):
    name: str
    value: str
    negated: bool = False


class Bound(NamedTuple):
    operator: str  # <, <=, =, >= or >
    amount: float


def is_filter(name: str, value: str) -> bool:
    """Whether `name:value` is one rather than text. Raises UsageError for a date or amount that is none."""
    if name == "date":
        dates.date_range(value)
    elif name in AMOUNTS:
        bounds(value)
    elif name == "commit":
        return is_hash(value)
    elif name == "is":
        return value.lower() in (*STATES, *LIVE_STATES)
    return name in FILTER_NAMES and not (name == "file" and value.startswith("//"))  # A URL.


def is_hash(typed: str) -> bool:
    return re.fullmatch("[0-9a-fA-F]{1,64}", typed) is not None


def bounds(typed: str) -> list[Bound]:
    """Of `>5`, `<=$1.50`, `10k..2M` or `3`."""
    if ".." in typed:
        ends = [
            (operator, end) for operator, end in zip((">=", "<="), typed.split("..", 1), strict=True) if end
        ]
    else:
        operator = next((sign for sign in ("<=", ">=", "<", ">") if typed.startswith(sign)), "=")
        ends = [(operator, typed.removeprefix(operator))]
    found = [
        Bound(operator, round(float(amount[1].replace(",", "")) * _UNITS[amount[2].lower()], 10))
        for operator, end in ends
        if (amount := _AMOUNT.fullmatch(end))
    ]
    if not found or len(found) < len(ends):
        raise UsageError("Give an amount such as >5, <=1.50 or 10k..2M.")
    return found
