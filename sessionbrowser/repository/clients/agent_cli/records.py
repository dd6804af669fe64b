"""The two kinds of line: how they are read, and how they are written."""

from typing import Any

from sessionbrowser.base.dates import utc_stamp
from sessionbrowser.model import Kind, Message
from sessionbrowser.repository.fields import Json, as_text, as_time
from sessionbrowser.repository.formats.blocks import decode_blocks, join_prompts, stamp
from sessionbrowser.repository.formats.tool_input import file_edits

FORK_KEY = "forkedFrom"  # Metadata that only our forks have: the id of the session that was copied.
_EDITING = ("write", "edit", "create", "replace")
_SPEAKERS = {"user": Kind.PROMPT, "assistant": Kind.REPLY}


def decode(record: Json) -> list[Message]:
    speaker = _SPEAKERS.get(as_text(record.get("role")), Kind.NOTICE)
    messages = join_prompts(decode_blocks(record.get("content"), speaker))
    stamp(messages, as_text(record.get("uuid")), as_time(record.get("timestamp")))
    for message in messages:
        # Each agent has tools of its own, so an edit is known by both its name and its arguments.
        if (call := message.tool) and any(verb in call.name.lower() for verb in _EDITING):
            call.edits = tuple(edit for edit in file_edits(call.input) if edit.exact)
    return messages


def message_line(
    role: str, content: Any, *, session_id: str, time: float, cwd: str, uuid: str, parent: str | None
) -> Json:
    line = {"type": "message", "role": role, "content": content, "sessionId": session_id}
    line |= {"timestamp": utc_stamp(time), "cwd": cwd, "uuid": uuid}
    return line | {"parentUuid": parent} if parent else line


def metadata_line(key: str, value: Any, *, session_id: str, time: float) -> Json:
    return {
        "type": "metadata",
        "key": key,
        "value": value,
        "sessionId": session_id,
        "timestamp": utc_stamp(time),
    }
