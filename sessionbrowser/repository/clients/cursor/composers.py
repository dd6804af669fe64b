"""The editor's chats, which it calls composers. Each message is a row of its own, a bubble.

The same database holds the person's login, so only these keys are ever asked for.
"""

import sqlite3
from pathlib import Path
from typing import Any

from sessionbrowser.model import FileEdit, Kind, Message, Request, ToolCall
from sessionbrowser.model.usage import UNATTRIBUTED
from sessionbrowser.repository.clients.cursor.tools import edits_of, follow_todos, path_in
from sessionbrowser.repository.clients.shared.editors import path_of, stored_item, workspace_folder
from sessionbrowser.repository.fields import Json, as_count, as_object, as_objects, as_text, as_time
from sessionbrowser.repository.formats import sqlite
from sessionbrowser.repository.formats.blocks import stamp
from sessionbrowser.repository.formats.documents import optional_object
from sessionbrowser.repository.formats.lenient_json import parse_field, parse_object
from sessionbrowser.repository.formats.tool_input import todo_list
from sessionbrowser.repository.source import matching
from sessionbrowser.repository.whole import ParsedSession, ReadLog

_PERSON = 1  # A bubble's type.


def read_composer(path: str, id: str, log: ReadLog) -> ParsedSession:
    session = ParsedSession(id, precedence=2)
    with sqlite.reading(path) as database:
        chat = as_object(_value(database, f"composerData:{id}", log))
        session.title, session.created = as_text(chat.get("name")), as_time(chat.get("createdAt"))
        session.project = path_of(as_object(chat.get("workspaceIdentifier")).get("uri"))
        session.archived = chat.get("isArchived") is True
        session.branch = as_text(chat.get("createdOnBranch"))
        session.todos = list(todo_list(chat.get("todos")) or ()) or None
        if parent := as_text(as_object(chat.get("subagentInfo")).get("parentComposerId")):
            session.parent_id, session.relation = parent, "subagent"
            session.agent = as_text(chat["subagentInfo"].get("subagentTypeName"))
        model, time = as_text(as_object(chat.get("modelConfig")).get("modelName")), session.created
        for bubble in as_objects(chat.get("conversation")) or _bubbles(database, id, chat, log):
            with log.record():
                model = as_text(as_object(bubble.get("modelInfo")).get("modelName")) or model
                sent = as_object(bubble.get("timingInfo")).get("clientRpcSendTime")
                time = as_time(bubble.get("createdAt") or bubble.get("timestamp") or sent) or time
                _take(session, bubble, time, None if model in ("", "default") else model, database)
    if session.messages and time == session.created:  # Early bubbles have no times.
        session.messages[-1].time = as_time(chat.get("lastUpdatedAt")) or time
    follow_todos(session.messages)
    session.records_usage = bool(session.requests)
    return session


def _text(database: sqlite3.Connection, key: str) -> str | None:
    row = database.execute("SELECT CAST(value AS TEXT) FROM cursorDiskKV WHERE key = ?", (key,)).fetchone()
    return row[0] if row else None


def _value(database: sqlite3.Connection, key: str, log: ReadLog) -> Any:
    value = parse_field(_text(database, key))
    if value is not None and type(value) is not dict:
        log.problem(f"a {key.partition(':')[0]} row is not a JSON object")
    return value


def _bubbles(database: sqlite3.Connection, id: str, chat: Json, log: ReadLog) -> list[Json]:
    """In the chat's order, which leaves out those that were undone."""
    if headers := as_objects(chat.get("fullConversationHeadersOnly")):
        keys = [f"bubbleId:{id}:{as_text(header.get('bubbleId'))}" for header in headers]
    else:
        query = "SELECT key FROM cursorDiskKV WHERE key > ? AND key < ? ORDER BY rowid"
        keys = [key for (key,) in database.execute(query, (f"bubbleId:{id}:", f"bubbleId:{id};"))]
    return as_objects([_value(database, key, log) for key in keys])


