"""Where Cursor keeps its chats. One chat can be in several places, and the fullest copy is shown."""

import os
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from sessionbrowser.base.config import Environment
from sessionbrowser.model import Problem, Session, ToolKind
from sessionbrowser.repository.checksum import checksum_of
from sessionbrowser.repository.clients.shared.editors import user_folders
from sessionbrowser.repository.files import look_at
from sessionbrowser.repository.formats.sqlite import database_files, scan_rows
from sessionbrowser.repository.source import Source
from sessionbrowser.repository.whole import ParsedSession, ReadLog, WholeStore

_VARIABLES = ("CURSOR_CONFIG_DIR", "CURSOR_DATA_DIR")
_EDITOR_DATABASE = "globalStorage/state.vscdb"
# A row that is written again gets a new rowid, so the index of keys tells of changes to bubbles.
_LISTING = """
    SELECT substr(key, 14), NULL, rowid, length(value), (
        SELECT count(*) || ':' || total(bubble.rowid) FROM cursorDiskKV bubble
        WHERE bubble.key > 'bubbleId:' || substr(chat.key, 14) || ':'
            AND bubble.key < 'bubbleId:' || substr(chat.key, 14) || ';')
    FROM cursorDiskKV chat WHERE key > 'composerData:' AND key < 'composerData;' AND value IS NOT NULL"""


class CursorStore(WholeStore):
    """A root is `~/.cursor` or the editor's `User` folder."""

    client = "cursor"
    label = "Cursor"
    short_label = "cursor"
    colour = "#c8c8b4"
    program = "cursor-agent"
    editors = ("cursor",)
    home_folder = ".cursor"
    resumes_subagents = False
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
        **dict.fromkeys(("grep_search", "file_search", "ripgrep_raw_search"), ToolKind.SEARCH),
        **dict.fromkeys(("read_file", "read_file_v2"), ToolKind.READ),
    }

    @classmethod
    def default_roots(cls, environment: Environment) -> list[Path]:
        moved = map(environment.folder, _VARIABLES)
        settings = environment.xdg("XDG_CONFIG_HOME", ".config") / "cursor"
        return [
            *filter(None, moved),
            environment.home / cls.home_folder,
            *([settings] if os.path.isdir(settings / "chats") else []),
            *user_folders(environment, ("Cursor",)),
        ]

    def scan(self, problems: list[Problem]) -> list[Source]:
        database = str(self.root / _EDITOR_DATABASE)
        return super().scan(problems) + scan_rows(database, "composer", _LISTING, problems)

    def glance(self) -> str | None:
        """It spares a query that goes through every chat in the editor's database."""
        problems: list[Problem] = []
        stamps = sorted([source.key, source.stamp] for source in super().scan(problems))
        database = [file and file.stamp for file in map(look_at, map(str, self.watched_files()))]
        return None if problems else str(checksum_of([stamps, database]))

    def side_files(self, path: str) -> Iterable[str]:
        return [f"{path}-wal", str(Path(path).with_name("meta.json"))] if path.endswith(".db") else []

    def watched_files(self) -> list[Path]:
        return database_files(self.root / _EDITOR_DATABASE)

    def concerns(self, path: str) -> bool:
        """A project's folder also holds its terminals' output."""
        return "agent-transcripts" in path or "store.db" in path or "state.vscdb" in path

    def parse(self, source: Source, log: ReadLog) -> list[ParsedSession]:
        from sessionbrowser.repository.clients.cursor import composers, transcripts

        if source.details is None:
            read = transcripts.read_cli_chat if source.path.endswith(".db") else transcripts.read_transcript
            return [read(source.path, log)]
        session = composers.read_composer(source.path, source.details, log)
        if session.messages and not session.project:
            session.project = self._composer_folders.get(session.id)
        return [session]

    @cached_property
    def _composer_folders(self) -> dict[str, str]:
        from sessionbrowser.repository.clients.cursor.composers import folders_by_composer

        return folders_by_composer(self.root)

    def root_variables(self, source: Source | None = None) -> dict[str, str]:
        is_usual = self.root in self.default_roots(self.environment)
        return {} if is_usual else dict.fromkeys(_VARIABLES, str(self.root))

    def why_not_resume(self, session: Session, source: Source) -> str | None:
        if reason := super().why_not_resume(session, source):
            return reason
        if source.details is not None:
            return (
                "Cursor's editor cannot be told to open a chat. Pick it in the editor's history, or fork it."
            )
        return None
