"""JSON as it is found on disk: what orjson refuses is mended rather than lost."""

import codecs
import json
from typing import Any

import orjson

from sessionbrowser.base import limits
from sessionbrowser.base.encoding import mend
from sessionbrowser.repository.fields import Json, as_object

_PADDING = b" \t\r\n\0\x1a"
_MOST_RESTARTS = 200
_MOST_RESTARTED_BYTES = 100 << 20  # Each restart may parse the whole line again.


def parse(data: bytes | str) -> Any:
    """One JSON value. Raises ValueError, with a cause that quotes none of the data."""
    try:
        return orjson.loads(data)
    except ValueError:
        pass
    if isinstance(data, bytes):
        wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        data = data.decode("utf-16" if wide else "utf-8-sig", "replace")
    try:
        value = json.loads(data.strip(_PADDING.decode() + "\ufeff"), strict=False, parse_int=_integer)
    except RecursionError:
        raise ValueError(f"nested deeper than the limit of {limits.NESTING_DEPTH}") from None
    except ValueError:
        raise ValueError("not valid JSON") from None
    return mend(value)


def parse_field(value: Any) -> Any:
    """A field or column that holds JSON as text. Text that was cut short stays text."""
    try:
        return parse(value) if type(value) in (str, bytes) and value else value
    except ValueError:
        return value


def parse_object(value: Any) -> Json:
    """Likewise, but empty unless it holds an object."""
    return as_object(parse_field(value))


def _integer(digits: str) -> int | float:
    return int(digits) if len(digits) < 19 else float(digits)


def salvage(line: bytes) -> tuple[list[tuple[int, int, Json]], str | None]:
    """The records in a line that is not one plain object, each with its start and length, and what is wrong.

    After a crash a client may append its next record straight onto a cut or unterminated one.
    """
    if not line.removeprefix(codecs.BOM_UTF8).strip(_PADDING):
        return [], None
    try:
        value = parse(line)
    except ValueError as error:
        return _glued_records(line, str(error))
    return ([(0, len(line), value)], None) if isinstance(value, dict) else ([], "not a JSON object")


def _glued_records(line: bytes, fault: str) -> tuple[list[tuple[int, int, Json]], str | None]:
    text = line.decode("latin-1")  # One character a byte, so that offsets carry over.
    decoder = json.JSONDecoder(strict=False, parse_int=_integer)
    end_of_line = len(line.rstrip(_PADDING))
    found: list[tuple[int, int, Json]] = []
    covered, whole = 0, True
    start = text.find('{"')
    for _ in range(min(_MOST_RESTARTS, 3 + _MOST_RESTARTED_BYTES // len(line))):
        if start < 0:
            break
        try:
            end = decoder.raw_decode(text, start)[1]
        except (ValueError, RecursionError):
            end = 0
        follows_on = not line[covered:start].removeprefix(codecs.BOM_UTF8).strip(_PADDING)
        # Past a break, an object is a record only if it ends the line: others are parts of the cut one.
        if end and (follows_on or (end == end_of_line and text[:start].rstrip()[-1:] not in ":[")):
            found.append((start, end - start, parse(line[start:end])))
            covered, whole = end, whole and follows_on
        start = text.find('{"', end or start + 1)
    return found, None if whole and covered == end_of_line else fault
