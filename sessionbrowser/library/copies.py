"""Keeping the sessions that their client would delete, putting one back, and forgetting one."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from sessionbrowser.errors import SessionBrowserError
from sessionbrowser.library.keeper import Keeper
from sessionbrowser.library.sessions import Catalog
from sessionbrowser.library.workspace import Workspace
from sessionbrowser.model import Session
from sessionbrowser.model.copies import Forgotten, KeepReport, KeepStatus, Restored
from sessionbrowser.userdata.choices import choose_automatic, note_offer, read_choices

_DEFAULT_LIMIT_MB = 2_000.0


class Copies:
    def __init__(self, workspace: Workspace, catalog: Catalog) -> None:
        self.workspace, self.catalog = workspace, catalog

    def keep(
        self, sessions: Iterable[str | Session] = (), *, cancelled: Callable[[], bool] | None = None
    ) -> KeepReport:
        """Copy what is new in the sessions that their clients would delete, or in just these.

        A session that is named is kept from then on, even one that was forgotten.
        """
        self.workspace.catch_up()
        named = [sessions] if isinstance(sessions, str | Session) else sessions
        return self._keeper(cancelled).keep(
            [self.catalog.session(session) for session in named], self.kept_clients()
        )

    def restore(self, session: str | Session) -> Restored:
        """Put a kept session and its subagents back where the client looks. No file is ever replaced."""
        return self._keeper().restore(self.catalog.fresh(session))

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
        self.catalog.refresh()
        listed = [self.catalog.as_listed(session) for session in sessions]
        return self._keeper().forget(listed)

    def _keeper(self, cancelled: Callable[[], bool] | None = None) -> Keeper:
        return Keeper(self.workspace, self.catalog, cancelled or (lambda: False))

    def kept_clients(self) -> list[str]:
        """The clients of which every session is kept: those that delete, and `keep.clients`."""
        table = self.workspace.settings.table("keep")
        possible = [
            name for name, store in self.workspace.store_types.items() if store.expires or store.copyable
        ]
        added = table.strings("clients")
        if not set(added) <= set(possible):
            raise table.error("clients", f"chosen from {', '.join(possible)}")
        return [name for name in possible if self.workspace.store_types[name].expires or name in added]

    def keep_status(self) -> KeepStatus:
        self.workspace.catch_up()
        table = self.workspace.settings.table("keep")
        if not 0 <= (limit := table.get("size_limit_mb", _DEFAULT_LIMIT_MB)) < float("inf"):
            raise table.error("size_limit_mb", "a number of megabytes")
        return KeepStatus(
            automatic=self.keeps_automatically(),
            clients=self.kept_clients(),
            path=str(self.workspace.mirrors.folder),
            bytes=self.workspace.mirrors.size(),
            limit_bytes=round(limit * 1e6),
            only_copies=sum(s.kept and s.relation != "subagent" for s in self.catalog.every_session()),
        )

    def keeps_automatically(self) -> bool:
        """Whether the browser keeps sessions in the background. `keep.automatic` has the last word."""
        table = self.workspace.settings.table("keep")
        if "automatic" in table.values:
            return table.get("automatic", False)
        return bool(read_choices(self.workspace.user_database).automatic)

    def keep_automatically(self, automatic: bool) -> None:
        if self.workspace.settings.table("keep").get("automatic", automatic) != automatic:
            raise SessionBrowserError(
                f"keep.automatic in {self.workspace.settings_path()} decides this. Change it there."
            )
        choose_automatic(self.workspace.user_database, automatic)

    def take_keep_offer(self) -> list[str]:
        """The clients to name in the one offer to keep their sessions. Empty before it is due, and after."""
        choices = read_choices(self.workspace.user_database)
        if (
            choices.offered
            or choices.automatic is not None
            or "automatic" in self.workspace.settings.table("keep").values
        ):
            return []
        used = {session.client for session in self.catalog.every_session()}
        if clients := [
            name for name, store in self.workspace.store_types.items() if store.expires and name in used
        ]:
            note_offer(self.workspace.user_database)
        return clients
