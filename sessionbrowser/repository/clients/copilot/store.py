"""Where Copilot CLI keeps its sessions, and what lies beside their events."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from sessionbrowser.base.config import Environment
from sessionbrowser.model import Todo, ToolKind
from sessionbrowser.repository.activity import Sign
from sessionbrowser.repository.fields import as_text
from sessionbrowser.repository.formats import sqlite
from sessionbrowser.repository.formats.documents import optional_text
from sessionbrowser.repository.formats.lenient_json import parse_field
from sessionbrowser.repository.formats.tool_input import todo_list
from sessionbrowser.repository.source import Source, matching
from sessionbrowser.repository.whole import ParsedSession, ReadLog, WholeStore

_EVENTS = "events.jsonl"
_YAML_FIELD = re.compile(r"^(\w+): *(.*(?:\n+ +.*)*)", re.MULTILINE)


class CopilotStore(WholeStore):
    client = "copilot"
    label = "Copilot CLI"
    short_label = "copilot"
    colour = "#b392f0"
    program = "copilot"
    home_folder = ".copilot"
    resumes_subagents = False
    session_files = (f"session-state/*/{_EVENTS}", "session-state/*.jsonl", "history-session-state/*.json")
    tool_kinds = {"update_todo": ToolKind.TODO}
    context_tokens = 128_000
    copyable = True

    @classmethod
    def default_roots(cls, environment: Environment) -> list[Path]:
        roots = [environment.folder("COPILOT_HOME") or environment.home / cls.home_folder]
        state = environment.folder("XDG_STATE_HOME")  # Releases before 1.0 followed it.
        return [*roots, state / ".copilot"] if state and os.path.isdir(state / ".copilot") else roots

    def side_files(self, path: str) -> Iterable[str]:
        folder, name = os.path.split(path)
        names = ("workspace.yaml", "session.db", "session.db-wal") if name == _EVENTS else ()
        return [os.path.join(folder, name) for name in names]

    def parse(self, source: Source, log: ReadLog) -> list[ParsedSession]:
        from sessionbrowser.repository.clients.copilot.events import Events

        path = Path(source.path)
        events = Events(path.parent.name if path.name == _EVENTS else path.stem, log)
        session = events.main
        if path.suffix == ".json":
            events.take_old_session(log.document(source.path))
            session.precedence = -1  # Resuming it makes a file of events, which goes on from it.
        else:
            for record in log.records(source.path):
                with log.record():
                    events.take(record)
        if path.name == _EVENTS:
            facts = _workspace_facts(path.with_name("workspace.yaml"))
            session.title = facts.get("name") or facts.get("summary") or session.title
            session.project = session.project or facts.get("cwd")
            session.branch = session.branch or facts.get("branch")
            session.todos = _todos(path.with_name("session.db"), log)
        return events.sessions()

    def status(self) -> Iterator[Sign]:
        for lock in matching(self.root, "session-state/*/inuse.*.lock", []):
            if (pid := lock.name.split(".")[1]).isdecimal() and int(pid):
                yield Sign(Path(lock.path).parent.name, int(pid), lock.modified)

    def root_variables(self, source: Source | None = None) -> dict[str, str]:
        return (
            {} if self.root == self.default_roots(self.environment)[0] else {"COPILOT_HOME": str(self.root)}
        )


def _workspace_facts(path: Path) -> dict[str, str]:
    """The file is one flat YAML mapping."""
    return {name: _yaml_scalar(value) for name, value in _YAML_FIELD.findall(optional_text(path))}


def _yaml_scalar(written: str) -> str:
    text = re.sub(r"\s*\n\s*", " ", re.sub(r"\A[|>][-+\d]*\n", "", written)).strip()
    if written.startswith("'"):
        return text[1:-1].replace("''", "'")
    if written.startswith('"'):
        return as_text(parse_field(text))
    return "" if text == "null" else text


def _todos(database: Path, log: ReadLog) -> list[Todo] | None:
    """The model keeps them in a table, which it edits with SQL."""
    if not os.path.exists(database):
        return None
    try:
        with sqlite.reading(str(database)) as connection:
            if not {"title", "status"} <= sqlite.columns(connection, "todos"):
                return None
            rows = sqlite.rows(connection, "SELECT title, status FROM todos ORDER BY rowid")
    except sqlite.DatabaseError as error:
        log.problems.append(error.problem)
        return None
    return list(todo_list(rows) or ()) or None
