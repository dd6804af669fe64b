"""Adding a session to Pi's store."""

import os
import uuid
from collections.abc import Callable, Sequence
from pathlib import Path

from sessionbrowser.base import dates
from sessionbrowser.base.dates import utc_stamp
from sessionbrowser.errors import StoreError, cause
from sessionbrowser.repository.clients.pi.reader import PiReader
from sessionbrowser.repository.clients.pi.records import IMPORTED
from sessionbrowser.repository.fields import Json, as_object, as_text
from sessionbrowser.repository.files import open_bytes
from sessionbrowser.repository.formats.located import record_at
from sessionbrowser.repository.transcript import StoredTranscript
from sessionbrowser.repository.writer import NewSession, Said, Writer, write_session_file

_COUNTS = {"input": 0, "output": 0, "cacheRead": 0, "cacheWrite": 0}
_NO_USAGE = _COUNTS | {"totalTokens": 0, "cost": _COUNTS | {"total": 0}}  # Pi crashes if it is absent.


class PiWriter(Writer):
    def __init__(self, folder_for: Callable[[str], Path]) -> None:
        self.folder_for = folder_for

    def create(self, new: NewSession, conversation: Sequence[Said]) -> str:
        now, entries = dates.now(), []
        for said in conversation:
            body: Json = {"role": said.role, "content": [{"type": "text", "text": said.text}]}
            if said.role == "assistant":
                body |= {"api": IMPORTED, "provider": IMPORTED, "model": IMPORTED}
                body |= {"usage": _NO_USAGE, "stopReason": "stop"}
            body["timestamp"] = int(now * 1000)
            entries.append({"type": "message", "timestamp": utc_stamp(now), "message": body})
        return self._write(new, {}, entries)

    def fork(self, new: NewSession, transcript: StoredTranscript, turns: int) -> str:
        try:
            entries = _first_turns(transcript, turns)
        except OSError as error:
            raise StoreError(f"Cannot read {transcript.source.path}: {cause(error)}.") from error
        return self._write(new, {"parentSession": transcript.source.path}, entries)

    def _write(self, new: NewSession, lineage: Json, entries: list[Json]) -> str:
        id, now = str(uuid.uuid4()), utc_stamp(dates.now())
        project = os.path.realpath(new.folder)  # As Pi will see its working folder.
        records: list[Json] = [{"type": "session", "version": 3, "id": id, "timestamp": now, "cwd": project}]
        records[0] |= lineage
        parent = None
        for entry in (*entries, {"type": "session_info", "timestamp": now, "name": new.title}):
            records.append(entry | {"id": as_text(entry.get("id")) or _entry_id(), "parentId": parent})
            parent = records[-1]["id"]
        write_session_file(self.folder_for(project) / file_name(now, id), records)
        return id


def file_name(stamp: str, id: str) -> str:
    return f"{stamp.replace(':', '-').replace('.', '-')}_{id}.jsonl"


def _entry_id() -> str:
    return os.urandom(6).hex()


def _first_turns(transcript: StoredTranscript, turns: int) -> list[Json]:
    """The live entries before the prompt of the next turn, in the current format and without usage."""
    source, reader = transcript.source, PiReader()
    reader.read(transcript.store, source)
    reader.outline.summarise(transcript.session.client, source.path, source.modified)
    layout = reader.outline.entries
    later = layout.turn_starts[turns:]
    end = layout.locators[layout.first_piece[layout.order[later[0]]]][0] if later else reader.cursor.offset
    locators = [reader.locators[number] for number in reader.chain()]
    with open_bytes(source.path) as file:
        entries = [record_at(file, offset, length) for offset, length in locators if offset < end]
    for entry in entries:
        entry["id"] = as_text(entry.get("id")) or _entry_id()
        body = as_object(entry.get("message"))
        for holder in (entry, body):
            if "usage" in holder or holder.get("role") == "assistant":
                holder["usage"] = _NO_USAGE
        if body.get("role") == "hookMessage":
            body["role"] = "custom"
        line = entry.pop("firstKeptEntryIndex", None)  # The oldest format counts lines, from the header.
        if type(line) is int and 0 < line <= len(entries):
            entry["firstKeptEntryId"] = entries[line - 1].setdefault("id", _entry_id())
    return entries
