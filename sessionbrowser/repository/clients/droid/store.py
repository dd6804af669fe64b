"""Where Droid's sessions are, and how to open one."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from sessionbrowser.base.config import Environment
from sessionbrowser.model import Session, ToolKind
from sessionbrowser.repository.clients.droid.layout import settings_file
from sessionbrowser.repository.source import Source
from sessionbrowser.repository.whole import ParsedSession, ReadLog, WholeStore

HOME_VARIABLE = "FACTORY_HOME_OVERRIDE"


class DroidStore(WholeStore):
    client = "droid"
    label = "Factory Droid"
    short_label = "droid"
    colour = "#ee8a3c"
    program = "droid"
    sums_requests = True
    home_folder = ".factory"
    session_files = ("sessions/**/*.jsonl",)
    copyable = True
    tool_kinds = {"TodoWrite": ToolKind.TODO, "MultiEdit": ToolKind.EDIT, "Glob": ToolKind.SEARCH}

    @classmethod
    def default_roots(cls, environment: Environment) -> list[Path]:
        return [(environment.folder(HOME_VARIABLE) or environment.home) / cls.home_folder]

    def side_files(self, path: str) -> Iterable[str]:
        return [settings_file(path)]

    def root_variables(self, source: Source | None = None) -> dict[str, str]:
        return {} if self._is_usual_root() else {HOME_VARIABLE: str(self.root.parent)}

    def why_not_resume(self, session: Session, source: Source) -> str | None:
        if self.root.name != self.home_folder:
            return f"Droid reads only from a folder named {self.home_folder}. Fork it instead."
        return None

    def parse(self, source: Source, log: ReadLog) -> Iterator[ParsedSession]:
        from sessionbrowser.repository.clients.droid.records import parse

        return parse(source.path, log)
