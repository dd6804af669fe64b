"""Which project a folder of Gemini's belongs to. A session holds only a hash of its path."""

import os
from collections.abc import Iterable, Iterator
from functools import cached_property
from hashlib import sha256
from pathlib import Path

from sessionbrowser.repository import files
from sessionbrowser.repository.fields import as_object
from sessionbrowser.repository.formats.documents import optional_object, optional_text

MARKER = ".project_root"
REGISTRY = "projects.json"


class Projects:
    """What the markers and the registry below one root say now."""

    def __init__(self, root: Path, working_folder: Path) -> None:
        self.root, self._working_folder = root, working_folder

    def of(self, folder_name: str) -> str | None:
        if found := self.marked(folder_name) or self.registered.get(folder_name):
            return found
        return self._by_hash.get(folder_name) if is_hash(folder_name) else None

    def marked(self, folder_name: str) -> str:
        return optional_text(self.root / "tmp" / folder_name / MARKER).strip("\r\n")

    @cached_property
    def registered(self) -> dict[str, str]:
        """Each folder's project, by the registry."""
        projects = as_object(optional_object(self.root / REGISTRY).get("projects"))
        return {name: path for path, name in projects.items() if type(name) is str}

    @cached_property
    def markers(self) -> dict[str, str]:
        """Each folder's project, by its marker."""
        found = files.walk(str(self.root / "tmp"), (MARKER,), [], lambda _, depth: depth == 1)
        names = sorted(os.path.basename(os.path.dirname(file.path)) for file in found)
        return {name: self.marked(name) for name in names}

    @cached_property
    def _by_hash(self) -> dict[str, str]:
        known = [*self.registered.values(), *self.markers.values(), str(self._working_folder)]
        return {project_hash(folder): folder for path in known for folder in _upwards(path)}


def project_hash(path: str) -> str:
    return sha256(path.encode("utf-8", "replace")).hexdigest()


def is_hash(name: str) -> bool:
    return len(name) == 64 and not name.strip("0123456789abcdef")


def match_hash(wanted: str, paths: Iterable[str]) -> str | None:
    """The one among these paths and their parents that has this hash."""
    return next(
        (folder for path in paths for folder in _upwards(path) if project_hash(folder) == wanted), None
    )


def _upwards(path: str) -> Iterator[str]:
    """A path and its parents, whichever system wrote it."""
    while path:
        yield path
        path = path[: max(path.rfind("/"), path.rfind("\\"), 0)]
