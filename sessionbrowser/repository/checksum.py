"""Telling whether a parsed value has changed."""

import marshal
from typing import Any
from zlib import crc32


def checksum_of(value: Any) -> int:
    """Of JSON-like data. It holds for one release's cache only."""
    return crc32(marshal.dumps(value, 2))  # Later versions write the same value in several ways.
