"""Adding a session to Claude Code's store."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from uuid import uuid4

import orjson

from sessionbrowser.base import dates
from sessionbrowser.base.config import Environment
from sessionbrowser.base.dates import utc_stamp
from sessionbrowser.errors import StoreError, cause
from sessionbrowser.repository.clients.claude_code.layout import ROOT_VARIABLE, project_folder_name
from sessionbrowser.repository.clients.claude_code.reader import ClaudeCodeReader
from sessionbrowser.repository.clients.claude_code.records import WORDS_ON_DECLINING, decode
from sessionbrowser.repository.clients.claude_code.side_files import SPILL_FOLDER, SideFiles, spilled_path
from sessionbrowser.repository.clients.claude_code.tasks import ALL_FIELDS, Tasks
from sessionbrowser.repository.clients.shared.kept_records import kept_records
from sessionbrowser.repository.fields import Json, as_object, as_objects, as_text, as_time
from sessionbrowser.repository.formats.blocks import output_text
from sessionbrowser.repository.transcript import StoredTranscript
from sessionbrowser.repository.writer import (
    CannotFork,
    NewSession,
    Said,
    Writer,
    add_file,
    write_session_file,
)

_COPIED_TYPES = ("user", "assistant", "system", "attachment")
# These tell the model where it works. The client adds them anew when they are missing.
_ABOUT_THE_FOLDER = ("environment", "prompt_snapshot", "session_context")


class ClaudeCodeWriter(Writer):
    def __init__(self, root: Path, environment: Environment) -> None:
        self.root, self.environment = root, environment

    def agent_arguments(self, agent: str) -> list[str]:
        return ["--agent", agent]

    def create(self, new: NewSession, conversation: Sequence[Said]) -> str:
        path, start = self._new_path(new), dates.now() - len(conversation) / 100
        records = [
            {
                "parentUuid": None,
                "isSidechain": False,
                "type": said.role,
                "message": {
                    "role": said.role,
                    "content": said.text if said.role == "user" else [{"type": "text", "text": said.text}],
                },
                "uuid": str(uuid4()),
                "timestamp": utc_stamp(start + number / 100),
            }
            for number, said in enumerate(conversation)
        ]
        return _write(path, new, records, {})

    def fork(self, new: NewSession, transcript: StoredTranscript, turns: int) -> str:
        session = transcript.session
        if reason := self.why_not_copy(transcript):
            raise CannotFork(reason)
        path, records = self._new_path(new), _live_records(transcript, turns)
        if new.folder != (session.recorded_project or session.project):
            records = [
                r for r in records if as_object(r.get("attachment")).get("type") not in _ABOUT_THE_FOLDER
            ]
        if not any(record["type"] == "user" for record in records):
            raise CannotFork
        for record in records:
            _mark_as_copy(record, session.id)
        if turns < len(transcript.turns):
            _drop_opening(records, transcript.peek(transcript.turns[turns].start).id)
        _forget_cut_messages(records)
        _copy_side_files(transcript, records, path.with_suffix("") / SPILL_FOLDER)
        self._write_tasks(records, path.stem)
        made = {"forkedFrom": {"sessionId": session.id}, "timestamp": utc_stamp(dates.now())}
        return _write(path, new, records, made)

    def _new_path(self, new: NewSession) -> Path:
        variables = self.environment.variables
        chosen = variables.get("CLAUDE_CODE_PROJECT_DIR_NAME", "") if variables.get(ROOT_VARIABLE) else ""
        name = (
            chosen if re.fullmatch(r"[\w-]+", chosen) else project_folder_name(os.path.realpath(new.folder))
        )
        return self.root / "projects" / name / f"{uuid4()}.jsonl"

    def _write_tasks(self, records: list[Json], session_id: str) -> None:
        """The client keeps a session's tasks in files, and would not find those that the kept turns made."""
        tasks = Tasks(ALL_FIELDS)
        for record in records:
            for message in decode(record, whole=False):
                if message.tool:
                    tasks.note(0, message.kind, message.tool, record)
        for task_id, fields in tasks.current().items():
            if task_id.isalnum():
                task = {"id": task_id, "description": "", "blocks": [], "blockedBy": []} | fields
                add_file(self.root / "tasks" / session_id / f"{task_id}.json", orjson.dumps(task))


