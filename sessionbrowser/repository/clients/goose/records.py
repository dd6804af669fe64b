"""A Goose session, from its rows or its file."""

import os
import re
import sqlite3
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sessionbrowser.model import FileEdit, Kind, Message, Request, ToolCall
from sessionbrowser.model.usage import UNATTRIBUTED
from sessionbrowser.repository.fields import Json, as_cost, as_count, as_object, as_objects, as_text, as_time
from sessionbrowser.repository.formats.blocks import decode_blocks, join_prompts, output_text, stamp
from sessionbrowser.repository.formats.lenient_json import parse_field, parse_object
from sessionbrowser.repository.formats.sqlite import columns, first_row, reading, rows
from sessionbrowser.repository.formats.tool_input import file_edits, insertion, todo_list
from sessionbrowser.repository.formats.totals import has_tokens
from sessionbrowser.repository.source import Source
from sessionbrowser.repository.whole import ParsedSession, ReadLog

# A fork names no parent, but keeps the ids of the messages that it copied.
_FORKED_FROM = """
    SELECT earlier.id FROM messages AS own
    JOIN messages AS same USING (message_id, created_timestamp)
    JOIN sessions AS earlier ON earlier.id = same.session_id
    WHERE own.session_id = ?1 AND earlier.rowid < (SELECT rowid FROM sessions WHERE id = ?1)
    GROUP BY earlier.id ORDER BY count(*) DESC, earlier.rowid LIMIT 1
"""
# Before `parent_session_id`, only the result of the parent's call named a subagent.
_CALLED_BY = """
    SELECT session_id FROM messages
    WHERE session_id IN (SELECT id FROM sessions WHERE ?2 BETWEEN created_at AND updated_at)
    AND instr(content_json, '"subagent_session_id":"' || ?1 || '"') LIMIT 1
"""
_COUNTS = ("input_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens")
_DEFAULT_NAME = re.compile(r"CLI Session|New Chat|New session( \d+)?|Delegated task|ACP Session")
_COMMAND = re.compile(r"/[\w:-]+(\s|$)")
_SUBAGENT_HEADER = re.compile(r"\ASubagent ID: \S+\s+")
_AFTER_SUMMARY = "The previous message contains a summary"
_SILENT_BLOCKS = ("redactedThinking", "toolConfirmationRequest", "actionRequired")
_NOTICE_BLOCKS = ("systemNotification", "summarizationRequested", "conversationCompacted")
_PATCHED_FILE = re.compile(r"^--- .*\n\+\+\+ (?:b/)?([^\t\n]+).*\n", re.MULTILINE)


def parse(source: Source, names: dict[str, str], log: ReadLog) -> Iterator[ParsedSession]:
    """`names` holds the ids that are listed under another."""
    if source.details is None:
        records = list(log.records(source.path))
        facts = next((record for record in records if "role" not in record), {})
        yield _session(Path(source.path).stem, facts, [r for r in records if "role" in r], [], log)
        return
    id = source.details
    with reading(source.path) as database:
        facts = first_row(database, "SELECT * FROM sessions WHERE id = ?", id)
        stored = rows(database, "SELECT * FROM messages WHERE session_id = ? ORDER BY id", id)
        has_ledger = columns(database, "usage_ledger")
        ledger = rows(database, "SELECT * FROM usage_ledger WHERE session_id = ?", id) if has_ledger else []
        parent_id, relation = _parent(database, facts, stored)
    session = _session(names.get(id, id), facts, [_as_record(row, log) for row in stored], ledger, log)
    session.parent_id, session.relation = parent_id and names.get(parent_id, parent_id), relation
    for message in session.messages:
        if message.tool and message.tool.child_id in names:
            message.tool.child_id = names[message.tool.child_id]
    session.precedence = 1  # Over the file that it was imported from, which stays.
    session.archived |= relation == "subagent" and not parent_id
    if relation == "fork":
        session.created = as_time(facts.get("created_at"))
    yield session


