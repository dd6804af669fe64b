"""Where Goose's sessions are, and how to open one."""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from sessionbrowser.base.config import Environment
from sessionbrowser.errors import StoreError
from sessionbrowser.model import Problem, Session, ToolKind
from sessionbrowser.repository.formats.sqlite import reading, scan_rows
from sessionbrowser.repository.source import Source
from sessionbrowser.repository.whole import ParsedSession, ReadLog, WholeStore

ROOT_VARIABLE = "GOOSE_PATH_ROOT"

_CHANGES = """
    SELECT *, (SELECT count(*) || ' ' || max(id) FROM messages WHERE session_id = changed.id)
    FROM (SELECT id, updated_at, * FROM sessions) AS changed
"""


class GooseStore(WholeStore):
    client = "goose"
    label = "Goose"
    short_label = "goose"
    colour = "#b8c0cc"
    program = "goose"
    home_folder = ".local/share/goose"
    sent_files = ("sessions/*.jsonl", "sessions/sessions.db")
    session_files = ("sessions/*.jsonl",)
    tool_kinds = {"delegate": ToolKind.AGENT, "subagent": ToolKind.AGENT, "todo__todo_write": ToolKind.TODO}

    @classmethod
    def default_roots(cls, environment: Environment) -> list[Path]:
        if chosen := environment.folder(ROOT_VARIABLE):
            return [chosen / "data"]
        if os.name == "nt":
            return [environment.xdg("APPDATA", "AppData/Roaming") / "Block" / "goose" / "data"]
        return [environment.xdg("XDG_DATA_HOME", ".local/share") / "goose"]

    def scan(self, problems: list[Problem]) -> list[Source]:
        stored = scan_rows(_database(self.root), "sessions.db", _CHANGES, problems)
        if names := self._other_names():
            stored = [replace(each, stamp=f"{each.stamp} {names.get(each.details)}") for each in stored]
        return [*super().scan(problems), *stored]

    def _other_names(self) -> dict[str, str]:
        """An id is a date and a count, so another machine uses the same ones. Those get their time added."""
        (usual,) = self.default_roots(self.environment)
        here = {} if self.root == usual else _starts(usual)
        return {
            id: f"{id}@{created[-8:].replace(':', '')}"
            for id, created in (_starts(self.root) if here else {}).items()
            if here.get(id, created) != created
        }

    def resume_arguments(self, session: Session, source: Source) -> list[str]:
        return ["session", "--resume", "--session-id", source.details or session.id]

    def root_variables(self, source: Source | None = None) -> dict[str, str]:
        if self.root in self.default_roots(self.environment):
            return {}
        return {ROOT_VARIABLE if self.root.name == "data" else "XDG_DATA_HOME": str(self.root.parent)}

    def why_not_resume(self, session: Session, source: Source) -> str | None:
        if self.root.name not in ("data", "goose"):
            return "Goose reads only from a folder named goose or data. Fork it instead."
        if source.details is None:
            return "It is not in Goose's database, where Goose 1.10 and later look. Fork it instead."
        return None

    def parse(self, source: Source, log: ReadLog) -> Iterator[ParsedSession]:
        from sessionbrowser.repository.clients.goose.records import parse

        return parse(source, self._other_names(), log)


def _database(root: Path) -> str:
    return str(root / "sessions" / "sessions.db")


def _starts(root: Path) -> dict[str, str]:
    try:
        with reading(_database(root)) as database:
            return {
                str(id): str(created)
                for id, created in database.execute("SELECT id, created_at FROM sessions")
            }
    except StoreError:  # The scan of that root reports it.
        return {}
