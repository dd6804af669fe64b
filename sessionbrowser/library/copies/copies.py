"""Keeping the sessions that their client would delete, and putting one back."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress

from sessionbrowser.base.drafts import writing_in
from sessionbrowser.errors import SessionBrowserError, StoreError
from sessionbrowser.index.db.conditions import one_of
from sessionbrowser.index.db.database import Interrupted
from sessionbrowser.library.copies.automatic import AutomaticCopies, interrupting
from sessionbrowser.library.copies.families import ONLY_COPIES, Families
from sessionbrowser.library.copies.keeper import copy_all, locked, put_back
from sessionbrowser.library.copies.policy import Policy
from sessionbrowser.library.sessions import Catalog
from sessionbrowser.library.workspace import Workspace, never
from sessionbrowser.model import Session
from sessionbrowser.model.copies import KeepReport, KeepStatus, Restored
from sessionbrowser.userdata.choices import choose_sessions


class Copies:
    def __init__(self, workspace: Workspace, catalog: Catalog, policy: Policy) -> None:
        self.workspace, self.catalog, self.policy = workspace, catalog, policy
        self.automatic = AutomaticCopies(workspace, catalog, self.policy)

    def keep(
        self, sessions: Iterable[str | Session] = (), *, cancelled: Callable[[], bool] | None = None
    ) -> KeepReport:
        """Copy what is new in the sessions that their clients would delete, or in just these.

        A session that is named is kept from then on, even one that was forgotten.
        """
        workspace, report, checkpoint = self.workspace, KeepReport(), interrupting(cancelled or never)
        workspace.catch_up()
        named = [*map(self.catalog.session, [sessions] if isinstance(sessions, str | Session) else sessions)]
        for store_type in (workspace.store_types[session.client] for session in named):
            if not (store_type.expires or store_type.copyable):
                raise SessionBrowserError(
                    f"{store_type.label} does not delete its sessions, and a copy of one"
                    " could not be put back. Export it instead."
                )
        families = self._families_of(named) if named else Families(workspace, self.policy.copyable())
        asked = {families.top(session.key) for session in named}
        with suppress(Interrupted), locked(workspace.mirrors, checkpoint):
            if asked:
                choose_sessions(workspace.user_database, asked, wanted=True)
            copy_all(workspace.mirrors, self.policy.wanted(families.originals()), report, checkpoint)
            workspace.mirrors.tidy()
            with suppress(SessionBrowserError):  # A read-only cache does not undo the copying.
                workspace.index.purge()  # It finishes a `forget` that was killed.
        return report

    def restore(self, session: str | Session) -> Restored:
        """Put a kept session and its subagents back where the client looks. No file is ever replaced."""
        session, tilde = self.catalog.fresh(session), self.workspace.environment.tilde
        families = self._families_of([session])
        if (top := families.top(session.key)) not in families.partly_deleted():
            label = self.workspace.clients[session.client].label
            raise SessionBrowserError(
                f"{label} still has this session, in {tilde(session.path)}: there is nothing to restore."
            )
        cache_dir, (home, _) = self.workspace.environment.cache_dir, self.catalog.home_of(session)
        with locked(self.workspace.mirrors), writing_in(cache_dir, home.root, below=True):
            written = put_back(families.copies_of(top))
        restored = self.catalog.fresh(session)
        store, source = self.catalog.home_of(restored)
        if restored.kept:
            where = tilde(source.path)
            raise StoreError(f"Something else is at {where}, and is never replaced. Move it away first.")
        return Restored(restored, written, store.restore_warning(restored))

    def only_copies(self, sessions: Sequence[Session]) -> list[Session]:
        """Those of them that `forget` would lose text of: their client deleted them, or a subagent."""
        families = self._families_of(sessions)
        deleted = families.partly_deleted()
        return [session for session in sessions if families.top(session.key) in deleted]

    def restore_each(self, sessions: Sequence[Session]) -> list[Restored]:
        """Those of them that their client has deleted. If there is none, the error says why."""
        # Restoring a session takes its subagents along, so each is looked at when its turn comes.
        kept = (session for session in self.only_copies(sessions) if self.only_copies([session]))
        return [self.restore(session) for session in kept] or [self.restore(each) for each in sessions[:1]]

    def keep_status(self) -> KeepStatus:
        self.workspace.catch_up()
        return KeepStatus(
            automatic=self.policy.is_automatic(),
            clients=self.policy.clients(),
            path=str(self.workspace.mirrors.folder),
            bytes=self.workspace.mirrors.size(),
            limit_bytes=self.policy.limit_bytes(),
            only_copies=self.workspace.index.count(ONLY_COPIES),
        )

    def _families_of(self, sessions: Iterable[Session]) -> Families:
        return Families(self.workspace, one_of(session.key for session in sessions))
