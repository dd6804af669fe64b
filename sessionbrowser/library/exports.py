"""A session as a document: Markdown, JSON or HTML."""

import os
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from sessionbrowser.base.config import is_inside
from sessionbrowser.base.drafts import writing_in
from sessionbrowser.base.redaction import Redactor
from sessionbrowser.errors import SessionBrowserError, UsageError, cause
from sessionbrowser.export import html_format, json_format, markdown_format
from sessionbrowser.export.document import Document
from sessionbrowser.export.files import Receipts, save
from sessionbrowser.library.sessions import Catalog
from sessionbrowser.library.workspace import Workspace, never
from sessionbrowser.model import Session
from sessionbrowser.model.export import SUFFIXES, Export, ExportOptions, FileInTheWayError

_WRITERS = {"markdown": markdown_format.write, "json": json_format.write, "html": html_format.write}
_HOME = re.compile(r"(?:/home/|/Users/|[A-Za-z]:[\\/]Users[\\/])([^\\/]+)")


class Exports:
    def __init__(self, workspace: Workspace, catalog: Catalog) -> None:
        self.workspace, self.catalog = workspace, catalog

    def export(self, session: str | Session, format: str, **options: Any) -> Export:
        """`options` are those of `ExportOptions`."""
        chosen = ExportOptions(format, **options)
        source = self.catalog.transcript(session)
        label = self.workspace.clients[source.session.client].label
        return Document(source, label, chosen, _WRITERS[format], self.homes([source.session]))

    def homes(self, sessions: Iterable[Session]) -> set[str]:
        """Ours, and those in which sessions ran that were brought over from another machine."""
        environment = self.workspace.environment
        homes = {str(environment.home), os.path.realpath(environment.home)}
        for session in sessions:
            other = _HOME.match(session.recorded_project or session.project or "")
            if (
                other
                and other[0] not in homes
                and (other[1] == environment.home.name or self._is_brought_over(session))
            ):
                homes.add(other[0])
        return homes

    def _is_brought_over(self, session: Session) -> bool:
        store, _ = self.catalog.home_of(session)
        return store.root not in store.default_roots(self.workspace.environment)

    def export_name(self, session: str | Session, format: str = "markdown") -> str:
        """A file name made from the title, which any system accepts."""
        words = re.findall(r"[^\W_]+", Redactor().text(self.catalog.session(session).title).lower())
        name = "-".join(words)[:48].strip("-")
        is_device = re.fullmatch(r"con|prn|aux|nul|(?:com|lpt).", name)  # To Windows, with any ending.
        return (f"{name}-session" if is_device else name or "session") + SUFFIXES[format]

    def save_export(
        self, export: Export, path: str | os.PathLike[str], force: bool, cancelled: Callable[[], bool] = never
    ) -> Path:
        environment, (named, real) = self.workspace.environment, self._export_target(path)
        with writing_in(environment.cache_dir, real.parent):
            save(export, real, environment.tilde(named), replace=force, cancelled=cancelled)
        return named

    def save_export_in_project(self, export: Export, path: str | os.PathLike[str]) -> Path:
        """For an agent: only below the working folder, and only over an untouched export of this call's."""
        named, real = self._export_target(path)
        project = Path(os.path.realpath(self.workspace.environment.cwd))
        if not real.is_relative_to(project):
            raise SessionBrowserError(f"{path} is outside the project, {self.workspace.environment.cwd}.")
        if ".git" in (part.lower() for part in real.relative_to(project).parts):
            raise SessionBrowserError(f"{path} is inside git's own folder.")
        receipts = Receipts(self.workspace.environment.cache_dir / "exports")
        try:
            real.parent.mkdir(parents=True, exist_ok=True)
            self.save_export(export, real, force=receipts.cover(real))
        except FileInTheWayError:
            raise FileInTheWayError(f"{path} already exists, and is not as this tool wrote it.") from None
        except OSError as error:
            raise SessionBrowserError(f"Cannot make the folder for {path}: {cause(error)}.") from error
        receipts.add(real)
        return named

    def _export_target(self, path: str | os.PathLike[str]) -> tuple[Path, Path]:
        """The path as it was named, and with its symlinks followed. It is never among anyone's history."""
        if not os.fspath(path).strip() or "\0" in os.fspath(path):
            raise UsageError("Give the path of a file to write.")
        named = self.workspace.environment.path(path)
        real = os.path.realpath(named)
        if owner := self._owner_of(str(named), real):
            shown = self.workspace.environment.tilde(named)
            raise SessionBrowserError(
                f"Cannot write {shown}: it is among {owner}'s files. Choose another folder."
            )
        return named, Path(real)

    def _owner_of(self, *spellings: str) -> str | None:
        home = self.workspace.environment.home
        owned = [(self.workspace.environment.data_dir, "sessionbrowser")]
        for store in self.workspace.stores:
            usual = home / store.home_folder
            # Claude Code keeps its settings beside its folder, in `~/.claude.json`.
            places = [store.root, usual, Path(f"{usual}.json")]
            places += [*store.watched_folders(), *store.watched_files()]
            owned += [(place, store.label) for place in places]
        if os.path.exists(spellings[-1]):  # A session may be linked into its store from anywhere.
            files = self.workspace.index.values("DISTINCT path, client")
            owned += [(Path(file), self.workspace.clients[client].label) for file, client in files]
        for place, owner in owned:
            folders = (str(place).casefold(), os.path.realpath(place).casefold())  # As macOS compares names.
            if any(is_inside(path.casefold(), folder) for path in spellings for folder in folders):
                return owner
        return None
