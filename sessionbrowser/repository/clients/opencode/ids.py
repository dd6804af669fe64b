"""Ids in OpenCode's form: a prefix, 12 hex digits of time, and 14 random characters."""

from __future__ import annotations

from random import Random
from string import ascii_letters, digits

_MASK = (1 << 48) - 1


class Ids:
    """Each id sorts after the one before, except a session's: the newest of those comes first."""

    def __init__(self, random: Random) -> None:
        self._random, self._last = random, 0

    def new(self, prefix: str, milliseconds: int) -> str:
        self._last = max(self._last, milliseconds << 12) + 1
        stamp = ~self._last if prefix == "ses" else self._last
        return f"{prefix}_{stamp & _MASK:012x}" + "".join(self._random.choices(digits + ascii_letters, k=14))
