"""Taking a session's text out of every file of ours."""

from collections.abc import Sequence
from contextlib import suppress

from sessionbrowser.errors import NotFoundError, SessionBrowserError, UserDataError
from sessionbrowser.index.db.conditions import one_of, starts
from sessionbrowser.index.refresh.removal import departed, drop
from sessionbrowser.library.copies.families import Families, files_of_others
from sessionbrowser.library.copies.keeper import delete_by_ledger, locked
from sessionbrowser.library.sessions import Catalog
from sessionbrowser.library.state import States
from sessionbrowser.library.workspace import Workspace
from sessionbrowser.model import Session
from sessionbrowser.model.copies import Forgotten
from sessionbrowser.userdata.choices import choose_sessions, read_choices
from sessionbrowser.userdata.ledger import changing_ledger, read_ledger
from sessionbrowser.userdata.notes import erase_made_titles, erase_notes, erase_titles, made_titles


class Eraser:
    def __init__(self, workspace: Workspace, catalog: Catalog, states: States) -> None:
        self.workspace, self.catalog, self.states = workspace, catalog, states

    def forget(self, named: Sequence[str | Session]) -> list[Forgotten]:
        self.catalog.refresh()
        sessions = [self._listed_or_gone(each) for each in named]
        workspace, families = self.workspace, Families(self.workspace, one_of(each.key for each in sessions))
        for session in sessions:
            if (top := families.top(session.key)) != session.key:
                raise SessionBrowserError(
                    f"A subagent is kept with the session that started it. Forget {top}."
                )
        members = [member for each in sessions for member in families.members(each.key) or [each]]
        with locked(workspace.mirrors):
            read_choices(workspace.user_database)  # Delete nothing if the choice could not be recorded.
            counts = [self._delete_copies(families, session.key) for session in sessions]
            workspace.mirrors.tidy()
            # Only now, as it needs room on the disk.
            choose_sessions(workspace.user_database, [session.key for session in sessions], wanted=False)
        self.catalog.refresh()
        listed = {member.key for member in members if self.catalog.session_by_key(member.key)}
        self.states.erase(members)
        erase_titles(workspace.user_database, listed)
        erase_notes(workspace.user_database, {member.key for member in members} - listed)
        self._erase_made_titles({member.key for member in members})
        self.catalog.refresh()  # The index has a copy of the notes.
        workspace.index.use(lambda database: drop(database, listed))
        workspace.index.purge()
        return [
            Forgotten(each, count, each.key in listed) for each, count in zip(sessions, counts, strict=True)
        ]

    def _listed_or_gone(self, named: str | Session) -> Session:
        try:
            return self.catalog.as_listed(named)
        except NotFoundError:
            typed = str(named).strip()
            unlisted = {each.key: each for each in (*self._entered(), *self.workspace.index.use(departed))}
            gone = [each for each in unlisted.values() if _is_named(each, typed)]
            if len(gone) == 1 and not self.workspace.index.count(starts("id", typed) | starts("key", typed)):
                return gone[0]
            self.erase_deleted()  # An index that was built anew no longer knows the id.
            raise

    def _entered(self) -> list[Session]:
        """By the ledgers, which also know the copies that an excluded project still has."""
        return [
            Session(key.partition(":")[2], mirror.client, "", entry.project)
            for mirror, _ in self.workspace.kept.mirrored()
            for key, entry in read_ledger(mirror.ledger).items()
        ]

    def _delete_copies(self, families: Families, top: str) -> int:
        kept, copies = self.workspace.kept, families.copies_of(top)
        own = families.source_keys(top) - families.shared_source_keys(top)
        mirrors = {copy.mirror.folder: copy.mirror for copy in copies}
        needed = {folder: files_of_others(kept.store_over(each), own) for folder, each in mirrors.items()}
        unwanted = [copy for copy in copies if copy.name not in needed[copy.mirror.folder]]
        for copy in reversed(unwanted):  # It stays listed, to be forgotten again, until the last is gone.
            copy.mirror.remove(copy.name)
        for mirror, _ in kept.mirrored():
            if top not in families.sessions and top in read_ledger(mirror.ledger):
                delete_by_ledger(mirror, kept.store_over(mirror), [top])
            with changing_ledger(mirror.ledger) as ledger:
                ledger.pop(top, None)
        return len(unwanted)

    def erase_deleted(self) -> None:
        """Leave no text of the sessions that are gone and have no copy. Call it after a refresh."""
        index, had_titles = self.workspace.index, False
        with suppress(UserDataError):  # Every command warns of that, and the index is purged all the same.
            had_titles = self._erase_made_titles({session.key for session in index.use(departed)})
        # The index has a copy of the titles, and a hook's cache may hold a session that it never listed.
        if self.states.erase_unlisted() or had_titles:
            index.annotate()
            index.use(lambda database: drop(database, ()))
        index.purge()

    def _erase_made_titles(self, gone: set[str]) -> bool:
        """Theirs, and those of their forks that are not here. Returns whether there were any."""
        database = self.workspace.user_database
        forks = [fork for fork, parent in made_titles(database).items() if {fork, parent} & gone]
        unlisted = [key for key in forks if not self.catalog.session_by_key(key)]
        erase_made_titles(database, unlisted)
        return bool(unlisted)


def _is_named(session: Session, typed: str) -> bool:
    return bool(typed) and (session.id.startswith(typed) or (":" in typed and session.key.startswith(typed)))
