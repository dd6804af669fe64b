"""Writing results as JSON."""

import re
from typing import Any

import orjson

from sessionbrowser.base import limits

_STEERING_STARTS = (b"\xc2", b"\xe2\x81", *(b"\xe2\x80%c" % last for last in range(0xA8, 0xAF)))


def encode_json(value: Any, *, indent: bool = False) -> bytes:
    """UTF-8 JSON that is safe to print: C1 controls and bidi overrides are escaped like the C0 ones."""
    data = dump(value, orjson.OPT_INDENT_2 if indent else 0)
    if data.isascii() or not any(start in data for start in _STEERING_STARTS):
        return data
    steering = rb"\xc2[\x80-\x9f]|\xe2\x80[\xa8-\xae]|\xe2\x81[\xa6-\xa9]"
    return re.sub(steering, lambda found: b"\\u%04x" % ord(found[0].decode()), data)


def dump(value: Any, options: int = 0) -> bytes:
    """Always the same bytes for a value. orjson reads values nested 1,024 deep, but writes only 255."""
    try:
        return orjson.dumps(value, option=options)
    except orjson.JSONEncodeError:
        return orjson.dumps(mend(value), option=options)


def mend(value: Any, depth: int = 0) -> Any:
    """The value with nothing left that cannot be written as JSON again."""
    if isinstance(value, str):
        return value if value.isascii() else re.sub("[\ud800-\udfff]", "\ufffd", value)
    if isinstance(value, float):
        return value if value - value == 0 else None  # Not NaN or an infinity.
    if isinstance(value, list | dict) and depth >= limits.NESTING_DEPTH:
        return f"[nested deeper than the limit of {limits.NESTING_DEPTH}]"
    if isinstance(value, list):
        return [mend(item, depth + 1) for item in value]
    if isinstance(value, dict):
        return {mend(key): mend(item, depth + 1) for key, item in value.items()}
    return value
