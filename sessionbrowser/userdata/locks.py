"""One writer at a time in a folder, among threads and programs."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

_RETRY_SECONDS = 0.02


@contextmanager
def folder_lock(folder: Path, waiting: Callable[[], None]) -> Iterator[None]:
    """`waiting` is called while another has the lock, and may raise to give up. A killed holder frees it."""
    with ExitStack() as held:
        while not _try_lock(folder, held):
            waiting()
            time.sleep(_RETRY_SECONDS)
        yield


def _try_lock(folder: Path, held: ExitStack) -> bool:
    if sys.platform != "win32":  # Locking the folder itself leaves no file behind in someone's project.
        import fcntl

        descriptor = os.open(folder, os.O_RDONLY)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError as error:
            os.close(descriptor)
            if isinstance(error, BlockingIOError):
                return False
        else:
            held.callback(os.close, descriptor)
            return True
    import filelock  # Windows and NFS lock only files.

    try:
        held.enter_context(filelock.FileLock(folder / ".sessionbrowser.lock", timeout=0, mode=0o600))
    except filelock.Timeout:
        return False
    return True
