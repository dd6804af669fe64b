"""Which sessions are kept: by `[keep]` in the settings, and by what a person chose."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from sessionbrowser.errors import SessionBrowserError
from sessionbrowser.index.db.sessions import Where, among
from sessionbrowser.library.workspace import Workspace
from sessionbrowser.userdata.choices import read_choices, set_flag

if TYPE_CHECKING:
    from sessionbrowser.library.copies.families import Original

OFF_VARIABLE = "SESSIONBROWSER_NO_KEEP"
_DEFAULT_LIMIT_MB = 2_000.0


class Policy:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace

    def copyable(self) -> Where:
        return among("client", self._possible())

    def _possible(self) -> list[str]:
        """The clients whose sessions can be copied and put back."""
        return [name for name, store in self.workspace.store_types.items() if store.expires or store.copyable]

    def clients(self) -> list[str]:
        """Those of which every session is kept: the ones that delete, and `keep.clients`."""
        table, types = self.workspace.settings.table("keep"), self.workspace.store_types
        possible, added = self._possible(), table.strings("clients")
        if not set(added) <= set(possible):
            raise table.error("clients", f"chosen from {', '.join(possible)}")
        return [name for name in possible if types[name].expires or name in added]

    def wanted(self, originals: Iterable[Original]) -> list[Original]:
        chosen, clients = read_choices(self.workspace.user_database).sessions, self.clients()

        def is_wanted(key: str, client: str) -> bool:
            parent = key.rpartition("/")[0]  # A subagent can outlive a session that was forgotten.
            return chosen.get(key, chosen.get(parent, client in clients))

        return [each for each in originals if is_wanted(each.session.key, each.store.client)]

    def limit_bytes(self) -> int:
        table = self.workspace.settings.table("keep")
        if not 0 <= (limit := table.get("size_limit_mb", _DEFAULT_LIMIT_MB)) < float("inf"):
            raise table.error("size_limit_mb", "a number of megabytes")
        return round(limit * 1e6)

    def has_chores(self) -> bool:
        """Whether there may be a session to copy, a copy to delete or news to tell."""
        return self.is_automatic() or bool(self.workspace.kept.mirrored())

    def is_automatic(self) -> bool:
        return self._decision() is not False

    def is_by_default(self) -> bool:
        """Whether sessions are kept although nobody asked for that."""
        return self._decision() is None

    def _decision(self) -> bool | None:
        workspace, table = self.workspace, self.workspace.settings.table("keep")
        if workspace.is_demo or workspace.environment.variables.get(OFF_VARIABLE):
            return False
        if "automatic" in table.values:
            return table.get("automatic", True)
        return read_choices(workspace.user_database).automatic

    def set_automatic(self, automatic: bool) -> None:
        if self.workspace.settings.table("keep").get("automatic", automatic) != automatic:
            where = self.workspace.settings_path()
            raise SessionBrowserError(f"keep.automatic in {where} decides this. Change it there.")
        set_flag(self.workspace.user_database, "keep_automatic", automatic)
