"""The only way that stores list and open files, so that compressed ones read like plain ones.

A client's own `.zst` file is opened under that name. One of our kept copies, `NAME.kept.zst`, is
listed and opened as `NAME`, so a store reads a folder of kept copies without knowing it.
"""

import marshal
import os
import zlib
from collections.abc import Callable, Iterator
from stat import S_ISREG
from typing import BinaryIO

from sessionbrowser.base import limits
from sessionbrowser.base.text import short_size
from sessionbrowser.errors import BadFileError, cause
from sessionbrowser.model import Problem

KEPT_SUFFIX = ".kept.zst"


class File:
    """A plain class, as every command makes thousands and a named tuple takes twice as long."""

    __slots__ = ("modified", "name", "path", "size", "stamp")

    def __init__(self, path: str, name: str, status: os.stat_result) -> None:
        self.path, self.name, self.size, self.modified = path, name, status.st_size, status.st_mtime
        # It differs after any change, even a rewrite that keeps the size and mtime.
        self.stamp = f"{self.size}:{status.st_mtime_ns}:{status.st_ctime_ns}"


def look_at(path: str) -> File | None:
    """The file at `path`, or None if there is none."""
    for stored in (path, path + KEPT_SUFFIX):
        try:
            return File(path, os.path.basename(path), os.stat(stored))
        except (OSError, ValueError):
            continue
    return None


def walk(
    folder: str,
    suffixes: tuple[str, ...],
    problems: list[Problem],
    enter: Callable[[str, int], bool] | None = None,
) -> Iterator[File]:
    """The files below `folder` whose names end in one of `suffixes`.

    `enter(name, depth)` says whether to look inside a subfolder; those of `folder` have depth 1.
    A symlinked folder is followed once, and what cannot be read is added to `problems`.
    """
    endings = (*suffixes, *(suffix + KEPT_SUFFIX for suffix in suffixes))
    waiting, linked, seen = [(folder, 0)], list[tuple[str, int]](), set[tuple[int, int]]()
    while waiting or linked:
        current, depth = (waiting or linked).pop()  # Real folders first, so that files keep their real path.
        try:
            status = os.stat(current)
            if status.st_ino and (status.st_dev, status.st_ino) in seen:
                continue
            seen.add((status.st_dev, status.st_ino))
            with os.scandir(current) as listing:
                entries = list(listing)
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError as error:
            problems.append(Problem(current, None, f"cannot be listed: {cause(error)}"))
            continue
        for entry in entries:
            name = entry.name
            try:
                if entry.is_dir():
                    if enter is None or enter(name, depth + 1):
                        (linked if entry.is_symlink() else waiting).append((entry.path, depth + 1))
                elif name.endswith(endings):
                    status = os.stat(entry)  # On Windows, the listing lags behind a file that is held open.
                    if S_ISREG(status.st_mode):
                        path = entry.path.removesuffix(KEPT_SUFFIX)
                        yield File(path, name.removesuffix(KEPT_SUFFIX), status)
                    else:
                        problems.append(Problem(entry.path, None, "is not a regular file"))
            except OSError as error:
                problems.append(Problem(entry.path, None, f"cannot be read: {cause(error)}"))


def glance(
    folder: str, suffixes: tuple[str, ...], enter: Callable[[str, int], bool] | None = None
) -> str | None:
    """A checksum of what `walk` would find, or None if that takes its care for symlinks and errors."""
    endings = (*suffixes, *(suffix + KEPT_SUFFIX for suffix in suffixes))
    waiting, seen = [(folder, 0)], list[object]()
    try:
        for current, depth in waiting:
            with os.scandir(current) as listing:
                seen += current, os.stat(current).st_mtime_ns  # Or a file could come and go unnoticed.
                for entry in listing:
                    if entry.is_dir():
                        if enter is None or enter(entry.name, depth + 1):
                            if entry.is_symlink():
                                return None
                            waiting.append((entry.path, depth + 1))
                    elif entry.name.endswith(endings):
                        status = os.stat(entry)
                        seen += entry.name, status.st_size, status.st_mtime_ns, status.st_ctime_ns
    except OSError as error:
        return "missing" if not seen and isinstance(error, FileNotFoundError) else None
    data = marshal.dumps(seen, 2)  # Later versions write the same value in several ways.
    return f"{zlib.crc32(data):x}-{zlib.adler32(data):x}"


def open_bytes(path: str) -> BinaryIO:
    """Open a file for reading at any offset, decompressed if need be. Raises OSError or StoreError."""
    stored = path
    if not os.path.exists(path) and os.path.exists(path + KEPT_SUFFIX):
        stored += KEPT_SUFFIX
    if not S_ISREG(os.stat(stored).st_mode):  # Opening a pipe would wait for ever.
        raise BadFileError(f"{path} is not a regular file")
    if not stored.endswith(".zst"):
        return open(stored, "rb", buffering=1 << 14)
    from sessionbrowser.repository.zstd import open_compressed

    return open_compressed(stored, layers=1 + stored.endswith(".zst" + KEPT_SUFFIX))


def read_bytes(path: str) -> bytes:
    """All of a file that is one document. Raises OSError or StoreError."""
    with open_bytes(path) as file:
        if file.seek(0, os.SEEK_END) > limits.LINE_BYTES:
            raise BadFileError(
                f"{path} is over the limit of {short_size(limits.LINE_BYTES)} for one document"
            )
        file.seek(0)
        return file.read()
