"""Where Cline keeps its sessions, and the tasks that its earlier releases wrote."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from sessionbrowser.base.config import Environment
from sessionbrowser.errors import StoreError
from sessionbrowser.model import Problem, Session, ToolKind
from sessionbrowser.repository.clients.cline.layout import (
    SUFFIX,
    TASK_FILES,
    TOOL_KINDS,
    manifest_of,
    task_side_files,
)
from sessionbrowser.repository.clients.shared.editors import EDITORS, user_folders
from sessionbrowser.repository.files import look_at
from sessionbrowser.repository.source import Source, file_source, matching
from sessionbrowser.repository.whole import ParsedSession, ReadLog, WholeStore

_EXTENSIONS = ("saoudrizwan.claude-dev", "saoudrizwan.cline-nightly")


class ClineStore(WholeStore):
    """A root is the data folder, or the extension's folder in an editor."""

    client = "cline"
    label = "Cline"
    short_label = "cline"
    colour = "#7fd1ae"
    program = "cline"
    editors = ("code", "code-insiders", "codium", "cursor", "windsurf")
    home_folder = ".cline/data"
    resumes_subagents = False
    session_files = (f"sessions/*/*{SUFFIX}", TASK_FILES)
    tool_kinds = {
        **TOOL_KINDS,
        "editor": ToolKind.EDIT,
        "read_files": ToolKind.READ,
        "search_codebase": ToolKind.SEARCH,
        "fetch_web_content": ToolKind.WEB,
    }
    copyable = True

    @classmethod
    def default_roots(cls, environment: Environment) -> list[Path]:
        home = environment.folder("CLINE_DIR") or environment.home / ".cline"
        roots = [
            environment.folder("CLINE_DATA_DIR") or home / "data",
            environment.folder("CLINE_SESSION_DATA_DIR"),
        ]
        for extension in _EXTENSIONS:
            roots += user_folders(environment, EDITORS, f"globalStorage/{extension}")
        return [root for root in roots if root]

    @property
    def _holds_only_sessions(self) -> bool:
        return self.root == self.environment.folder("CLINE_SESSION_DATA_DIR")

    def scan(self, problems: list[Problem]) -> list[Source]:
        if not self._holds_only_sessions:
            return super().scan(problems)
        return [
            file_source(Path(file.path).relative_to(self.root).as_posix(), file, self.side_files(file.path))
            for file in matching(self.root, f"*/*{SUFFIX}", problems)
        ]

    def watched_folders(self) -> list[Path]:
        return [self.root] if self._holds_only_sessions else super().watched_folders()

    def side_files(self, path: str) -> Iterable[str]:
        return [manifest_of(path)] if path.endswith(SUFFIX) else task_side_files(path)

    def parse(self, source: Source, log: ReadLog) -> list[ParsedSession]:
        from sessionbrowser.repository.clients.cline import sessions, tasks

        if not source.path.endswith(SUFFIX):
            return [tasks.read_task(source.path, self.client, {}, log)]
        session = sessions.read_session(source.path, log)
        if path := self._task_before(Path(source.path).name.removesuffix(SUFFIX)):
            with suppress(OSError, StoreError):  # Its own source reports it.
                sessions.take_over(session, tasks.read_task(path, self.client, {}, ReadLog(path)))
        return [session]

    def _task_before(self, id: str) -> str | None:
        """A task that is resumed in a later release goes on as a session with its id, which is a time."""
        roots = [self.root, *self.default_roots(self.environment)] if id.isdecimal() else []
        return next(filter(look_at, (str(root / TASK_FILES.replace("*", id)) for root in roots)), None)

    def resume_arguments(self, session: Session, source: Source) -> list[str]:
        return ["--id" if source.path.endswith(SUFFIX) else "--taskId", session.id]

    def root_variables(self, source: Source | None = None) -> dict[str, str]:
        if self._holds_only_sessions or self.root == self.default_roots(self.environment)[0]:
            return {}
        return {"CLINE_DATA_DIR": str(self.root)} | (
            {"CLINE_DIR": str(self.root.parent)} if self.root.name == "data" else {}
        )

    def why_not_resume(self, session: Session, source: Source) -> str | None:
        if reason := super().why_not_resume(session, source):
            return reason
        if self.root.name in _EXTENSIONS:
            return "Cline's extension cannot be told to open a task. Pick it in its History view, or fork it."
        if not source.path.endswith(SUFFIX) and (self.root / "sessions").is_dir():
            return "Cline's CLI opens no earlier tasks since version 3. Use its editor extension, or fork it."
        return None
