"""Listing the sessions of the first generation, which has a JSON file for each session, message and part."""

import os
from collections.abc import Container
from zlib import crc32

from sessionbrowser.model import Problem
from sessionbrowser.repository.clients.opencode.generation import FILES
from sessionbrowser.repository.files import File, look_at, walk
from sessionbrowser.repository.source import Source

# A session has hundreds of files. In a bigger store, a scan looks only at those that the client still
# writes to: the session's own, which it touches at every step, and its last messages' with their parts.
_FULLY_CHECKED_SESSIONS = 50
_LAST_MESSAGES = 2
_TYPICAL_MESSAGE_SIZE = 5_000


def scan_storage(
    storage: str, migrated: Container[str], problems: list[Problem], only: str | None = None
) -> dict[str, Source]:
    """The sessions by id, except those that a database has taken over."""
    listed = walk(os.path.join(storage, "session"), (".json",), problems, lambda _, depth: depth == 1)
    files: dict[str, File] = {}
    for file in sorted(listed, key=lambda file: file.modified):
        if (id := file.name.removesuffix(".json")) not in migrated:
            files[id] = file
    thorough = len(files) <= _FULLY_CHECKED_SESSIONS
    return {id: _source(storage, id, file, thorough) for id, file in files.items() if only in (None, id)}


def _source(storage: str, id: str, session: File, thorough: bool) -> Source:
    messages = json_files(os.path.join(storage, "message", id))
    paths = [os.path.join(storage, "todo", session.name)]
    for message in messages if thorough else messages[-_LAST_MESSAGES:]:
        paths += [message, *json_files(os.path.join(storage, "part", stem(message)))]
    stamps = " ".join(file.stamp for file in map(look_at, paths) if file)
    stamp = f"{session.stamp}:{len(messages)}:{crc32(stamps.encode())}"
    size = len(messages) * _TYPICAL_MESSAGE_SIZE
    return Source(f"storage/{id}", session.path, stamp, size, session.modified, [FILES, id])


def json_files(folder: str) -> list[str]:
    """Their paths, in the order of their names. A folder that cannot be listed has none."""
    try:
        return [os.path.join(folder, name) for name in sorted(os.listdir(folder)) if name.endswith(".json")]
    except (OSError, ValueError):
        return []


def stem(path: str) -> str:
    return os.path.basename(path).removesuffix(".json")
