"""Turning what the index remembers into blobs, and back.

The blobs are private to one release's cache, in a folder that only its owner can write, so they
use Python's own quick formats.
"""

from __future__ import annotations

import marshal
import pickle
import sqlite3
import zlib
from collections.abc import Iterable
from operator import attrgetter
from typing import Any

from sessionbrowser.base.text import fold
from sessionbrowser.model import Session, Tokens
from sessionbrowser.model.session import Heading, tagged_title
from sessionbrowser.repository.store import Source

_NAMES = Session.__match_args__  # In the order in which it takes them.
_TOKENS = _NAMES.index("tokens")
_values_of = attrgetter(*_NAMES)
_heading_of = attrgetter(*Heading._fields[1:])

# An outline is mostly random ids, so a small one gains little, and a search need not import zstandard.
_WORTH_COMPRESSING_BYTES = 64 << 10
_PLAIN = b"p"  # Then a checksum and the pickle. No zstd frame begins so.


class Unreadable(sqlite3.DatabaseError):
    """A blob is damaged, which SQLite itself cannot tell."""

    sqlite_errorcode = sqlite3.SQLITE_CORRUPT


def pack_session(session: Session) -> bytes:
    values = list(_values_of(session))
    if tokens := session.tokens:
        values[_TOKENS] = (
            tokens.input,
            tokens.output,
            tokens.reasoning,
            tokens.cache_read,
            tokens.cache_write,
        )
    return marshal.dumps(values)


def unpack_session(data: bytes, number: int) -> Session:
    try:
        session = Session(*marshal.loads(data))
        counts: Any = session.tokens
        session.tokens, session.number = counts and Tokens(*counts), number
    except (EOFError, ValueError, TypeError) as error:
        raise Unreadable("a session's row is damaged") from error
    return session


def pack_heading(session: Session) -> bytes:
    return marshal.dumps(_heading_of(session))


def pack_names(session: Session) -> bytes:
    names = (tagged_title(session), session.folder_name, session.id)
    return "\0".join(map(fold, names)).encode("utf-8", "replace")


def unpack_headings(rows: Iterable[tuple[int, bytes]]) -> list[Heading]:
    try:
        return [Heading(number, *marshal.loads(data)) for number, data in rows]
    except (EOFError, ValueError, TypeError) as error:
        raise Unreadable("a session's heading is damaged") from error


def pack_source(source: Source) -> bytes:
    return marshal.dumps(
        (source.key, source.path, source.stamp, source.size, source.modified, source.details)
    )


def unpack_source(data: bytes) -> Source:
    try:
        return Source(*unpack_plain(data))
    except TypeError as error:
        raise Unreadable("a source's row is damaged") from error


def pack_plain(value: Any) -> bytes:
    return marshal.dumps(value)


def unpack_plain(data: bytes) -> Any:
    try:
        return marshal.loads(data)
    except (EOFError, ValueError, TypeError) as error:
        raise Unreadable("a row is damaged") from error


def pack(value: object, *, passing: bool = False) -> bytes:
    """What is only `passing` through the index is hardly compressed, which takes a third of the time."""
    data = pickle.dumps(value, 5)
    if len(data) < _WORTH_COMPRESSING_BYTES:
        return _PLAIN + zlib.crc32(data).to_bytes(4) + data
    import zstandard

    return zstandard.ZstdCompressor(-20 if passing else 1, write_checksum=True).compress(data)


def unpack(data: bytes) -> Any:
    try:
        if not data.startswith(_PLAIN):
            import zstandard

            return pickle.loads(zstandard.decompress(data))
        if zlib.crc32(plain := data[5:]).to_bytes(4) != data[1:5]:
            raise ValueError("wrong checksum")
        return pickle.loads(plain)
    except Exception as error:  # Unpickling can raise nearly anything.
        raise Unreadable("a stored outline is damaged") from error


def fingerprint(key: str) -> int:
    """A key as 63 bits, which an index holds in a quarter of the room."""
    data = key.encode("utf-8", "replace")
    return (zlib.crc32(data) & 0x7FFFFFFF) << 32 | zlib.crc32(data[::-1], zlib.adler32(data))
