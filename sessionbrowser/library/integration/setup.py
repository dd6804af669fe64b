"""Registering the MCP server and the hook with a client: the only code that edits a client's settings."""

import os
import sys
import sysconfig
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from sessionbrowser.base.config import decode_edited
from sessionbrowser.errors import StoreError, UserDataError, cause
from sessionbrowser.library.workspace import Workspace
from sessionbrowser.model.setup import SettingsChange, SetupPlan
from sessionbrowser.repository.settings import files
from sessionbrowser.repository.settings.edits import Edit
from sessionbrowser.userdata.setup_records import Record, SetupRecords


class Registrar:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace

    def plan_setup(self, client: str, *, remove: bool = False, program: Sequence[str] = ()) -> SetupPlan:
        """What would change, for `apply_setup`. `program` is how the client is to start sessionbrowser."""
        store = self.workspace.stores_of(client)[0]
        client = store.client
        integration, records = store.integration(), SetupRecords(self.workspace.environment.data_dir, client)
        changes, edits = [], integration.edits(program or _own_program())
        # Settings that were synced from another machine hold our entries, with no record of them here.
        was_set_up = any(map(_shows_earlier_setup, edits))
        for edit in edits:
            with _naming(edit.path, "Nothing was changed."):
                change = _change(edit, records.load(edit.path), remove, was_set_up)
                if change.after != change.before:
                    files.check_writable(edit.path)
                    changes.append(change)
        advice = "" if remove else f"{integration.why_no_hooks()} {integration.advice}".strip()
        return SetupPlan(client, remove, tuple(changes), advice)

    def apply_setup(self, plan: SetupPlan) -> list[Path]:
        """Make exactly the planned changes. Returns the backups."""
        records = SetupRecords(self.workspace.environment.data_dir, plan.client)
        for change in plan.changes:
            with _naming(change.path, "Nothing was changed. Run setup again."):
                if files.read(change.path) != change.before:
                    raise ValueError("another program has just written to it")
        made = [folder for c in plan.changes if (known := records.load(c.path)) for folder in known.folders]
        try:
            backups = [records.back_up(c.path, c.before) for c in plan.changes if c.before is not None]
            for change in () if plan.remove else plan.changes:
                records.save(change.path, change.undone, change.after or b"")
        except OSError as error:
            why = f"Cannot keep a backup in {records.folder}: {cause(error)}. Nothing was changed."
            raise UserDataError(why) from error
        for change in plan.changes:
            with _naming(change.path, "Run setup again to finish."):
                files.write(change.path, change.after)
                if plan.remove:
                    records.drop(change.path)
        for folder in sorted(made, reverse=True) if plan.remove else ():
            with suppress(OSError):  # It is no longer empty.
                os.rmdir(folder)
        return backups


def _change(edit: Edit, record: Record | None, remove: bool, was_set_up: bool) -> SettingsChange:
    before = files.read(edit.path)
    if record and record.matches(before):
        undone = record.undone
    elif before is not None and (record or remove or was_set_up):
        undone = files.edited(before, edit.remove)
    else:
        undone = before
    after = undone if remove else files.edited(before or b"", edit.add)
    return SettingsChange(edit.path, before, after, undone)


def _shows_earlier_setup(edit: Edit) -> bool:
    with suppress(OSError, ValueError):  # Planning that file's change reports it.
        return edit.shows_earlier_setup(decode_edited(files.read(edit.path) or b""))
    return False


@contextmanager
def _naming(path: Path, outcome: str) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError) as error:
        raise StoreError(f"Cannot edit {path}: {cause(error)}. {outcome}") from error


def _own_program() -> list[str]:
    """An absolute path, as a client that an editor starts may not have the shell's PATH."""
    for path in (Path(sys.argv[0]), Path(sysconfig.get_path("scripts"), "sessionbrowser")):
        if path.stem == "sessionbrowser" and path.is_file() and os.access(path, os.X_OK):
            return [os.path.abspath(path)]
    return [sys.executable, "-P", "-m", "sessionbrowser"]  # -P: import nothing from the project's folder.
