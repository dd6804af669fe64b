"""Where Mistral Vibe's sessions are, and how to open one."""

import os
import tomllib
from collections.abc import Iterable
from pathlib import Path

from sessionbrowser.base.config import Environment
from sessionbrowser.model import Problem, Session, ToolKind
from sessionbrowser.repository.fields import as_object, as_text
from sessionbrowser.repository.formats.documents import optional_text
from sessionbrowser.repository.source import Source, file_source, matching
from sessionbrowser.repository.whole import ParsedSession, ReadLog, WholeStore

HOME_VARIABLE = "VIBE_HOME"


class VibeStore(WholeStore):
    client = "vibe"
    label = "Mistral Vibe"
    short_label = "vibe"
    colour = "#ffc233"
    program = "vibe"
    sums_requests = True
    home_folder = ".vibe"
    resumes_subagents = False
    sent_files = ("logs/session/session_0_*.json", "logs/session/session_*/messages.jsonl")
    tool_kinds = {"search_replace": ToolKind.EDIT, "agents.spawn": ToolKind.AGENT}

    @classmethod
    def default_roots(cls, environment: Environment) -> list[Path]:
        return [environment.folder(HOME_VARIABLE) or environment.home / cls.home_folder]

    def watched_folders(self) -> list[Path]:
        """The usual folder, and the one that `save_dir` chooses. Older sessions stay in the first."""
        try:
            config = tomllib.loads(optional_text(self.root / "config.toml"))
        except ValueError:
            config = {}
        chosen = as_text(as_object(config.get("session_logging")).get("save_dir"))
        folders = [self.root / "logs" / "session"]
        # In a copy of another home, the setting names a folder on another machine.
        if chosen and self.root in self.default_roots(self.environment):
            folders.append(self.environment.path(chosen))
        return list(dict.fromkeys(folders))

    def scan(self, problems: list[Problem]) -> list[Source]:
        patterns = ("*_*_*.json", "*_*/messages.jsonl", "*_*/agents/*/messages.jsonl", "unified/*/CURRENT")
        return [
            file_source(file.path.removeprefix(f"{self.root}{os.sep}"), file, self.side_files(file.path))
            for folder in self.watched_folders()
            for pattern in patterns
            for file in matching(folder, pattern, problems)
        ]

    def side_files(self, path: str) -> Iterable[str]:
        folder = Path(path).parent
        journals = sorted(folder.glob("journal/*.jsonl")) if path.endswith("CURRENT") else []
        return [] if path.endswith(".json") else [str(file) for file in (folder / "meta.json", *journals)]

    def parse(self, source: Source, log: ReadLog) -> Iterable[ParsedSession]:
        from sessionbrowser.repository.clients.vibe import chat_log, unified

        return [(unified if source.path.endswith("CURRENT") else chat_log).parse(Path(source.path), log)]

    def resume_arguments(self, session: Session, source: Source) -> list[str]:
        # Older releases find a session by the eight characters in its file's name.
        return ["--resume", session.id if source.path.endswith("CURRENT") else session.id[:8]]

    def root_variables(self, source: Source | None = None) -> dict[str, str]:
        return {} if self._is_usual_root() else {HOME_VARIABLE: str(self.root)}
