"""A Crush session, from its rows."""

import re
from collections.abc import Iterator
from dataclasses import replace

from sessionbrowser.model import FileEdit, Kind, Message, Request, ToolCall
from sessionbrowser.model.usage import UNATTRIBUTED
from sessionbrowser.repository.fields import IMAGE, Json, as_cost, as_object, as_objects, as_text, as_time
from sessionbrowser.repository.formats.blocks import decode_blocks, join_prompts, stamp
from sessionbrowser.repository.formats.lenient_json import parse_field, parse_object
from sessionbrowser.repository.formats.sqlite import first_row, reading, rows
from sessionbrowser.repository.formats.tool_input import file_edits, hunks_in, todo_list
from sessionbrowser.repository.source import Source
from sessionbrowser.repository.whole import ParsedSession, ReadLog

_DEFAULT_TITLES = ("New Session", "Untitled Session", "New Agent Session")
_RESUMED = "The previous session was interrupted because it got too long"
_FAILED_COMMAND = re.compile(
    r"^(Exit code \d+|Command was aborted before completion)\s*(<cwd>.*)?\Z", re.MULTILINE
)


def parse(source: Source, log: ReadLog) -> Iterator[ParsedSession]:
    id, project = source.details
    with reading(source.path) as database:
        facts = first_row(database, "SELECT * FROM sessions WHERE id = ?", id)
        children = rows(database, "SELECT id, cost FROM sessions WHERE parent_session_id = ?", id)
        stored = rows(database, "SELECT * FROM messages WHERE session_id = ? ORDER BY rowid", id)
    title, parent_id = as_text(facts.get("title")), as_text(facts.get("parent_session_id"))
    session = ParsedSession(
        id,
        title=None if title in _DEFAULT_TITLES else title,
        project=project,
        parent_id=parent_id,
        relation="subagent",
        records_usage=False,  # Its two counts are those of the latest request.
    )
    calls: dict[str, ToolCall] = {}
    for row in stored:
        with log.record():
            session.messages += _decode(row, facts, calls, log)
    for child in children:
        if call := calls.get(as_text(child["id"]).rpartition("$$")[2]):
            call.child_id = child["id"]
    # A session's cost includes that of its subagents.
    cost = (as_cost(facts.get("cost")) or 0.0) - sum(as_cost(child["cost"]) or 0.0 for child in children)
    if cost > 0:
        models = {message.model for message in session.messages if message.model}
        model = models.pop() if len(models) == 1 else UNATTRIBUTED
        session.requests[f"crush:{id}"] = Request(as_time(facts.get("created_at")) or 0.0, model, cost=cost)
    yield session


def _decode(row: Json, facts: Json, calls: dict[str, ToolCall], log: ReadLog) -> list[Message]:
    parts = parse_field(row.get("parts"))
    if type(parts) is not list:
        log.problem("a message's parts are not a JSON list")
    if row.get("is_summary_message") or row.get("id") == facts.get("summary_message_id"):
        speaker = Kind.COMPACTION
    else:
        speaker = {"user": Kind.PROMPT, "assistant": Kind.REPLY}.get(as_text(row.get("role")), Kind.NOTICE)
    messages = join_prompts(
        [each for part in as_objects(parts) for each in _decode_part(part, speaker, calls, log)]
    )
    stamp(messages, as_text(row.get("id")), as_time(row.get("created_at")))
    for message in messages:
        message.model = as_text(row.get("model")) or None
        if message.kind is Kind.PROMPT and message.text.startswith(_RESUMED):
            message.kind = Kind.NOTICE
        elif message.kind is Kind.PROMPT and facts.get("parent_session_id"):
            message.kind = Kind.TASK
    return messages


def _decode_part(part: Json, speaker: Kind, calls: dict[str, ToolCall], log: ReadLog) -> list[Message]:
    data = as_object(part.get("data"))
    match part.get("type"):
        case "text":
            return decode_blocks(
                as_text(data.get("text")).strip("\n"), Kind.NOTICE if data.get("hidden") else speaker
            )
        case "reasoning":
            return decode_blocks(as_text(data.get("thinking")), Kind.THINKING)
        case "image_url" | "binary":
            name = as_text(data.get("Path"))
            return [Message(speaker, f"[{name}]" if name else IMAGE)]
        case "tool_call":
            call = ToolCall(
                as_text(data.get("id")), as_text(data.get("name")), parse_field(data.get("input"))
            )
            if call.name == "todos":
                call.todos = todo_list(as_object(call.input).get("todos"))
            calls[call.id] = call
            return [Message(Kind.TOOL, tool=call)]
        case "tool_result":
            return [Message(Kind.RESULT, tool=_result(data, calls))]
        case "shell_command":
            command, output = {"command": data.get("command")}, as_text(data.get("output"))
            return [
                Message(Kind.SHELL, tool=ToolCall("", "bash", command, output, bool(data.get("exit_code"))))
            ]
        case "finish":
            report = "\n".join(filter(None, (as_text(data.get("message")), as_text(data.get("details")))))
            return decode_blocks(report, Kind.ERROR) if data.get("reason") == "error" else []
        case other:
            log.unknown(f"block:{other}")
            return decode_blocks([part])


def _result(data: Json, calls: dict[str, ToolCall]) -> ToolCall:
    output = as_text(data.get("content"))
    result = ToolCall(as_text(data.get("tool_call_id")), output=output, failed=data.get("is_error") is True)
    call = calls.get(result.id, result)
    if call.name == "bash" and _FAILED_COMMAND.search(output):
        result.failed = True
    elif call.name in ("edit", "multiedit", "write") and not result.failed:
        metadata = parse_object(data.get("metadata"))
        result.edits = tuple(_as_made(edit, metadata) for edit in file_edits(call.input))
    return result


def _as_made(asked: FileEdit, metadata: Json) -> FileEdit:
    """A result holds the whole file, which shows also which steps of a `multiedit` failed."""
    before, after = as_text(metadata.get("old_content")), as_text(metadata.get("new_content"))
    if before or after:
        return FileEdit(asked.path, "update" if before else "create", before or None, after)
    if not (patch := hunks_in(metadata.get("diff"))):
        return asked
    if patch.startswith("@@ -0,0 ") and not metadata.get("removals"):
        return replace(asked, action="create")
    return replace(asked, action="update", patch=patch)
