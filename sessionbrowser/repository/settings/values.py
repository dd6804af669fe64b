"""Reading what a client's own settings say."""

from pathlib import Path
from typing import Any, NamedTuple

from sessionbrowser.base.config import decode_edited
from sessionbrowser.repository.settings import files
from sessionbrowser.repository.settings.jsonc import Document


class Retention(NamedTuple):
    """How long a client keeps a session."""

    days: float = 30  # Infinite if age does not count.
    most: int | None = None  # How many of a project's sessions stay.
    by_file_time: bool = True  # Else by the time of the last message.
    only_subagents: bool = False


def setting(file: Path, *keys: str) -> Any:
    """A value in a JSON file. None if it is not set, or the file cannot be read."""
    try:
        data = files.read(file)
        return Document(decode_edited(data)).get(list(keys)) if data else None
    except (OSError, ValueError):
        return None
