"""Clearing away the half-written files that a killed run left outside our own folders.

They hold transcript text under a hidden name. So a run first leaves a note in the cache of where it writes.
"""

import os
import shutil
import signal
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from sessionbrowser.base.atomic import DRAFT_SUFFIX, draft_prefix, is_draft, make_private_folder


@contextmanager
def writing_in(cache_dir: Path, folder: Path, *, below: bool = False) -> Iterator[None]:
    """`below` takes in its subfolders."""
    note = cache_dir / "drafts" / f"{os.getpid()}-{os.urandom(4).hex()}{'-below' * below}"
    with suppress(OSError):  # A full cache is no reason not to write.
        make_private_folder(note.parent)
        note.write_bytes(os.fsencode(folder))
    try:
        yield
    finally:
        with suppress(OSError):
            note.unlink()


def clear_leftovers(cache_dir: Path) -> None:
    """Those of runs that have ended."""
    for note in _notes(cache_dir, "*"):
        import psutil  # Slow to load, and there is hardly ever a note.

        with suppress(OSError, ValueError):
            if not psutil.pid_exists(int(note.name.partition("-")[0])):
                _clear(note)
                note.unlink()


def clear_when_stopped(cache_dir: Path) -> None:
    """Clear this run's own on SIGTERM or SIGHUP, and then end as the signal asks."""

    def stop(number: int, _: object) -> None:
        for note in _notes(cache_dir, f"{os.getpid()}-*"):  # They stay, as another thread may still write.
            with suppress(OSError):
                _clear(note)
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)

    for number in signal.Signals:
        if number.name in ("SIGTERM", "SIGHUP") and signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, stop)


def _notes(cache_dir: Path, pattern: str) -> list[Path]:
    try:
        return list((cache_dir / "drafts").glob(pattern))
    except OSError:
        return []


def _clear(note: Path) -> None:
    folder, prefix = Path(os.fsdecode(note.read_bytes())), draft_prefix(int(note.name.partition("-")[0]))
    pattern = f"{'**/' * note.name.endswith('-below')}{prefix}*{DRAFT_SUFFIX}"
    for draft in [path for path in folder.glob(pattern) if is_draft(path.name)]:
        if draft.is_dir():
            shutil.rmtree(draft)
        else:
            draft.unlink()
