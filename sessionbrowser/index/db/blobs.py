"""Checkpoints and outlines as blobs. They are pickles, in a folder that only its owner can write."""

import pickle
import sqlite3
from typing import Any

import zstandard


class Unreadable(sqlite3.DatabaseError):
    """A value is damaged, which SQLite itself cannot tell."""

    sqlite_errorcode = sqlite3.SQLITE_CORRUPT


def pack(value: object) -> bytes:
    return zstandard.ZstdCompressor(1, write_checksum=True).compress(pickle.dumps(value, 5))


def unpack(data: bytes) -> Any:
    try:
        return pickle.loads(zstandard.decompress(data))
    except Exception as error:  # Unpickling can raise nearly anything.
        raise Unreadable("a stored outline is damaged") from error
