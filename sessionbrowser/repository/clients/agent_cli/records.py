"""The two kinds of line: how they are read, and how they are written."""

from __future__ import annotations

from typing import Any

from sessionbrowser.base.dates import utc_stamp
from sessionbrowser.model import FileEdit, Kind, Message, Replacement, ToolCall
from sessionbrowser.repository.fields import Json, as_object, as_text, as_time
from sessionbrowser.repository.formats.blocks import decode_blocks, join_prompts, stamp

FORK_KEY = "forkedFrom"  # Metadata that only our forks have: the id of the session that was copied.
_SPEAKERS = {"user": Kind.PROMPT, "assistant": Kind.REPLY}


def decode(record: Json) -> list[Message]:
    speaker = _SPEAKERS.get(as_text(record.get("role")), Kind.NOTICE)
    messages = join_prompts(decode_blocks(record.get("content"), speaker))
    stamp(messages, as_text(record.get("uuid")), as_time(record.get("timestamp")))
    for message in messages:
        if message.tool and (edit := _edit(message.tool)):
            message.tool.edits = (edit,)
    return messages


def _edit(call: ToolCall) -> FileEdit | None:
    """Each agent has tools of its own, so an edit is known by both its name and its arguments."""
    name, arguments = call.name.lower(), as_object(call.input)
    if not any(verb in name for verb in ("write", "edit", "create", "replace")):
        return None
    path = _first_text(arguments, "path", "file_path")
    old = _first_text(arguments, "old_string", "old_str", "old_text")
    new = _first_text(arguments, "new_string", "new_str", "new_text")
    if path and old and new is not None:
        return FileEdit(
            path, "update", replacements=(Replacement(old, new, arguments.get("replace_all") is True),)
        )
    after = _first_text(arguments, "content", "file_text")
    return FileEdit(path, "write", after=after) if path and after is not None else None


def _first_text(arguments: Json, *names: str) -> str | None:
    return next((arguments[name] for name in names if type(arguments.get(name)) is str), None)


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