def _parent(database: sqlite3.Connection, facts: Json, stored: list[Json]) -> tuple[str | None, str | None]:
    id, created = facts.get("id"), facts.get("created_at")
    if facts.get("session_type") == "sub_agent":
        if parent := as_text(facts.get("parent_session_id")):
            return parent, "subagent"
        callers = (str(caller) for (caller,) in database.execute(_CALLED_BY, (id, created)))
        return next(callers, None), "subagent"
    first = stored[0] if stored else {}
    if first.get("message_id") and as_count(first.get("created_timestamp")) < (as_time(created) or 0):
        for (parent,) in database.execute(_FORKED_FROM, (id,)):
            return str(parent), "fork"
    return None, None


def _as_record(row: Json, log: ReadLog) -> Json:
    """A row of `messages` in the shape of a line of the older files."""
    content = parse_field(row.get("content_json"))
    if type(content) is not list:
        log.problem(f"message {as_count(row.get('id'))} is not a JSON list")
    return {
        "id": row.get("message_id"),
        "role": row.get("role"),
        "created": row.get("created_timestamp"),
        "content": content,
        "metadata": parse_field(row.get("metadata_json")),
    }


def _session(id: str, facts: Json, records: list[Json], ledger: list[Json], log: ReadLog) -> ParsedSession:
    name = as_text(facts.get("name") or facts.get("description"))
    session = ParsedSession(
        id,
        _messages(records, Kind.TASK if facts.get("session_type") == "sub_agent" else Kind.PROMPT, log),
        title=None if _DEFAULT_NAME.fullmatch(name) else name,
        project=as_text(facts.get("working_dir")),
        archived=bool(facts.get("archived_at")) or facts.get("session_type") == "hidden",
        records_usage=bool(ledger) or facts.get("accumulated_input_tokens") is not None,
    )
    started = next((message.time for message in session.messages if message.time), 0.0)
    for row in ledger:
        time = as_time(row.get("created_timestamp")) or started
        session.requests[f"goose:{id}:{time}:{row.get('id')}"] = _request(
            row, time, as_text(row.get("model"))
        )
    rest: Json = {
        count: max(
            0, as_count(facts.get(f"accumulated_{count}")) - sum(as_count(r.get(count)) for r in ledger)
        )
        for count in _COUNTS
    }
    if cost := as_cost(facts.get("accumulated_cost")):
        rest["cost"] = max(0.0, cost - sum(as_cost(row.get("cost")) or 0.0 for row in ledger))
    model = as_text(parse_object(facts.get("model_config_json")).get("model_name"))
    if has_tokens(total := _request(rest, as_time(facts.get("created_at")) or started, model)):
        session.requests[f"goose:{id}:{started}"] = total
    return session


def _request(usage: Json, time: float, model: str) -> Request:
    sent, output, read, written = (as_count(usage.get(count)) for count in _COUNTS)
    fresh, cost = max(0, sent - read - written), as_cost(usage.get("cost")) or None
    return Request(time, model or UNATTRIBUTED, fresh, output, 0, read, written, cost=cost)


def _messages(records: list[Json], asker: Kind, log: ReadLog) -> list[Message]:
    messages: list[Message] = []
    called: set[str] = set()
    early: dict[str, Message] = {}  # Goose can store a result before its call.
    for record in records:
        with log.record():
            for message in _decode(record, messages[-1] if messages else None, asker, log):
                id = message.tool.id if message.tool else ""
                if message.kind is Kind.RESULT and id not in called:
                    early[id] = message
                    continue
                messages.append(message)
                if message.kind is Kind.TOOL:
                    called.add(id)
                    messages += [early.pop(id)] if id in early else []
    return [*messages, *early.values()]


