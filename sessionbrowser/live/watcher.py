"""Waiting, at next to no cost, until something in a store changes.

Folders are watched for the system's events. A few single files are looked at instead: a watch on
the folder around them would take in a client's logs and caches, and macOS reports no write to a
file until it is closed, which a database or a running session is not.
"""

import os
import sys
import threading
import time
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from pathlib import Path

from sessionbrowser.base.config import is_inside
from sessionbrowser.base.disks import is_on_network
from sessionbrowser.repository.store import Store

_QUIET_MS = 80  # A burst is over after this long without a change,
_LONGEST_BURST_MS = 150  # or after this long in any case.
_LOOK_MS = 300  # Between looks at the single files.
_LOOK_AROUND_SECONDS = 0.6  # Between looks for folders that came or went.
_POLL_SECONDS = 2.0
_POLLS_BEFORE_RETRY = 30
_FOLLOWED_SESSIONS = 12
_REPORTS_OPEN_FILES = sys.platform == "linux"


class Watcher:
    def __init__(
        self,
        stores: Callable[[], Sequence[Store]],
        own_files: Callable[[], Iterable[Path]],
        latest_sessions: Callable[[int], Iterable[str]],
    ) -> None:
        """Each is asked anew, as the settings may change. `latest_sessions` gives so many paths."""
        self._stores, self._own_files, self._latest_sessions = stores, own_files, latest_sessions

    def watch(self, stop: threading.Event) -> Iterator[None]:
        """Yield whenever `refresh` may find something new, until `stop` is set.

        Where the system sends no events (a network file system, or no inotify watches left) it also
        yields every two seconds, since a refresh is itself the cheapest way to look.
        """
        while not stop.is_set():
            folders = self._existing_folders()
            if not any(map(is_on_network, folders)):
                with suppress(OSError, RuntimeError):
                    events = self._system_events(folders, stop)
                    yield from self._wake_for(folders, events, latest_sessions=not _REPORTS_OPEN_FILES)
                    continue
            yield from self._wake_for(folders, _polls(stop), latest_sessions=True)

    def _wake_for(
        self, folders: dict[str, int], wake_ups: Generator[bool], latest_sessions: bool
    ) -> Iterator[None]:
        """Ends with the wake-ups, or when other folders are to be watched."""
        files: list[str] = []
        marks, unsettled, looked_around = None, False, 0.0
        with closing(wake_ups):
            for changed in wake_ups:
                if time.monotonic() - looked_around >= _LOOK_AROUND_SECONDS:
                    if folders != self._existing_folders():
                        return
                    files, looked_around = self._single_files(latest_sessions), time.monotonic()
                before, marks = marks, list(map(_mark, files))
                # The first wake-up makes up for what happened before the watch began. The one after
                # a change makes up for a database's log, which is written before it is committed.
                if changed or marks != before or unsettled:
                    yield
                unsettled = before is not None and marks != before

    def _system_events(self, folders: Iterable[str], stop: threading.Event) -> Generator[bool]:
        """Wakes several times a second, and says whether an event calls for a scan."""
        if not folders:
            while not stop.wait(_LOOK_MS / 1000):
                yield False
            return
        import watchfiles

        for changes in watchfiles.watch(
            *folders,
            watch_filter=None,  # A burst that is filtered out would also swallow the time-out.
            debounce=_LONGEST_BURST_MS,
            step=_QUIET_MS,
            stop_event=stop,
            rust_timeout=_LOOK_MS,
            yield_on_timeout=True,
            force_polling=False,  # Under WSL it would walk every folder three times a second.
            ignore_permission_denied=False,  # It would ignore every error, "no watches left" too.
        ):
            yield bool(changes) and self._any_matters({path for _, path in changes})

    def _existing_folders(self) -> dict[str, int]:
        """With their inodes, as a folder that is deleted and made again needs a new watch."""
        found = {}
        for store in self._stores():
            for folder in store.watched_folders():
                with suppress(OSError):
                    found[str(folder)] = os.stat(folder).st_ino
        return found

    def _single_files(self, latest_sessions: bool) -> list[str]:
        files = [*self._own_files(), *(file for store in self._stores() for file in store.watched_files())]
        latest = self._latest_sessions(_FOLLOWED_SESSIONS) if latest_sessions else ()
        return sorted({*map(str, files), *latest})

    def _any_matters(self, paths: set[str]) -> bool:
        for store in self._stores():
            for folder in map(str, store.watched_folders()):
                for spelling in {folder, os.path.realpath(folder)}:  # macOS resolves symlinks.
                    below = (folder + path[len(spelling) :] for path in paths if is_inside(path, spelling))
                    if any(map(store.concerns, below)):
                        return True
        return False


def _polls(stop: threading.Event) -> Generator[bool]:
    """Wake-ups like those of `_system_events`, for a minute. By then there may be watches to be had."""
    for _ in range(_POLLS_BEFORE_RETRY):
        due = time.monotonic() + _POLL_SECONDS
        while time.monotonic() < due:
            if stop.wait(_LOOK_MS / 1000):
                return
            yield time.monotonic() >= due


def _mark(file: str) -> tuple[int, int] | None:
    """An empty file counts as none: just reading a database makes an empty log beside it."""
    try:
        status = os.stat(file)
    except (OSError, ValueError):
        return None
    return (status.st_size, status.st_mtime_ns) if status.st_size else None
