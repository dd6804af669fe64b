"""One file's kept copy: plain zstd, with a frame for each time that the file had grown.

A copy is never changed in place. A new frame goes into a new file, after the old frames as they are.
The copy's mtime is the time at which the original last changed, so two stats tell that it is current.
"""

import os
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, Literal, NamedTuple

import zstandard

from sessionbrowser.base.atomic import atomic_file, make_private_folder
from sessionbrowser.base.disks import changed_at
from sessionbrowser.errors import BadFileError

Checkpoint = Callable[[], None]  # Called between chunks. It raises to give up.
Outcome = Literal["unchanged", "copied", "set_aside"]

_LEVEL = 6
_CHUNK = 1 << 20
_PACKED_CHUNK = 1 << 13  # Small, as it may unpack to thousands of times that.
_CLOCK_SECONDS = 2.0  # A file changed within this may change again and keep its time.
_LOGS = (".jsonl", ".jsonl.zst")


class _Comparison(NamedTuple):
    relation: Literal["same_start", "truncated", "rewritten", "damaged"]
    size: int = 0  # Of what the copy holds.


def update_copy(original: str, copy: Path, aside: Path, checkpoint: Checkpoint) -> Outcome:
    """Bring `copy` up to date. What it holds and the original has lost stays in it, or goes to `aside`."""
    if _is_current(original, copy):
        return "unchanged"
    with open(original, "rb") as file:
        status = os.fstat(file.fileno())
        settled = abs(time.time() - changed_at(status) / 1e9) > _CLOCK_SECONDS
        held = _compare(copy, file, checkpoint) if copy.exists() else None
        outcome: Outcome = "copied"
        if held is None:
            _write(copy, file, checkpoint)
        elif held.relation == "truncated" or (held.relation == "same_start" and held.size >= status.st_size):
            outcome = "unchanged"
        elif held.relation == "same_start":
            _write(copy, file, checkpoint, after=held.size)
        else:
            # A document is rewritten whenever it grows. A log that is rewritten has lost lines.
            if held.relation == "damaged" or held.size > status.st_size or original.endswith(_LOGS):
                _set_aside(copy, aside)
                outcome = "set_aside"
            _write(copy, file, checkpoint)
    marked = changed_at(status) - (0 if settled else 1_000_000_000)
    with suppress(OSError):  # Without the mark, the next run only compares them again.
        os.utime(copy, ns=(marked, marked))
    return outcome


def _is_current(original: str, copy: Path) -> bool:
    try:
        return copy.stat().st_mtime_ns == changed_at(os.stat(original))
    except OSError:
        return False


def restore_copy(copy: Path, original: Path) -> None:
    """Raises FileExistsError rather than replace a file, and BadFileError rather than write part of one."""
    make_private_folder(original.parent)
    with atomic_file(original, replace=False) as file:
        for chunk in _unpacked(copy):
            file.write(chunk)


def _compare(copy: Path, file: BinaryIO, checkpoint: Checkpoint) -> _Comparison:
    size, differs = 0, False
    try:
        for chunk in _unpacked(copy):
            checkpoint()
            size += len(chunk)
            if not differs and (now := file.read(len(chunk))) != chunk:
                if chunk.startswith(now):
                    return _Comparison("truncated")
                differs = True
    except BadFileError:
        return _Comparison("damaged")
    return _Comparison("rewritten" if differs else "same_start", size)


def _unpacked(copy: Path) -> Iterator[bytes]:
    """Frame by frame, as the library's own reader takes a file that is cut short for a whole one."""
    decompressor = zstandard.ZstdDecompressor()
    frame = decompressor.decompressobj()
    with open(copy, "rb") as packed:
        try:
            while data := (frame.eof and frame.unused_data) or packed.read(_PACKED_CHUNK):
                frame = decompressor.decompressobj() if frame.eof else frame
                yield frame.decompress(data)
        except zstandard.ZstdError as error:
            raise BadFileError(f"The kept copy {copy} is damaged: {error}.") from error
    if not frame.eof:
        raise BadFileError(f"The kept copy {copy} is damaged: it is cut short.")


def _write(copy: Path, file: BinaryIO, checkpoint: Checkpoint, after: int = 0) -> None:
    make_private_folder(copy.parent)
    with atomic_file(copy) as draft:
        if after:
            with open(copy, "rb") as frames:
                shutil.copyfileobj(frames, draft, _CHUNK)
        file.seek(after)
        left = os.fstat(file.fileno()).st_size - after  # A client may write faster than we read.
        frame = zstandard.ZstdCompressor(level=_LEVEL, write_checksum=True).compressobj()
        while left > 0 and (chunk := file.read(min(left, _CHUNK))):
            checkpoint()
            draft.write(frame.compress(chunk))
            left -= len(chunk)
        draft.write(frame.flush())


def _set_aside(copy: Path, folder: Path) -> None:
    make_private_folder(folder)
    name = f"{time.strftime('%Y%m%dT%H%M%SZ', time.gmtime())}-{os.urandom(3).hex()}.zst"
    with atomic_file(folder / name) as draft, open(copy, "rb") as frames:
        shutil.copyfileobj(frames, draft, _CHUNK)
