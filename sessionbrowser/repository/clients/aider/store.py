"""Where Aider's history is: one Markdown file in each project, with every chat that began there."""

from collections.abc import Iterable
from pathlib import Path

from sessionbrowser.errors import StoreError
from sessionbrowser.model import Problem, Session, ToolKind
from sessionbrowser.repository.files import look_at
from sessionbrowser.repository.formats.documents import optional_text, read_text
from sessionbrowser.repository.source import Source, file_source
from sessionbrowser.repository.whole import ParsedSession, ReadLog, WholeStore

HISTORY, INPUTS = ".aider.chat.history.md", ".aider.input.history"


class AiderStore(WholeStore):
    client = "aider"
    label = "Aider"
    short_label = "aider"
    colour = "#3fce6b"
    program = "aider"
    home_folder = ".aider"
    project_files = (HISTORY,)
    tool_kinds = {"run": ToolKind.SHELL}

    def scan(self, problems: list[Problem]) -> list[Source]:
        sources = {source.path: source for source in super().scan(problems)}
        chosen = self.environment.folder("AIDER_CHAT_HISTORY_FILE")
        if chosen and self._is_usual_root() and (file := look_at(str(chosen))):
            sources[file.path] = file_source(file.path, file, self.side_files(file.path))
        return list(sources.values())

    def side_files(self, path: str) -> Iterable[str]:
        return [str(Path(path).with_name(INPUTS))]

    def parse(self, source: Source, log: ReadLog) -> Iterable[ParsedSession]:
        from sessionbrowser.repository.clients.aider.history import parse_history

        path = Path(source.path)
        inputs = optional_text(path.with_name(INPUTS))
        # A file of the person's own naming may lie anywhere, and hold any project's chats.
        return parse_history(read_text(path), inputs, str(path.parent) if path.name == HISTORY else None)

    def resume_arguments(self, session: Session, source: Source) -> list[str]:
        return ["--restore-chat-history", "--chat-history-file", source.path]

    def why_not_resume(self, session: Session, source: Source) -> str | None:
        try:
            ids = [each.id for each in self.parse(source, ReadLog(source.path))]
        except (OSError, StoreError):
            return None
        if ids[-1:] != [session.id]:
            return "Aider can only carry on from a project's latest chat. Fork this one instead."
        return None
