"""The sessions under one `CODEX_HOME`."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sessionbrowser.base.config import Environment
from sessionbrowser.errors import StoreError
from sessionbrowser.model import Message, Problem, Session
from sessionbrowser.model.message import Image
from sessionbrowser.model.status import Limit, State
from sessionbrowser.repository.activity import Activity, Sign
from sessionbrowser.repository.clients.codex.rollouts import (
    ARCHIVED,
    LIVE,
    NAMES_FILE,
    SUFFIXES,
    glance_at,
    list_rollouts,
    name_lines,
    oldest_first,
)
from sessionbrowser.repository.entries import Locator
from sessionbrowser.repository.fields import as_object
from sessionbrowser.repository.files import File, look_at, open_bytes
from sessionbrowser.repository.formats.located import record_at
from sessionbrowser.repository.store import Source, Store

if TYPE_CHECKING:
    from sessionbrowser.repository.integration import Integration
    from sessionbrowser.repository.reader import Reader
    from sessionbrowser.repository.writer import Writer

_LOCKS = "thread-writer-locks"


class CodexStore(Store):
    """A source is one session with all its files. Its key is the session's id, so it survives archiving.

    `details` holds `earlier`, the path and stamp of each file that a revert left behind, and `name`,
    the session's line in `session_index.jsonl`.
    """

    client = "codex"
    label = "Codex"
    short_label = "codex"
    colour = "#7fd8b8"
    program = "codex"
    home_folder = ".codex"
    resumes_anywhere = True
    sent_files = ("sessions/rollout-*.jsonl",)
    context_tokens = 258_000
    titles = {r"\[ . \] Action Required": State.NEEDS_APPROVAL, "[\u2801-\u28ff] ": State.WORKING}

    def __init__(self, root: Path, environment: Environment) -> None:
        super().__init__(root, environment)
        self._listed: dict[str, dict[str, File]] | None = None

    def __getstate__(self) -> dict[str, object]:
        """A worker is sent the store with each job, and seldom needs the list of all files."""
        return vars(self) | {"_listed": None}

    @classmethod
    def default_roots(cls, environment: Environment) -> list[Path]:
        return [environment.folder("CODEX_HOME") or environment.home / cls.home_folder]

    def scan(self, problems: list[Problem]) -> list[Source]:
        listed = self._list(problems)
        names = name_lines(str(self.root), problems)
        sources = []
        for session, files in listed.items():
            *earlier, newest = files.values() if len(files) == 1 else oldest_first(session, files)
            name = names.get(session, "")
            stamp, size = f"{newest.stamp} {newest.path} {name}", newest.size
            for file in earlier:
                stamp += f" {file.stamp} {file.path}"
                size += file.size
            details = {"earlier": [[file.path, file.stamp] for file in earlier], "name": name}
            sources.append(Source(session, newest.path, stamp, size, newest.modified, details))
        return sources

    def glance(self) -> str | None:
        self._listed = None  # No scan may follow to bring it up to date.
        return glance_at(str(self.root))

    def _list(self, problems: list[Problem]) -> dict[str, dict[str, File]]:
        self._listed = listed = list_rollouts(str(self.root), problems)
        return listed

    def find_rollout(self, rollout: str) -> str | None:
        """Where a rollout is now: Codex may have archived or compressed it since the last scan."""
        for fresh in (False, True):
            for files in (self._list([]) if fresh else self._listed or {}).values():
                if rollout in files and look_at(files[rollout].path):
                    return files[rollout].path
        return None

    def reader(self, source: Source) -> Reader:
        from sessionbrowser.repository.clients.codex.reader import CodexReader

        return CodexReader(source.key)

    def fetch(self, source: Source, locators: Iterable[Locator]) -> Iterator[Sequence[Message]]:
        """A locator is `(offset, length)` in the newest file, and `(offset, length, rollout)` in another."""
        from sessionbrowser.repository.clients.codex.decode import decode, unwrap

        for other, run in groupby(locators, lambda locator: locator[2:]):
            path = self.find_rollout(other[0]) if other else source.path
            if path is None:
                raise StoreError(f"The earlier turns of {source.path} were in a file that is gone.")
            with open_bytes(path) as file:
                for locator in run:
                    yield decode(*unwrap(record_at(file, locator[0], locator[1])), str(self.root))

    def images(self, source: Source, locator: Locator) -> list[Image]:
        path = self.find_rollout(locator[2]) if locator[2:] else source.path
        return super().images(replace(source, path=path), locator) if path else []

    def watched_folders(self) -> list[Path]:
        return [self.root / name for name in (LIVE, ARCHIVED)]

    def watched_files(self) -> list[Path]:
        return [self.root / NAMES_FILE]

    def concerns(self, path: str) -> bool:
        name = os.path.basename(path)
        return "." not in name or (name.endswith(SUFFIXES) and not name.startswith("."))

    def status(self) -> Iterable[Sign]:
        from sessionbrowser.repository.clients.codex.running import locks_in

        return locks_in(self.root / _LOCKS)

    def activity(self, source: Source) -> Activity:
        from sessionbrowser.repository.clients.codex.running import activity_of

        return activity_of(source.path)

    def limits(self, latest_paths: Iterable[str]) -> list[Limit]:
        from sessionbrowser.repository.clients.codex.running import limits_in

        return limits_in(latest_paths)

    def resume_arguments(self, session: Session, source: Source) -> list[str]:
        return ["resume", *_as_argument(session.id)]

    def delete_arguments(self, session: Session) -> list[str] | None:
        return ["delete", session.id]

    def unarchive_arguments(self, session: Session) -> list[str] | None:
        return ["unarchive", *_as_argument(session.id)] if session.archived else None

    def root_variables(self, source: Source | None = None) -> dict[str, str]:
        return {} if self._is_usual_root() else {"CODEX_HOME": str(self.root)}

    def why_not_resume(self, session: Session, source: Source) -> str | None:
        from sessionbrowser.repository.clients.codex.history import History

        try:
            history = History.of(self, source)
        except (OSError, StoreError):
            return None  # Codex will name the cause itself.
        if history.bare:
            return "Codex no longer opens sessions in this early format. Fork it to carry on."
        if history.missing:
            return "Codex needs the file with this session's first turns, which is gone. Fork it to carry on."
        return None

    @classmethod
    def calling_session(cls, meta: Mapping[str, Any], environment: Environment) -> object:
        turn = as_object(meta.get("x-codex-turn-metadata"))
        return meta.get("threadId") or turn.get("thread_id") or turn.get("session_id")

    def integration(self) -> Integration:
        from sessionbrowser.repository.clients.codex.integration import CodexIntegration

        return CodexIntegration(self)

    def writer(self, program: Sequence[str] = ()) -> Writer:
        from sessionbrowser.repository.clients.codex.writer import CodexWriter

        return CodexWriter(self.root)

    def files_to_keep(self, source: Source) -> list[str]:
        from sessionbrowser.repository.clients.codex.history import History

        return [*(part.path for part in History.of(self, source).earlier), source.path]


def _as_argument(session_id: str) -> list[str]:
    """An id comes from a file, so it must never be taken for an option."""
    return ["--", session_id] if session_id.startswith("-") else [session_id]
