"""Writing a file so that a crash or a full disk leaves the old one whole."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

DRAFT_SUFFIX = ".tmp"


def make_private_folder(folder: Path) -> None:
    """Create `folder` and any missing parent, each for the owner alone."""
    if not folder.is_dir():
        if folder.parent != folder:
            make_private_folder(folder.parent)
        folder.mkdir(mode=0o700, exist_ok=True)


@contextmanager
def atomic_file(
    path: Path, *, replace: bool = True, mode: int = 0o600, durable: bool = True
) -> Iterator[BinaryIO]:
    """A file that appears at `path` only once it is complete. The folder must exist.

    With `replace=False` an existing file raises FileExistsError and stays as it is.
    """
    draft = path.with_name(draft_prefix() + os.urandom(4).hex() + DRAFT_SUFFIX)
    flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)
    try:
        with open(os.open(draft, flags, mode), "wb") as file:
            yield file
            if durable:
                file.flush()
                os.fsync(file.fileno())
        if replace:
            _replace(draft, path)
        else:
            _publish_new(draft, path)
    finally:
        with suppress(OSError):
            draft.unlink()


def write_atomically(path: Path, data: bytes, *, replace: bool = True, mode: int = 0o600) -> None:
    with atomic_file(path, replace=replace, mode=mode) as file:
        file.write(data)


def draft_prefix(pid: int | None = None) -> str:
    """It names the process that writes the draft, by default this one."""
    return f".{pid or os.getpid():08x}"


def is_draft(name: str) -> bool:
    """Whether this is the name of a file that `atomic_file` is writing, or was when it was killed."""
    return len(name) == 21 and name.startswith(".") and name.endswith(DRAFT_SUFFIX)


def _replace(draft: Path, path: Path) -> None:
    """Windows refuses while anyone has either file open, as a reader or a virus scanner has for a moment."""
    for _ in range(40 if sys.platform == "win32" else 0):
        with suppress(PermissionError):
            return os.replace(draft, path)
        time.sleep(0.05)
    return os.replace(draft, path)


def _publish_new(draft: Path, path: Path) -> None:
    try:
        os.link(draft, path)  # Unlike a rename, this fails if the name is taken.
    except FileExistsError:
        raise
    except OSError:  # FAT and some network file systems have no hard links.
        if os.path.lexists(path):
            raise FileExistsError(17, "File exists", str(path)) from None
        os.rename(draft, path)
