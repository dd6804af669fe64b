"""Cursor's agent transcripts, and the CLI's own copy of a chat. Both hold what the model was sent.

A transcript has no tool results or usage, and only its prompts may have a time.
"""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta, timezone
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Any

from sessionbrowser.model import Kind, Message, ToolCall
from sessionbrowser.repository.clients.cursor.tools import edits_of, follow_todos, path_in
from sessionbrowser.repository.fields import Json, as_object, as_objects, as_text, as_time
from sessionbrowser.repository.formats import sqlite
from sessionbrowser.repository.formats.blocks import decode_blocks, output_text, unknown_block_type
from sessionbrowser.repository.formats.documents import read_text
from sessionbrowser.repository.formats.lenient_json import parse_field, parse_object
from sessionbrowser.repository.whole import ParsedSession, ReadLog

_QUERY = re.compile(r"<user_query>(.*)</user_query>", re.DOTALL)
_CONTEXT = re.compile(r"\s*<([a-z]+_[a-z_]+|timestamp|rules)>.*?</\1>\s*", re.DOTALL)
_TIMESTAMP = re.compile(r"<timestamp>\w+, (.+?) \(UTC(?:([+-])(\d+)(?::(\d+))?)?\)</timestamp>")
_WORKSPACE = re.compile(r"^Workspace Path: (.+)", re.MULTILINE)
_SUMMARY = "[Previous conversation summary]"
_FAILED = re.compile(r"Error\b|Rejected\b|Exit code: -?[1-9]")
_FOLLOW_UPS = ("Briefly inform the user about the task result", "Perform any necessary follow-up actions")
_SPEAKER = re.compile(r"^(user|assistant|A):[ \t]*$", re.MULTILINE)
_TAGGED_SPEAKER = re.compile(r"^(user(?=:\n[<\[])|assistant|A):$", re.MULTILINE)
_MARK = re.compile(r"^\[(Thinking|Tool call|Tool result)\] ?", re.MULTILINE)
_INDENTED = re.compile(r".*(?:\n(?:[ \t].*|$))*", re.MULTILINE)
# Nothing marks where a reply follows thinking. But a model leaves a blank line between its own paragraphs.
_END_OF_THINKING = re.compile(r"(?<=[.!?])\n(?=[^\W\d_]|#|\*\*)")
_THOUGHT = re.compile(r"<think>(.*?)</think>", re.DOTALL)
_ARGUMENT = re.compile(r"  (\w+)(?:: ?|=)")
# A file's text can look like arguments too.
_EDIT_ARGUMENT = re.compile(r"  ((?:file_)?path|contents|old_string|new_string|replace_all)(?:: ?|=)")
_TEXT_TOOLS = ("Write", "StrReplace", "write", "search_replace")


def read_transcript(path: str, log: ReadLog) -> ParsedSession:
    file = Path(path)
    session = ParsedSession(file.stem, records_usage=False, precedence=0 if file.suffix == ".jsonl" else -1)
    if file.parent.name == "subagents":
        session.parent_id, session.relation = file.parents[1].name, "subagent"
    for record in log.records(path) if file.suffix == ".jsonl" else _text_records(path, log):
        with log.record():
            if "role" in record:
                _take(session, record["role"], as_object(record.get("message")).get("content"), log)
            elif record.get("type") not in ("turn_ended", "metadata", "error"):
                log.unknown(record.get("type"))
            elif error := as_text(record.get("error")):
                time = session.messages[-1].time if session.messages else None
                session.messages.append(Message(Kind.ERROR, error, time=time))
    follow_todos(session.messages)
    calls = [message.tool for message in session.messages if message.tool]
    for call in calls:
        call.output = call.output or ""  # Whether it worked is not recorded, so its edits are taken as made.
    folder = next(parent for parent in file.parents if parent.name == "agent-transcripts").parent
    trusted = as_text(log.side_document(str(folder / ".workspace-trusted")).get("workspacePath"))
    session.project = session.project or trusted or _folder_named(folder.name, calls)
    return session


