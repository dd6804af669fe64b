"""The work behind `keep`, `restore` and `forget`. Each treats a session and its subagents as one."""

from __future__ import annotations

import errno
import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import NamedTuple

from sessionbrowser.base.atomic import is_draft, make_private_folder
from sessionbrowser.errors import SessionBrowserError, StoreError, UserDataError, cause
from sessionbrowser.index.db.database import Interrupted
from sessionbrowser.index.db.holdings import holdings
from sessionbrowser.library.sessions import Catalog
from sessionbrowser.library.workspace import Workspace
from sessionbrowser.model import Problem, Session
from sessionbrowser.model.copies import Forgotten, KeepReport, Restored
from sessionbrowser.repository.store import Source, Store
from sessionbrowser.userdata.choices import choose_sessions, read_choices
from sessionbrowser.userdata.copies import restore_copy, update_copy
from sessionbrowser.userdata.locks import folder_lock
from sessionbrowser.userdata.mirrors import Mirror, name_below

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT)


class _Held(NamedTuple):
    owner: str  # The key of the session, or of the session that started this subagent.
    store: Store
    source: Source


class _Copy(NamedTuple):
    mirror: Mirror
    home: Store
    name: str  # Relative to either root.
    is_session: bool  # Not a side file.


class Keeper:
    def __init__(self, workspace: Workspace, catalog: Catalog, cancelled: Callable[[], bool]) -> None:
        self.workspace, self.catalog, self._cancelled = workspace, catalog, cancelled
        self._mirrors, self._database = self.workspace.mirrors, self.workspace.user_database
        self._purge_due = self._mirrors.folder / "purge-due"  # Outlasts a `forget` that was killed.
        self._owners = _owners(self.catalog.every_session())

    def keep(self, named: Sequence[Session], clients: Collection[str]) -> KeepReport:
        report = KeepReport()
        for store_type in (self.workspace.store_types[session.client] for session in named):
            if not (store_type.expires or store_type.copyable):
                raise SessionBrowserError(
                    f"{store_type.label} does not delete its sessions, and a copy of one"
                    " could not be put back. Export it instead."
                )
        asked = {self._owner(session.key) for session in named}
        with suppress(Interrupted), self._locked():
            if asked:
                choose_sessions(self._database, asked, wanted=True)
            chosen = read_choices(self._database).sessions
            wanted = [
                held
                for held in self._holdings()
                if held.store in self.workspace.stores
                and (held.owner in asked if asked else _is_wanted(held, chosen, clients))
            ]
            self._copy_all(wanted, report)
            self._mirrors.tidy()
            self._purge()
        return report

    def _copy_all(self, wanted: Sequence[_Held], report: KeepReport) -> None:
        mirrors = {store: self._mirrors.of(store.client, store.root) for store in {h.store for h in wanted}}
        for store, mirror in mirrors.items():
            mirror.prepare(store.root)
        done: set[str] = set()
        incomplete: set[str] = set()
        for owner, store, source in sorted(wanted, key=lambda held: held.source.modified):  # Next to expire.
            for name in _files_of(store, source):
                self._checkpoint()
                path = os.path.join(store.root, name)
                # A side file that is a link could lead anywhere, and no store reads it.
                if path not in done and (path == source.path or not os.path.islink(path)):
                    done.add(path)
                    if not self._copy(path, mirrors[store], name, report):
                        incomplete.add(owner)
        report.sessions = len({held.owner for held in wanted} - incomplete)

    def _copy(self, path: str, mirror: Mirror, name: str, report: KeepReport) -> bool:
        aside = mirror.earlier_copies_of(name)
        try:
            outcome = update_copy(path, mirror.copy_of(name), aside, self._checkpoint)
        except OSError as error:
            if error.errno in _NO_ROOM:
                raise
            if os.path.lexists(path):
                report.problems.append(Problem(path, None, f"cannot be kept: {cause(error)}"))
            return False
        report.files_copied += outcome != "unchanged"
        if outcome == "set_aside":
            report.set_aside.append(str(aside))
        return True

    def restore(self, session: Session) -> Restored:
        owner = self._owner(session.key)
        label, written = self.workspace.clients[session.client].label, []
        if owner not in self._owners_of_deleted():
            where = self.workspace.environment.tilde(session.path)
            raise SessionBrowserError(
                f"{label} still has this session, in {where}: there is nothing to restore."
            )
        with self._locked():
            # Backwards, so that until all else is there it counts as kept, and can be restored again.
            for mirror, home, name, _ in reversed(self._copies_of(owner)):
                original = home.root / name
                try:
                    if not os.path.lexists(original):
                        restore_copy(mirror.copy_of(name), original)
                        written.append(str(original))
                except OSError as error:
                    if not os.path.lexists(original):
                        raise StoreError(f"Cannot restore {original}: {cause(error)}.") from error
        restored = self.catalog.fresh(session)
        if restored.kept:
            where = self.workspace.environment.tilde(self.catalog.home_of(restored)[1].path)
            raise StoreError(f"Something else is at {where}, and is never replaced. Move it away first.")
        return Restored(restored, written[::-1], self.catalog.home_of(restored)[0].restore_warning(restored))

    def forget(self, sessions: Sequence[Session]) -> list[Forgotten]:
        for session in sessions:
            if (owner := self._owner(session.key)) != session.key:
                raise SessionBrowserError(
                    f"A subagent is kept with the session that started it. Forget {owner}."
                )
        with self._locked():
            read_choices(self._database)  # Delete nothing if the choice could not be recorded.
            counts = [self._delete_copies(session.key) for session in sessions]
            self._mirrors.tidy()
            # Only now, as it needs room on the disk.
            choose_sessions(self._database, [session.key for session in sessions], wanted=False)
            self._purge()
        return [
            Forgotten(session, count, self.catalog.session_by_key(session.key) is not None)
            for session, count in zip(sessions, counts, strict=True)
        ]

    def _delete_copies(self, owner: str) -> int:
        copies = self._copies_of(owner)
        needed = self._needed_by_others(owner, {copy.mirror.folder: copy.mirror for copy in copies}.values())
        unwanted = [copy for copy in copies if copy.mirror.copy_of(copy.name) not in needed]
        if owner in self._owners_of_deleted():
            self._purge_due.touch(0o600)
        for copy in reversed(unwanted):  # It stays listed, to be forgotten again, until the last is gone.
            copy.mirror.remove(copy.name)
        return len(unwanted)

    def only_copies(self, sessions: Iterable[Session]) -> list[Session]:
        owners = self._owners_of_deleted()
        return [session for session in sessions if self._owner(session.key) in owners]

    def _owners_of_deleted(self) -> set[str]:
        """The keys of the sessions that their client has deleted, or has deleted a subagent of."""
        return {self._owner(session.key) for session in self.catalog.every_session() if session.kept}

    def _purge(self) -> None:
        if self._purge_due.exists():
            self.catalog.refresh()
            self.workspace.index.purge()
            self._purge_due.unlink()

    def _copies_of(self, owner: str) -> list[_Copy]:
        """Every copy that belongs to a session: its own file, then its subagents', then side files."""
        held = [held for held in self._holdings() if held.owner == owner]
        keys = {each.source.key for each in held}
        copies = []
        for mirror, home in self.workspace.kept.mirrored():
            if mirror.client == owner.partition(":")[0]:
                store = self.workspace.kept.store_over(mirror)
                sources = [source for source in store.scan([]) if source.key in keys]
                own = {name_below(store.root, source.path) for source in sources}
                names = {name for source in sources for name in _files_of(store, source)}
                # A run that was killed may have copied only side files.
                names |= {
                    name for each in held if each.store is home for name in _files_of(home, each.source)
                }
                copies += [_Copy(mirror, home, n, n in own) for n in names if mirror.copy_of(n).is_file()]
        main = os.path.basename(found.path) if (found := self.catalog.session_by_key(owner)) else None
        return sorted(copies, key=lambda c: (not c.is_session, os.path.basename(c.name) != main, c.name))

    def _needed_by_others(self, owner: str, mirrors: Iterable[Mirror]) -> Collection[os.PathLike[str]]:
        """Sessions can share a file, such as the one that names their project."""
        held = self._holdings()
        keys = {h.source.key for h in held if h.owner == owner} - {
            h.source.key for h in held if h.owner != owner
        }
        needed = set()
        for mirror in mirrors:
            store = self.workspace.kept.store_over(mirror)
            others = [source for source in store.scan([]) if source.key not in keys]
            needed |= {mirror.copy_of(name) for source in others for name in _files_of(store, source)}
        return needed

    def _holdings(self) -> list[_Held]:
        index = self.workspace.index
        stores = index.named_stores()
        return [
            _Held(self._owner(key), stores[store], source)
            for key, store, source in index.use(holdings)
            if store in stores
        ]

    def _owner(self, key: str) -> str:
        return self._owners.get(key, key)

    def _checkpoint(self) -> None:
        if self._cancelled():
            raise Interrupted

    @contextmanager
    def _locked(self) -> Iterator[None]:
        folder = self._mirrors.folder
        try:
            make_private_folder(folder)
            with folder_lock(folder, self._checkpoint):
                yield
        except OSError as error:
            raise UserDataError(f"Cannot write to {folder}: {cause(error)}.") from error


def _is_wanted(held: _Held, chosen: Mapping[str, bool], clients: Collection[str]) -> bool:
    parent = held.owner.rpartition("/")[0]  # A subagent can outlive a session that was forgotten.
    return chosen.get(held.owner, chosen.get(parent, held.store.client in clients))


def _files_of(store: Store, source: Source) -> list[str]:
    """Relative to the root. Its own file comes last, so a copy is listed only once it is complete."""
    paths = sorted(store.files_to_keep(source), key=lambda path: path == source.path)
    names = (name_below(store.root, path) for path in paths if not is_draft(os.path.basename(path)))
    return [name for name in names if name]


def _owners(sessions: Sequence[Session]) -> dict[str, str]:
    """For each subagent, the key of the session at the top of its line, if that is still there."""
    by_id = {(s.client, s.id): s for s in sorted(sessions, key=lambda s: s.relation != "subagent")}
    owners = {}
    for session in sessions:
        top, seen = session, {session.key}
        while top.relation == "subagent" and (parent := by_id.get((top.client, top.parent_id or ""))):
            if parent.key in seen:
                break
            top = parent
            seen.add(top.key)
        if top is not session:
            owners[session.key] = top.key
    return owners
