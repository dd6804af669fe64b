"""Where Gemini CLI's sessions are, and how to open and keep one."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from sessionbrowser.base.config import Environment
from sessionbrowser.model import Message, Problem, Session
from sessionbrowser.model.message import Image
from sessionbrowser.model.status import State
from sessionbrowser.repository import files
from sessionbrowser.repository.activity import Activity, activity_in
from sessionbrowser.repository.clients.gemini.places import messages_at
from sessionbrowser.repository.clients.gemini.projects import MARKER, REGISTRY, Projects
from sessionbrowser.repository.entries import Locator
from sessionbrowser.repository.formats.images import images_in
from sessionbrowser.repository.store import Source, Store

if TYPE_CHECKING:
    from sessionbrowser.repository.integration import Integration
    from sessionbrowser.repository.reader import Reader
    from sessionbrowser.repository.settings.values import Retention
    from sessionbrowser.repository.writer import Writer

HOME_VARIABLE = "GEMINI_CLI_HOME"
_SUFFIXES = (".json", ".jsonl")


class GeminiStore(Store):
    """A source's key is `tmp/<folder>/chats/<file>`, with its parent's id before a subagent's file.

    It is no `WholeStore`: parsing 20 MB takes half a second, for each change and again to show a screenful,
    and a message that is written again would have all of the session's text indexed anew.
    """

    client = "gemini"
    label = "Gemini CLI"
    short_label = "gemini"
    colour = "#8ab8ff"
    program = "gemini"
    home_folder = ".gemini"
    resumes_subagents = False
    sent_files = ("tmp/*/chats/session-*.jsonl", "tmp/*/chats/session-*.json")
    context_tokens = 1_000_000
    titles = {"✋ +Action Required": State.NEEDS_APPROVAL, "◇ +Ready": State.WAITING, "[✦⏲] ": State.WORKING}
    expires = True

    @classmethod
    def default_roots(cls, environment: Environment) -> list[Path]:
        return [(environment.folder(HOME_VARIABLE) or environment.home) / cls.home_folder]

    def projects(self) -> Projects:
        return Projects(self.root, self.environment.cwd)

    def scan(self, problems: list[Problem]) -> list[Source]:
        skip, project_of = len(os.path.join(self.root, "")), cache(self.projects().of)
        found = files.walk(
            str(self.root / "tmp"), _SUFFIXES, problems, lambda name, depth: depth != 2 or name == "chats"
        )
        sessions: dict[tuple[str, str], Source] = {}
        sources, subagents = [], []
        for file in sorted(found, key=lambda file: file.path):
            steps = file.path[skip:].split(os.sep)
            if len(steps) < 4 or (len(steps) == 4 and not file.name.startswith("session-")):
                continue
            project = project_of(steps[1])
            stamp = f"{file.stamp}:{project or ''}"
            source = Source("/".join(steps), file.path, stamp, file.size, file.modified, {"project": project})
            sources.append(source)
            sessions[steps[1], _short_id(file.name)] = source
            if len(steps) > 4:
                subagents.append((source, (steps[1], steps[-2][:8])))
        for source, parent_name in subagents:
            # Only the parent says what kind of agent this is, and only once it has finished.
            if parent := sessions.get(parent_name):
                source.details["parent"] = parent.key
                source.stamp += f":{parent.size}"
        return sources

    def reader(self, source: Source) -> Reader:
        from sessionbrowser.repository.clients.gemini.reader import GeminiReader

        return GeminiReader()

    def fetch(self, source: Source, locators: Iterable[Locator]) -> Iterator[Sequence[Message]]:
        from sessionbrowser.repository.clients.gemini.records import decode

        return map(decode, messages_at(source.path, locators))

    def images(self, source: Source, locator: Locator) -> list[Image]:
        return images_in(list(messages_at(source.path, [locator])))

    def watched_folders(self) -> list[Path]:
        return [self.root / "tmp"]

    def watched_files(self) -> list[Path]:
        return [self.root / REGISTRY]

    def concerns(self, path: str) -> bool:
        steps = os.path.relpath(path, self.root).split(os.sep)
        return len(steps) < 3 or steps[2] in ("chats", MARKER)

    def activity(self, source: Source) -> Activity:
        from sessionbrowser.repository.clients.gemini.records import leaves_turn_open

        found = activity_in(source.path, leaves_turn_open) if source.path.endswith(".jsonl") else Activity()
        return found._replace(window=1_048_576)  # As the client has it for every Gemini model.

    def root_variables(self, source: Source | None = None) -> dict[str, str]:
        return {} if self._is_usual_root() else {HOME_VARIABLE: str(self.root.parent)}

    def why_not_resume(self, session: Session, source: Source) -> str | None:
        if reason := super().why_not_resume(session, source):
            return reason
        if self.root.name != self.home_folder:
            return (
                f"Gemini CLI reads only a folder named .gemini, and this is in {self.root}. Fork it instead."
            )
        return None

    def integration(self) -> Integration:
        from sessionbrowser.repository.clients.gemini.integration import GeminiIntegration

        return GeminiIntegration(self)

    def writer(self, program: Sequence[str] = ()) -> Writer:
        from sessionbrowser.repository.clients.gemini.writer import GeminiWriter

        return GeminiWriter(self.root, self.environment.cwd)

    def retentions(self, projects: Collection[str]) -> Mapping[str, Retention]:
        from sessionbrowser.repository.clients.gemini.retention import retentions

        return retentions(self.root, self.environment, projects)

    def files_to_keep(self, source: Source) -> list[str]:
        folder, id = self.root / "tmp" / source.key.split("/")[1], _short_id(os.path.basename(source.path))
        naming = files.look_at(str(folder / MARKER)) or files.look_at(str(self.root / REGISTRY))
        outputs = _below(folder / "tool-outputs", f"session-{id}")
        plans_and_tasks = _below(folder, id) if len(id) == 8 else []
        return [source.path, *([naming.path] if naming else []), *outputs, *plans_and_tasks]

    def restore_warning(self, session: Session) -> str | None:
        return (
            "Gemini CLI expires a session by the date inside its file, so it may delete this one again"
            " when it next starts. Resume it now, or change general.sessionRetention in its settings."
        )


def _below(folder: Path, start: str) -> list[str]:
    """The files in those of its subfolders whose names start so."""
    found = files.walk(str(folder), ("",), [], lambda name, depth: depth > 1 or name.startswith(start))
    return [file.path for file in found if file.path.startswith(str(folder / start))]


def _short_id(file_name: str) -> str:
    """The first 8 characters of the id: a session's name ends with them, and a subagent's is its id."""
    stem = file_name.rpartition(".")[0]
    return stem[-8:] if stem.startswith("session-") else stem[:8]
