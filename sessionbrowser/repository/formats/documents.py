"""Files that are read whole. An optional one that is missing or damaged counts as empty."""

from pathlib import Path

from sessionbrowser.errors import StoreError
from sessionbrowser.repository.fields import Json
from sessionbrowser.repository.files import read_bytes
from sessionbrowser.repository.formats.lenient_json import parse_object


def read_text(path: str | Path) -> str:
    """Raises OSError or StoreError."""
    return _as_text(read_bytes(str(path)))


def optional_bytes(path: str | Path) -> bytes:
    try:
        return read_bytes(str(path))
    except (OSError, StoreError, ValueError):  # ValueError: a path with a null in it.
        return b""


def optional_text(path: str | Path) -> str:
    return _as_text(optional_bytes(path))


def optional_object(path: str | Path) -> Json:
    return parse_object(optional_bytes(path))


def _as_text(data: bytes) -> str:
    return data.decode("utf-8-sig", "replace").replace("\r\n", "\n").replace("\0", "")