def _take(
    session: ParsedSession, bubble: Json, time: float | None, model: str | None, database: sqlite3.Connection
) -> None:
    id, text = as_text(bubble.get("bubbleId")), as_text(bubble.get("text") or bubble.get("rawText"))
    folders = bubble.get("workspaceUris") or [bubble.get("workspaceProjectDir")]
    if not session.project and (folder := path_of(folders[0])):
        session.project = folder
    if bubble.get("type") == _PERSON:
        typed = Kind.TASK if session.relation == "subagent" else Kind.PROMPT
        messages = [Message(Kind.NOTICE if bubble.get("isSimulatedMsg") else typed, text)]
    else:
        thinking = as_text(as_object(bubble.get("thinking")).get("text"))
        messages = [Message(Kind.THINKING, thinking, model=model), Message(Kind.REPLY, text, model=model)]
    messages = [message for message in messages if message.text.strip()]
    if as_text((tool := as_object(bubble.get("toolFormerData"))).get("name")):
        messages.append(Message(Kind.TOOL, tool=_call(tool, database)))
    stamp(messages, id, time)
    session.messages += messages
    sent, output = (
        as_count(as_object(bubble.get("tokenCount")).get(f"{kind}Tokens")) for kind in ("input", "output")
    )
    if sent or output:
        session.requests[f"cursor:{id}"] = Request(time or 0.0, model or UNATTRIBUTED, sent, output)


def _call(tool: Json, database: sqlite3.Connection) -> ToolCall:
    given = parse_field(tool.get("rawArgs")) or parse_field(tool.get("params"))
    call = ToolCall(as_text(tool.get("toolCallId")), tool["name"], given)
    result, status = parse_object(tool.get("result")), tool.get("status")
    is_refused = tool.get("userDecision") == "rejected" or result.get("rejected") or result.get("applyFailed")
    exit_code = result.get("exitCode") or result.get("exitCodeV2")
    call.failed = bool(status in ("error", "cancelled") or is_refused or exit_code)
    call.ran = not is_refused
    call.child_id = as_text(as_object(tool.get("additionalData")).get("subagentComposerId")) or None
    call.edits = edits_of(call)
    if call.edits and (made := _made(path_in(call), result, database)):
        call.edits, result = (made,), {"output": ""}
    if status not in ("loading", "running"):
        said = next((result[name] for name in ("output", "contents") if name in result), tool.get("result"))
        call.output = as_text(said) or as_text(tool.get("error"))
    return call


def _made(path: str, result: Json, database: sqlite3.Connection) -> FileEdit | None:
    """Later releases record both texts whole, and earlier ones the changed lines."""
    keys = [as_text(result.get(f"{side}ContentId")) for side in ("before", "after")]
    before, after = (_text(database, key) if key.startswith("composer.content.") else None for key in keys)
    if path and after is not None:
        return FileEdit(path, "update", before, after) if before else FileEdit(path, "write", after=after)
    chunks = as_objects(as_object(result.get("diff")).get("chunks"))
    if path and chunks:
        return FileEdit(path, "update", patch="".join(map(_hunk, chunks)), exact=False)
    return None


def _hunk(chunk: Json) -> str:
    """Cursor puts a space between a line and its sign."""
    lines = [line[:1] + line[2:] or " " for line in as_text(chunk.get("diffString")).split("\n")]
    old, new = (sum(line[0] != other for line in lines) for other in "+-")
    head = f"@@ -{as_count(chunk.get('oldStart'))},{old} +{as_count(chunk.get('newStart'))},{new} @@"
    return "\n".join([head, *lines, ""])


def folders_by_composer(root: Path) -> dict[str, str]:
    """Older chats are tied to their folder only by a list in that workspace's own database."""
    folders: dict[str, str] = {}
    for file in matching(root, "workspaceStorage/*/state.vscdb", []):
        if folder := workspace_folder(optional_object(Path(file.path).with_name("workspace.json"))):
            chats = as_objects(stored_item(file.path, "composer.composerData").get("allComposers"))
            folders |= {as_text(chat.get("composerId")): folder for chat in chats}
    return folders
