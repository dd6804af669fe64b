"""What a mirror's copies do not say of themselves. Losing it loses no session."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import orjson

from sessionbrowser.base.atomic import write_atomically
from sessionbrowser.base.encoding import encode_json


@dataclass
class Entry:
    project: str | None  # By which it is found once it is excluded, and so no longer listed.
    sources: dict[str, str]  # By key: the stamp that each had when it was copied. Empty until then.
    modified: float | None  # When the original last changed. None once we have seen that it is gone.


Ledger = dict[str, Entry]  # By a session's key.


def read_ledger(file: Path) -> Ledger:
    try:
        entries = orjson.loads(file.read_bytes()).items()
        return {key: Entry(each["project"], dict(each["sources"]), each["modified"]) for key, each in entries}
    except (OSError, ValueError, TypeError, AttributeError, KeyError):
        return {}


@contextmanager
def changing_ledger(file: Path) -> Iterator[Ledger]:
    """Change what it gives. That is written unless the block fails. The caller holds the lock."""
    yield (ledger := read_ledger(file))
    write_ledger(file, ledger)


def write_ledger(file: Path, ledger: Ledger) -> None:
    if not ledger:
        file.unlink(missing_ok=True)
    elif ledger != read_ledger(file):
        write_atomically(file, encode_json({key: vars(entry) for key, entry in ledger.items()}))
