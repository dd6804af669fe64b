"""One writer at a time, among threads and programs."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path


@contextmanager
def file_lock(file: Path, waiting: Callable[[], None]) -> Iterator[None]:
    """`waiting` is called while another has the lock, and may raise to give up. A killed holder frees it."""
    import filelock  # Slow to load, and most commands change nothing.

    with ExitStack() as held:
        while True:
            with suppress(filelock.Timeout):
                held.enter_context(filelock.FileLock(file, timeout=0.05, mode=0o600))
                break
            waiting()
        yield
