"""Which repository a folder is in. It reads git's own small files, so it needs no git and starts none."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True, slots=True)
class Checkout:
    """One working tree of a repository. Its paths have no symlinks in them."""

    root: Path
    git_dir: Path  # This tree's own HEAD and index.
    common_dir: Path  # The objects and branches, which all worktrees share.

    @property
    def repository(self) -> Path:
        """The same for every worktree: the main checkout, or git's folder if the repository is bare."""
        if self.worktree is None:
            return self.root
        return self.common_dir.parent if self.common_dir.name in (".git", ".bare") else self.common_dir

    @property
    def worktree(self) -> str | None:
        """The name of a linked worktree. None for the main checkout."""
        return None if self.git_dir == self.common_dir else self.root.name

    def all_roots(self) -> list[Path]:
        """The main checkout and every worktree that git lists, even if its folder is gone."""
        linked = (_target(pointer) for pointer in self.common_dir.glob("worktrees/*/gitdir"))
        return list(dict.fromkeys([self.repository, self.root, *(path.parent for path in linked if path)]))

    def submodules(self) -> list[Checkout]:
        """Those that are checked out."""
        try:
            listed = (self.root / ".gitmodules").read_text(encoding="utf-8", errors="replace")
        except OSError:
            return []
        paths = re.findall(r"(?m)^\s*path\s*=\s*(.+)", listed)
        return [each for path in paths if (each := find_checkout(self.root / path)) and each != self]


def find_checkout(folder: str | Path) -> Checkout | None:
    """The nearest one at or above `folder`, which need not exist. A submodule is a repository of its own."""
    if not os.path.isabs(folder) or "\0" in str(folder):
        return None
    real = Path(os.path.realpath(folder))
    for root in (real, *real.parents):
        git_dir = root / ".git" if os.path.isdir(root / ".git") else _target(root / ".git")
        if git_dir and os.path.isdir(git_dir):
            return Checkout(root, git_dir, _target(git_dir / "commondir") or git_dir)
    return None


def project_checkout(folder: str | Path, home: Path) -> Checkout | None:
    """The same, but a repository of dotfiles does not make one project of all that is in the home folder."""
    checkout = find_checkout(folder)
    return None if checkout and home.resolve().is_relative_to(checkout.root) else checkout


def _target(pointer: Path) -> Path | None:
    """The path in one of git's one-line files."""
    if not os.path.isfile(pointer):
        return None
    try:
        with pointer.open("rb") as file:
            named = os.fsdecode(file.readline(4096)).removeprefix("gitdir:").strip()
        return Path(os.path.realpath(pointer.parent / named)) if named else None
    except (OSError, ValueError):
        return None
