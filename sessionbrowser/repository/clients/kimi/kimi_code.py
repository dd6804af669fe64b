"""Kimi Code's `sessions/PROJECT/SESSION/agents/AGENT/wire.jsonl`: a log of changes to an agent's context."""

import html
import re
from pathlib import Path

from sessionbrowser.model import Kind, Message, ToolCall
from sessionbrowser.model.message import OPENERS
from sessionbrowser.repository.clients.kimi.layout import code_state_file
from sessionbrowser.repository.clients.kimi.tools import (
    count,
    note_effects,
    result,
    result_in_context,
    subagent_id,
)
from sessionbrowser.repository.fields import Json, as_count, as_object, as_text, as_time
from sessionbrowser.repository.formats.blocks import stamp
from sessionbrowser.repository.formats.chat import decode_answer, decode_parts, text_of
from sessionbrowser.repository.whole import ParsedSession, ReadLog

# The families of records that show nothing, or repeat what the context's own records say.
_BOOKKEEPING = re.compile(
    r"(agent|config|context|cron|file_history|forked|full_compaction|goal|hook|interaction|llm|mcp|metadata"
    r"|micro_compaction|permission|plan|plan_mode|plugin|plugin_command|profile|prompt|runtime|session|shell"
    r"|skill|subagent|swarm_mode|task|token_counting|tools?|tower|tower_mode|turn)(\.|$)"
)
_GIT_CONTEXT = re.compile(r"\A<git-context\b.*?</git-context>\s*", re.DOTALL)  # Before a subagent's task.
_SHELL_TAG = re.compile(r"</?bash-(?:input|stdout|stderr)>")


def parse(path: str, log: ReadLog) -> ParsedSession:
    state = log.side_document(str(code_state_file(path)))
    id, agent = Path(path).parents[2].name, Path(path).parent.name
    wire = _Wire(ParsedSession(id, records_usage=False), agent != "main")
    for record in log.records(path):
        with log.record():
            wire.take(record, log)

    session, source = wire.session, as_text(state.get("forkedFrom"))
    forked = (source and as_time(state.get("createdAt"))) or 0.0
    note_effects(session.messages, lambda message: source if (message.time or 0) < forked else id)
    session.requests = {
        key: each._replace(inherited=each.time < forked) for key, each in session.requests.items()
    }
    session.project = as_text(state.get("cwd") or state.get("workDir")) or session.project
    if agent != "main":
        # A fork copies its source's subagents. One that it never ran again is the source's own.
        is_copy = bool(forked) and all((message.time or 0) < forked for message in session.messages)
        owner = source if is_copy else id
        caller = as_text(as_object(as_object(state.get("agents")).get(agent)).get("parentAgentId")) or "main"
        session.id, session.precedence = subagent_id(agent, owner), -is_copy
        session.parent_id = owner if caller == "main" else subagent_id(caller, owner)
        session.relation = "subagent"
        return session
    session.title = None if state.get("title") == "New Session" else as_text(state.get("title"))
    session.archived = state.get("archived") is True
    if source:
        session.parent_id, session.relation, session.created = source, "fork", forked or None
    elif original := as_text(as_object(state.get("custom")).get("kimi_cli_session_id")):
        # An import holds only the last context, with no times or usage: less than the original does.
        session.created = as_time(state.get("createdAt"))
        if any(message.time for message in session.messages):
            session.parent_id, session.relation = original, "continuation"
        else:
            session.id, session.precedence = original, -1
    return session


class _Wire:
    def __init__(self, session: ParsedSession, is_subagent: bool) -> None:
        self.session, self.is_subagent = session, is_subagent
        self.model = ""

    def take(self, record: Json, log: ReadLog) -> None:
        session, time = self.session, as_time(record.get("time"))
        messages: list[Message] = []
        match record_type := as_text(record.get("type")):
            case "context.append_message":
                messages = self._message(as_object(record.get("message")))
            case "context.append_loop_event":
                messages = _step(as_object(record.get("event")))
            case "context.apply_compaction":
                messages = [Message(Kind.COMPACTION, as_text(record.get("summary")))]
            case "context.clear":
                messages = [Message(Kind.COMMAND, "/clear")]
            case "context.undo":
                self._undo(as_count(record.get("count")))
            case "llm.request":
                self.model = as_text(record.get("model"))
            case "usage.record":
                model = self.model or as_text(record.get("model"))
                count(session, as_object(record.get("usage")), time, model)
            case "profile.bind" | "config.update":
                folder = as_object(record.get("environmentDisclosure")).get("cwd") or record.get("cwd")
                session.project = as_text(folder) or session.project
                if self.is_subagent:
                    session.agent = as_text(record.get("profileName")) or session.agent
            case _ if not _BOOKKEEPING.match(record_type):
                log.unknown(record_type)
        stamp(messages, "", time)
        for message in messages:
            message.model = self.model or None
        session.messages += messages

    def _message(self, message: Json) -> list[Message]:
        if message.get("role") == "assistant":
            return decode_answer(message)
        if message.get("role") == "tool":
            return [result_in_context(message)]
        origin, text = as_object(message.get("origin")), text_of(message.get("content"))
        match origin.get("kind", "user"):
            case "user" if message.get("role") == "user" and not text.startswith(
                ("<system>", "<system-reminder>")
            ):
                return decode_parts(text, Kind.TASK if self.is_subagent else Kind.PROMPT)
            case "system_trigger" if origin.get("name") == "subagent":
                return decode_parts(_GIT_CONTEXT.sub("", text), Kind.TASK)
            case "compaction_summary":
                return decode_parts(text, Kind.COMPACTION)
            case "shell_command":
                return [_shell(origin, html.unescape(_SHELL_TAG.sub("", text)).strip("\n"))]
            case "skill_activation" | "plugin_command" if origin.get("trigger") == "user-slash":
                name = as_text(origin.get("skillName") or origin.get("commandName"))
                arguments = as_text(origin.get("skillArgs") or origin.get("commandArgs"))
                return [Message(Kind.COMMAND, f"/{name} {arguments}".strip()), Message(Kind.NOTICE, text)]
        return decode_parts(text, Kind.NOTICE)

    def _undo(self, turns: int) -> None:
        for message in reversed(self.session.messages):
            if not turns or message.kind is Kind.COMPACTION:
                break
            turns -= message.kind in OPENERS and not message.rewound
            message.rewound = True


def _step(event: Json) -> list[Message]:
    match event.get("type"):
        case "content.part":
            return decode_parts([event.get("part")])
        case "tool.call":
            call = ToolCall(as_text(event.get("toolCallId")), as_text(event.get("name")), event.get("args"))
            return [Message(Kind.TOOL, tool=call)]
        case "tool.result":
            outcome = as_object(event.get("result"))
            return [result(event.get("toolCallId"), text_of(outcome.get("output")), outcome.get("isError"))]
    return []


def _shell(origin: Json, text: str) -> Message:
    """A `!command` and its output are two records."""
    if origin.get("phase") == "input":
        return Message(Kind.SHELL, tool=ToolCall("!", "Bash", {"command": text}))
    return result("!", text, origin.get("isError"))
