"""Where Pi's sessions are, and how to open one."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from sessionbrowser.base.config import Environment
from sessionbrowser.errors import StoreError
from sessionbrowser.model import Message, Problem, Session
from sessionbrowser.repository import files
from sessionbrowser.repository.activity import first_record, in_mid_turn
from sessionbrowser.repository.clients.pi.records import decode, leaves_turn_open
from sessionbrowser.repository.fields import as_object, as_text
from sessionbrowser.repository.formats.lenient_json import parse
from sessionbrowser.repository.integration import Integration
from sessionbrowser.repository.reader import Reader
from sessionbrowser.repository.store import LineStore, Source
from sessionbrowser.repository.writer import Writer

AGENT_VARIABLE = "PI_CODING_AGENT_DIR"
SESSIONS_VARIABLE = "PI_CODING_AGENT_SESSION_DIR"


class PiStore(LineStore):
    """Its root is a session folder, or an agent folder that has one."""

    client = "pi"
    label = "Pi"
    short_label = "pi"
    program = "pi"
    home_folder = ".pi/agent/sessions"
    copyable = True

    @classmethod
    def default_roots(cls, environment: Environment) -> list[Path]:
        # Sessions from before the folder was changed stay where they were.
        chosen = _chosen_folder(environment)
        return [*([chosen] if chosen else []), agent_folder(environment) / "sessions"]

    @property
    def folder(self) -> Path:
        inner = self.root / "sessions"
        return inner if os.path.isdir(inner) and self.root != _chosen_folder(self.environment) else self.root

    def folder_for(self, project: str) -> Path:
        """Where Pi, once pointed at this root, looks for a project's sessions."""
        return self.folder if self._is_flat() else self.folder / project_folder_name(project)

    def _is_flat(self) -> bool:
        """A session folder of the person's choosing has no subfolder for each project."""
        return self.folder.name != "sessions" or self.folder == _chosen_folder(self.environment)

    def scan(self, problems: list[Problem]) -> list[Source]:
        skip = len(os.path.join(self.root, ""))
        return [
            Source(file.path[skip:].replace(os.sep, "/"), file.path, file.stamp, file.size, file.modified)
            for file in files.walk(str(self.folder), (".jsonl",), problems)
        ]

    def reader(self, source: Source) -> Reader:
        from sessionbrowser.repository.clients.pi.reader import PiReader

        return PiReader()

    def decode(self, record: dict[str, Any], source: Source) -> Sequence[Message]:
        return decode(record)

    def watched_folders(self) -> list[Path]:
        return [self.folder]

    def concerns(self, path: str) -> bool:
        return path.endswith(".jsonl") or not os.path.isfile(path)

    def running(self) -> set[str]:
        return in_mid_turn(self.scan([]), "id", leaves_turn_open)

    def resume_arguments(self, session: Session, source: Source) -> list[str]:
        # Given the id of a session that is filed elsewhere, Pi offers a fork instead of opening it.
        found_by_id = (
            Path(source.path).parent == self.folder_for(session.project or "")
            and (self._is_flat() or not _chosen_folder(self.environment))
            and session.id[:1].isalnum()
            and session.id.replace("-", "").isalnum()
        )
        return ["--session", session.id if found_by_id else source.path]

    def root_variables(self, source: Source | None = None) -> dict[str, str]:
        if self._is_flat():
            return {SESSIONS_VARIABLE: str(self.folder)}
        usual = self.environment.home / self.home_folder
        if self.folder == usual == agent_folder(self.environment) / "sessions":
            return {}
        return {AGENT_VARIABLE: str(self.folder.parent)}

    def why_not_resume(self, session: Session, source: Source) -> str | None:
        try:
            if first_record(source.path).get("type") == "session":
                return None
        except (OSError, StoreError):
            return None
        return "Its file has lost its first line, without which Pi cannot open it. Fork it instead."

    def integration(self) -> Integration:
        from sessionbrowser.repository.clients.pi.integration import PiIntegration

        return PiIntegration(self)

    def writer(self, program: Sequence[str] = ()) -> Writer:
        from sessionbrowser.repository.clients.pi.writer import PiWriter

        return PiWriter(self)


def project_folder_name(project: str) -> str:
    bare = project[1:] if project.startswith(("/", "\\")) else project
    return "--" + bare.translate(str.maketrans("/\\:", "---")) + "--"


def agent_folder(environment: Environment) -> Path:
    return environment.folder(AGENT_VARIABLE) or environment.home / ".pi" / "agent"


def _chosen_folder(environment: Environment) -> Path | None:
    """The folder that replaces the usual one. A project's settings come before the person's."""
    if chosen := environment.folder(SESSIONS_VARIABLE):
        return chosen
    for folder in (environment.cwd / ".pi", agent_folder(environment)):
        if setting := _session_setting(folder / "settings.json"):
            return environment.path(setting)
    return None


def _session_setting(file: Path) -> str:
    try:
        if b"sessionDir" not in (data := files.read_bytes(str(file)) if file.is_file() else b""):
            return ""
        return as_text(as_object(parse(data)).get("sessionDir")).replace("\0", "")
    except (OSError, StoreError, ValueError):
        return ""
