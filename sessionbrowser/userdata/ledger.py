"""What a mirror's copies do not say of themselves. Losing it loses no session."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

import orjson

from sessionbrowser.base.atomic import write_atomically
from sessionbrowser.model.encoding import encode_json


@dataclass
class Entry:
    project: str | None  # By which it is found once it is excluded, and so no longer listed.
    sources: list[str]
    modified: float | None  # When the original last changed. None once we have seen that it is gone.


Ledger = dict[str, Entry]  # By a session's key.


def read_ledger(file: Path) -> Ledger:
    try:
        return {key: Entry(**fields) for key, fields in orjson.loads(file.read_bytes()).items()}
    except (OSError, ValueError, TypeError, AttributeError):
        return {}


def write_ledger(file: Path, ledger: Ledger) -> None:
    if not ledger:
        file.unlink(missing_ok=True)
    elif ledger != read_ledger(file):
        write_atomically(file, encode_json({key: vars(entry) for key, entry in ledger.items()}))
