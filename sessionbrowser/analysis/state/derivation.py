"""The working state that a transcript alone gives, carried on from where it was last left."""

import pickle
import zlib
from array import array
from bisect import bisect_left
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from sessionbrowser.analysis.state.feed import Feed
from sessionbrowser.analysis.state.ledger import Ledger
from sessionbrowser.base.checkpoint import recall, remember
from sessionbrowser.model.state.working_state import WorkingState
from sessionbrowser.repository.transcript import StoredTranscript

_VERSION = 4  # Raise it when the rules change, or a class that is saved.
_UNSETTLED = 32  # Among the last messages, calls may yet be answered.
_UNDONE_TURNS = 3  # So many can be taken back before the session has to be read from its start.


class _Checkpoint(NamedTuple):
    position: int
    fingerprint: str  # Of the messages before it.
    ledger: bytes


class _Memory(NamedTuple):
    stamp: object = None
    state: WorkingState | None = None
    checkpoints: tuple[_Checkpoint, ...] = ()


def derive(
    transcript: StoredTranscript, file: Path, max_episodes: int, cancelled: Callable[[], bool]
) -> WorkingState:
    """`file` is a cache. Reading goes on from the last point up to which the session is as it was then."""
    memory: _Memory = recall(file) or _Memory()
    fingerprint, end = _Fingerprints(transcript), len(transcript)
    stamp = (fingerprint(end), max_episodes, ascii(transcript.todos))
    if memory.state and memory.stamp == stamp:
        return memory.state

    valid = {
        each.position: each
        for each in memory.checkpoints
        if each.position <= end and each.fingerprint == fingerprint(each.position)
    }
    start = max(valid, default=0)
    feed = Feed(transcript, pickle.loads(valid[start].ledger) if valid else Ledger(), start)
    turn_starts = transcript.entries.turn_starts
    stops = {*turn_starts[-_UNDONE_TURNS:], end - _UNSETTLED, end}
    for stop in sorted(stop for stop in stops if stop > start):
        feed.read_to(stop, cancelled)
        at = feed.position
        valid[at] = _Checkpoint(at, fingerprint(at), pickle.dumps(feed.ledger))
    stops |= {feed.position, max((at for at in valid if at <= end - _UNSETTLED), default=0)}
    feed.end_turn(0)
    state = feed.ledger.state(transcript.session.id, len(turn_starts) or 1, transcript.todos, max_episodes)
    kept = tuple(valid[at] for at in stops if at in valid)
    remember(file, _Memory(stamp, state if feed.position == end else None, kept))
    return state


class _Fingerprints:
    """One changes if a message before `end` is rewound, replaced or answered, or the session is read anew."""

    def __init__(self, transcript: StoredTranscript) -> None:
        entries = self._entries = transcript.entries
        self._session = transcript.session.number, transcript.session.project
        self._order = array("i", entries.order)
        pieces = array("i", entries.first_piece), array("i", entries.second_piece)
        self._columns = entries.kinds, entries.flags, array("d", entries.times), *pieces

    def __call__(self, end: int) -> str:
        entries, order = self._entries, self._order[:end]
        count = max(order, default=-1) + 1  # Entries are numbered as they were read.
        checksum = zlib.crc32(order)
        for column in self._columns:
            checksum = zlib.crc32(column[:count], checksum)
        rest = (
            list(entries.turn_starts[: bisect_left(entries.turn_starts, end)]),
            [item for item in entries.later_pieces.items() if item[0] < count],
            self._session,
        )
        return f"{_VERSION} {end} {checksum} {zlib.crc32(ascii(rest).encode())}"
