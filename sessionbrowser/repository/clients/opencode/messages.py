"""The messages in one of OpenCode's, from that one alone."""

from collections.abc import Iterable, Iterator
from typing import Any

from sessionbrowser.model import Kind, Message, ToolCall, ToolKind
from sessionbrowser.repository.clients.opencode.edits import file_edits
from sessionbrowser.repository.clients.opencode.records import Record
from sessionbrowser.repository.fields import IMAGE, Json, as_object, as_objects, as_text, as_time
from sessionbrowser.repository.formats.tool_input import todo_list

SHELL_TOOLS = ("bash", "shell")
OUR_PROVIDER = "sessionbrowser"  # Stands for the model of a reply that was carried over as text.

_SUBAGENT_PREAMBLE = "You are a subagent spawned by another session.\n"
_DECLINED = "The user rejected permission to use this specific tool call"
_FEEDBACK = " with the following feedback: "
_EDITORS = ("edit", "write", "multiedit", "patch", "apply_patch")
_SILENT_PARTS = ("step-start", "step-finish", "patch", "snapshot", "agent", "compaction")
_INTERRUPTIONS = ("MessageAbortedError", "aborted", "interrupted")


def decode(record: Record) -> list[Message]:
    if record.type == "assistant":
        messages = list(_answer(record))
    elif record.type == "user":
        messages = list(_prompt(record))
    else:
        messages = list(_event(record))
    created = as_time(record.created)
    for number, message in enumerate(messages):
        message.id = (message.id or f"{record.id}#{number}") if number else record.id
        message.time = message.time or created
    return messages


def model_name(record: Record) -> str | None:
    provider, model = record.model
    return None if provider == OUR_PROVIDER else model or None


def _prompt(record: Record) -> Iterator[Message]:
    typed, files, others = [], as_objects(record.info.get("files")), []
    if record.is_v2:
        typed.append(as_text(record.info.get("text")).removeprefix(_SUBAGENT_PREAMBLE))
    for part in record.parts:
        kind, text = part.get("type"), as_text(part.get("text"))
        if kind == "text" and not (part.get("synthetic") or part.get("ignored")):
            typed.append(text)
        elif kind == "text":
            others.append(Message(Kind.NOTICE, text))
        elif kind == "file":
            files.append(part)
        elif kind == "subtask":
            name = f"/{command}" if (command := part.get("command")) else f"@{part.get('agent')}"
            others.append(Message(Kind.COMMAND, f"{name} {as_text(part.get('prompt'))}".strip()))
        elif kind not in _SILENT_PARTS:
            others.append(_unknown(kind, part))
    # With nothing typed, an image beside the client's own words is a tool's.
    images = [IMAGE for file in files if _is_image(file) and (typed or not others)]
    if (text := _lines([*typed, *images])).strip():
        yield Message(Kind.PROMPT, text)
    yield from (Message(Kind.NOTICE, _attachment(file)) for file in files if not _is_image(file))
    yield from (message for message in others if message.text)


def _answer(record: Record) -> Iterator[Message]:
    model, summarises = model_name(record), record.info.get("summary") is True
    refusals = []
    for part in record.parts:
        if message := _part(part, summarises):
            times = as_object(part.get("time") or as_object(part.get("state")).get("time"))
            message.time = as_time(times.get("start") or times.get("created"))
            message.id, message.model = "" if record.is_v2 else part["id"], model
            yield message
            if message.tool and not message.tool.ran:
                refusals.append((message.tool.output or "").partition(_FEEDBACK)[2].strip())
    yield from (Message(Kind.PROMPT, words) for words in refusals if words)
    yield from _failure(record.info)


def _part(part: Json, summarises: bool) -> Message | None:
    kind, text = part.get("type"), as_text(part.get("text"))
    if kind == "tool":
        return Message(Kind.TOOL, tool=_tool(part))
    if kind in ("text", "reasoning") and not text.strip():
        return None
    if kind == "text":
        return Message(
            Kind.NOTICE if part.get("synthetic") else Kind.COMPACTION if summarises else Kind.REPLY, text
        )
    if kind == "reasoning":
        return Message(Kind.THINKING, text)
    if kind == "file":
        return Message(Kind.REPLY, _attachment(part))
    if kind == "retry":
        return Message(Kind.NOTICE, f"Retried after: {_error_text(part.get('error'))}")
    return None if kind in _SILENT_PARTS else _unknown(kind, part)


