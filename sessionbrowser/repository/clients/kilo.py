"""Kilo Code. From version 7 it is built on OpenCode and has its store. Before that it wrote Cline's tasks."""

import os
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path

from sessionbrowser.base.config import Environment
from sessionbrowser.model import Message, Problem, Session
from sessionbrowser.model.message import Image
from sessionbrowser.repository.clients.cline.layout import TASK_FILES, TOOL_KINDS, task_side_files
from sessionbrowser.repository.clients.opencode.store import OpenCodeSessions
from sessionbrowser.repository.clients.shared.editors import EDITORS, stored_item, user_folders
from sessionbrowser.repository.entries import Locator
from sessionbrowser.repository.fields import Json, as_objects, as_text
from sessionbrowser.repository.files import look_at
from sessionbrowser.repository.reader import Reader
from sessionbrowser.repository.source import Source
from sessionbrowser.repository.whole import ParsedSession, ReadLog, WholeStore

_EXTENSION = "kilocode.kilo-code"


class KiloStore(OpenCodeSessions, WholeStore):
    """A source with no details is a task, and goes to `WholeStore`."""

    client = "kilo"
    label = "Kilo Code"
    short_label = "kilo"
    colour = "#f2ef6b"
    program = "kilo"
    home_folder = ".local/share/kilo"
    session_files = (TASK_FILES,)
    tool_kinds = TOOL_KINDS

    @classmethod
    def default_roots(cls, environment: Environment) -> list[Path]:
        old_cli = environment.home / ".kilocode/cli/global"
        return [
            *super().default_roots(environment),
            *user_folders(environment, EDITORS, f"globalStorage/{_EXTENSION}"),
            *([old_cli] if os.path.isdir(old_cli) else []),
        ]

    def scan(self, problems: list[Problem], only: str | None = None) -> list[Source]:
        return super().scan(problems, only) + WholeStore.scan(self, problems)

    def side_files(self, path: str) -> Iterable[str]:
        return task_side_files(path)

    def parse(self, source: Source, log: ReadLog) -> list[ParsedSession]:
        from sessionbrowser.repository.clients.cline.tasks import read_task

        database = str(self.root.parent / "state.vscdb")
        stamps = tuple(file.stamp for file in map(look_at, (database, f"{database}-wal")) if file)
        history = _task_history(database, stamps) if stamps and self.root.name == _EXTENSION else {}
        return [read_task(source.path, self.client, history.get(Path(source.path).parent.name, {}), log)]

    def reader(self, source: Source) -> Reader:
        return super().reader(source) if source.details else WholeStore.reader(self, source)

    def fetch(self, source: Source, locators: Iterable[Locator]) -> Iterator[Sequence[Message]]:
        return super().fetch(source, locators) if source.details else WholeStore.fetch(self, source, locators)

    def images(self, source: Source, locator: Locator) -> list[Image]:
        return super().images(source, locator) if source.details else WholeStore.images(self, source, locator)

    def watched_folders(self) -> list[Path]:
        return super().watched_folders() + WholeStore.watched_folders(self)

    def root_variables(self, source: Source | None = None) -> dict[str, str]:
        return super().root_variables(source) if source is None or source.details else {}

    def why_not_resume(self, session: Session, source: Source) -> str | None:
        if not source.details:
            return "Kilo Code cannot be told to open a task from before version 7. Fork it instead."
        return super().why_not_resume(session, source)


@lru_cache(maxsize=1)
def _task_history(database: str, stamps: tuple[str, ...]) -> dict[str, Json]:
    """Only the editor's own database says which task started another. `stamps` keep the answer fresh."""
    items = as_objects(stored_item(database, _EXTENSION).get("taskHistory"))
    return {as_text(item.get("id")): item for item in items}
