"""Kimi CLI's `sessions/HASH/SESSION/wire.jsonl`, the events that it showed.

Early releases left only what they sent to the model: `SESSION/context.jsonl`, or `SESSION.jsonl`.
"""

import hashlib
import re
from pathlib import Path

from sessionbrowser.model import Kind, Message
from sessionbrowser.repository.clients.kimi.layout import cli_state_file
from sessionbrowser.repository.clients.kimi.tools import (
    count,
    note_effects,
    result,
    result_in_context,
    subagent_id,
)
from sessionbrowser.repository.fields import Json, as_object, as_objects, as_text, as_time
from sessionbrowser.repository.formats.blocks import stamp
from sessionbrowser.repository.formats.chat import decode_answer, decode_call, decode_parts, text_of
from sessionbrowser.repository.formats.lenient_json import parse_field
from sessionbrowser.repository.source import Source
from sessionbrowser.repository.whole import ParsedSession, ReadLog

_BOOKKEEPING = re.compile(
    r"(Approval|Btw|Compaction|Hook|MCP|Notification|Plan|Question|Step|ToolCallRequest|TurnEnd)"
)
_COMMAND = re.compile(r"/[\w:-]+(\s|$)")
_SUMMARY = "<system>Previous context has been compacted"


def parse(root: Path, source: Source, log: ReadLog) -> list[ParsedSession]:
    _, project_hash, name, *below = source.key.split("/")
    id, state = name.removesuffix(".jsonl"), log.side_document(str(cli_state_file(source.path)))
    session = ParsedSession(id, title=as_text(state.get("custom_title")), records_usage=False)
    session.archived = state.get("archived") is True
    if len(below) > 1:
        session.id, session.parent_id, session.relation = subagent_id(below[1], id), id, "subagent"
        session.title, session.agent = as_text(state.get("description")), as_text(state.get("subagent_type"))
    wire = _Wire(session)
    for record in log.records(source.path):
        with log.record():
            if "role" in record:
                session.messages += _from_context(record)
            elif record.get("type") != "metadata":
                wire.take(as_object(record.get("message")), as_time(record.get("timestamp")), log)
    sessions = [session, *(each.session for each in wire.subagents.values())]
    project = _project(root, project_hash, log)
    for each in sessions:
        each.project = project
        note_effects(each.messages, lambda _: id)
    return sessions


def _project(root: Path, project_hash: str, log: ReadLog) -> str | None:
    for folder in as_objects(log.side_document(str(root / "kimi.json")).get("work_dirs")):
        path = as_text(folder.get("path"))
        digest = hashlib.md5(path.encode(errors="replace"), usedforsecurity=False).hexdigest()
        if project_hash.endswith(digest):
            return path
    return None


class _Wire:
    def __init__(self, session: ParsedSession) -> None:
        self.session = session
        self.subagents: dict[str, _Wire] = {}  # Those with no file of their own, by the call that began them.
        self.speaker = Kind.REPLY

    def take(self, event: Json, time: float | None, log: ReadLog) -> None:
        session, payload = self.session, as_object(event.get("payload"))
        messages: list[Message] = []
        match event_type := as_text(event.get("type")):
            case "TurnBegin" | "SteerInput":
                text = text_of(payload.get("user_input"))
                asker = (
                    Kind.TASK if session.parent_id else Kind.COMMAND if _COMMAND.match(text) else Kind.PROMPT
                )
                messages = decode_parts(text, asker)
                # Until a step begins, what follows a command is its own output.
                self.speaker = Kind.NOTICE if asker is Kind.COMMAND else Kind.REPLY
            case "StepBegin":
                self.speaker = Kind.REPLY
            case "ContentPart" | "TextPart" | "ThinkPart":
                messages = decode_parts([payload], self.speaker)
            case "ToolCall":
                messages = [decode_call(payload)]
            case "ToolCallPart":  # The rest of the latest call's arguments.
                calls = (each.tool for each in reversed(session.messages) if each.kind is Kind.TOOL)
                if (call := next(calls, None)) and type(call.input) is not dict:
                    call.input = parse_field(as_text(call.input) + as_text(payload.get("arguments_part")))
            case "ToolResult":
                messages = [_result(payload)]
            case "CompactionEnd":
                messages = [Message(Kind.COMPACTION, "The context was compacted.")]
            case "StatusUpdate":
                count(session, as_object(payload.get("token_usage")), time)
            case "SubagentEvent":
                if call_id := as_text(payload.get("task_tool_call_id")):
                    if call_id not in self.subagents:
                        self.subagents[call_id] = _Wire(_subagent(session, call_id))
                    self.subagents[call_id].take(as_object(payload.get("event")), time, log)
            case _ if not _BOOKKEEPING.match(event_type):
                log.unknown(event_type)
        stamp(messages, "", time)
        session.messages += messages


def _result(payload: Json) -> Message:
    value = as_object(payload.get("return_value") or payload.get("result"))
    output, remark = text_of(value.get("output")), as_text(value.get("message"))
    failed = value.get("is_error")
    return result(payload.get("tool_call_id"), f"{output}{remark}" if failed else output or remark, failed)


def _subagent(parent: ParsedSession, call_id: str) -> ParsedSession:
    child = ParsedSession(subagent_id(call_id, parent.id), parent_id=parent.id, relation="subagent")
    for message in parent.messages:
        if message.kind is Kind.TOOL and message.tool and message.tool.id == call_id:
            message.tool.child_id = child.id
            child.title = as_text(as_object(message.tool.input).get("description"))
    return child


def _from_context(message: Json) -> list[Message]:
    role, text = message.get("role"), text_of(message.get("content"))
    if text.startswith(_SUMMARY):
        return [Message(Kind.COMPACTION, text.partition("</system>")[2].strip())]
    if role == "user":
        return decode_parts(text, Kind.NOTICE if text.startswith("<system") else Kind.PROMPT)
    if role == "assistant":
        return decode_answer(message)
    return [result_in_context(message)] if role == "tool" else []
