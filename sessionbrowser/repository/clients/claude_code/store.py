"""Finding, opening and keeping Claude Code's sessions."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sessionbrowser.base.config import Environment
from sessionbrowser.model import Message, Problem, Session, Transcript
from sessionbrowser.repository.activity import Sign
from sessionbrowser.repository.clients.claude_code.layout import (
    META_SUFFIX,
    ORPHANED,
    ROOT_VARIABLE,
    is_subagent,
    meta_path,
    side_folder,
)
from sessionbrowser.repository.clients.claude_code.processes import session_of_parent, signs_in
from sessionbrowser.repository.entries import Locator
from sessionbrowser.repository.files import glance, look_at, walk
from sessionbrowser.repository.store import Source, Store

if TYPE_CHECKING:
    from sessionbrowser.model.git.snapshot import Snapshot
    from sessionbrowser.repository.integration import Integration
    from sessionbrowser.repository.reader import Reader
    from sessionbrowser.repository.settings.values import Retention
    from sessionbrowser.repository.writer import Writer


class ClaudeCodeStore(Store):
    client = "claude-code"
    label = "Claude Code"
    short_label = "claude"
    colour = "#f0a07c"
    program = "claude"
    home_folder = ".claude"
    resumes_anywhere = True
    sent_files = ("projects/*/*.jsonl",)
    expires = True

    @classmethod
    def default_roots(cls, environment: Environment) -> list[Path]:
        return [environment.folder(ROOT_VARIABLE) or environment.home / cls.home_folder]

    def scan(self, problems: list[Problem]) -> list[Source]:
        projects = os.path.join(self.root, "projects")
        files = {
            file.path: file for file in walk(projects, (".jsonl", META_SUFFIX), problems, _may_hold_sessions)
        }
        sources, start = [], len(projects) + 1
        set_aside: dict[str, list[str]] = {}  # By the path of their session.
        for file in [file for file in files.values() if ORPHANED in file.name]:
            own = file.path.rpartition(ORPHANED)[0] + ".jsonl"
            if own in files:
                set_aside.setdefault(own, []).append(files.pop(file.path).name)
        for path, file in files.items():
            key, stamp = path[start:].replace(os.sep, "/"), file.stamp
            if file.name.startswith("agent-"):
                if path.endswith(META_SUFFIX):
                    continue
                if meta := files.get(meta_path(path)):
                    stamp += f"+{meta.stamp}"
            elif key.count("/") > 1 or path.endswith(META_SUFFIX):
                continue
            names = sorted(set_aside.get(path, ()))
            sources.append(Source(key, path, " ".join([stamp, *names]), file.size, file.modified, names))
        return sources

    def glance(self) -> str | None:
        return glance(os.path.join(self.root, "projects"), (".jsonl", META_SUFFIX), _may_hold_sessions)

    def reader(self, source: Source) -> Reader:
        from sessionbrowser.repository.clients.claude_code.reader import ClaudeCodeReader

        return ClaudeCodeReader(source)

    def fetch(self, source: Source, locators: Iterable[Locator]) -> Iterator[Sequence[Message]]:
        from sessionbrowser.repository.clients.claude_code.side_files import SideFiles

        return SideFiles(self.root, source).fetch(locators, whole=True)

    def fetch_text(self, source: Source, locators: Iterable[Locator]) -> Iterator[Sequence[Message]]:
        from sessionbrowser.repository.clients.claude_code.side_files import SideFiles

        return SideFiles(self.root, source).fetch(locators, whole=False)

    def watched_folders(self) -> list[Path]:
        return [self.root / "projects"]

    def concerns(self, path: str) -> bool:
        parts = os.path.relpath(path, self.root / "projects").split(os.sep)
        if not all(_may_hold_sessions(name, depth) for depth, name in enumerate(parts[:-1], 1)):
            return False
        # A folder that was moved in or out is reported without the files in it.
        return path.endswith((".jsonl", META_SUFFIX)) or len(parts) == 1 or "." not in parts[-1]

    def status(self) -> Iterable[Sign]:
        return signs_in(self.root / "sessions")

    def root_variables(self, source: Source | None = None) -> dict[str, str]:
        # Naming the usual root is not harmless: it also moves where the client looks for its login.
        return {} if self._is_usual_root() else {ROOT_VARIABLE: str(self.root)}

    def resume_arguments(self, session: Session, source: Source) -> list[str]:
        return [f"--resume={session.id}"] if session.id.startswith("-") else ["--resume", session.id]

    def why_not_resume(self, session: Session, source: Source) -> str | None:
        if session.relation == "subagent" or is_subagent(source):
            return (
                "Claude Code cannot resume a subagent. Resume the session that started it, or fork this one."
            )
        if ORPHANED in os.path.basename(source.path):
            return "Claude Code has set this session's file aside, and no longer opens it. Fork it instead."
        return None

    @classmethod
    def calling_session(cls, meta: Mapping[str, Any], environment: Environment) -> object:
        # The variable is set when the server starts, and keeps the old id after /clear.
        named = environment.variables.get("CLAUDE_CODE_SESSION_ID")
        folder = cls.default_roots(environment)[0] / "sessions"
        return session_of_parent(folder, through_wrappers=bool(named)) or named

    def integration(self) -> Integration:
        from sessionbrowser.repository.clients.claude_code.integration import ClaudeCodeIntegration

        return ClaudeCodeIntegration(self)

    def writer(self, program: Sequence[str] = ()) -> Writer:
        from sessionbrowser.repository.clients.claude_code.writer import ClaudeCodeWriter

        return ClaudeCodeWriter(self.root, self.environment)

    def retentions(self, projects: Collection[str]) -> Mapping[str, Retention]:
        from sessionbrowser.repository.clients.claude_code.retention import retention

        return dict.fromkeys(projects, retention(self.root, self.environment, projects))

    def snapshot(self, source: Source, transcript: Transcript, turn: int) -> Snapshot | None:
        from sessionbrowser.repository.clients.claude_code.file_history import snapshot_after

        return snapshot_after(self.root, source.path, transcript, turn)

    def files_to_keep(self, source: Source) -> list[str]:
        side = side_folder(source)
        if is_subagent(source):
            folders = [side / "tool-results"]
            paths = [source.path, *(file.path for file in [look_at(meta_path(source.path))] if file)]
        else:
            folders = [side, self.root / "file-history" / side.name, self.root / "tasks" / side.name]
            paths = [source.path]
        paths += [os.path.join(os.path.dirname(source.path), name) for name in source.details or ()]
        return paths + sorted(file.path for folder in folders for file in walk(str(folder), ("",), []))


def _may_hold_sessions(name: str, depth: int) -> bool:
    """Below `projects` come a project, a session's side folder, `subagents`, and groups of those."""
    if depth == 2:
        return name != "memory"
    return depth == 1 or name == "subagents" or (depth > 3 and name != "model-calls")
