"""Compiled patterns, kept from one hook to the next. Compiling them would be a quarter of its time.

`re` has no public way to save one, so this uses its inner steps. A program is kept only if it gives a
pattern equal to that of `re.compile`, and only for the same Python. Where that fails, it costs only time.
"""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pathlib import Path

_Program = tuple[Any, ...]  # What the engine makes a pattern from.
_programs: ContextVar[dict[tuple[str, int], _Program]] = ContextVar("programs")
_inner: Any = re


@contextmanager
def patterns_kept_in(file: Path) -> Iterator[None]:
    from sessionbrowser.cache_files import recall, remember

    programs = (recall(file) or {}).get(sys.version, {})
    count, before = len(programs), _programs.set(programs)
    try:
        yield
    finally:
        _programs.reset(before)
        if len(programs) > count:
            remember(file, {sys.version: programs})


def compiled(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """As `re.compile`. Only for patterns of our own: one made from a transcript's text would be stored."""
    programs, key = _programs.get(None), (pattern, int(flags))
    if programs is None:
        return re.compile(pattern, flags)
    if key in programs:
        return _from(programs[key])
    found = re.compile(pattern, flags)
    with suppress(Exception):
        code = [int(step) for step in _inner._compiler._code(_inner._parser.parse(*key), key[1])]
        names = {number: name for name, number in found.groupindex.items()}
        by_number = tuple(map(names.get, range(found.groups + 1)))
        program = (pattern, int(found.flags), code, found.groups, dict(found.groupindex), by_number)
        if _from(program) == found:
            programs[key] = program
    return found


def _from(program: _Program) -> re.Pattern[str]:
    pattern: re.Pattern[str] = _inner._compiler._sre.compile(*program)
    return pattern
