"""Vibe 2's `messages.jsonl` with its `meta.json`, and Vibe 1's one document with both."""

import re
from datetime import datetime
from pathlib import Path

from sessionbrowser.model import FileEdit, Kind, Message, Replacement, Request, ToolCall
from sessionbrowser.model.usage import UNATTRIBUTED
from sessionbrowser.repository.fields import Json, as_cost, as_count, as_object, as_objects, as_text, as_time
from sessionbrowser.repository.formats.blocks import stamp
from sessionbrowser.repository.formats.chat import decode_answer, decode_parts, text_of
from sessionbrowser.repository.formats.tool_input import file_edits, search_replace_blocks, todo_list
from sessionbrowser.repository.formats.totals import growth, has_tokens
from sessionbrowser.repository.whole import ParsedSession, ReadLog

_COMPACTED = "You are continuing a trajectory"
_SUMMARY = re.compile(r"<compaction_summary>(.*)</compaction_summary>", re.DOTALL)
_SHELL = re.compile(r"Manual `!` command.*?Command: `(.*?)`\n\n(.*)", re.DOTALL)
_FAILURES = ("<tool_error>", "<user_cancellation>", "Tool execution not permitted")


def parse(path: Path, log: ReadLog) -> ParsedSession:
    if path.suffix == ".json":
        document = as_object(log.document(str(path)))
        meta, records = as_object(document.get("metadata")), iter(as_objects(document.get("messages")))
    else:
        meta, records = log.side_document(str(path.with_name("meta.json"))), log.records(str(path))
    session = described(meta, path.stem if path.suffix == ".json" else path.parent.name)
    if path.parents[1].name == "agents":
        caller = log.side_document(str(path.parents[2] / "meta.json"))
        session.parent_id = as_text(caller.get("session_id")) or path.parents[2].name
        session.relation, session.title = "subagent", None
    for record in records:
        with log.record():
            messages = _decode(record, Kind.TASK if session.relation else Kind.PROMPT, log)
            stamp(messages, as_text(record.get("message_id")), None)
            session.messages += messages
    # No message has a time, but a session is saved after each.
    for message in session.messages[:1]:
        message.time = session.created
    later = [each for each in session.messages[1:] if each.kind not in (Kind.NOTICE, Kind.RESULT)]
    if later:
        later[-1].time = _local_time(meta.get("end_time"))
    total = _total(meta)
    if not session.relation and (parent := as_text(meta.get("parent_session_id"))):
        is_compacted = any(message.kind is Kind.COMPACTION for message in session.messages[:1])
        session.parent_id, session.relation = parent, "continuation" if is_compacted else "fork"
        if is_compacted and parent[:8].isalnum():  # It counts on from its parent's totals.
            for file in path.parents[1].glob(f"*_{parent[:8]}/meta.json"):
                total = growth(total, _total(log.side_document(str(file))))
    session.records_usage = bool(meta.get("stats"))
    if has_tokens(total):
        session.requests[f"vibe:{session.id}"] = total
    return session


def described(meta: Json, name: str) -> ParsedSession:
    """A session with the facts of its `meta.json`. `name` stands in for a lost id."""
    title = as_text(meta.get("title"))
    return ParsedSession(
        as_text(meta.get("session_id")) or name,
        title=None if title == "Untitled session" or title.startswith(_COMPACTED) else title,
        project=as_text(as_object(meta.get("environment")).get("working_directory")),
        branch=as_text(meta.get("git_branch")),
        agent=as_text(as_object(meta.get("agent_profile")).get("name")),
        created=_local_time(meta.get("start_time")),
        archived=bool(meta.get("archived_at")),
    )


def _local_time(value: object) -> float | None:
    """Vibe 1 names no time zone."""
    return as_time(value) and datetime.fromisoformat(str(value)).timestamp() if type(value) is str else None


def model_name(meta: Json) -> str:
    config = as_object(meta.get("config") or meta.get("agent_config"))
    alias, models = as_text(config.get("active_model")), config.get("models")
    known = as_objects(models) or as_objects([*as_object(models).values()])
    name = config.get("model_name") or next((m.get("name") for m in known if m.get("alias") == alias), alias)
    return as_text(name) or UNATTRIBUTED


def _total(meta: Json) -> Request:
    stats = as_object(meta.get("stats"))
    cached = as_count(stats.get("session_cached_tokens"))
    return Request(
        _local_time(meta.get("start_time")) or 0.0,
        model_name(meta),
        input=max(0, as_count(stats.get("session_prompt_tokens")) - cached),
        output=as_count(stats.get("session_completion_tokens")),
        cache_read=cached,
        cost=as_cost(stats.get("session_cost")) or None,  # 0 where the settings give no price.
    )


def _decode(record: Json, asker: Kind, log: ReadLog) -> list[Message]:
    text = text_of(record.get("content"))
    match record.get("role"):
        case "assistant":
            messages = decode_answer(record)
            for tool in filter(None, (message.tool for message in messages)):
                note_effects(tool)
            return messages
        case "tool":
            result = ToolCall(
                as_text(record.get("tool_call_id")), output=text, failed=text.startswith(_FAILURES)
            )
            return [Message(Kind.RESULT, tool=result)]
        case "user" if record.get("context_boundary") or text.startswith(_COMPACTED):
            summary = _SUMMARY.search(text)
            return [Message(Kind.COMPACTION, summary[1].strip() if summary else text)]
        case "user" if run := _SHELL.match(text):
            failed = "Exit code: 0" not in run[2]
            return [Message(Kind.SHELL, tool=ToolCall("", "bash", {"command": run[1]}, run[2], failed))]
        case "user":
            is_injected = record.get("injected") or text.startswith(("<vibe_", "<user_cancellation>"))
            if asker is Kind.TASK and text.startswith("Scratchpad directory:"):
                text = text.partition("\n\n")[2]
            return decode_parts(text, Kind.NOTICE if is_injected else asker)
        case role if role != "system":
            log.unknown(role)
    return []


def note_effects(call: ToolCall) -> None:
    fields = as_object(call.input)
    if call.name == "search_replace" and type(fields.get("content")) is str:
        blocks = (block for _, block in search_replace_blocks(fields["content"].split("\n")))
        # Vibe looks for a block's text anywhere, not only as whole lines.
        replacements = tuple(
            Replacement(each.old.removesuffix("\n"), each.new.removesuffix("\n")) for each in blocks
        )
        path = as_text(fields.get("file_path"))
        call.edits = (FileEdit(path, "update", replacements=replacements),) if path else ()
    elif call.name in ("search_replace", "edit", "write_file"):
        call.edits = file_edits(fields)
    elif call.name == "todo":
        call.todos = todo_list(fields.get("todos"))
