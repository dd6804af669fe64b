"""The two kinds of line: how they are read, and how they are written."""

from __future__ import annotations

from typing import Any

from sessionbrowser.model import Kind, Message
from sessionbrowser.repository.blocks import decode_blocks, join_prompts, stamp
from sessionbrowser.repository.fields import Json, as_text, as_time, utc_stamp

FORK_KEY = "forkedFrom"  # Metadata that only our forks have: the id of the session that was copied.
_SPEAKERS = {"user": Kind.PROMPT, "assistant": Kind.REPLY}


def decode(record: Json) -> list[Message]:
    speaker = _SPEAKERS.get(as_text(record.get("role")), Kind.NOTICE)
    messages = join_prompts(decode_blocks(record.get("content"), speaker))
    stamp(messages, as_text(record.get("uuid")), as_time(record.get("timestamp")))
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
