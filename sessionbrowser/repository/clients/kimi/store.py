"""Where Kimi's sessions are, and how to open one."""

import os
from collections.abc import Iterable
from pathlib import Path

from sessionbrowser.base.config import Environment
from sessionbrowser.model import Problem, Session, ToolKind
from sessionbrowser.repository.clients.kimi.layout import (
    cli_state_file,
    code_state_file,
    is_cli_session,
    is_kimi_code,
)
from sessionbrowser.repository.source import Source
from sessionbrowser.repository.whole import ParsedSession, ReadLog, WholeStore

CODE_VARIABLE, CLI_VARIABLE = "KIMI_CODE_HOME", "KIMI_SHARE_DIR"


class KimiStore(WholeStore):
    client = "kimi"
    label = "Kimi"
    short_label = "kimi"
    colour = "#4f9dff"
    program = "kimi"
    home_folder = ".kimi-code"
    resumes_subagents = False
    sent_files = ("sessions/sent/*/wire.jsonl", "sessions/sent/*/agents/main/wire.jsonl")
    session_files = ("sessions/**/*.jsonl",)
    tool_kinds = {"StrReplaceFile": ToolKind.EDIT, "SetTodoList": ToolKind.TODO}

    @classmethod
    def default_roots(cls, environment: Environment) -> list[Path]:
        return [
            environment.folder(CODE_VARIABLE) or environment.home / cls.home_folder,
            environment.folder(CLI_VARIABLE) or environment.home / ".kimi",
        ]

    def scan(self, problems: list[Problem]) -> list[Source]:
        sources = super().scan(problems)
        keys = {source.key for source in sources}
        return [each for each in sources if is_kimi_code(each.key) or is_cli_session(each.key, keys)]

    def side_files(self, path: str) -> Iterable[str]:
        return [str(code_state_file(path) if is_kimi_code(path) else cli_state_file(path))]

    def parse(self, source: Source, log: ReadLog) -> Iterable[ParsedSession]:
        from sessionbrowser.repository.clients.kimi import kimi_cli, kimi_code

        if is_kimi_code(source.key):
            return [kimi_code.parse(source.path, log)]
        return kimi_cli.parse(self.root, source, log)

    def resume_arguments(self, session: Session, source: Source) -> list[str]:
        if is_kimi_code(source.key):
            return ["--session", Path(source.path).parents[2].name]
        # Kimi Code gives a session that it imported a new id.
        projects = self.default_roots(self.environment)[0].glob("sessions/*")
        imported = f"ses_{session.id}"
        is_imported = any(os.path.isdir(each / imported) for each in projects)
        return ["--session", imported if is_imported else session.id]

    def root_variables(self, source: Source | None = None) -> dict[str, str]:
        if self.root in self.default_roots(self.environment):
            return {}
        return {CLI_VARIABLE if source and not is_kimi_code(source.key) else CODE_VARIABLE: str(self.root)}
