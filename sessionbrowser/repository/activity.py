"""What a store can tell of a client that is running. `live/` checks it against the processes."""

import os
from collections.abc import Callable, Iterator
from typing import NamedTuple

from sessionbrowser.model.status import State
from sessionbrowser.repository.fields import Json, as_time
from sessionbrowser.repository.files import open_bytes
from sessionbrowser.repository.formats.lenient_json import salvage

CLOCK_SLACK = 2.0  # Seconds. Some systems give a process's start only to the second.
_END_BYTES = 1 << 18


class Sign(NamedTuple):
    """A client's own note that it has a session open. A crash leaves it behind.

    It counts while the process `pid` lives, or while some process holds `lock` open. With neither, always.
    """

    id: str
    pid: int | None = None
    written: float | None = None
    started: float | None = None  # The process's own start, if the note has it exactly.
    lock: str | None = None
    state: State | None = None
    since: float | None = None

    def fits(self, started: float) -> bool:
        """Whether a process that began then wrote it, and is not a later one with the same id."""
        if self.started is not None:
            return abs(started - self.started) < 0.005
        return self.written is None or started <= self.written + CLOCK_SLACK


class Activity(NamedTuple):
    """What a session's last records say beyond its messages."""

    in_turn: bool | None = None
    time: float | None = None  # Of the record that says so.
    window: int | None = None  # How many tokens the model can be given.
    may_ask: bool = True  # Whether a call that has no result may be waiting for approval.


def activity_in(path: str, leaves_turn_open: Callable[[Json], bool | None]) -> Activity:
    """Of a file of JSON lines. `leaves_turn_open` answers None for a record that says neither."""
    for record in last_records(path):
        if (in_turn := leaves_turn_open(record)) is not None:
            return Activity(in_turn, as_time(record.get("timestamp")))
    return Activity()


def first_record(path: str) -> Json:
    """The header of a file of JSON lines, or nothing. Raises OSError or StoreError."""
    with open_bytes(path) as file:
        lines = file.read(_END_BYTES).split(b"\n", 20)[:20]
    return next((record for line in lines for _, _, record in salvage(line)[0]), {})


def last_records(path: str, holding: bytes = b"") -> Iterator[Json]:
    """Those near the end whose line holds these bytes, the last first. Raises OSError or StoreError."""
    with open_bytes(path) as file:
        start = file.seek(max(0, file.seek(0, os.SEEK_END) - _END_BYTES))
        lines = file.read(_END_BYTES).split(b"\n")[bool(start) :]
    wanted = (line for line in reversed(lines) if holding in line)
    return (record for line in wanted for _, _, record in reversed(salvage(line)[0]))
