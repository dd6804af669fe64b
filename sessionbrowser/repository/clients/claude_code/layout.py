"""Where Claude Code keeps a session's files."""

import re
import struct
from pathlib import Path
from unicodedata import normalize

from sessionbrowser.repository.source import Source

ROOT_VARIABLE = "CLAUDE_CONFIG_DIR"
META_SUFFIX = ".meta.json"
ORPHANED = ".orphaned-"  # In the name of a file that the client set aside, between the id and a time.
_LONGEST = 200
_DIGITS = "0123456789abcdefghijklmnopqrstuvwxyz"


def project_folder_name(project: str) -> str:
    """The client works on JavaScript strings, so both the dashes and the hash go by UTF-16 units."""
    data = normalize("NFC", project).encode("utf-16-le", "surrogatepass")
    units = struct.unpack(f"<{len(data) // 2}H", data)
    name = re.sub("[^A-Za-z0-9]", "-", "".join(map(chr, units)))
    if len(name) <= _LONGEST:
        return name
    hashed = 0
    for unit in units:
        hashed = (hashed * 31 + unit) & 0xFFFFFFFF
    hashed, suffix = min(hashed, (1 << 32) - hashed), ""
    while hashed:
        hashed, digit = divmod(hashed, 36)
        suffix = _DIGITS[digit] + suffix
    return f"{name[:_LONGEST]}-{suffix or '0'}"


def stem(source: Source) -> str:
    return source.key.rpartition("/")[2].removesuffix(".jsonl").partition(ORPHANED)[0]


def is_subagent(source: Source) -> bool:
    return stem(source).startswith("agent-")


def meta_path(path: str) -> str:
    return path.removesuffix(".jsonl") + META_SUFFIX


def side_folder(source: Source) -> Path:
    """The folder named after the session, or after the session that started this subagent."""
    path, depth = Path(source.path), source.key.count("/")
    return path.parents[depth - 2] if depth > 1 else path.with_name(stem(source))
