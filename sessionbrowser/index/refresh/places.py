"""Where a session belongs on this machine: after path maps and moves, and in which repository."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePath

from sessionbrowser.base.machines import Machine
from sessionbrowser.git.checkout import project_checkout
from sessionbrowser.index.db.exclusion import is_excluded
from sessionbrowser.model import Session
from sessionbrowser.model.annotations import Move, Place, WorkTree, rebased, remapped

_A_HOME = re.compile(r"(?:/home|/Users|[A-Za-z]:[/\\]Users)[/\\][^/\\]+(?=[/\\].)|/root(?=/.)")
_NESTED_WORKTREE = re.compile(r".*[/\\](?:\.claude[/\\]worktrees|\.worktrees)[/\\][^/\\]+")


@dataclass(slots=True)
class Places:
    """It looks at each folder once, so it serves for one refresh."""

    home: Path
    machines: Mapping[str, Machine]  # By the root of a store.
    moves: Sequence[Move]  # Oldest first.
    remembered: Mapping[str, WorkTree]  # By root.
    seen: dict[str, WorkTree]  # It adds those that are worth remembering, and are not yet.
    _trees: dict[str, WorkTree | None] = field(default_factory=dict)

    def of(self, root: str, project: str | None, created: float) -> Place:
        """For a session that the store at `root` records in this folder."""
        machine = self.machines.get(root)
        label = machine.label if machine else None
        if not project:
            return Place(None, machine=label)
        before = folder_here(project, machine, self.home) if machine else project
        folder = self._moved(before, created)
        if tree := self._tree(folder):
            return Place(folder, self._moved(tree.repository, created), tree.root, tree.name, label)
        if tree := self._remembered_above(before):
            repository, checkout = (self._moved(path, created) for path in (tree.repository, tree.root))
            return Place(folder, repository, checkout, tree.name, label)
        return Place(folder, machine=label)

    def counterpart(self, root: str, project: str | None) -> str | None:
        """Where another machine's folder would be here, whether or not it exists."""
        machine = self.machines.get(root)
        if not (machine and project):
            return None
        return remapped(project, machine.paths) or _below_our_home(project, self.home)

    def other_checkouts(self, root: str, session: Session) -> list[str]:
        """Those of its own repository in which it changed files."""
        folders = {os.path.dirname(path) for path in session.files_changed if os.path.isabs(path)}
        places = (self.of(root, folder, session.created) for folder in folders)
        tops = {place.checkout for place in places if place.repository == session.repository}
        return sorted(filter(None, tops - {session.checkout}))

    def _moved(self, folder: str, created: float) -> str:
        for old, new, time in self.moves:
            # A project that is begun later in the old folder is another one.
            if (there := rebased(folder, old, new)) and (created < time or not os.path.isdir(old)):
                folder = there
        return folder

    def _tree(self, folder: str) -> WorkTree | None:
        if folder not in self._trees:
            found = self._look_at(folder)
            is_there = found is not None and os.path.isdir(folder)
            self._trees[folder] = found if is_there else self._remembered_above(folder) or found
        return self._trees[folder]

    def _look_at(self, folder: str) -> WorkTree | None:
        if not (checkout := project_checkout(folder, self.home)):
            return None
        repository, real = str(checkout.repository), os.path.realpath(folder)
        # In the session's own spelling, as its edits have that: a symlink may lead to the folder.
        inner = real.removeprefix(str(checkout.root))
        root = folder.removesuffix(inner) if folder.endswith(inner) else str(checkout.root)
        if not os.path.isdir(folder) and (nested := _NESTED_WORKTREE.match(folder, len(root))):
            return WorkTree(root + nested[0], repository, PurePath(nested[0]).name)
        tree = WorkTree(root, repository, checkout.worktree)
        linked = [WorkTree(str(path), repository, path.name) for path in checkout.all_roots()[1:]]
        for each in [*linked, tree] if folder != repository else linked:
            if self.remembered.get(each.root) != each:
                self.seen[each.root] = each
        return tree

    def _remembered_above(self, folder: str) -> WorkTree | None:
        above = map(str, (PurePath(folder), *PurePath(folder).parents))
        trees = (self.remembered[root] for root in above if root in self.remembered)
        return next((tree for tree in trees if tree.name or not os.path.isdir(tree.root)), None)


def folder_here(folder: str, machine: Machine, home: Path) -> str:
    """By the machine's path map. Without one, the same folder below our home, if that is there."""
    if mapped := remapped(folder, machine.paths):
        return mapped
    here = _below_our_home(folder, home)
    return here if here and os.path.isdir(here) and not os.path.isdir(folder) else folder


def _below_our_home(folder: str, home: Path) -> str | None:
    its_home = _A_HOME.match(folder)
    return rebased(folder, its_home[0], str(home)) if its_home else None


def is_left_out(place: Place, excluded: Sequence[str]) -> bool:
    return is_excluded(place.project, excluded) or is_excluded(place.repository, excluded)
