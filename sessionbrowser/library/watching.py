"""Waiting, at no cost, until something in a store changes."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from sessionbrowser.index.location import is_on_network
from sessionbrowser.library.core import LibraryCore
from sessionbrowser.library.projects import is_inside

if TYPE_CHECKING:
    import threading

_QUIET_MS = 100  # A burst is over after this long without a change,
_LONGEST_BURST_MS = 300  # or after this long in any case.
_LOOK_AROUND_MS = 600  # How often to look for a folder that did not exist, and at what cannot be watched.
_POLL_SECONDS = 2.0


class Watching(LibraryCore):
    def watch(self, stop: threading.Event) -> Iterator[None]:
        """Yield whenever `refresh` may find something new, until `stop` is set.

        Where the system sends no events (a network file system, or no inotify watches left) it yields
        every two seconds instead, since a refresh is itself the cheapest way to look.
        """
        import watchfiles

        while not stop.is_set():
            folders, marks = self._existing_folders(), self._own_marks()
            if not folders:
                stop.wait(_LOOK_AROUND_MS / 1000)
                if (folders, marks) != (self._existing_folders(), self._own_marks()):
                    yield
                continue
            if any(map(is_on_network, folders)):
                break
            try:
                events = watchfiles.watch(
                    *folders,
                    watch_filter=lambda _, path: self._matters(path),
                    debounce=_LONGEST_BURST_MS,
                    step=_QUIET_MS,
                    stop_event=stop,
                    rust_timeout=_LOOK_AROUND_MS,
                    yield_on_timeout=True,
                    ignore_permission_denied=True,
                )
                # The first wake-up makes up for what happened before the watch began.
                for count, changes in enumerate(events):
                    before, marks = marks, self._own_marks()
                    moved = folders != self._existing_folders()
                    if changes or moved or not count or marks != before:
                        yield
                    if moved:
                        break
            except (OSError, RuntimeError):
                if folders == self._existing_folders():
                    break
        while not stop.wait(_POLL_SECONDS):
            yield

    def _existing_folders(self) -> dict[Path, int]:
        """With their inodes, as a folder that is deleted and made again needs a new watch."""
        found = {}
        for store in self.stores:
            for folder in store.watched_folders():
                try:
                    found[Path(os.path.realpath(folder))] = folder.stat().st_ino
                except OSError:
                    continue
        return found

    def _own_marks(self) -> list[object]:
        """What changes when the settings or a person's own data do, or a client's file beside its folders."""
        files = [self.settings.file, *self._watched_files()]
        files += [file for store in self.stores for file in store.watched_files()]
        marks: list[object] = []
        for file in files:
            try:
                status = file.stat()
                marks.append((status.st_size, status.st_mtime_ns))
            except OSError:
                marks.append(None)
        return marks

    def _watched_files(self) -> list[Path]:
        """Our own files that bear on the list."""
        return []

    def _matters(self, path: str) -> bool:
        for store in self.stores:
            for folder in store.watched_folders():
                real = os.path.realpath(folder)
                if is_inside(path, real) and store.concerns(str(folder) + path[len(real) :]):
                    return True
        return False