def read_cli_chat(path: str, log: ReadLog) -> ParsedSession:
    """Its messages are the blobs that are JSON. The others only link them."""
    with sqlite.reading(path) as database:
        metas = database.execute("SELECT CAST(value AS TEXT) FROM meta WHERE key = '0'").fetchall()
        query = "SELECT CAST(data AS TEXT) FROM blobs WHERE hex(substr(data, 1, 1)) = '7B' ORDER BY rowid"
        blobs = database.execute(query).fetchall()
    about = log.side_document(str(Path(path).with_name("meta.json")))
    for (meta,) in metas:
        with suppress(ValueError):
            meta = bytes.fromhex(as_text(meta)).decode()
        about |= parse_object(meta)
    session = ParsedSession(Path(path).parent.name, records_usage=False, precedence=1)
    name = as_text(about.get("name") or about.get("title"))
    session.title, session.created = None if name == "New Agent" else name, as_time(about.get("createdAt"))
    session.project = as_text(about.get("cwd"))
    if parent := as_text(as_object(about.get("subagentInfo")).get("parentAgentId")):
        session.parent_id, session.relation = parent, "subagent"
    for (blob,) in blobs:
        with log.record():
            message = parse_object(blob)
            _take(session, message.get("role"), _as_blocks(message.get("content")), log)
    follow_todos(session.messages)
    if session.messages:
        session.messages[-1].time = as_time(about.get("updatedAtMs")) or session.messages[-1].time
    return session


def _as_blocks(content: Any) -> Any:
    """From the parts of the AI SDK to the blocks that a transcript has."""
    if type(content) is not list:
        return content
    blocks: list[Json] = []
    for part in as_objects(content):
        id, kind = part.get("toolCallId"), part.get("type")
        if kind == "tool-call":
            blocks.append(
                {"type": "tool_use", "id": id, "name": part.get("toolName"), "input": part.get("args")}
            )
        elif kind == "tool-result":
            output = output_text(part.get("result"))
            failed = bool(_FAILED.match(output))
            blocks.append({"type": "tool_result", "tool_use_id": id, "content": output, "is_error": failed})
        elif kind == "reasoning":
            blocks.append({"type": "thinking", "thinking": part.get("text")})
        elif kind != "redacted-reasoning":
            blocks.append(part)
    return blocks


def _take(session: ParsedSession, role: Any, content: Any, log: ReadLog) -> None:
    if role not in ("user", "assistant", "tool"):
        return
    time = session.messages[-1].time if session.messages else None
    messages = decode_blocks(content)
    if role == "user" and (said := "\n".join(m.text for m in messages if m.kind is Kind.REPLY)):
        context = _QUERY.sub("", said)
        time = _time_in(context) or time
        if workspace := _WORKSPACE.search(context):
            session.project = session.project or workspace[1].strip()
        messages = [_asked(said, session), *(m for m in messages if m.kind is not Kind.REPLY)]
    for message in messages:
        message.time = time
        if message.kind is Kind.REPLY:  # The mark stands where thinking was taken out.
            message.text = message.text.removesuffix("[REDACTED]").strip()
        elif message.kind is Kind.UNKNOWN:
            log.unknown(unknown_block_type(message))
        elif message.tool and message.kind is Kind.TOOL:
            message.tool.id = message.tool.id or f"{session.id}:{len(session.messages)}"
            message.tool.edits = edits_of(message.tool)
        if message.text or message.tool:
            session.messages.append(message)


def _asked(text: str, session: ParsedSession) -> Message:
    if text.startswith(_SUMMARY):
        return Message(Kind.COMPACTION, text)
    query = _QUERY.search(text)
    typed = query[1].strip() if query else _CONTEXT.sub("", text).strip()
    if not typed or typed.startswith(_FOLLOW_UPS):
        return Message(Kind.NOTICE, text)
    return Message(Kind.TASK if session.relation == "subagent" else Kind.PROMPT, typed)


