"""Adding a session to agent-cli's store."""

from collections.abc import Callable, Sequence
from pathlib import Path
from uuid import uuid4

from sessionbrowser.base import dates
from sessionbrowser.repository.clients.agent_cli.records import FORK_KEY, message_line, metadata_line
from sessionbrowser.repository.clients.shared.kept_records import kept_records
from sessionbrowser.repository.fields import Json, as_objects, as_text
from sessionbrowser.repository.transcript import StoredTranscript
from sessionbrowser.repository.writer import NewSession, Said, Writer, write_session_file

_NO_RESULT = "This call was interrupted, and has no result."


class AgentCliWriter(Writer):
    def __init__(self, folder_for: Callable[[str], Path]) -> None:
        self.folder_for = folder_for

    def create(self, new: NewSession, conversation: Sequence[Said]) -> str:
        session_id, start = str(uuid4()), dates.now() - len(conversation) / 1000
        lines = [
            message_line(
                said.role,
                said.text,
                session_id=session_id,
                time=start + number / 1000,
                cwd=new.folder,
                uuid=str(uuid4()),
                parent=None,
            )
            for number, said in enumerate(conversation)
        ]
        return self._write(new, session_id, lines, {})

    def fork(self, new: NewSession, transcript: StoredTranscript, turns: int) -> str:
        records = kept_records(transcript, turns)
        lines = _answer_every_call([record for record in records if record.get("type") == "message"])
        metadata = {as_text(r.get("key")): r.get("value") for r in records if r.get("type") == "metadata"}
        return self._write(new, str(uuid4()), lines, metadata | {FORK_KEY: transcript.session.id})

    def _write(self, new: NewSession, session_id: str, lines: list[Json], metadata: Json) -> str:
        parent = None
        for line in lines:
            line.update(sessionId=session_id, cwd=new.folder, uuid=as_text(line.get("uuid")) or str(uuid4()))
            line.pop("parentUuid", None)
            if parent:
                line["parentUuid"] = parent
            parent = line["uuid"]
        metadata = metadata | {"title": new.title}
        lines += [metadata_line(*item, session_id=session_id, time=dates.now()) for item in metadata.items()]
        write_session_file(self.folder_for(new.folder) / f"{session_id}.jsonl", lines)
        return session_id


def _answer_every_call(lines: list[Json]) -> list[Json]:
    """The agent sends its messages unchecked, and the API refuses a call or a result that stands alone."""
    called = {as_text(block.get("id")) for line in lines for block in _blocks(line, "tool_use")}
    answered = {as_text(block.get("tool_use_id")) for line in lines for block in _blocks(line, "tool_result")}
    mended = []
    for line in lines:
        for block in _blocks(line, "tool_result"):
            if as_text(block.get("tool_use_id")) not in called:
                line["content"].remove(block)
        if line.get("content") and type(line["content"]) in (str, list):
            mended.append(line)
        if missing := [
            {"type": "tool_result", "tool_use_id": block.get("id"), "content": _NO_RESULT, "is_error": True}
            for block in _blocks(line, "tool_use")
            if as_text(block.get("id")) not in answered
        ]:
            mended.append(line | {"role": "user", "content": missing, "uuid": str(uuid4())})
    return mended


def _blocks(line: Json, block_type: str) -> list[Json]:
    return [block for block in as_objects(line.get("content")) if block.get("type") == block_type]
