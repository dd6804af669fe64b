"""What one of Pi's entries says."""

import re
from typing import Any

from sessionbrowser.model import FileEdit, Kind, Message, ToolCall
from sessionbrowser.repository.fields import IMAGE, Json, as_object, as_objects, as_text, as_time
from sessionbrowser.repository.formats.blocks import output_text, stamp
from sessionbrowser.repository.formats.lenient_json import parse_field
from sessionbrowser.repository.formats.tool_input import replacements_in, todo_list

IMPORTED = "imported"  # The provider and model of a reply that was carried over from another client.

ENTRY_TYPES = frozenset(
    (
        *("message", "custom_message", "compaction", "branch_summary", "session_info", "usage"),
        *("model_change", "thinking_level_change", "custom", "label", "context_edit"),
    )
)
ROLES = frozenset(
    (
        *("user", "assistant", "toolResult", "bashExecution", "system"),
        *("custom", "hookMessage", "branchSummary", "compactionSummary"),
    )
)

_SKILL = re.compile(r'<skill name="([^"]+)" location="[^"]*">\n.*?\n</skill>(?:\n\n|\Z)', re.DOTALL)
_FILE = re.compile(r'<file name="([^"\n]+)">(?:[^\n]*|\n.*?\n)</file>(?:\n|\Z)', re.DOTALL)


def decode(record: Json) -> list[Message]:
    body = as_object(record.get("message"))
    kind = record.get("type")
    messages = _messages(body.get("role"), body) if kind == "message" else _messages(kind, record)
    stamp(messages, as_text(record.get("id")), time_of(record))
    return messages


def time_of(record: Json) -> float | None:
    return as_time(record.get("timestamp")) or as_time(as_object(record.get("message")).get("timestamp"))


def leaves_turn_open(record: Json) -> bool | None:
    body = as_object(record.get("message"))
    if body.get("role") == "assistant":
        return body.get("stopReason") == "toolUse"
    return body.get("role") in ("user", "toolResult") if body else None


def _messages(role: Any, body: Json) -> list[Message]:
    match role:
        case "user":
            return _prompt(body.get("content"))
        case "assistant":
            return _answer(body)
        case "toolResult":
            return [Message(Kind.RESULT, tool=_result(body))]
        case "bashExecution":
            failed = bool(body.get("exitCode") or body.get("cancelled"))
            command = {"command": as_text(body.get("command"))}
            return [
                Message(Kind.SHELL, tool=ToolCall("", "bash", command, as_text(body.get("output")), failed))
            ]
        case "compaction" | "compactionSummary":
            return [Message(Kind.COMPACTION, as_text(body.get("summary")))]
        case "branch_summary" | "branchSummary":
            return _said(Kind.NOTICE, as_text(body.get("summary")))
        case "custom_message" | "custom" | "hookMessage":
            return _said(Kind.NOTICE, _text(body.get("content")))
    return []


def _said(kind: Kind, text: str, model: str | None = None) -> list[Message]:
    return [Message(kind, text, model=model)] if text.strip() else []


def _text(content: Any) -> str:
    if type(content) is str:
        return content
    parts = (
        IMAGE if part.get("type") == "image" else as_text(part.get("text")) for part in as_objects(content)
    )
    return "\n".join(filter(None, parts))


def _unknown(part: Json) -> Message:
    return Message(Kind.UNKNOWN, output_text(part))


def _prompt(content: Any) -> list[Message]:
    """What was typed, then what Pi expanded a `/skill:name` or an `@file` to."""
    text, start, names = _text(content), 0, []
    while found := _FILE.match(text, start):
        names.append("@" + found[1])
        start = found.end()
    typed = text[start:] if text[start:].strip() else " ".join(names)
    if found := _SKILL.match(text, start):
        start = found.end()
        typed = f"/skill:{found[1]} {text[start:]}".rstrip()
    others = [_unknown(part) for part in as_objects(content) if part.get("type") not in ("text", "image")]
    return _said(Kind.PROMPT, typed) + _said(Kind.NOTICE, text[:start].rstrip()) + others


def _answer(body: Json) -> list[Message]:
    model, content = as_text(body.get("model")) or None, body.get("content")
    model = None if model == IMPORTED else model
    messages = _said(Kind.REPLY, as_text(content), model)
    for part in as_objects(content):
        match part.get("type"):
            case "text" | "image":
                messages += _said(Kind.REPLY, _text([part]), model)
            case "thinking":
                messages += _said(Kind.THINKING, as_text(part.get("thinking")), model)
            case "toolCall":
                name, arguments = as_text(part.get("name")), part.get("arguments")
                call = ToolCall(as_text(part.get("id")), name, arguments, edits=_edits(name, arguments))
                messages.append(Message(Kind.TOOL, tool=call))
            case _:
                messages.append(_unknown(part))
    if (reason := body.get("stopReason")) in ("error", "aborted"):
        fallback = "The request failed." if reason == "error" else "The request was aborted."
        kind = Kind.ERROR if reason == "error" else Kind.NOTICE
        messages.append(Message(kind, as_text(body.get("errorMessage")) or fallback))
    return messages


def _edits(name: Any, arguments: Any) -> tuple[FileEdit, ...]:
    if name not in ("write", "edit"):
        return ()
    arguments = as_object(arguments)
    if not (path := as_text(arguments.get("path") or arguments.get("file_path")).removeprefix("@")):
        return ()
    if name == "write":
        content = arguments.get("content")
        return (FileEdit(path, "write", after=content if type(content) is str else None),)
    listed = parse_field(arguments.get("edits"))  # Some models send it as JSON text, and Pi accepts that.
    replacements = replacements_in(*as_objects(listed), as_object(listed), arguments)
    return (FileEdit(path, "update", replacements=replacements),)


def _result(body: Json) -> ToolCall:
    name, details = as_text(body.get("toolName")), as_object(body.get("details"))
    result = ToolCall(as_text(body.get("toolCallId")), name, output=_text(body.get("content")))
    result.failed = body.get("isError") is True
    head, marker, hunks = as_text(details.get("patch")).partition("\n@@")
    if name == "edit" and marker and not result.failed and (path := head.partition("\n+++ ")[2]):
        result.edits = (FileEdit(path.partition("\t")[0].removeprefix("@"), "update", patch="@@" + hunks),)
    # A tool may call others, and what they changed stays changed even if it then fails.
    for call in as_objects(as_object(body.get("nestedCalls")).get("calls")):
        if call.get("status") == "ok":
            result.edits += _edits(call.get("name"), call.get("arguments"))
    if "todo" in name.lower() and type(details.get("todos")) is list:
        items = as_objects(details["todos"])
        result.todos = todo_list([{"status": "done" if item.get("done") else ""} | item for item in items])
    return result
