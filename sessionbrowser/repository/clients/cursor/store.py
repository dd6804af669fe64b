"""Where Cursor keeps its chats. One chat can be in several places, and the fullest copy is shown."""

from __future__ import annotations

import os
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from sessionbrowser.base.config import Environment
from sessionbrowser.model import Problem, Session, ToolKind
from sessionbrowser.repository.clients.cursor import composers
from sessionbrowser.repository.clients.cursor.transcripts import read_cli_chat, read_transcript
from sessionbrowser.repository.clients.shared.editors import user_folders
from sessionbrowser.repository.formats.sqlite import database_files, scan_rows
from sessionbrowser.repository.source import Source
from sessionbrowser.repository.whole import ParsedSession, ReadLog, WholeStore

_EDITOR_DATABASE = "globalStorage/state.vscdb"


class CursorStore(WholeStore):
    """A root is `~/.cursor` or the editor's `User` folder."""

    client = "cursor"
    label = "Cursor"
    short_label = "cursor"
    colour = "#c8c8b4"
    program = "cursor-agent"
    home_folder = ".cursor"
    session_files = (
        *(
            f"projects/{folder}agent-transcripts/**/*.{end}"
            for folder in ("*/", "")
            for end in ("jsonl", "txt")
        ),
        "chats/*/*/store.db",
    )
    tool_kinds = {
        **dict.fromkeys(("Glob", "glob_file_search", "SemanticSearch", "codebase_search"), ToolKind.SEARCH),
        **dict.fromkeys(("read_file", "read_file_v2"), ToolKind.READ),
    }

    @classmethod
    def default_roots(cls, environment: Environment) -> list[Path]:
        moved = map(environment.folder, ("CURSOR_CONFIG_DIR", "CURSOR_DATA_DIR"))
        settings = environment.xdg("XDG_CONFIG_HOME", ".config") / "cursor"
        return [
            *filter(None, moved),
            environment.home / cls.home_folder,
            *([settings] if os.path.isdir(settings / "chats") else []),
            *user_folders(environment, ("Cursor", "Cursor Nightly")),
        ]

    def scan(self, problems: list[Problem]) -> list[Source]:
        database = str(self.root / _EDITOR_DATABASE)
        return super().scan(problems) + scan_rows(database, "composer", composers.LISTING, problems)

    def side_files(self, path: str) -> Iterable[str]:
        return [f"{path}-wal", str(Path(path).with_name("meta.json"))] if path.endswith(".db") else []

    def watched_files(self) -> list[Path]:
        return database_files(self.root / _EDITOR_DATABASE)

    def concerns(self, path: str) -> bool:
        """A project's folder also holds its terminals' output."""
        return "agent-transcripts" in path or "store.db" in path or "state.vscdb" in path

    def parse(self, source: Source, log: ReadLog) -> list[ParsedSession]:
        if source.details is None:
            return [(read_cli_chat if source.path.endswith(".db") else read_transcript)(source.path, log)]
        session = composers.read_composer(source.path, source.details, log)
        if session.messages and not session.project:
            session.project = self._composer_folders.get(session.id)
        return [session]

    @cached_property
    def _composer_folders(self) -> dict[str, str]:
        return composers.folders_by_composer(self.root)

    def root_variables(self, source: Source | None = None) -> dict[str, str]:
        is_usual = self.root in self.default_roots(self.environment)
        return {} if is_usual else {"CURSOR_CONFIG_DIR": str(self.root)}

    def why_not_resume(self, session: Session, source: Source) -> str | None:
        if session.relation == "subagent":
            return "Cursor cannot resume a subagent. Resume its parent, or fork it."
        if source.details is not None:
            return (
                "Cursor's editor cannot be told to open a chat. Pick it in the editor's history, or fork it."
            )
        return None
