"""Reading JSON lines, onwards from where the last read stopped."""

import io
import os
import zlib
from collections.abc import Iterator
from typing import BinaryIO, cast

import orjson

from sessionbrowser.base import limits
from sessionbrowser.base.disks import changed_at
from sessionbrowser.base.encoding import dump
from sessionbrowser.base.text import short_size
from sessionbrowser.model import Problem
from sessionbrowser.repository.fields import Json
from sessionbrowser.repository.files import open_bytes
from sessionbrowser.repository.formats.lenient_json import salvage

_WINDOW = 4096
_WINDOWS = 16
_READ_AHEAD = 1 << 20  # A line that runs past the end of the buffer is read several times as slowly.


class Rewritten(Exception):
    """What was read before is no longer what the store holds: read the source again from the start."""


class Cursor:
    """How far one file has been read."""

    def __init__(self) -> None:
        self.offset = 0
        self.line = 0  # The line of the record last yielded.
        self._skipped = False
        self._newlines = 0
        self._checksum = 0
        self._inode = 0
        self._changed = 0
        self._size = 0

    def records(self, path: str, problems: list[Problem]) -> Iterator[tuple[int, int, Json]]:
        """The records not yet read, each with its offset and length. Raises Rewritten.

        A last line that does not parse is left for the next read, as it may be half written.
        """
        with open_bytes(path) as file:
            self._check_only_grown(file)
            file.seek(self.offset)
            lines = io.BufferedReader(cast(io.RawIOBase, file), _READ_AHEAD)
            bad_lines, end_of_bad_line = 0, -1
            while line := lines.readline(limits.LINE_BYTES):
                offset, length, ended = self.offset, len(line), line[-1] == 10
                self.line = self._newlines + 1
                if not ended and length == limits.LINE_BYTES:
                    del line
                    self._skip_long_line(lines, path, problems)
                    continue
                try:
                    record = orjson.loads(line)
                except ValueError:
                    record = None
                if type(record) is dict:
                    yield offset, length, record
                else:
                    found, fault = salvage(line)
                    if fault and not ended:
                        break
                    if fault:
                        self._skipped = True
                        problems.append(Problem(path, self.line, fault))
                    yield from ((offset + start, size, whole) for start, size, whole in found)
                    if not ended and not found:  # Padding, which a BOM or a record may yet complete.
                        break
                    bad_lines = 0 if found else 1 + bad_lines * (offset == end_of_bad_line)
                    end_of_bad_line = offset + length
                    if bad_lines > limits.BAD_LINES_IN_A_ROW:
                        why = f"over the limit of {bad_lines - 1:,} lines in a row that hold no record"
                        problems.insert(0, Problem(path, self.line, f"{why}, so the rest is not read"))
                        self.offset = self._size
                        break
                self.offset += length
                self._newlines += ended
            self._checksum = _checksum(file, self.offset)

    def passed_damage(self) -> bool:
        """Whether a line was skipped since this was last asked."""
        skipped, self._skipped = self._skipped, False
        return skipped

    def _check_only_grown(self, file: BinaryIO) -> None:
        size = file.seek(0, os.SEEK_END)
        try:
            status = os.fstat(file.fileno())
            inode, changed = status.st_ino, changed_at(status)
        except OSError:  # A decompressed copy.
            inode, changed = 0, 0
        if self.offset and (
            size < self._size
            or inode != self._inode
            or (size == self._size and changed != self._changed)
            or _checksum(file, self.offset) != self._checksum
        ):
            raise Rewritten
        self._size, self._inode, self._changed = size, inode, changed

    def _skip_long_line(self, file: BinaryIO, path: str, problems: list[Problem]) -> None:
        self._skipped, limit = True, short_size(limits.LINE_BYTES)
        problems.append(Problem(path, self.line, f"longer than the limit of {limit} for one line"))
        while (rest := file.readline(1 << 20)) and rest[-1] != 10:
            pass
        self.offset = file.tell()
        self._newlines += bool(rest)


def _checksum(file: BinaryIO, end: int) -> int:
    """Of all of a small file; of a large one, its start, its end and windows spread between them."""
    checksum = 0
    step = max(_WINDOW, end // _WINDOWS)
    for start in (*range(0, end, step), max(0, end - _WINDOW)):
        file.seek(start)
        checksum = zlib.crc32(file.read(min(_WINDOW, end - start)), checksum)
    return checksum


def checksum_of_start(path: str, end: int) -> int:
    """It stays the same while the file only grows."""
    with open_bytes(path) as file:
        return _checksum(file, end)


def read_records(path: str) -> Iterator[Json]:
    """Every whole record of a file."""
    return (record for _, _, record in Cursor().records(path, []))


def encode_lines(records: list[Json]) -> bytes:
    return b"".join(dump(record) + b"\n" for record in records)
