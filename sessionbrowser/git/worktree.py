"""Making a new worktree, which is all that is ever written into a repository."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from sessionbrowser.git.program import Git, GitError


class Entry(NamedTuple):
    """A file in a tree."""

    mode: str
    blob: str


def add_worktree(git: Git, path: Path, commit: str, variables: Mapping[str, str]) -> list[str]:
    """On no branch, so that none moves. Returns the filters, such as `lfs`, that its files went without."""
    git.switch_off_drivers()
    git.run("worktree", "add", "--quiet", "--detach", "--no-checkout", "--", str(path), commit)
    try:
        inside = Git(path, variables)
        filters = inside.switch_off_drivers()  # Again, as settings can depend on the folder.
        inside.run("read-tree", "--reset", "-u", "HEAD")
        attributes = inside.text("check-attr", "-z", "--stdin", "filter", input=inside.run("ls-files", "-z"))
    except BaseException:
        remove_worktree(git, path)
        raise
    return sorted(set(filters).intersection(attributes.split("\0")[2::3]))


def remove_worktree(git: Git, path: Path) -> None:
    """Take back one that was only just added."""
    with suppress(GitError):
        git.run("worktree", "remove", "--force", "--", str(path))


def tree_entries(git: Git, tree: str) -> dict[str, Entry]:
    """Every file and symlink in a tree or a commit."""
    listed = git.text("ls-tree", "-r", "-z", "--full-tree", "--end-of-options", tree)
    found = re.findall(r"(\d+) blob (\w+)\t([^\0]*)\0", listed)
    return {path: Entry(mode, blob) for mode, blob, path in found}


def ignored(git: Git, paths: Sequence[str]) -> set[str]:
    """Those of the committed `paths` that an ignore rule matches."""
    listed = git.text("ls-files", "-z", "--cached", "--ignored", "--exclude-standard")
    return set(paths).intersection(listed.split("\0"))
