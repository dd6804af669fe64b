"""A Droid session's records, and the settings file beside them."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from sessionbrowser.model import Kind, Message, Request, ToolCall
from sessionbrowser.model.usage import UNATTRIBUTED
from sessionbrowser.repository.clients.droid.layout import settings_file
from sessionbrowser.repository.fields import Json, as_count, as_object, as_text, as_time
from sessionbrowser.repository.formats.apply_patch import parse_apply_patch
from sessionbrowser.repository.formats.blocks import decode_blocks, join_prompts, stamp, unknown_block_type
from sessionbrowser.repository.formats.lenient_json import parse_field, parse_object
from sessionbrowser.repository.formats.tool_input import file_edits, todo_list
from sessionbrowser.repository.formats.totals import growth, has_tokens
from sessionbrowser.repository.whole import ParsedSession, ReadLog

_BOOKKEEPING = ("todo_state", "agent_turn_outcome", "session_end")
_INJECTED = re.compile(r"\s*<(system-reminder|system-notification)>.*?(?:</\1>|\Z)", re.DOTALL)
_INTERRUPTIONS = ("Request cancelled by user", "Request interrupted by user")
_FOLDER_IN_REMINDER = re.compile(r"^(?:% pwd\n|Current folder: )(.+)", re.MULTILINE)
_CHILD = re.compile(r"^session_id: (\S+)", re.MULTILINE)


def parse(path: str, log: ReadLog) -> Iterator[ParsedSession]:
    session, header = ParsedSession(Path(path).stem), Json()
    by_record: dict[object, list[Message]] = {}
    for record in log.records(path):
        with log.record():
            if record.get("type") == "session_start":
                header = record
            elif messages := _decode(record, log):
                stamp(messages, as_text(record.get("id")), as_time(record.get("timestamp")))
                by_record[as_text(record.get("id")) or log.line] = messages
    session.messages = [message for messages in by_record.values() for message in messages]
    _take_header(session, header)
    _take_settings(session, path, log)
    yield session


def _take_header(session: ParsedSession, header: Json) -> None:
    messages = session.messages
    session.id = as_text(header.get("id")) or session.id
    title = as_text(header.get("sessionTitle") or header.get("title"))
    session.title = None if title == "New Session" or _INJECTED.match(title) else title
    # Early releases name the folder only to the model.
    told = (_FOLDER_IN_REMINDER.search(each.text) for each in messages if each.kind is Kind.NOTICE)
    session.project = as_text(header.get("cwd")) or next((found[1].strip() for found in told if found), None)
    if caller := as_text(header.get("callingSessionId")):
        session.parent_id, session.relation = caller, "subagent"
        for message in messages:
            if message.kind is Kind.PROMPT:
                message.kind = Kind.TASK
    elif parent := as_text(header.get("parent")):
        cut = as_text(header.get("forkedAtMessageId"))
        is_compacted = not cut and any(message.kind is Kind.COMPACTION for message in messages[:1])
        session.parent_id, session.relation = parent, "continuation" if is_compacted else "fork"
        ids = [message.id.partition(".")[0] for message in messages]
        if cut and cut in ids:
            session.created = next((each.time for each in messages[ids.index(cut) + ids.count(cut) :]), None)


def _take_settings(session: ParsedSession, path: str, log: ReadLog) -> None:
    settings = log.side_document(settings_file(path))
    session.archived = bool(settings.get("archivedAt"))
    session.records_usage = bool(as_object(settings.get("tokenUsage")))
    models = {each.model for each in session.messages if each.model} or {as_text(settings.get("model"))}
    model = models.pop() if len(models) == 1 else ""
    time = session.created or next((message.time for message in session.messages if message.time), 0.0)
    total = _total(settings, time, model or UNATTRIBUTED)
    if session.relation == "continuation":  # Compacting starts a new session with the old one's totals.
        parent = os.path.join(os.path.dirname(path), os.path.basename(f"{session.parent_id}.jsonl"))
        total = growth(total, _total(log.side_document(settings_file(parent)), time, ""))
    if has_tokens(total):
        session.requests[f"droid:{session.id}"] = total
    for message in session.messages:
        if message.kind is Kind.REPLY:
            message.model = message.model or model or None


def _total(settings: Json, time: float, model: str) -> Request:
    usage = as_object(settings.get("tokenUsage"))
    output = as_count(usage.get("outputTokens"))
    reasoning = min(output, as_count(usage.get("thinkingTokens")))
    return Request(
        time,
        model,
        input=as_count(usage.get("inputTokens")),
        output=output - reasoning,
        reasoning=reasoning,
        cache_read=as_count(usage.get("cacheReadTokens")),
        cache_write=as_count(usage.get("cacheCreationTokens")),
    )


def _decode(record: Json, log: ReadLog) -> list[Message]:
    record_type, body = record.get("type"), as_object(record.get("message"))
    if record_type == "compaction_state":
        return [Message(Kind.COMPACTION, as_text(record.get("summaryText")))]
    if record_type != "message":
        if record_type not in _BOOKKEEPING:
            log.unknown(record_type)
        return []
    if body.get("role") == "assistant":
        messages = decode_blocks(body.get("content"))
        for message in messages:
            message.model = as_text(body.get("modelId")) or None
    else:
        is_typed = body.get("role") == "user" and body.get("visibility") not in ("llm_only", "user_only")
        blocks = decode_blocks(body.get("content"), Kind.PROMPT if is_typed else Kind.NOTICE)
        messages = join_prompts([part for block in blocks for part in _sort_out(block)])
    for message in messages:
        if message.tool:
            _note_effects(message.tool)
        elif message.kind is Kind.UNKNOWN:
            log.unknown(unknown_block_type(message))
    return messages


def _sort_out(block: Message) -> Iterator[Message]:
    """Tell what Droid wrote in the user's name from what was typed."""
    text = block.text
    if text.startswith('{"type":"bash_result"') and (run := parse_object(text)):
        command = {"command": run.get("command")}
        output = as_text(run.get("stdout")) + as_text(run.get("stderr"))
        yield Message(Kind.SHELL, tool=ToolCall("", "Execute", command, output, bool(run.get("exitCode"))))
    elif block.kind is not Kind.PROMPT:
        yield block
    else:
        start = 0
        while found := _INJECTED.match(text, start):
            yield Message(Kind.NOTICE, found[0].strip())
            start = found.end()
        if typed := text[start:].strip():
            yield Message(Kind.NOTICE if typed in _INTERRUPTIONS else Kind.PROMPT, typed)


def _note_effects(tool: ToolCall) -> None:
    fields = as_object(tool.input)
    if tool.name in ("Create", "Edit", "MultiEdit"):
        tool.edits = file_edits(fields)
    elif tool.name == "ApplyPatch":
        tool.edits = parse_apply_patch(as_text(fields.get("input") or fields.get("patch") or tool.input))
    elif tool.name == "TodoWrite":
        tool.todos = todo_list(parse_field(fields.get("todos")))
    elif tool.output:
        # Early releases have no `is_error`.
        tool.failed = tool.failed or tool.output.startswith(("Error: ", '{"success":false'))
        if child := _CHILD.search(tool.output, 0, 300):
            tool.child_id = child[1]
