"""What a client's hook has told the board: which process has a session, and whether it is asking."""

import os
import time
from collections.abc import Sequence
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

import orjson

from sessionbrowser.base.atomic import make_private_folder, write_atomically
from sessionbrowser.model.status import State

_KEPT_SECONDS = 14 * 86_400


class Signal(NamedTuple):
    """A session's latest. It holds no text of the transcript."""

    client: str
    id: str
    time: float
    pids: Sequence[int]  # The hook's ancestors. One of them is the client.
    state: State | None = None


class Signals:
    def __init__(self, cache_dir: Path) -> None:
        self._folder = cache_dir / "signals"
        self._read: tuple[int, list[Signal]] = (0, [])

    def send(self, signal: Signal) -> None:
        """A plug-in does not wait for the hook, so an earlier signal can arrive later."""
        file = self._folder / f"{sha256(ascii(signal[:2]).encode()).hexdigest()[:24]}.json"
        with suppress(OSError, TypeError):
            make_private_folder(self._folder)
            if (before := _load(file)) is None or not signal.time < before.time <= time.time():
                write_atomically(file, orjson.dumps(list(signal)))
            for old in self._folder.iterdir() if before is None else ():
                if old.stat().st_mtime < time.time() - _KEPT_SECONDS:
                    old.unlink()

    def received(self) -> list[Signal]:
        """The newest first."""
        try:
            changed = os.stat(self._folder).st_mtime_ns
        except OSError:
            return []
        if changed != self._read[0] or time.time_ns() - changed < 2e9:  # File times can be coarse.
            found = filter(None, map(_load, self._folder.glob("*.json")))
            self._read = changed, sorted(found, key=lambda signal: -signal.time)
        return self._read[1]


def _load(file: Path) -> Signal | None:
    try:
        client, id, time, pids, state = orjson.loads(file.read_bytes())
        return Signal(str(client), str(id), float(time), list(map(int, pids)), state and State(state))
    except (OSError, ValueError, TypeError):
        return None
