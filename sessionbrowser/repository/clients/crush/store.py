"""Where Crush's databases are, and how to open a session."""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path, PureWindowsPath

from sessionbrowser.base.config import Environment
from sessionbrowser.model import Problem, Session
from sessionbrowser.repository.fields import as_objects, as_text
from sessionbrowser.repository.formats.sqlite import database_files, scan_rows
from sessionbrowser.repository.source import Source
from sessionbrowser.repository.whole import ParsedSession, ReadLog, WholeStore

DATABASE = "crush.db"

# Its times are whole seconds, so a message that is still streaming shows only in its length.
_CHANGES = """
    SELECT id, updated_at, title, cost, message_count,
        (SELECT updated_at || ' ' || length(parts) FROM messages WHERE session_id = sessions.id
         ORDER BY rowid DESC LIMIT 1)
    FROM sessions WHERE id NOT LIKE 'title-%'
"""


class CrushStore(WholeStore):
    """Its root holds `projects.json`. A configured one may also be a project, or a folder of projects."""

    client = "crush"
    label = "Crush"
    short_label = "crush"
    colour = "#ff6bd6"
    program = "crush"
    sums_requests = True
    home_folder = ".local/share/crush"
    resumes_subagents = False
    project_files = (f".crush/{DATABASE}",)

    @classmethod
    def default_roots(cls, environment: Environment) -> list[Path]:
        usual = environment.xdg("LOCALAPPDATA", "AppData/Local") if os.name == "nt" else None
        data = environment.folder("XDG_DATA_HOME") or usual or environment.home / ".local/share"
        return [environment.folder("CRUSH_GLOBAL_DATA") or data / "crush"]

    def _databases(self, problems: list[Problem]) -> dict[str, str]:
        """The project of each database."""
        # Early releases keep no list.
        folders = [self.root, *(Path(file.path).parent for file in self.files_in_projects(problems))]
        found = {folder: str(folder.parent) for folder in folders}
        log = ReadLog("")
        for entry in as_objects(log.side_document(str(self.root / "projects.json")).get("projects")):
            project = as_text(entry.get("path"))
            data = Path(project, as_text(entry.get("data_dir")) or ".crush")
            found |= dict.fromkeys((data, self._in_copied_home(data)), project)
        problems += log.problems
        return {
            os.path.realpath(folder / DATABASE): project
            for folder, project in found.items()
            if os.path.exists(folder / DATABASE)
        }

    def _in_copied_home(self, folder: Path) -> Path:
        """Where `/home/NAME/…` is, if this root lies in a copy of that home."""
        steps = PureWindowsPath(folder).parts  # It splits at both kinds of slash.
        if self.root.match(self.home_folder) and steps[1:2] in (("home",), ("Users",)):
            return self.root.parents[2].joinpath(*steps[3:])
        return folder

    def scan(self, problems: list[Problem]) -> list[Source]:
        return [
            replace(source, stamp=f"{source.stamp} {project}", details=[source.details, project])
            for path, project in self._databases(problems).items()
            for source in scan_rows(path, path, _CHANGES, problems)
        ]

    def is_installed(self) -> bool:
        return os.path.lexists(self.root) or bool(self._databases([]))

    def watched_files(self) -> list[Path]:
        databases = self._databases([])
        return [self.root / "projects.json", *(file for path in databases for file in database_files(path))]

    def resume_arguments(self, session: Session, source: Source) -> list[str]:
        folder = os.path.dirname(source.path)
        is_usual = folder == os.path.realpath(os.path.join(session.project or "", ".crush"))
        return ["--session", session.id, *([] if is_usual else ["--data-dir", folder])]

    def parse(self, source: Source, log: ReadLog) -> Iterator[ParsedSession]:
        from sessionbrowser.repository.clients.crush.records import parse

        return parse(source, log)
