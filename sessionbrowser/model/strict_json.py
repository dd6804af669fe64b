"""orjson's `loads` and `dumps`, without the wait for orjson where there is little to do.

It loads `dataclasses` and `uuid`, which takes as long as `json` needs for a few megabytes. So a quick
command starts with `json`, and hands over once it has seen that much, or whatever `json` would treat
in another way.
"""

from __future__ import annotations

import sys
from typing import Any

_bytes_left = 2_000_000
_MOST_INDENTED = 100_000  # `json` indents in Python.
_SHALLOW = 100  # Levels. `json` writes what orjson refuses as too deep.
_NESTING: Any = (dict, list, tuple)


def loads(data: bytes | str) -> Any:
    """Raises ValueError."""
    global _bytes_left
    if "orjson" not in sys.modules and (_bytes_left := _bytes_left - len(data)) > 0:
        import json

        try:
            text = (data.encode() if isinstance(data, str) else data).decode()
            if "\\ud" not in text and "\\uD" not in text:  # Half of a pair is for orjson to refuse.
                return json.loads(text, parse_int=_integer, parse_float=_finite, parse_constant=_finite)
        except json.JSONDecodeError:
            raise
        except (ValueError, RecursionError):
            pass
    import orjson

    return orjson.loads(data)


def loads_ours(data: str) -> Any:
    """For what SQLite wrote at our request, which holds nothing odd and is cheap to parse."""
    if "orjson" in sys.modules:
        return loads(data)
    import json

    return json.loads(data)


def dumps(value: Any, *, indent: bool = False) -> bytes:
    """Raises TypeError."""
    global _bytes_left
    if "orjson" not in sys.modules and _bytes_left > 0 and _is_shallow(value):
        import json

        try:
            data = json.dumps(value, ensure_ascii=False, allow_nan=False, separators=(",", ":")).encode()
        except (TypeError, ValueError, RecursionError):
            pass
        else:
            _bytes_left -= len(data)
            if not indent:
                return data
            if len(data) < _MOST_INDENTED:
                return json.dumps(value, ensure_ascii=False, indent=2).encode()
    import orjson

    return orjson.dumps(value, option=orjson.OPT_INDENT_2 if indent else 0)


def _is_shallow(value: Any) -> bool:
    level = [[value]]
    for _ in range(_SHALLOW):
        groups = (group.values() if isinstance(group, dict) else group for group in level)
        if not (level := [item for group in groups for item in group if isinstance(item, _NESTING)]):
            return True
    return False


def _integer(digits: str) -> int:
    if len(digits) > 18:
        raise ValueError("may not fit in 64 bits")
    return int(digits)


def _finite(digits: str) -> float:
    if (number := float(digits)) - number != 0:
        raise ValueError("not a finite number")
    return number
