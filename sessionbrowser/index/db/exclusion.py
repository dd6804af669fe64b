"""Which projects `exclude_projects` hides."""

from __future__ import annotations

import os
from collections.abc import Sequence
from fnmatch import fnmatch

from sessionbrowser.base.config import comparable


def is_excluded(project: str | None, excluded: Sequence[str]) -> bool:
    if not project or not excluded:
        return False
    folders = {comparable(folder) + os.sep for folder in (project, os.path.realpath(project))}
    return any(
        folder.startswith(rule + os.sep) or fnmatch(folder, f"{rule}{os.sep}*")
        for rule in map(comparable, excluded)
        for folder in folders
    )
