"""Telling that a session is at work, for clients that leave no lock or process id behind."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator

from sessionbrowser.base import dates
from sessionbrowser.errors import StoreError
from sessionbrowser.repository.fields import Json, as_time
from sessionbrowser.repository.files import open_bytes
from sessionbrowser.repository.formats.lenient_json import salvage
from sessionbrowser.repository.store import Source

RECENT_SECONDS = 120
_END_BYTES = 1 << 18


def in_mid_turn(
    sources: Iterable[Source], id_field: str, unfinished: Callable[[Json], bool | None]
) -> set[str]:
    """The ids of the sessions whose last message is moments old and leaves its turn open.

    `unfinished` answers None for a record that is no message. The id is a field of the first line.
    """
    since, found = dates.now() - RECENT_SECONDS, set()
    for source in sources:
        if source.modified < since:
            continue
        try:
            if is_mid_turn(source.path, unfinished):
                found.add(first_record(source.path).get(id_field) or None)
        except (OSError, StoreError, TypeError):
            continue
    return {id for id in found if type(id) is str}


def is_mid_turn(path: str, unfinished: Callable[[Json], bool | None]) -> bool:
    """The same of one file. Raises OSError or StoreError."""
    last = next((record for record in _backwards(path) if unfinished(record) is not None), {})
    age = dates.now() - (as_time(last.get("timestamp")) or 0)
    return age <= RECENT_SECONDS and bool(unfinished(last))


def first_record(path: str) -> Json:
    """The header of a file of JSON lines, or nothing. Raises OSError or StoreError."""
    with open_bytes(path) as file:
        lines = file.read(_END_BYTES).split(b"\n", 20)[:20]
    return next((record for line in lines for _, _, record in salvage(line)[0]), {})


def _backwards(path: str) -> Iterator[Json]:
    with open_bytes(path) as file:
        start = file.seek(max(0, file.seek(0, os.SEEK_END) - _END_BYTES))
        lines = file.read(_END_BYTES).split(b"\n")[bool(start) :]
    return (record for line in reversed(lines) for _, _, record in reversed(salvage(line)[0]))
