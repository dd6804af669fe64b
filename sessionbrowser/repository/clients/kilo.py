"""Kilo Code. From version 7 it is built on OpenCode and has its store. Before that it wrote Cline's tasks."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from sessionbrowser.base.config import Environment
from sessionbrowser.model import Message, Problem, Session
from sessionbrowser.repository.clients.cline.tasks import TASK_FILES, read_task, task_side_files
from sessionbrowser.repository.clients.opencode.store import OpenCodeSessions
from sessionbrowser.repository.clients.shared.editors import EDITORS, user_folders
from sessionbrowser.repository.entries import Locator
from sessionbrowser.repository.reader import Reader
from sessionbrowser.repository.source import Source
from sessionbrowser.repository.whole import ParsedSession, ReadLog, WholeStore


class KiloStore(OpenCodeSessions, WholeStore):
    """A source with no details is a task, and goes to `WholeStore`."""

    client = "kilo"
    label = "Kilo Code"
    short_label = "kilo"
    colour = "#f2ef6b"
    program = "kilo"
    home_folder = ".local/share/kilo"
    session_files = (TASK_FILES,)

    @classmethod
    def default_roots(cls, environment: Environment) -> list[Path]:
        old_cli = environment.home / ".kilocode/cli/global"
        return [
            *super().default_roots(environment),
            *user_folders(environment, EDITORS, "globalStorage/kilocode.kilo-code"),
            *([old_cli] if os.path.isdir(old_cli) else []),
        ]

    def scan(self, problems: list[Problem], only: str | None = None) -> list[Source]:
        return super().scan(problems, only) + WholeStore.scan(self, problems)

    def side_files(self, path: str) -> Iterable[str]:
        return task_side_files(path)

    def parse(self, source: Source, log: ReadLog) -> list[ParsedSession]:
        return [read_task(source.path, self.client, log)]

    def reader(self, source: Source) -> Reader:
        return super().reader(source) if source.details else WholeStore.reader(self, source)

    def fetch(self, source: Source, locators: Iterable[Locator]) -> Iterator[Sequence[Message]]:
        return super().fetch(source, locators) if source.details else WholeStore.fetch(self, source, locators)

    def watched_folders(self) -> list[Path]:
        return super().watched_folders() + WholeStore.watched_folders(self)

    def root_variables(self, source: Source | None = None) -> dict[str, str]:
        return super().root_variables(source) if source is None or source.details else {}

    def why_not_resume(self, session: Session, source: Source) -> str | None:
        if not source.details:
            return "Kilo Code cannot be told to open a task from before version 7. Fork it instead."
        return super().why_not_resume(session, source)
