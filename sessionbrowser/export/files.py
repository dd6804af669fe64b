"""Writing an export to a file, and remembering which files are ours to write again."""

import hashlib
import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from sessionbrowser.base.atomic import atomic_file, make_private_folder, write_atomically
from sessionbrowser.errors import SessionBrowserError, cause
from sessionbrowser.model.export import FileInTheWayError


def save(
    parts: Iterable[str], path: Path, shown: str, *, replace: bool, cancelled: Callable[[], bool]
) -> None:
    """`shown` is how messages name the path."""
    try:
        if path.exists():
            if not path.is_file():  # Renaming over a device or a pipe would destroy it.
                what = "a folder" if path.is_dir() else "not a regular file"
                raise SessionBrowserError(f"Cannot write {shown}: it is {what}.")
            if not replace:
                raise FileExistsError
            if not os.access(path, os.W_OK):
                raise SessionBrowserError(f"Cannot write {shown}: it is read-only.")
        with atomic_file(path, replace=replace) as file:
            for part in parts:
                if cancelled():
                    raise SessionBrowserError(f"Cancelled: {shown} was not written.")
                file.write(part.encode(errors="replace"))
    except FileExistsError:
        raise FileInTheWayError(f"{shown} already exists.") from None
    except OSError as error:
        hint = " (its folder does not exist)" * isinstance(error, FileNotFoundError)
        raise SessionBrowserError(f"Cannot write {shown}: {cause(error)}{hint}.") from error


class Receipts:
    """One small file for each export, named after its path and holding the hash of what we wrote."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def add(self, path: Path) -> None:
        with suppress(OSError):  # With no receipt the file is merely never replaced.
            make_private_folder(self._folder)
            write_atomically(self._receipt(path), _digest(path))

    def cover(self, path: Path) -> bool:
        """Whether we wrote this file, and nobody has changed it since."""
        try:
            return path.is_file() and self._receipt(path).read_bytes() == _digest(path)
        except OSError:
            return False

    def _receipt(self, path: Path) -> Path:
        return self._folder / hashlib.sha256(os.fsencode(path)).hexdigest()


def _digest(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest().encode()
