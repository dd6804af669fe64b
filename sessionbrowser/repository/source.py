"""Where a session is stored, and finding such places by the names of their files."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from itertools import takewhile
from pathlib import Path
from typing import Any

from sessionbrowser.model import Problem
from sessionbrowser.repository.files import File, look_at, walk

_PROJECT_DEPTH = 4  # How far below a configured root a project may lie.
_NO_PROJECTS = ("node_modules", "venv", "target", "Library")


@dataclass(slots=True)
class Source:
    """Where one session is stored, as a scan finds it."""

    key: str  # Unique within the store, and free of the root, so that a kept copy has the same one.
    path: str  # The main file or database.
    stamp: str  # Changes whenever anything that the reader would see changes, `details` included.
    size: int  # In bytes, roughly: it spreads the work and drives the progress bar.
    modified: float  # The newest are read first.
    details: Any = None  # Whatever else the store's reader and `fetch` need. Plain JSON values.


def file_source(key: str, file: File, side_files: Iterable[str] = ()) -> Source:
    """It changes when the file or any of its side files does."""
    files = [file, *filter(None, map(look_at, side_files))]
    stamp = " ".join(each.stamp for each in files)
    return Source(key, file.path, stamp, sum(f.size for f in files), max(f.modified for f in files))


def fixed_folder(root: Path, pattern: str) -> Path:
    """The deepest folder that holds all that the pattern can match."""
    return root.joinpath(*takewhile(lambda step: "*" not in step, pattern.split("/")[:-1]))


def matching(root: Path, pattern: str, problems: list[Problem]) -> Iterator[File]:
    """The files that a pattern such as `projects/*/chats/*.jsonl` names. `**` is any number of folders."""
    top = fixed_folder(root, pattern)
    *folders, name = pattern.split("/")[len(top.parts) - len(root.parts) :]

    def enter(folder: str, depth: int) -> bool:
        return "**" in folders[:depth] or (depth <= len(folders) and fnmatchcase(folder, folders[depth - 1]))

    whole, skip = _as_regex(folders, name), len(os.path.join(top, ""))
    for file in walk(str(top), (name.rpartition("*")[2],), problems, enter):
        # macOS leaves a `._NAME` beside each file that it copies to another kind of disk.
        if re.fullmatch(whole, file.path[skip:].replace(os.sep, "/")) and not file.name.startswith("._"):
            yield file


def _as_regex(folders: Sequence[str], name: str) -> str:
    escaped = re.escape("/".join([*folders, name]))
    return escaped.replace(r"\*\*/", "(?:[^/]+/)*").replace(r"\*", "[^/]*")


def in_folders(folders: Iterable[str | Path], names: Sequence[str]) -> Iterator[File]:
    paths = {os.path.join(folder, name) for folder in folders for name in names}
    return filter(None, map(look_at, sorted(paths)))


def in_projects_below(root: Path, names: Sequence[str], problems: list[Problem]) -> Iterator[File]:
    """A name may begin with a folder, as `.crush/crush.db` does."""
    endings = tuple(os.sep + os.path.normpath(name) for name in names)
    named = {name.partition("/")[0] for name in names}

    def enter(folder: str, depth: int) -> bool:
        is_plain = not folder.startswith(".") and folder not in _NO_PROJECTS
        return folder in named or (is_plain and depth <= _PROJECT_DEPTH)

    found = walk(str(root), tuple(map(os.path.basename, names)), problems, enter)
    return (file for file in found if file.path.endswith(endings))
