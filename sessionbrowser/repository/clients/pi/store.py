"""Where Pi's sessions are, and how to open one."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sessionbrowser.base.config import Environment
from sessionbrowser.errors import StoreError
from sessionbrowser.model import Message, Problem, Session
from sessionbrowser.repository import files
from sessionbrowser.repository.activity import Activity, activity_in, first_record
from sessionbrowser.repository.clients.pi.layout import (
    AGENT_VARIABLE,
    SESSIONS_VARIABLE,
    agent_folder,
    chosen_folder,
    project_folder_name,
)
from sessionbrowser.repository.source import file_source
from sessionbrowser.repository.store import LineStore, Source

if TYPE_CHECKING:
    from sessionbrowser.repository.integration import Integration
    from sessionbrowser.repository.reader import Reader
    from sessionbrowser.repository.writer import Writer


class PiStore(LineStore):
    """Its root is a session folder, or an agent folder that has one."""

    client = "pi"
    label = "Pi"
    short_label = "pi"
    colour = "#f09fd0"
    program = "pi"
    signals_answers = True
    home_folder = ".pi/agent/sessions"
    sent_files = ("sessions/*/*.jsonl",)
    copyable = True

    @classmethod
    def default_roots(cls, environment: Environment) -> list[Path]:
        # Sessions from before the folder was changed stay where they were.
        chosen = chosen_folder(environment)
        return [*([chosen] if chosen else []), agent_folder(environment) / "sessions"]

    @property
    def folder(self) -> Path:
        inner = self.root / "sessions"
        return inner if os.path.isdir(inner) and self.root != chosen_folder(self.environment) else self.root

    def folder_for(self, project: str) -> Path:
        """Where Pi, once pointed at this root, looks for a project's sessions."""
        return self.folder if self._is_flat() else self.folder / project_folder_name(project)

    def _is_flat(self) -> bool:
        """A session folder of the person's choosing has no subfolder for each project."""
        return self.folder.name != "sessions" or self.folder == chosen_folder(self.environment)

    def scan(self, problems: list[Problem]) -> list[Source]:
        skip = len(os.path.join(self.root, ""))
        return [
            file_source(file.path[skip:].replace(os.sep, "/"), file)
            for file in files.walk(str(self.folder), (".jsonl",), problems)
        ]

    def reader(self, source: Source) -> Reader:
        from sessionbrowser.repository.clients.pi.reader import PiReader

        return PiReader()

    def decode(self, record: dict[str, Any], source: Source) -> Sequence[Message]:
        from sessionbrowser.repository.clients.pi.records import decode

        return decode(record)

    def watched_folders(self) -> list[Path]:
        return [self.folder]

    def concerns(self, path: str) -> bool:
        return path.endswith(".jsonl") or not os.path.isfile(path)

    def activity(self, source: Source) -> Activity:
        from sessionbrowser.repository.clients.pi.records import leaves_turn_open

        return activity_in(source.path, leaves_turn_open)._replace(may_ask=False)  # Only an extension asks.

    def resume_arguments(self, session: Session, source: Source) -> list[str]:
        # Given the id of a session that is filed elsewhere, Pi offers a fork instead of opening it.
        found_by_id = (
            Path(source.path).parent == self.folder_for(session.project or "")
            and (self._is_flat() or not chosen_folder(self.environment))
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

        return PiWriter(self.folder_for)
