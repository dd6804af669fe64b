"""Keeping the sessions that their client would delete, putting one back, and forgetting one."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from sessionbrowser.errors import SessionBrowserError, UserDataError
from sessionbrowser.library.organising import Organising
from sessionbrowser.library.resuming import Resuming
from sessionbrowser.model import Launch, Session
from sessionbrowser.model.copies import Forgotten, KeepReport, KeepStatus, Restored
from sessionbrowser.repository.store import Source, Store
from sessionbrowser.userdata.choices import choose_automatic, note_offer, read_choices
from sessionbrowser.userdata.mirrors import Mirror, Mirrors

if TYPE_CHECKING:
    from sessionbrowser.library.keeper import Keeper

_DEFAULT_LIMIT_MB = 2_000.0


class Keeping(Organising, Resuming):
    _mirror_problem: str | None = None

    @cached_property
    def _mirrors(self) -> Mirrors:
        return Mirrors(self.environment)

    def _kept_stores(self) -> Sequence[Store]:
        return [self.store_types[m.client](m.files, self.environment) for m, _ in self._mirrored()]

    def _mirrored(self) -> list[tuple[Mirror, Store]]:
        """Each mirror that is listed here, and the store to which its sessions go back."""
        found, problem = [], None
        try:
            mirrors = [mirror for mirror in self._mirrors if mirror.client in self.store_types]
        except UserDataError as error:
            mirrors, problem = [], str(error)
        for mirror in mirrors:
            try:
                if home := self._home_for(mirror):
                    found.append((mirror, home))
            except UserDataError as error:
                problem = str(error)
        self._mirror_problem = problem
        return found

    def _home_for(self, mirror: Mirror) -> Store | None:
        origin, stores = mirror.origin(), [store for store in self.stores if store.client == mirror.client]
        for store in stores:
            if store.root == origin:
                return store
        if origin is None or not origin.exists():
            return next(iter(stores), None)
        # A root that exists but is not looked at here may well have the originals.
        return next((s for s in stores if os.path.realpath(s.root) == os.path.realpath(origin)), None)

    def user_data_problem(self) -> str | None:
        return super().user_data_problem() or self._mirror_problem

    def keep(
        self, sessions: Iterable[str | Session] = (), *, cancelled: Callable[[], bool] | None = None
    ) -> KeepReport:
        """Copy what is new in the sessions that their clients would delete, or in just these.

        A session that is named is kept from then on, even one that was forgotten.
        """
        self._catch_up()
        named = [sessions] if isinstance(sessions, str | Session) else sessions
        return self._keeper(cancelled).keep([self.session(session) for session in named])

    def restore(self, session: str | Session) -> Restored:
        """Put a kept session and its subagents back where the client looks. No file is ever replaced."""
        return self._keeper().restore(self._fresh(session))

    def only_copies(self, sessions: Iterable[Session]) -> list[Session]:
        """Those of them that `forget` would lose text of: their client deleted them, or a subagent."""
        return self._keeper().only_copies(sessions)

    def restore_each(self, sessions: Sequence[Session]) -> list[Restored]:
        """Those of them that their client has deleted. If there is none, the error says why."""
        # Restoring a session takes its subagents along, so each is looked at when its turn comes.
        kept = (session for session in self.only_copies(sessions) if self.only_copies([session]))
        return [self.restore(session) for session in kept] or [self.restore(each) for each in sessions[:1]]

    def forget(self, session: str | Session) -> Forgotten:
        """Delete our copy of a session and its subagents, and keep it no more. An original stays."""
        return self.forget_each([session])[0]

    def forget_each(self, sessions: Iterable[str | Session]) -> list[Forgotten]:
        """`forget` for several, with one cleaning of the index, which is the slow part."""
        self.refresh()
        listed = [self._as_listed(session) for session in sessions]
        return self._keeper().forget(listed)

    def _fresh(self, session: str | Session) -> Session:
        self.refresh()
        return self._as_listed(session)

    def _keeper(self, cancelled: Callable[[], bool] | None = None) -> Keeper:
        from sessionbrowser.library.keeper import Keeper

        return Keeper(self, cancelled or (lambda: False))

    def kept_clients(self) -> list[str]:
        """The clients of which every session is kept: those that delete, and `keep.clients`."""
        table = self.settings.table("keep")
        possible = [name for name, store in self.store_types.items() if store.expires or store.copyable]
        added = table.strings("clients")
        if not set(added) <= set(possible):
            raise table.error("clients", f"chosen from {', '.join(possible)}")
        return [name for name in possible if self.store_types[name].expires or name in added]

    def keep_status(self) -> KeepStatus:
        self._catch_up()
        table = self.settings.table("keep")
        if not 0 <= (limit := table.get("size_limit_mb", _DEFAULT_LIMIT_MB)) < float("inf"):
            raise table.error("size_limit_mb", "a number of megabytes")
        return KeepStatus(
            automatic=self.keeps_automatically(),
            clients=self.kept_clients(),
            path=str(self._mirrors.folder),
            bytes=self._mirrors.size(),
            limit_bytes=round(limit * 1e6),
            only_copies=sum(s.kept and s.relation != "subagent" for s in self.every_session()),
        )

    def keeps_automatically(self) -> bool:
        """Whether the browser keeps sessions in the background. `keep.automatic` has the last word."""
        table = self.settings.table("keep")
        if "automatic" in table.values:
            return table.get("automatic", False)
        return bool(read_choices(self._user_database).automatic)

    def keep_automatically(self, automatic: bool) -> None:
        if self.settings.table("keep").get("automatic", automatic) != automatic:
            raise SessionBrowserError(
                f"keep.automatic in {self._settings_path()} decides this. Change it there."
            )
        choose_automatic(self._user_database, automatic)

    def take_keep_offer(self) -> list[str]:
        """The clients to name in the one offer to keep their sessions. Empty before it is due, and after."""
        choices = read_choices(self._user_database)
        if (
            choices.offered
            or choices.automatic is not None
            or "automatic" in self.settings.table("keep").values
        ):
            return []
        used = {session.client for session in self.every_session()}
        if clients := [name for name, store in self.store_types.items() if store.expires and name in used]:
            note_offer(self._user_database)
        return clients

    def prepare_resume(
        self, session: str | Session, *, folder: str | None = None, arguments: Sequence[str] = ()
    ) -> Launch:
        session = self._as_listed(session)
        launch = super().prepare_resume(session, folder=folder, arguments=arguments)
        if session.kept and (session := self._fresh(session)).kept:
            self.restore(session)
        return launch

    def _home_of(self, session: Session) -> tuple[Store, Source]:
        store, source = super()._home_of(session)
        for mirror, home in self._mirrored():
            if store.root == mirror.files:
                return home, replace(source, path=str(home.root / os.path.relpath(source.path, mirror.files)))
        return store, source

    def _launch(
        self, session: Session, store: Store, source: Source, folder: str | None, arguments: Sequence[str]
    ) -> Launch:
        at_home = replace(session, path=source.path) if session.kept else session
        return super()._launch(at_home, store, source, folder, arguments)
