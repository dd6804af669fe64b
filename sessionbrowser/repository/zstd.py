"""Reading a zstd file at any offset, by way of a nameless temporary file."""

import io
import os
import tempfile
import threading
import weakref
from functools import lru_cache
from typing import Any, BinaryIO

import zstandard

from sessionbrowser.base import limits
from sessionbrowser.base.disks import changed_at
from sessionbrowser.base.text import short_size
from sessionbrowser.errors import BadFileError

# Real sessions compress about tenfold. Far beyond that the file is refused before it fills the disk.
_MOST_RATIO = 2_000
_ANY_RATIO_BYTES = 256 << 20


def open_compressed(path: str, layers: int = 1) -> BinaryIO:
    status = os.stat(path)
    return io.BufferedReader(_View(_unpack(path, layers, status.st_size, changed_at(status))))


class _Unpacked:
    """One decompressed copy, shared by every thread that reads it."""

    def __init__(self) -> None:
        self.file = tempfile.SpooledTemporaryFile(2 << 20)  # noqa: SIM115 - closed with this object
        self.lock = threading.Lock()
        self.size = 0
        weakref.finalize(self, self.file.close)


@lru_cache(maxsize=8)
def _unpack(path: str, layers: int, size: int, _changed: int) -> _Unpacked:
    unpacked = _Unpacked()
    limit = min(limits.DECOMPRESSED_BYTES, max(_ANY_RATIO_BYTES, size * _MOST_RATIO))
    with open(path, "rb") as packed:
        stream: Any = packed
        for _ in range(layers):
            stream = zstandard.ZstdDecompressor().stream_reader(stream, read_across_frames=True)
        try:
            while chunk := stream.read(1 << 20):
                unpacked.size += unpacked.file.write(chunk)
                if unpacked.size > limit:
                    raise BadFileError(f"{path} decompresses to over the limit of {short_size(limit)}")
        except zstandard.ZstdError as error:
            raise BadFileError(f"{path} is not valid zstd: {error}") from error
    return unpacked


class _View(io.RawIOBase):
    """One reader's own position in a shared copy."""

    def __init__(self, unpacked: _Unpacked) -> None:
        self._unpacked, self._position = unpacked, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self._unpacked.size)[whence]
        return self._position

    def readinto(self, buffer: Any) -> int:
        with self._unpacked.lock:
            self._unpacked.file.seek(self._position)
            count = self._unpacked.file.readinto(buffer)
        self._position += count
        return count
