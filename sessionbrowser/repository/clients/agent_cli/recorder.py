"""Saving the sessions of an agent of your own, in the agent-cli format."""

import builtins
import os
import threading
from pathlib import Path
from typing import Any, Self
from uuid import uuid4

import orjson

from sessionbrowser.base import dates
from sessionbrowser.base.atomic import make_private_folder
from sessionbrowser.base.config import Environment
from sessionbrowser.base.encoding import mend
from sessionbrowser.errors import NotFoundError, StoreError, UsageError, cause
from sessionbrowser.model import Session
from sessionbrowser.repository.clients.agent_cli.records import message_line, metadata_line
from sessionbrowser.repository.clients.agent_cli.store import AgentCliStore
from sessionbrowser.repository.fields import Json, as_text
from sessionbrowser.repository.formats.jsonl import read_records
from sessionbrowser.repository.transcript import read_transcripts

Folder = str | os.PathLike[str]


class Recorder:
    """One session of the project in `cwd`. Each call is on disk when it returns.

    `messages` holds `{"role": ..., "content": ...}` for each message, ready to send to a model.
    Nothing is written until something is recorded.
    """

    def __init__(self, cwd: Folder = ".") -> None:
        store, self.cwd = _locate(cwd)
        self.session_id = str(uuid4())
        self.path = store.project_folder(self.cwd) / f"{self.session_id}.jsonl"
        self.messages: builtins.list[Json] = []
        self.metadata: Json = {}
        self._last_uuid: str | None = None
        self._lock = threading.Lock()

    @classmethod
    def resume(cls, session_id: str, cwd: Folder = ".") -> Self:
        """Load a session of this project and go on recording it. Lines that a crash broke are skipped."""
        store, project = _locate(cwd)
        paths = [Path(source.path) for source in store.sources_in(store.project_folder(project), [])]
        path = next((path for path in paths if path.stem == session_id), None)
        if path is None:
            raise NotFoundError(
                f"{project} has no session {session_id!r}. Recorder.list() names those it has."
            )
        recorder = cls(project)
        recorder.session_id, recorder.path = session_id, path
        try:
            for line in read_records(str(path)):
                recorder._remember(line)
        except OSError as error:
            raise StoreError(f"Cannot read {path}: {cause(error)}.") from error
        return recorder

    @staticmethod
    def list(cwd: Folder = ".") -> builtins.list[Session]:
        """This project's sessions that hold a message, newest first."""
        store, project = _locate(cwd)
        found = []
        for source in store.sources_in(store.project_folder(project), []):
            try:
                found += read_transcripts(store, source)
            except (OSError, StoreError):  # `sessionbrowser doctor` names it.
                continue
        found.sort(
            key=lambda transcript: (transcript.session.updated, transcript.source.modified), reverse=True
        )
        return [transcript.session for transcript in found]

    def record(self, role: str, content: str | builtins.list[Any]) -> str:
        """Append a message: text, or a list of Messages API blocks. Returns its uuid."""
        if role not in ("user", "assistant"):
            raise UsageError(f'A role is "user" or "assistant", not {role!r}.')
        if not isinstance(content, str | builtins.list):
            raise UsageError(f"Content is text or a list of blocks, not {type(content).__name__}.")
        uuid = str(uuid4())
        with self._lock:
            self._append(
                message_line(
                    role,
                    content,
                    session_id=self.session_id,
                    time=dates.now(),
                    cwd=self.cwd,
                    uuid=uuid,
                    parent=self._last_uuid,
                )
            )
        return uuid

    def set_metadata(self, key: str, value: Any) -> None:
        """Append any JSON value under `key`. The last one wins, and `title` names the session."""
        if not isinstance(key, str):
            raise UsageError(f"A metadata key is text, not {type(key).__name__}.")
        with self._lock:
            self._append(metadata_line(key, value, session_id=self.session_id, time=dates.now()))

    def _append(self, line: Json) -> None:
        try:
            data = orjson.dumps(mend(line), default=_plain, option=orjson.OPT_APPEND_NEWLINE)
        except TypeError as error:
            raise UsageError(f"Only JSON values can be recorded: {error}.") from error
        try:
            make_private_folder(self.path.parent)
            with open(self.path, "a+b", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
                file.seek(max(0, file.seek(0, os.SEEK_END) - 1))
                cut_short = file.read(1) not in (b"", b"\n")
                file.write(b"\n" + data if cut_short else data)
                file.flush()
                os.fsync(file.fileno())
        except OSError as error:
            raise StoreError(f"Cannot write {self.path}: {cause(error)}.") from error
        self._remember(orjson.loads(data))  # What a later `resume` will find, whatever the caller changes.

    def _remember(self, line: Json) -> None:
        if line.get("type") == "message" and "role" in line and line.get("content") is not None:
            self.messages.append({"role": line["role"], "content": line["content"]})
            self._last_uuid = as_text(line.get("uuid")) or self._last_uuid
        elif line.get("type") == "metadata" and type(line.get("key")) is str:
            self.metadata[line["key"]] = line.get("value")


def _locate(cwd: Folder) -> tuple[AgentCliStore, str]:
    environment = Environment()
    return AgentCliStore(AgentCliStore.default_roots(environment)[0], environment), str(environment.path(cwd))


def _plain(value: Any) -> Any:
    """The providers' SDKs return blocks as Pydantic models."""
    if not hasattr(value, "model_dump"):
        raise TypeError
    return mend(value.model_dump(mode="json", exclude_none=True))
