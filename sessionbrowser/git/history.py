"""Reading a repository's commits and the files in them."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from sessionbrowser.base.limits import BLAMED_FILE_BYTES
from sessionbrowser.git.checkout import Checkout
from sessionbrowser.git.program import Git, GitError
from sessionbrowser.model.git.commits import Commit

# Not `--all`, which takes in stashes and the snapshots that some clients keep under refs of their own.
_BRANCHES = ("--branches", "--remotes", "--tags")
_RENAMES = "--find-renames=30%"  # Low, as a file may be renamed and reformatted at once.


@dataclass(frozen=True, slots=True)
class Revision:
    """A commit that changed a file."""

    commit: Commit
    path: str  # What the file was called then.
    earlier: tuple[str, ...]  # The hashes of the revisions that it follows.
    blob: str | None  # None if the commit deleted the file.


class Move(NamedTuple):
    """An entry of a reflog."""

    commit: str
    time: int
    is_switch: bool  # To another branch.


class History:
    """Paths are relative to the checkout's root, with forward slashes. Hashes are full unless said."""

    def __init__(self, checkout: Checkout, variables: Mapping[str, str]) -> None:
        self.checkout = checkout
        self.git = Git(checkout.root, variables)
        self.is_shallow = self.git.text("rev-parse", "--is-shallow-repository").strip() == "true"

    @cached_property
    def head(self) -> str | None:
        """None before the first commit."""
        return self._objects(["HEAD"], "commit")[0]

    @cached_property
    def tips(self) -> list[str]:
        """The last commit of every branch and worktree."""
        listed = self.git.text("worktree", "list", "--porcelain")
        heads = re.findall(r"^HEAD (?!0+$)(\w+)$", listed, re.MULTILINE)
        return list(dict.fromkeys([*self.git.text("rev-list", "--no-walk", *_BRANCHES).split(), *heads]))

    def commits(self, tips: Sequence[str], *options: str, path: str | None = None) -> list[Commit]:
        """Those that lead to `tips`, newest first."""
        if not tips:
            return []
        arguments = ("log", "-z", "--format=%H%n%P%n%at%n%ct%n%s", *options, "--stdin", "--")
        listed = self.git.run(*arguments, *([path] if path else []), input=_lines(tips))
        fields = (record.split("\n", 4) for record in listed.decode(errors="replace").split("\0") if record)
        return [
            Commit(hash, tuple(parents.split()), float(authored or 0), float(committed or 0), subject)
            for hash, parents, authored, committed, subject in fields
        ]

    def commits_starting_with(self, prefix: str) -> list[Commit]:
        """From four digits on, also those that a rebase left behind."""
        if not re.fullmatch("[0-9a-f]{1,64}", prefix):
            return []
        if len(prefix) < 4:  # Git's own limit.
            return [commit for commit in self.commits(self.tips) if commit.hash.startswith(prefix)]
        objects = self.git.text("rev-parse", f"--disambiguate={prefix}").split()
        hashes = [hash for hash in self._objects(objects, "commit") if hash and hash.startswith(prefix)]
        return self.commits(hashes, "--no-walk")

    def commits_since(
        self, moment: float, tips: Sequence[str], *options: str, path: str | None = None
    ) -> list[Commit]:
        return self.commits(tips, f"--max-age={max(0, int(moment))}", *options, path=path)

    def changed_paths(self, commit: str, only_added: bool = False) -> list[str]:
        """What it added or changed. For a merge, what differs from every parent."""
        kinds = "--diff-filter=" + ("A" if only_added else "d")
        options = ("-r", "-c", "-z", "--root", "--name-only", "--no-commit-id", kinds)
        return self.git.text("diff-tree", *options, commit, "--").split("\0")[:-1]

    def names_today(self, paths: Iterable[str], since: float) -> dict[str, str]:
        """What each path of that time is called in HEAD."""
        names = {path: path for path in paths}
        tips = [self.head] if self.head and names else []
        commits = self.commits_since(since, tips, "--reverse", "--topo-order")
        for old, new in self._renames([commit.hash for commit in commits]):
            names |= {path: new for path, name in names.items() if name == old}
        return names

    def revisions(self, path: str, tips: Sequence[str], since: float = 0) -> list[Revision]:
        """A file's history through its renames. Each revision comes after those that it follows.

        All that came before `since` is left out, but for the file as it then stood.
        """
        recent = self.commits_since(since, tips, "--topo-order", "--reverse", "--parents", path=path)
        older = {parent for each in recent for parent in each.parents} - {each.hash for each in recent}
        commits = [*(replace(each, parents=()) for each in self.commits(sorted(older), "--no-walk")), *recent]
        blobs = self._objects([f"{commit.hash}:{path}" for commit in commits], "blob")
        found: dict[str, Revision] = {}
        for commit, blob in zip(commits, blobs, strict=True):
            revision = Revision(commit, path, commit.parents, blob)
            existed = any(found[parent].blob for parent in commit.parents if parent in found)
            if blob and not existed and commit.hash not in older:
                old_path = next((old for old, new in self._renames([commit.hash]) if new == path), None)
                if old_path and (before := self.revisions(old_path, [f"{commit.hash}^"])):
                    found |= {each.commit.hash: each for each in before if each.commit.hash not in found}
                    revision = replace(revision, earlier=(before[-1].commit.hash,))
            found[commit.hash] = revision
        return list(found.values())

    def line_commits(self, path: str, commit: str) -> dict[int, str]:
        """What `git blame` says of each line, counted from 0."""
        options = ("--incremental", "--no-textconv", "--no-ignore-revs-file")
        said = self.git.text("blame", *options, commit, "--", path)
        runs = re.findall(r"^([0-9a-f]{40,64}) \d+ (\d+) (\d+)$", said, re.MULTILINE)
        return {int(first) - 1 + n: hash for hash, first, count in runs for n in range(int(count))}

    def paths_in(self, commit: str) -> list[str]:
        return self.git.text("ls-tree", "-r", "-z", "--name-only", commit).split("\0")[:-1]

    def files_in(self, commit: str, paths: Sequence[str]) -> dict[str, bytes]:
        """Those of `paths` that the commit holds."""
        blobs = self._objects([f"{commit}:{path}" for path in paths], "blob")
        contents = self.git.blobs(filter(None, blobs))
        return {path: contents[blob] for path, blob in zip(paths, blobs, strict=True) if blob}

    def branch(self, name: str | None) -> str | None:
        """Its full name, if there is such a branch."""
        ref = f"refs/heads/{name}"
        return ref if name and self._objects([ref], "commit")[0] else None

    def reflog(self, ref: str) -> list[Move]:
        """Where HEAD or a branch has stood, latest first. Unlike commits, it is not changed by a rebase."""
        try:
            log = self.git.text("log", "--walk-reflogs", "--date=unix", "--format=%H %gd %gs", ref, "--")
        except GitError:  # There is no commit yet.
            return []
        found = re.findall(r"^(\w+) \S*@\{(\d+)\} (.*)$", log, re.MULTILINE)
        return [Move(hash, int(time), why.startswith("checkout:")) for hash, time, why in found]

    def _renames(self, commits: Sequence[str]) -> list[tuple[str, str]]:
        options = ("--stdin", "-r", "-z", "--name-status", "--no-commit-id", _RENAMES, "--diff-filter=R")
        fields = self.git.text("diff-tree", *options, input=_lines(commits)).split("\0")
        return list(zip(fields[1::3], fields[2::3], strict=True))

    def _objects(self, names: Sequence[str], kind: str) -> list[str | None]:
        """The hash of each, if it exists, is of this kind and is not too large to read."""
        asked = (name if "\n" not in name else "" for name in names)
        said = self.git.text("cat-file", "--batch-check", input=_lines(asked)).split("\n")[:-1]
        found = (re.fullmatch(rf"(\w+) {kind} (\d+)", line) for line in said)
        return [each[1] if each and int(each[2]) <= BLAMED_FILE_BYTES else None for each in found]


def _lines(names: Iterable[str]) -> bytes:
    return os.fsencode("".join(f"{name}\n" for name in names))