def _decode(record: Json, previous: Message | None, asker: Kind, log: ReadLog) -> list[Message]:
    metadata = as_object(record.get("metadata"))
    is_hidden, is_unsent = metadata.get("userVisible") is False, metadata.get("agentVisible") is False
    is_command_output = is_unsent and previous is not None and previous.kind is Kind.COMMAND
    if record.get("role") == "user":
        speaker = Kind.NOTICE if is_hidden else Kind.PROMPT
    else:
        speaker = Kind.NOTICE if is_hidden or is_command_output else Kind.REPLY
    blocks = as_objects(record.get("content"))
    messages = join_prompts([message for block in blocks for message in _decode_block(block, speaker, log)])
    stamp(messages, as_text(record.get("id")), as_time(record.get("created")))
    for message in messages:
        message.model = as_text(as_object(metadata.get("inference")).get("requestedModel")) or None
        if message.kind is Kind.PROMPT:
            message.kind = Kind.COMMAND if is_unsent and _COMMAND.match(message.text) else asker
            if asker is Kind.TASK:
                message.text = _SUBAGENT_HEADER.sub("", message.text)
        elif is_hidden and previous and previous.kind is Kind.NOTICE and _AFTER_SUMMARY in message.text[:200]:
            previous.kind = Kind.COMPACTION
    return messages


def _decode_block(block: Json, speaker: Kind, log: ReadLog) -> list[Message]:
    block_type, id = block.get("type"), as_text(block.get("id"))
    if block_type in ("toolRequest", "frontendToolRequest"):
        return [Message(Kind.TOOL, tool=_call(id, as_object(as_object(block.get("toolCall")).get("value"))))]
    if block_type == "toolResponse":
        return [Message(Kind.RESULT, tool=_result(id, as_object(block.get("toolResult"))))]
    if block_type in _NOTICE_BLOCKS:
        return decode_blocks(as_text(block.get("msg")), Kind.NOTICE)
    if block_type in ("error", "contextLengthExceeded"):
        return decode_blocks(as_text(block.get("message") or block.get("msg")), Kind.ERROR)
    if block_type == "reasoning":
        return decode_blocks(as_text(block.get("text")), Kind.THINKING)
    if block_type in _SILENT_BLOCKS:
        return []
    if block_type not in ("text", "thinking", "image", "document"):
        log.unknown(f"block:{block_type}")
    return decode_blocks([block], speaker)


def _call(id: str, request: Json) -> ToolCall:
    call = ToolCall(id, as_text(request.get("name")) or "tool", request.get("arguments"))
    name, fields = call.name.removeprefix("developer__"), as_object(call.input)
    if name in ("write", "edit"):
        call.edits = file_edits(fields)
    elif name == "text_editor" and fields.get("command") != "view":
        call.edits = _editor_edits(fields)
    elif name in ("todo__todo_write", "todo__write", "todo_write"):
        call.todos = todo_list(fields.get("content"))
    return call


def _editor_edits(fields: Json) -> tuple[FileEdit, ...]:
    path = as_text(fields.get("path"))
    if path and fields.get("command") == "insert":
        return (insertion(path, as_text(fields.get("new_str"))),)
    _, *patched = _PATCHED_FILE.split(as_text(fields.get("diff")))
    edits = []
    for name, hunks in zip(patched[::2], patched[1::2], strict=True):
        # `path` is the one file, or the folder that the diff's names start from.
        is_the_file = len(patched) == 2 and os.path.basename(name) == os.path.basename(path)
        if name != "/dev/null":
            file = path if is_the_file else os.path.join(path, name)
            edits.append(FileEdit(file, "update", patch=hunks, exact=False))
    return tuple(edits) or file_edits(fields)


def _result(id: str, result: Json) -> ToolCall:
    value: Any = result.get("value")
    details = as_object(value)
    if result.get("status") == "error":
        return ToolCall(id, output=output_text(result.get("error")), failed=True)
    parts = as_objects(details.get("content", value))
    # Older tools say everything twice: once for the model, once for the screen.
    sent = [part for part in parts if as_object(part.get("annotations")).get("audience") != ["user"]]
    texts = (
        as_text(as_object(part.get("resource")).get("text")) or output_text(part) for part in sent or parts
    )
    child = as_text(as_object(details.get("_meta")).get("subagent_session_id"))
    return ToolCall(
        id, output="\n".join(texts), failed=details.get("isError") is True, child_id=child or None
    )
