"""Reading and replacing a settings file, and keeping its encoding, line ends, mode, owner and links."""

import codecs
import os
import stat
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from sessionbrowser.base.atomic import atomic_file, make_private_folder

_ENCODINGS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


def read(path: Path) -> bytes | None:
    try:
        if not stat.S_ISREG(path.stat().st_mode):
            raise ValueError("it is not a file")
        return path.read_bytes()
    except FileNotFoundError:
        return None


def edited(data: bytes, change: Callable[[str], str | None]) -> bytes | None:
    mark = next((mark for mark in _ENCODINGS if data.startswith(mark)), b"")
    encoding = _ENCODINGS.get(mark, "utf-8")
    try:
        text = data[len(mark) :].decode(encoding)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise ValueError(f"line {line} is not {encoding.upper()}") from error
    ending = "\r\n" if 0 < text.count("\n") == text.count("\r\n") else "\n"
    changed = change(text.replace(ending, "\n"))
    return None if changed is None else mark + changed.replace("\n", ending).encode(encoding)


def check_writable(path: Path) -> None:
    """Replacing a file takes no leave of its own mode, but one that was made read-only is meant to stay."""
    target = Path(os.path.realpath(path))
    folder = next(folder for folder in target.parents if folder.exists())
    if target.exists() and not (target.stat().st_mode & 0o222 and os.access(target, os.W_OK)):
        raise ValueError("it is read-only")
    if not os.access(folder, os.W_OK):
        raise ValueError(f"{folder} is read-only")


def write(path: Path, data: bytes | None) -> None:
    """None removes the file. A symlink stays, and what it points to changes."""
    target = Path(os.path.realpath(path))
    if data is None:
        target.unlink(missing_ok=True)
        return
    make_private_folder(target.parent)
    status = target.stat() if target.exists() else None
    with atomic_file(target) as file:
        file.write(data)
        if sys.platform != "win32" and status:
            with suppress(PermissionError):
                os.fchown(file.fileno(), status.st_uid, status.st_gid)
            os.fchmod(file.fileno(), stat.S_IMODE(status.st_mode))
