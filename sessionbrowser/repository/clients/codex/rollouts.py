"""Finding Codex's files, from their names alone.

A session starts as `rollout-TIME-ID.jsonl`. Each revert adds `rollout-TIME-ID_ROLLOUT.jsonl`.
"""

import os

from sessionbrowser.errors import StoreError, cause
from sessionbrowser.model import Problem
from sessionbrowser.repository.files import File, glance, look_at, read_bytes, walk

LIVE, ARCHIVED = "sessions", "archived_sessions"
NAMES_FILE = "session_index.jsonl"
SUFFIXES = (".jsonl", ".jsonl.zst")
_UUID_LENGTH = 36


def ids_in(name: str) -> tuple[str, str]:
    """The ids of the session and of the rollout. They are equal in a session's first file."""
    stem = name.rpartition(".jsonl")[0]
    rollout = stem[-_UUID_LENGTH:]
    if len(rollout) < _UUID_LENGTH or rollout[8] != "-" or rollout[23] != "-":
        return stem, stem
    before = stem[:-_UUID_LENGTH]
    return (before[-_UUID_LENGTH - 1 : -1] if before.endswith("_") else rollout), rollout


def list_rollouts(root: str, problems: list[Problem]) -> dict[str, dict[str, File]]:
    """Every file, by session id and then by rollout id. Of twins, a live one wins, then a plain one."""
    sessions: dict[str, dict[str, File]] = {}
    for folder in (LIVE, ARCHIVED):
        for file in walk(os.path.join(root, folder), SUFFIXES, problems):
            session, rollout = ids_in(file.name)
            own = sessions.setdefault(session, {})
            twin = own.get(rollout)
            if twin is None or _preference(root, file) > _preference(root, twin):
                own[rollout] = file
    return sessions


def glance_at(root: str) -> str | None:
    live, archived = (glance(os.path.join(root, folder), SUFFIXES) for folder in (LIVE, ARCHIVED))
    names = look_at(os.path.join(root, NAMES_FILE))
    return live and archived and f"{live} {archived} {names and names.stamp}"


def _preference(root: str, file: File) -> tuple[bool, bool, int, str]:
    return not is_archived(root, file.path), not file.name.endswith(".zst"), file.size, file.path


def is_archived(root: str, path: str) -> bool:
    return path.startswith(os.path.join(root, ARCHIVED, ""))


def oldest_first(session: str, files: dict[str, File]) -> list[File]:
    """Rollout ids sort by time, which names in local time may not. A file just created is left out."""
    order = sorted(files, key=lambda rollout: (rollout != session, rollout))
    return [files[rollout] for rollout in order if files[rollout].size] or [files[order[0]]]


def name_lines(root: str, problems: list[Problem]) -> dict[str, str]:
    """The last line that names each session. It stays unparsed, as every command scans."""
    path = os.path.join(root, NAMES_FILE)
    try:
        text = read_bytes(path).decode("utf-8-sig", "replace")
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (OSError, StoreError) as error:
        problems.append(Problem(path, None, f"cannot be read: {cause(error)}"))
        return {}
    lines = {}
    for padded in text.split("\n"):
        line = padded.strip("\0\r\t ")
        quoted = line.partition('"id"')[2].split('"', 2)
        if len(quoted) == 3 and line.endswith("}") and '"thread_name"' in line:
            lines[quoted[1]] = line
    return lines
