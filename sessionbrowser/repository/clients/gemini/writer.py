"""Adding a session to Gemini CLI's store."""

import os
import re
import uuid
from collections.abc import Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path

from sessionbrowser.base import dates
from sessionbrowser.base.atomic import make_private_folder, write_atomically
from sessionbrowser.base.dates import utc_stamp
from sessionbrowser.errors import StoreError, cause
from sessionbrowser.model import Kind
from sessionbrowser.repository.clients.gemini.history import Node
from sessionbrowser.repository.clients.gemini.parts import parts_of
from sessionbrowser.repository.clients.gemini.places import messages_at
from sessionbrowser.repository.clients.gemini.projects import MARKER, Projects, is_hash, project_hash
from sessionbrowser.repository.clients.gemini.reader import FORKED_FROM, GeminiReader
from sessionbrowser.repository.clients.gemini.records import GUARD, decode, is_left_out_on_resume
from sessionbrowser.repository.fields import Json, as_objects
from sessionbrowser.repository.transcript import StoredTranscript
from sessionbrowser.repository.writer import NewSession, Said, Writer, write_session_file


class GeminiWriter(Writer):
    def __init__(self, root: Path, working_folder: Path) -> None:
        self.root, self.working_folder = root, working_folder

    def create(self, new: NewSession, conversation: Sequence[Said]) -> str:
        now, messages = utc_stamp(dates.now()), []
        for said in conversation:
            message: Json = {
                "id": str(uuid.uuid4()),
                "timestamp": now,
                "type": "gemini",
                "content": said.text,
            }
            if said.role == "user":
                message |= {"type": "user", "content": [{"text": said.text}]}
                if is_left_out_on_resume(message) or [m.kind for m in decode(message)] != [Kind.PROMPT]:
                    _guard(message)
            messages.append(message)
        return self._write(new, messages, now, {})

    def fork(self, new: NewSession, transcript: StoredTranscript, turns: int) -> str:
        try:
            records = _first_turns(transcript, turns)
        except OSError as error:
            raise StoreError(f"Cannot read {transcript.source.path}: {cause(error)}.") from error
        return self._write(new, records, utc_stamp(dates.now()), {FORKED_FROM: transcript.session.id})

    def _write(self, new: NewSession, records: list[Json], now: str, lineage: Json) -> str:
        id = str(uuid.uuid4())
        project = os.path.realpath(new.folder)  # As Gemini will see its working folder.
        header = {"sessionId": id, "projectHash": project_hash(project), "startTime": now, "lastUpdated": now}
        header |= {"kind": "main", "summary": new.title, **lineage}
        try:
            folder = self._folder_for(project)
        except OSError as error:
            raise StoreError(f"Cannot write in {self.root}: {cause(error)}.") from error
        path = folder / "chats" / file_name(now, id)
        if is_hash(folder.name):  # An old version is in use, or a new one has yet to move this folder.
            document = {**header, "directories": [project], "messages": _replayed(records)}
            write_session_file(path.with_suffix(".json"), [document])
        else:
            write_session_file(path, [header, *records])
        return id

    def _folder_for(self, project: str) -> Path:
        projects, base = Projects(self.root, self.working_folder), self.root / "tmp"
        owners = projects.registered | projects.markers
        names = [
            name for name, owner in owners.items() if os.path.normcase(owner) == os.path.normcase(project)
        ]
        name = next((name for name in names if re.fullmatch(r"[\w-]+", name)), None)
        if name is None:
            # Gemini moves an old folder's sessions only into an empty one, so a new folder would strand them.
            if (old := base / project_hash(project)).joinpath("chats").is_dir():
                return old
            stem = slug(project)
            choices = (f"{stem}-{n}" if n else stem for n in count())
            taken = (base, self.root / "history")
            name = next(n for n in choices if n not in owners and not any((t / n).exists() for t in taken))
        make_private_folder(base / name)
        with suppress(FileExistsError):
            write_atomically(base / name / MARKER, os.fsencode(project), replace=False)
        return base / name


def slug(project: str) -> str:
    return re.sub("[^a-z0-9]+", "-", os.path.basename(project).lower()).strip("-") or "project"


def file_name(stamp: str, id: str) -> str:
    return f"session-{stamp[:16].replace(':', '-')}-{id[:8]}.jsonl"


def _guard(message: Json) -> None:
    first, *others = parts_of(message["content"])
    message["content"] = [first | {"text": GUARD + first["text"]}, *others]


def _first_turns(transcript: StoredTranscript, turns: int) -> list[Json]:
    """The live messages before the prompt of the next turn, without tokens.

    A compaction is written as Gemini writes it, so the model gets the summary and the file has every turn.
    """
    source, reader = transcript.source, GeminiReader()
    reader.read(transcript.store, source)
    nodes = _nodes_before(reader, turns)
    versions = messages_at(source.path, [place for node in nodes for place in (node.place, *node.patches)])
    records: list[Json] = []
    for position, node in enumerate(nodes):
        records.append(_copy(node, next(versions), [next(versions) for _ in node.patches]))
        if node.is_summary or node.is_copy:
            following = nodes[position + 1].number if position + 1 < len(nodes) else -1
            replaced = [
                earlier.id
                for earlier in nodes[:position]
                if (batch := earlier.replaced_by) and node.number in batch and following not in batch
            ]
            records += [{"$patch": {"removeIds": replaced}}] if replaced else []
    return records


def _nodes_before(reader: GeminiReader, turns: int) -> list[Node]:
    reader.outline.summarise("", reader.path, 0.0)
    layout, history = reader.outline.entries, reader.history
    cut = next((layout.order[position] for position in layout.turn_starts[turns:]), None)
    summaries = {node.replaced_by for node in history.order if node.replaced_by}
    kept = []
    for node in history.order:
        if any(entry == cut for entry, _ in node.slots.values()):
            break
        needless = node.is_copy and not any(node.number in batch for batch in summaries)
        # Gemini makes this message anew from the results in the call's own.
        call = history.nodes.get(node.id.removesuffix("_response"))
        needless |= bool(call and call is not node and call.answered_live)
        # Gemini describes the folder anew, and an import's notice would claim the wrong parent.
        stale = not node.sent and not any(entry in layout.openings for entry, _ in node.slots.values())
        if not (node.rewound or needless or (stale and node.type in ("user", "info"))):
            kept.append(node)
    return kept


def _copy(node: Node, message: Json, patches: list[Json]) -> Json:
    message = {key: value for key, value in message.items() if key != "tokens"} | {"id": node.id}
    for patch in patches:
        message["content"] = patch.get("content", message.get("content"))
        changes = as_objects(patch.get("toolCalls"))
        if calls := as_objects(message.get("toolCalls")):
            message["toolCalls"] = [
                call | next((change for change in changes if change.get("id") == call.get("id")), {})
                for call in calls
            ]
    message.setdefault("content", "")
    if node.type == "user" and parts_of(message["content"]) and is_left_out_on_resume(message):
        _guard(message)
    return message


def _replayed(records: list[Json]) -> list[Json]:
    """For the old format, which cannot say that a message was removed."""
    removed = {id for record in records for id in record.get("$patch", {}).get("removeIds", ())}
    return [record for record in records if "id" in record and record["id"] not in removed]
