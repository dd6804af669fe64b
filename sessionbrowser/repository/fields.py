"""Reading a field of a client's record, which may be missing, null or of another type."""

from datetime import UTC, datetime
from typing import Any

Json = dict[str, Any]

IMAGE = "[image]"
_EARLIEST, _LATEST = 86_400.0 * 2, 32_503_680_000.0  # Times that every platform can turn into a date.
_from_iso = datetime.fromisoformat


def as_text(value: Any) -> str:
    return value if type(value) is str else ""


def as_object(value: Any) -> Json:
    return value if type(value) is dict else {}


def as_objects(value: Any) -> list[Json]:
    """The objects in a list."""
    return [item for item in value if type(item) is dict] if type(value) is list else []


def as_count(value: Any) -> int:
    """A whole number that is safe to sum in SQLite. Anything else is 0."""
    if type(value) is int:
        return value if 0 <= value < 1 << 40 else 0
    value = _number(value)
    return int(value) if type(value) is float and 0 <= value < 1 << 40 else 0


def as_cost(value: Any) -> float | None:
    value = _number(value)
    return float(value) if type(value) in (int, float) and 0 <= value < 1e9 else None


def _number(value: Any) -> Any:
    """Some gateways report a number as text, and clients store what they are given."""
    try:
        return float(value) if type(value) is str else value
    except ValueError:
        return None


def as_time(value: Any) -> float | None:
    """Unix seconds from an ISO 8601 time (UTC unless it says otherwise) or from a Unix time."""
    if type(value) is str:
        try:
            moment = _from_iso(value)
            seconds = (moment if moment.tzinfo is not None else moment.replace(tzinfo=UTC)).timestamp()
        except (ValueError, OverflowError):
            return None
    elif type(value) in (int, float) and 0 < value < _LATEST * 1000:
        seconds = value if 1e9 < value < 1e10 else value / 1000  # As milliseconds that would be 1970.
    else:
        return None
    return seconds if _EARLIEST < seconds < _LATEST else None
