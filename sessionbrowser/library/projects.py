"""Which folders count as one project."""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path


def repository_root(folder: Path) -> Path | None:
    """The top of the git work tree that holds `folder`."""
    return next((above for above in (folder, *folder.parents) if os.path.exists(above / ".git")), None)


def project_folders(folder: Path, *, whole_repository: bool) -> set[str]:
    """`folder` and, if it is a repository (or with `whole_repository`, is in one), all its worktrees."""
    root = repository_root(folder)
    folders = {folder}
    if root and (whole_repository or root == folder):
        folders = {root, *_worktrees(root)}
    return {spelling for path in folders for spelling in (str(path), os.path.realpath(path))}


def _worktrees(root: Path) -> list[Path]:
    """From git's own files, as starting git would cost more than the rest of a `list`."""
    found = []
    with suppress(OSError, ValueError):
        common = root / ".git"
        if common.is_file():  # A linked worktree, or a submodule, which has no `commondir`.
            own = root / _first_line(common).removeprefix("gitdir: ")
            common = Path(os.path.normpath(own / _first_line(own / "commondir")))
            if common.name == ".git":
                found.append(common.parent)
        for pointer in common.glob("worktrees/*/gitdir"):
            found.append(Path(os.path.normpath(pointer.parent / _first_line(pointer))).parent)
    return found


def _first_line(path: Path) -> str:
    return os.fsdecode(path.read_bytes()).partition("\n")[0].strip()