def _tool(part: Json) -> ToolCall:
    state = as_object(part.get("state"))
    metadata, status = as_object(state.get("metadata")), state.get("status")
    name = as_text(part.get("tool") or part.get("name"))
    call = ToolCall(as_text(part.get("callID") or part.get("id")), name, state.get("input"))
    if status in ("completed", "error"):
        items = as_objects(state.get("content")) + as_objects(state.get("attachments"))
        shown = (
            as_text(item.get("text")) if item.get("type") == "text" else _attachment(item) for item in items
        )
        call.output = _lines([as_text(state.get("output")), *shown, _error_text(state.get("error"))])
        call.failed = status == "error" or (name in SHELL_TOOLS and _exit_failed(metadata))
        call.ran = status != "error" or _DECLINED not in call.output[:100]
        call.kind = ToolKind.EDIT if name in _EDITORS else None
    if status == "completed":
        call.edits = file_edits(call, metadata)
    if name == "todowrite" and status == "completed":
        call.todos = todo_list(as_object(call.input).get("todos")) or ()
    if name in ("task", "subagent"):
        call.child_id = as_text(metadata.get("sessionId") or metadata.get("sessionID")) or None
    return call


def _event(record: Record) -> Iterator[Message]:
    """The rows of version 2 that are neither prompt nor answer."""
    info, kind = record.info, record.type
    if kind == "compaction":
        if summary := as_text(info.get("summary")):
            yield Message(Kind.COMPACTION, summary, model=model_name(record))
        yield from _failure(info)
    elif kind == "shell":
        output = info.get("output")
        shown = None if output is None else as_text(output) or as_text(as_object(output).get("output"))
        command = {"command": as_text(info.get("command"))}
        yield Message(Kind.SHELL, tool=ToolCall(record.id, "shell", command, shown, _exit_failed(info)))
    elif kind == "idle":
        yield from _failure(info)
    elif kind in ("synthetic", "system", "skill"):
        if text := as_text(info.get("text")) or as_text(info.get("name")):
            yield Message(Kind.NOTICE, text)
    elif kind == "model-switched":
        yield Message(Kind.NOTICE, f"Switched to the model {record.model[1]}")
    elif kind == "agent-switched":
        yield Message(Kind.NOTICE, f"Switched to the agent {as_text(info.get('agent'))}")
    elif kind == "location-switched":
        yield Message(Kind.NOTICE, f"Moved to {as_text(as_object(info.get('location')).get('directory'))}")
    else:
        yield _unknown(kind, info)


def _failure(info: Json) -> Iterator[Message]:
    if error := info.get("error"):
        name = as_object(error).get("name") or as_object(error).get("type")
        is_stop = name in _INTERRUPTIONS
        yield Message(Kind.NOTICE, "Interrupted") if is_stop else Message(Kind.ERROR, _error_text(error))


def _error_text(error: Any) -> str:
    fields = as_object(error)
    message = fields.get("message") or as_object(fields.get("data")).get("message")
    return as_text(error) or as_text(message or fields.get("name") or fields.get("type"))


def _exit_failed(fields: Json) -> bool:
    """A command that was killed has a null exit status. Old releases record none."""
    return bool(fields.get("exit", 0) != 0)


def _is_image(file: Json) -> bool:
    return as_text(file.get("mime")).startswith("image/")


def _attachment(file: Json) -> str:
    name = as_text(file.get("filename") or file.get("name") or file.get("mime"))
    return IMAGE if _is_image(file) else f"[file: {name}]"


def _unknown(kind: Any, fields: Json) -> Message:
    """The first line is the type. Long values stay out, as they may be base64."""
    shown = (f"{key}: {str(value)[:200]}" for key, value in fields.items() if key not in ("type", "id"))
    return Message(Kind.UNKNOWN, "\n".join([str(kind), *shown]))


def _lines(texts: Iterable[str]) -> str:
    return "\n".join(filter(None, texts))
