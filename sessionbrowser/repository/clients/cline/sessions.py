"""A session as the CLI writes it from version 3, and the extension from version 4."""

import re
from pathlib import Path
from typing import Any

from sessionbrowser.model import FileEdit, Kind, Request, ToolCall
from sessionbrowser.model.usage import UNATTRIBUTED
from sessionbrowser.repository.clients.cline.layout import SUFFIX, manifest_of
from sessionbrowser.repository.clients.cline.tasks import typed_in
from sessionbrowser.repository.fields import (
    IMAGE,
    Json,
    as_cost,
    as_count,
    as_object,
    as_objects,
    as_text,
    as_time,
)
from sessionbrowser.repository.formats.apply_patch import parse_apply_patch
from sessionbrowser.repository.formats.blocks import decode_blocks, join_prompts, stamp, unknown_block_type
from sessionbrowser.repository.formats.lenient_json import parse_field
from sessionbrowser.repository.formats.tool_input import file_edits, insertion
from sessionbrowser.repository.whole import ParsedSession, ReadLog

_TAKEN_OVER = "Warning: this is a legacy"
_TYPED = re.compile(r'<user_(input|command)\b(?: slash="([^"]*)")?[^>]*>(.*)</user_\1>', re.DOTALL)
_MODE_NOTICE = re.compile(r"<mode_notice>.*?</mode_notice>", re.DOTALL)
_INJECTED = re.compile(
    r"\s*(\[SYSTEM\]|\[TASK RESUMPTION\]|\[ERROR\]|\[\w+\b.*\] Result:|# task_progress"
    rf"|{_TAKEN_OVER}|<(environment_details|file_content|mode_notice|hook_context)\b)"
)


def read_session(path: str, log: ReadLog) -> ParsedSession:
    document, about = log.document(path), log.side_document(manifest_of(path))
    folder, name = Path(path).parent.name, Path(path).name.removesuffix(SUFFIX)
    metadata, origin = as_object(about.get("metadata")), as_object(as_object(document).get("origin"))
    # It goes on from a task with the same id, if there is one.
    session = ParsedSession(folder, precedence=1, version=as_text(origin.get("version")))
    session.project = as_text(about.get("cwd") or about.get("workspace_root"))
    session.branch = as_text(as_object(metadata.get("git")).get("branch"))
    fork = as_object(metadata.get("fork"))
    if name != folder:
        session.id = as_text(as_object(document).get("sessionId")) or f"{folder}__{name}"
        session.parent_id, session.relation = folder, "subagent"
    else:
        session.title, session.created = as_text(metadata.get("title")), as_time(about.get("started_at"))
        session.parent_id, session.relation = as_text(fork.get("forkedFromSessionId")), "fork"
    records = document.get("messages") if type(document) is dict else document
    if type(records) is not list:
        log.problem("has no list of messages")
    for record in as_objects(records):
        with log.record():
            _take(session, record, as_text(about.get("model")), log)
    session.records_usage = bool(session.requests)
    return session


def take_over(session: ParsedSession, task: ParsedSession) -> None:
    """The session begins with a shortened copy of the task, which has no usage and ends in a warning."""
    marks = [n for n, message in enumerate(session.messages) if message.text.startswith(_TAKEN_OVER)]
    if marks:
        session.messages[: marks[0]] = task.messages
        session.created = task.created
    session.project = session.project or task.project
    session.requests = task.requests | session.requests
    session.records_usage = bool(session.requests)


def _take(session: ParsedSession, record: Json, model: str, log: ReadLog) -> None:
    id, time, content = as_text(record.get("id")), as_time(record.get("ts")), record.get("content")
    model = as_text(as_object(record.get("modelInfo")).get("id")) or model
    is_user = record.get("role") == "user"
    blocks = [_plain(block) for block in as_objects(content)] if type(content) is list else content
    messages = decode_blocks(blocks, Kind.PROMPT if is_user else Kind.REPLY)
    for message in messages:
        if message.kind is Kind.PROMPT:
            message.kind, message.text = _asked(message.text, as_object(record.get("metadata")), session)
        elif message.kind is Kind.UNKNOWN:
            log.unknown(unknown_block_type(message), session.version)
        elif not (tool := message.tool):
            message.model = model or None
        elif message.kind is Kind.TOOL:
            tool.edits = _edits(tool)
    messages = join_prompts(messages)
    stamp(messages, id, time)
    session.messages += messages
    if metrics := as_object(record.get("metrics")):
        kinds = ("input", "output", "cacheRead", "cacheWrite")
        sent, output, read, written = (as_count(metrics.get(f"{kind}Tokens")) for kind in kinds)
        fresh = sent - read - written if sent >= read + written else sent
        request = Request(time or 0.0, model or UNATTRIBUTED, fresh, output, 0, read, written)
        key = f"cline:{id or session.id}:{time or len(session.requests)}"
        session.requests[key] = request._replace(cost=as_cost(metrics.get("cost")) or None)


def _asked(text: str, metadata: Json, session: ParsedSession) -> tuple[Kind, str]:
    if as_text(metadata.get("kind")).startswith("compaction"):
        return Kind.COMPACTION, text
    if metadata.get("userRunSpan") == 0 or metadata.get("displayRole") in ("system", "status"):
        return Kind.NOTICE, text
    kind = Kind.TASK if session.relation == "subagent" else Kind.PROMPT
    if found := _TYPED.search(text):
        typed = _MODE_NOTICE.sub("", found[3]).strip()
        if found[2]:
            return Kind.COMMAND, f"/{found[2]} {typed}".strip()
        return (Kind.NOTICE if _INJECTED.match(typed) else kind), typed
    if typed := typed_in(text):
        return kind, typed
    return (Kind.NOTICE if _INJECTED.match(text) else kind), text


def _plain(block: Json) -> Json:
    """Its own tools report in objects, one for each file or command."""
    if block.get("type") == "file":
        return {"type": "text", "text": f'<file_content path="{as_text(block.get("path"))}">'}
    if block.get("type") != "tool_result":
        return block
    content = parse_field(block.get("content"))
    reports = as_objects(content if type(content) is list else [content])
    if not any("success" in report or "finishReason" in report for report in reports):
        is_refused = [list(report) for report in reports] == [["error"]]
        return block | {"is_error": True} if is_refused else block
    texts = [_text(report.get("result") or report.get("error") or report.get("text")) for report in reports]
    failed = block.get("is_error") is True or any(report.get("success") is False for report in reports)
    return block | {"content": "\n".join(texts), "is_error": failed}


def _text(result: Any) -> str:
    return "\n".join(as_text(part.get("text")) or IMAGE for part in as_objects(result)) or as_text(result)


def _edits(call: ToolCall) -> tuple[FileEdit, ...]:
    fields = as_object(call.input)
    path, new = as_text(fields.get("path")), as_text(fields.get("new_text"))
    if call.name == "apply_patch":
        return parse_apply_patch(call.input_text())
    if call.name != "editor" or not path:
        return ()
    if fields.get("insert_line") is not None:
        return (insertion(path, new),)
    return file_edits(fields) if fields.get("old_text") else (FileEdit(path, "create", after=new),)