def _time_in(text: str) -> float | None:
    """From `Tuesday, Oct 27, 2026, 2:50 PM (UTC-4)`."""
    if found := _TIMESTAMP.search(text):
        with suppress(ValueError, OverflowError):
            offset = timedelta(hours=int(found[3] or 0), minutes=int(found[4] or 0))
            zone = timezone(-offset if found[2] == "-" else offset)
            moment = datetime.strptime(found[1], "%b %d, %Y, %I:%M %p").replace(tzinfo=zone)
            return as_time(moment.timestamp())
    return None


def _text_records(path: str, log: ReadLog) -> Iterator[Json]:
    """The older, plain form, as records of the newer."""
    text = read_text(path)
    before, *turns = (_TAGGED_SPEAKER if "<user_query>" in text else _SPEAKER).split(text)
    if before.strip() and not turns:
        log.problem("is not a transcript")
    for speaker, said in zip(turns[::2], turns[1::2], strict=True):
        role = "user" if speaker == "user" else "assistant"
        yield {"role": role, "message": {"content": said if role == "user" else list(_text_blocks(said))}}


def _text_blocks(said: str) -> Iterator[Json]:
    first, *rest = _MARK.split(said)
    for number, text in enumerate(_THOUGHT.split(first)):
        yield {"type": "thinking", "thinking": text.strip()} if number % 2 else {"type": "text", "text": text}
    calls_a_tool = "Tool call" in rest[::2]
    for mark, text in zip(rest[::2], rest[1::2], strict=True):
        if mark == "Tool call":
            name, _, arguments = text.partition("\n")
            yield {"type": "tool_use", "name": name.strip(), "input": _arguments(name.strip(), arguments)}
            continue
        own = found[0] if (found := _INDENTED.match(text)) else ""
        if mark == "Thinking":
            if end := _END_OF_THINKING.search(text):
                own = text[: end.start()]
            elif calls_a_tool:  # Otherwise the rest holds the answer, which must stay in view.
                own = text
            yield {"type": "thinking", "thinking": own.strip()}
        yield {"type": "text", "text": text[len(own) :]}


def _arguments(tool: str, text: str) -> Any:
    """A value's later lines are not indented, so it runs to the next name."""
    found: Json = {}
    name = ""
    for line in text.rstrip("\n").split("\n"):
        start = (_EDIT_ARGUMENT if tool in _TEXT_TOOLS else _ARGUMENT).match(line)
        if start and start[1] not in found:
            name = start[1]
            found[name] = line[start.end() :]
        elif name:
            found[name] += f"\n{line}"
    is_raw = not found or text.lstrip().startswith(("{", "*** Begin Patch"))
    return parse_field(text.strip()) if is_raw else found


def _folder_named(name: str, calls: list[ToolCall]) -> str | None:
    """The project that Cursor's folder is named for. It writes a dash for all but letters and digits."""
    wanted = _slug(name)
    for call in calls:
        fields = as_object(call.input)
        path = path_in(call) or as_text(fields.get("target_directory") or fields.get("working_directory"))
        named = PureWindowsPath(path) if path[1:2] == ":" else PurePosixPath(path)
        for folder in (named, *named.parents) if named.is_absolute() else ():
            if _slug(str(folder)) == wanted:
                return str(folder)
    if os.name == "nt":
        return _find_folder(f"{name[:1].upper()}:\\", wanted)
    return _find_folder("/", wanted)


def _find_folder(folder: str, wanted: str) -> str | None:
    """Go down only into the folders whose names fit."""
    if _slug(folder) == wanted:
        return folder
    with suppress(OSError):
        for name in filter(_slug, sorted(os.listdir(folder))):
            path = os.path.join(folder, name)
            fits = f"{wanted}-".startswith(f"{_slug(path)}-") and os.path.isdir(path)
            if fits and (found := _find_folder(path, wanted)):
                return found
    return None


def _slug(path: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", path.lower()).strip("-")
