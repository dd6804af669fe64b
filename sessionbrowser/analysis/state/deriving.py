"""The working state that a transcript alone gives, carried on from where it was last left."""

from __future__ import annotations

import zlib
from bisect import bisect_left
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import orjson

from sessionbrowser.atomic import write_atomically
from sessionbrowser.model.encoding import encode_json
from sessionbrowser.model.state import Episode, Item, WorkingState
from sessionbrowser.repository.transcript import StoredTranscript

_VERSION = 2  # Raise it when the rules change.
_UNSETTLED = 32  # The last messages are read each time, as calls among them may yet be answered.


def derive(
    transcript: StoredTranscript, memory: Path, max_episodes: int, cancelled: Callable[[], bool]
) -> WorkingState:
    """`memory` is a cache file. It is ignored once the session no longer begins as it did then."""
    stamp = [
        _fingerprint(transcript, len(transcript)),
        max_episodes,
        zlib.crc32(ascii(transcript.todos).encode()),
    ]
    saved: dict[str, Any] = {}
    with suppress(OSError, ValueError, LookupError, TypeError):
        saved = dict(orjson.loads(memory.read_bytes()))
        if saved["stamp"] == stamp:
            return state_from_json(saved["state"])

    # Only now: compiling the patterns takes longer than all of the above.
    from sessionbrowser.analysis.state.ledger import Ledger
    from sessionbrowser.analysis.state.reading import Reading

    ledger, position = Ledger(), 0
    with suppress(ValueError, LookupError, TypeError):
        if saved["read"] == _fingerprint(transcript, saved["position"]):
            ledger, position = Ledger.from_json(saved["ledger"]), saved["position"]
    reading = Reading(transcript, ledger, position)
    reading.read_to(len(transcript) - _UNSETTLED, cancelled)
    progress = {
        "position": reading.position,
        "read": _fingerprint(transcript, reading.position),
        "ledger": orjson.Fragment(encode_json(ledger)),
    }
    reading.read_to(len(transcript), cancelled)
    reading.end_turn(0)
    state = ledger.state(transcript.session.id, len(transcript.turns), transcript.todos, max_episodes)
    finished = {"stamp": stamp, "state": state} if reading.position == len(transcript) else {}
    with suppress(OSError):  # A cache that cannot be written costs only time.
        memory.parent.mkdir(mode=0o700, exist_ok=True)
        write_atomically(memory, encode_json(progress | finished))
    return state


def _fingerprint(transcript: StoredTranscript, end: int) -> str:
    """Changes if a message before `end` is rewound, replaced or answered, or the session is read anew."""
    entries = transcript.entries
    order, starts, ids = list(entries.order[:end]), list(entries.turn_starts), list(entries.ids)
    columns = (
        [ids[entry] for entry in order],
        [entries.flags[entry] for entry in order],
        [entries.first_piece[entry] for entry in order],
        [entries.second_piece[entry] for entry in order],
        [entries.later_pieces.get(entry) for entry in order],
        starts[: bisect_left(starts, end)],
        transcript.session.project,
    )
    return f"{_VERSION} {transcript.session.number} {end} {zlib.crc32(encode_json(columns))}"


def state_from_json(saved: dict[str, Any]) -> WorkingState:
    """The inverse of writing the dataclass as it is."""

    def items(listed: list[dict[str, Any]]) -> tuple[Item, ...]:
        return tuple(Item(**item) for item in listed)

    fields: dict[str, Any] = {key: items(saved[key]) for key in ("decisions", "pending", "files", "errors")}
    fields |= {key: saved[key] and Item(**saved[key]) for key in ("goal", "task", "summary")}
    episodes = tuple(Episode(**each | {"parts": items(each["parts"])}) for each in saved["episodes"])
    return WorkingState(saved["session_id"], saved["turns"], episodes=episodes, **fields)