def _live_records(transcript: StoredTranscript, turns: int) -> list[Json]:
    # The transcript does not know on which branch a record without a message is.
    reader = ClaudeCodeReader(transcript.source)
    try:
        reader.read(transcript.store, transcript.source)
    except OSError as error:
        raise StoreError(f"Cannot read {transcript.source.path}: {cause(error)}.") from error
    rewound = reader.main.tree.rewound_nodes()
    live = {uuid for uuid, node in reader.main.tree.nodes.items() if node not in rewound}
    return [
        record
        for record in kept_records(transcript, turns)
        if record.get("type") in _COPIED_TYPES and as_text(record.get("uuid")) in live
    ]


def _mark_as_copy(record: Json, parent_id: str) -> None:
    """Without its usage, a copy cannot be counted again even when the original is gone."""
    record["forkedFrom"] = {"sessionId": parent_id, "messageUuid": record["uuid"]}
    as_object(record.get("message")).pop("usage", None)
    record.pop("costUSD", None)
    record.pop("slug", None)  # It names the plan's file, which the two sessions must not share.
    if "requestSessionId" in record:  # The client's own fork of this one keeps it, and it names the parent.
        record["requestSessionId"] = parent_id


def _drop_opening(records: list[Json], prompt_id: str) -> None:
    """Words typed on declining a call open the next turn, but are stored in that call's result."""
    for record in records:
        if prompt_id.startswith(f"{record['uuid']}."):
            record.pop("toolUseResult", None)
            for block in as_objects(as_object(record.get("message")).get("content")):
                if block.get("is_error"):
                    block["content"] = WORDS_ON_DECLINING.split(output_text(block.get("content")))[0].rstrip()


def _forget_cut_messages(records: list[Json]) -> None:
    """A compaction lists the messages that outlive it. In a `/branch` copy they follow it, and may be cut."""
    kept = {record["uuid"] for record in records}
    for record in records:
        compaction = as_object(record.get("compactMetadata"))
        tail = as_text(as_object(compaction.get("preservedSegment")).get("tailUuid"))
        if tail and tail not in kept:
            compaction.pop("preservedSegment")
            compaction.pop("preservedMessages", None)


def _copy_side_files(transcript: StoredTranscript, records: list[Json], spill_folder: Path) -> None:
    """Take along what the records point to, as the original's side files expire with it."""
    side_files, entries = SideFiles(transcript.store.root, transcript.source), transcript.entries
    backups = {
        entries.ids[entry]: locator[2]
        for entry, locator in zip(entries.owners, entries.locators, strict=True)
        if len(locator) > 2
    }
    backup_of_call: dict[str, str] = {}
    copied: set[Path] = set()
    for record in records:
        for tool in (message.tool for message in decode(record, whole=False) if message.tool):
            if record["uuid"] in backups:
                backup_of_call[tool.id] = backups[record["uuid"]]
            elif tool.id in backup_of_call:
                side_files.add_original(record, backup_of_call[tool.id])
            if (stated := spilled_path(tool)) and (data := side_files.spilled(stated)) is not None:
                copy = spill_folder / re.split(r"[\\/]", stated)[-1]
                if copy not in copied:
                    add_file(copy, data)
                    copied.add(copy)
                _point_to(record, stated, str(copy))


def _point_to(record: Json, old: str, new: str) -> None:
    for block in as_objects(record["message"]["content"]):
        for holder, name in [
            (block, "content"),
            *((part, "text") for part in as_objects(block.get("content"))),
        ]:
            if text := as_text(holder.get(name)):
                holder[name] = text.replace(old, new, 1)
    if "persistedOutputPath" in (details := as_object(record.get("toolUseResult"))):
        details["persistedOutputPath"] = new


def _write(path: Path, new: NewSession, records: list[Json], title_fields: Json) -> str:
    """Chain the records in order: a broken chain makes the client drop the history without a word."""
    parent, latest = None, 0.0
    for record in records:
        record.update(parentUuid=parent, cwd=new.folder, sessionId=path.stem)
        if record.get("subtype") == "compact_boundary":
            record.update(parentUuid=None, logicalParentUuid=parent)
        time = as_time(record.get("timestamp")) or 0.0
        if record is records[-1] and time <= latest:  # Version 1 resumes from the newest record.
            record["timestamp"] = utc_stamp(latest + 0.002 if latest else dates.now())
        parent, latest = record["uuid"], max(latest, time)
    title = {"type": "custom-title", "customTitle": new.title, "sessionId": path.stem}
    write_session_file(path, [*records, title | title_fields])
    return path.stem
