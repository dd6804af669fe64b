"""A session and its subagents, which are kept, restored and forgotten as one, and their files."""

import os
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

from sessionbrowser.base.atomic import is_draft
from sessionbrowser.index.db.conditions import SUBAGENT, in_state
from sessionbrowser.index.db.holdings import holders, holdings
from sessionbrowser.index.db.sessions import Where, among
from sessionbrowser.index.index import Index
from sessionbrowser.library.workspace import Workspace
from sessionbrowser.model import Session
from sessionbrowser.repository.store import Source, Store
from sessionbrowser.userdata.mirrors import Mirror, name_below

ONLY_COPIES = in_state("kept") & ~SUBAGENT  # The sessions that their client has deleted.


class Original(NamedTuple):
    """A family in one of its client's stores."""

    session: Session
    store: Store
    sources: Sequence[Source]

    @property
    def modified(self) -> float:
        own = [source for source in self.sources if source.path == self.session.path]
        return max(source.modified for source in own or self.sources)


class Copy(NamedTuple):
    mirror: Mirror
    home: Store
    name: str  # Relative to either root.
    is_session: bool  # Not a side file.


class Families:
    """As of the last refresh. A family goes by the key of the session at its top."""

    def __init__(self, workspace: Workspace, chosen: Where, *, whole: bool = True) -> None:
        """Those of the chosen sessions. Unless `whole`, with only these and the ones that started them."""
        self.workspace, sessions = workspace, _with_relatives(workspace.index, chosen, whole)
        self.sessions = {session.key: session for session in sessions}
        self._tops = _tops(sessions)
        self._held = defaultdict[str, dict[Store, list[Source]]](lambda: defaultdict(list))
        stores = workspace.index.named_stores()
        for key, store, source in workspace.index.use(lambda database: holdings(database, self.sessions)):
            if store in stores:
                self._held[self.top(key)][stores[store]].append(source)

    def top(self, key: str) -> str:
        return self._tops.get(key, key)

    def members(self, top: str) -> list[Session]:
        return [session for key, session in self.sessions.items() if self.top(key) == top]

    def partly_deleted(self) -> set[str]:
        """Those that their client has deleted, or has deleted a subagent of."""
        return {self.top(key) for key, session in self.sessions.items() if session.kept}

    def originals(self) -> list[Original]:
        return [
            Original(self.sessions[top], store, sources)
            for top, held in self._held.items()
            for store, sources in held.items()
            if top in self.sessions and store in self.workspace.stores
        ]

    def source_keys(self, top: str) -> set[str]:
        return {source.key for sources in self._held[top].values() for source in sources}

    def shared_source_keys(self, top: str) -> set[str]:
        """Those of its sources that hold a part of another family too."""
        held = self.workspace.index.use(lambda database: holders(database, self.source_keys(top)))
        return {source for key, source in held if self.top(key) != top}

    def copies_of(self, top: str) -> list[Copy]:
        """Its own file comes first, then its subagents', then side files."""
        keys, copies = self.source_keys(top), []
        for mirror, home in self.workspace.kept.mirrored():
            if mirror.client == top.partition(":")[0]:
                store = self.workspace.kept.store_over(mirror)
                sources = [source for source in store.scan([]) if source.key in keys]
                own = {name_below(store.root, source.path) for source in sources}
                names = {name for source in sources for name in files_of(store, source)}
                # A run that was killed may have copied only side files.
                names |= {name for source in self._held[top].get(home, ()) for name in files_of(home, source)}
                copies += [Copy(mirror, home, n, n in own) for n in names if mirror.copy_of(n).is_file()]
        main = os.path.basename(self.sessions[top].path) if top in self.sessions else None
        return sorted(copies, key=lambda c: (not c.is_session, os.path.basename(c.name) != main, c.name))


def files_of(store: Store, source: Source) -> list[str]:
    """Relative to the root. Its own file comes last, so a copy is listed only once it is complete."""
    paths = sorted(store.files_to_keep(source), key=lambda path: path == source.path)
    names = (name_below(store.root, path) for path in paths if not is_draft(os.path.basename(path)))
    return [name for name in names if name]


def files_of_others(store: Store, source_keys: Collection[str]) -> set[str]:
    """Sessions can share a file, such as the one that names their project."""
    others = (source for source in store.scan([]) if source.key not in source_keys)
    return {name for source in others for name in files_of(store, source)}


def _with_relatives(index: Index, chosen: Where, with_subagents: bool) -> list[Session]:
    known: dict[str, Session] = {}
    while found := [each for each in index.select(chosen) if each.key not in known]:
        known |= {each.key: each for each in found}
        chosen = among("id", {each.parent_id or "" for each in found if each.relation == "subagent"})
        if with_subagents:
            chosen |= SUBAGENT & among("parent_key", {f"{each.client}:{each.id}" for each in found})
    return list(known.values())


def _tops(sessions: Sequence[Session]) -> dict[str, str]:
    """For each subagent, the key of the session at the top of its line, if that is still there."""
    by_id = {(s.client, s.id): s for s in sorted(sessions, key=lambda s: s.relation != "subagent")}
    tops = {}
    for session in sessions:
        top, seen = session, {session.key}
        while top.relation == "subagent" and (parent := by_id.get((top.client, top.parent_id or ""))):
            if parent.key in seen:
                break
            top = parent
            seen.add(top.key)
        if top is not session:
            tops[session.key] = top.key
    return tops
