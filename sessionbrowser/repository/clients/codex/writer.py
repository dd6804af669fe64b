"""Adding a rollout that Codex can resume. It finds the file by itself, so no index is touched."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import cast

from sessionbrowser.base import dates
from sessionbrowser.base.config import Settings
from sessionbrowser.base.dates import utc_stamp
from sessionbrowser.errors import ConfigError, StoreError, cause
from sessionbrowser.repository.clients.codex.decode import PROMPT_EVENTS, unwrap
from sessionbrowser.repository.clients.codex.history import History, Place, RolloutFinder
from sessionbrowser.repository.clients.codex.records import (
    TASK_ENDS,
    TASK_STARTS,
    envelope,
    message_item,
    rollout_path,
    time_ordered_id,
)
from sessionbrowser.repository.fields import Json, as_count, as_object
from sessionbrowser.repository.formats.jsonl import Cursor
from sessionbrowser.repository.reader import RECORD_FAULTS
from sessionbrowser.repository.transcript import StoredTranscript
from sessionbrowser.repository.writer import CannotFork, NewSession, Said, Writer, write_session_file

_NOT_COPIED = ("session_meta", "token_usage_record", "event:token_count", "event:thread_name_updated")
_POINTERS = ("history_base", "forked_from_ordinal_exclusive")


class CodexWriter(Writer):
    """Codex keeps titles in a file that all sessions share, so `new.title` is not written."""

    def __init__(self, root: Path) -> None:
        self.root = root

    def why_not_copy(self, transcript: StoredTranscript) -> str | None:
        try:
            with suppress(OSError):  # `fork` reports it.
                _check_can_be_copied(History.of(cast(RolloutFinder, transcript.store), transcript.source))
        except CannotFork as error:
            return str(error)
        return None

    def create(self, new: NewSession, conversation: Sequence[Said]) -> str:
        now = dates.now()
        id = _new_id(now)
        header = {
            "id": id,
            "timestamp": utc_stamp(now),
            "cwd": new.folder,
            "originator": "sessionbrowser",
            "cli_version": "0.0.0",
            "source": "cli",
            "model_provider": self._own_provider(),
        }
        records = [envelope(now, "session_meta", header)]
        for said in conversation:  # The model reads the item, and the screen shows the event.
            event = {"type": "user_message" if said.role == "user" else "agent_message", "message": said.text}
            records.append(envelope(now, "response_item", message_item(said.role, said.text)))
            records.append(envelope(now, "event_msg", event))
        return self._write(id, now, records)

    def fork(self, new: NewSession, transcript: StoredTranscript, turns: int) -> str:
        session, path = transcript.session, transcript.source.path
        try:
            history = History.of(cast(RolloutFinder, transcript.store), transcript.source)
            _check_can_be_copied(history)
            records = _kept(_live_records(history, path), _opening_of_turn(transcript, turns + 1))
        except OSError as error:
            raise StoreError(f"Cannot read {path}: {cause(error)}.") from error

        now = dates.now()
        id = _new_id(now)
        header = {name: value for name, value in history.header.items() if name not in _POINTERS}
        header |= {"id": id, "session_id": id, "forked_from_id": session.id, "timestamp": utc_stamp(now)}
        header["source"] = "cli"  # Codex's picker leaves out sessions that a script started.
        if transcript.store.root != self.root or not header.get("model_provider"):
            header["model_provider"] = self._own_provider()
        moved = header.get("cwd") != new.folder
        if moved:
            header.pop("git", None)
            header["cwd"] = new.folder
        records.insert(0, envelope(now, "session_meta", header))
        for ordinal, record in enumerate(records):
            if header.get("history_mode") == "paginated":
                record["ordinal"] = ordinal
            _adopt(record, id, new.folder if moved else None)
        return self._write(id, now, records)

    def _write(self, id: str, now: float, records: list[Json]) -> str:
        write_session_file(rollout_path(self.root, datetime.fromtimestamp(now), id), records)
        return id

    def _own_provider(self) -> str:
        """Codex neither lists nor resumes a session under any other."""
        if (file := self.root / "config.toml").is_fifo():
            raise StoreError(f"Cannot tell which model provider Codex uses. {file} is not a regular file.")
        try:
            config = Settings.load(file)
            profile = config.table("profiles").table(config.get("profile", ""))
            return profile.get("model_provider", config.get("model_provider", "openai"))
        except ConfigError as error:
            raise StoreError(f"Cannot tell which model provider Codex uses. {error}") from error


def _new_id(now: float) -> str:
    return time_ordered_id(now, int.from_bytes(os.urandom(10)))


def _check_can_be_copied(history: History) -> None:
    if history.bare or not history.header:
        raise CannotFork("Codex no longer opens sessions in this format.")
    if history.missing:
        raise CannotFork("The file with this session's first turns is gone.")
    if history.header.get("parent_thread_id") or "subagent" in as_object(history.header.get("source")):
        raise CannotFork("A subagent's session works only under its parent.")


def _opening_of_turn(transcript: StoredTranscript, turn: int) -> Place | None:
    entries = transcript.entries
    if turn > len(entries.turn_starts):
        return None
    place: Place = entries.locators[entries.first_piece[entries.order[entries.turn_starts[turn - 1]]]]
    return place


def _live_records(history: History, newest: str) -> Iterator[tuple[Json, Place]]:
    for part in history.earlier:
        for record, place, live in part.records(Cursor(), []):
            if not live:
                break
            yield record, place
    for offset, length, record in Cursor().records(newest, []):
        yield record, (offset, length)


def _kept(records: Iterator[tuple[Json, Place]], cut: Place | None) -> list[Json]:
    """The records before the turn that opens at `cut`, without usage and without turns rolled back."""
    kept: list[Json] = []
    turn_starts: list[int] = []
    task_start = user_item = None  # Where the turn of a prompt that came now would begin.
    for record, place in records:
        try:
            kind, body = unwrap(record)
        except RECORD_FAULTS:
            continue
        if kind in _NOT_COPIED:
            continue
        if kind == "event:thread_rolled_back":
            if (count := as_count(body.get("num_turns"))) and turn_starts:
                del kept[turn_starts[-count:][0] :], turn_starts[-count:]
            task_start = user_item = None
            continue
        is_user_item = kind == "message" and body.get("role") == "user"
        if kind in PROMPT_EVENTS or place == cut:
            starts = (task_start, None if is_user_item else user_item, len(kept))
            turn_starts.append(next(start for start in starts if start is not None))
            task_start = None
            if place == cut:
                return _with_task_ended(kept[: turn_starts[-1]])
        elif kind in TASK_STARTS or kind in TASK_ENDS:
            task_start = len(kept) if kind in TASK_STARTS else None
        user_item = len(kept) if is_user_item else None
        kept.append(record)
    if cut is not None:
        raise StoreError("The session's file changed while it was being read. Open it again.")
    return _with_task_ended(kept)


def _with_task_ended(records: list[Json]) -> list[Json]:
    """A prompt typed while Codex was busy has no task of its own, so a cut there leaves one open."""
    for record in reversed(records):
        kind, body = unwrap(record)
        if kind in TASK_ENDS:
            break
        if kind in TASK_STARTS:
            end = {"type": "task_complete", "turn_id": body.get("turn_id"), "last_agent_message": None}
            return [*records, envelope(dates.now(), "event_msg", end)]
    return records


def _adopt(record: Json, id: str, folder: str | None) -> None:
    """Make a copied record the new session's own."""
    kind, payload = record.get("type"), as_object(record.get("payload"))
    if kind == "event_msg" and "thread_id" in payload:
        payload["thread_id"] = id
    elif kind == "compacted":
        payload.pop("latest_token_usage_record", None)
    # Codex takes the folder to resume in from the latest of these.
    settings = (
        payload if kind in ("session_meta", "turn_context") else as_object(payload.get("thread_settings"))
    )
    if folder and "cwd" in settings:
        settings["cwd"] = folder
        for roots in settings.keys() & {"runtime_workspace_roots", "workspace_roots"}:
            settings[roots] = [folder]
