"""The records of one chat."""

import re
from typing import Any

from sessionbrowser.model import Kind, Message, Request, ToolCall
from sessionbrowser.model.usage import UNATTRIBUTED
from sessionbrowser.repository.clients.gemini.parts import parts_of, unknown_parts
from sessionbrowser.repository.clients.gemini.tools import edits_of, results_in
from sessionbrowser.repository.fields import IMAGE, Json, as_count, as_object, as_objects, as_text, as_time
from sessionbrowser.repository.formats.blocks import stamp
from sessionbrowser.repository.formats.tool_input import todo_list
from sessionbrowser.repository.whole import ParsedSession, ReadLog

_EDIT_TOOLS = ("edit", "replace", "write_file")
_TYPED = (None, "mid_turn_user_message", "realtime_message")
_INJECTED = ("<system-reminder>", "<qwen:", "<task-notification>")
_ATTACHED = re.compile(r"\n--- Content from referenced files ---.*", re.DOTALL)
_BOOKKEEPING = re.compile(
    r"(agent|goal|session|managed_session)_.*|.*_(snapshot|checkpoint)"
    r"|at_command|user_text_elements|background_task_completed|omni_recall|turn_result|parent_session"
)
# The prompt, the answer, the thoughts, what was cached, and the total, as each kind of record names them.
_IN_REPLY = [f"{name}TokenCount" for name in ("prompt", "candidates", "thoughts", "cachedContent", "total")]
_IN_EVENT = [f"{name}_token_count" for name in ("input", "output", "thoughts", "cached_content", "total")]
_IN_OLD_REPLY = ["input", "output", "thoughts", "cached", "total"]


class Chat:
    def __init__(self, session: ParsedSession, log: ReadLog) -> None:
        self.session, self.model, self._log = session, "", log
        self._ends: dict[str, int] = {}  # How many messages there were after each record.
        self._records: dict[str, Json] = {}
        self._calls: dict[str, ToolCall] = {}
        self._reported: dict[tuple[int, ...], str] = {}  # The keys of requests that no reply has shown yet.
        self._expects_expansion = False

    def take(self, record: Json) -> None:
        session, id, time = self.session, as_text(record.get("uuid")), as_time(record.get("timestamp"))
        session.project = session.project or as_text(record.get("cwd"))
        session.branch = as_text(record.get("gitBranch")) or session.branch
        session.version = as_text(record.get("version")) or session.version
        if parent := as_text(as_object(record.get("forkedFrom")).get("sessionId")):
            session.parent_id, session.relation = parent, "fork"
        if id and self._records.get(id) == record:  # One that differs is a further part of its message.
            return
        self._records[id] = record
        parts = parts_of(as_object(record.get("message")).get("parts"))
        key = f"qwen:{id or f'{session.id}:{self._log.line}'}"
        match record.get("type"):
            case "user":
                messages = self._asked(record, parts)
            case "assistant":
                self.model = as_text(record.get("model")) or self.model
                messages = self._answered(parts)
                self._book_reply(as_object(record.get("usageMetadata")), key, time)
            case "tool_result":
                messages = self._results(parts, as_object(record.get("toolCallResult")))
            case "system":
                messages = self._system(record, key, time)
            case other:
                messages = []
                self._log.unknown(other, session.version)
        stamp(messages, id, time)
        session.messages += messages
        self._ends[id] = len(session.messages)

    def _asked(self, record: Json, parts: list[Json]) -> list[Message]:
        texts = [IMAGE if "inlineData" in part else as_text(part.get("text")) for part in parts]
        is_expansion, self._expects_expansion = self._expects_expansion, False
        if self.session.relation == "subagent":
            return [Message(Kind.TASK, "\n".join(texts))]
        if is_expansion or record.get("subtype") not in _TYPED or record.get("provenance") == "system":
            return [Message(Kind.NOTICE, "\n".join(texts))]
        shown = as_text(as_object(record.get("systemPayload")).get("displayText"))
        typed = shown or _typed([text for text in texts if not text.lstrip().startswith(_INJECTED)])
        return [Message(Kind.PROMPT, typed) if typed else Message(Kind.NOTICE, "\n".join(texts))]

    def _answered(self, parts: list[Json]) -> list[Message]:
        messages: list[Message] = []
        for part in parts:
            kind = Kind.THINKING if part.get("thought") else Kind.REPLY
            if call := as_object(part.get("functionCall")):
                tool = ToolCall(
                    as_text(call.get("id")), as_text(call.get("name")) or "tool", call.get("args")
                )
                if tool.name == "todo_write":
                    tool.todos = todo_list(as_object(tool.input).get("todos"))
                self._calls[tool.id] = tool
                messages.append(Message(Kind.TOOL, tool=tool))
            elif messages and messages[-1].kind is kind:
                messages[-1].text += as_text(part.get("text"))
            elif (text := as_text(part.get("text"))).strip():
                messages.append(Message(kind, text, model=self.model or None))
        return messages + unknown_parts(parts)

    def _results(self, parts: list[Json], outcome: Json) -> list[Message]:
        results = results_in(parts)
        for result in results:
            call = self._calls.get(result.id, result)
            is_own = len(results) == 1 or outcome.get("callId") == result.id
            display = as_object(outcome.get("resultDisplay")) if is_own else {}
            result.failed |= is_own and outcome.get("status") in ("error", "cancelled")
            if call.name in _EDIT_TOOLS and not result.failed:
                result.edits = edits_of(call.name, as_object(call.input), _whole(display, result))
            if display.get("subagentSessionReady"):
                result.child_id = f"{as_text(display.get('subagentName'))}-{result.id}"
        return [Message(Kind.RESULT, tool=result) for result in results]

    def _system(self, record: Json, key: str, time: float | None) -> list[Message]:
        subtype, payload = as_text(record.get("subtype")), as_object(record.get("systemPayload"))
        if subtype == "ui_telemetry":
            return self._event(as_object(payload.get("uiEvent")), key, time)
        if subtype == "chat_compression":
            summary = next(iter(as_objects(payload.get("compressedHistory"))), {})
            texts = (as_text(part.get("text")) for part in parts_of(summary.get("parts")))
            return [Message(Kind.COMPACTION, "\n".join(texts))]
        if subtype == "slash_command":
            if payload.get("phase") == "invocation":
                self._expects_expansion = payload.get("sentToModel") is True
                return [Message(Kind.COMMAND, as_text(payload.get("rawCommand")))]
        elif subtype == "custom_title":
            self.session.title = as_text(payload.get("customTitle"))
        elif subtype == "rewind":
            for message in self.session.messages[self._ends.get(as_text(record.get("parentUuid")), 0) :]:
                message.rewound = True
        elif not _BOOKKEEPING.fullmatch(subtype):
            self._log.unknown(f"system:{subtype}", self.session.version)
        return []

    def _event(self, event: Json, key: str, time: float | None) -> list[Message]:
        """Events tell of every request, also those for a title, a summary or a subagent."""
        name = as_text(event.get("event.name"))
        if name.endswith(".api_response"):
            counts = _counts(event, _IN_EVENT)
            request = _request(counts, time, as_text(event.get("model")))
            if agent := as_text(event.get("subagent_id")):  # Its own file has the first claim.
                key, request = _subagent_key(agent, counts), request._replace(inherited=True)
            else:
                self._reported[counts] = key
            self.session.requests[key] = request._replace(branch=self.session.branch)
        elif name.endswith(".api_error") and not event.get("subagent_name"):
            return [Message(Kind.ERROR, as_text(event.get("error_message") or event.get("error")))]
        return []

    def _book_reply(self, usage: Json, key: str, time: float | None) -> None:
        if any(counts := _counts(usage, _IN_REPLY)):
            self.session.requests.pop(self._reported.pop(counts, ""), None)
            if self.session.relation == "subagent":
                key = _subagent_key(self.session.id, counts)
            self.session.requests[key] = _request(counts, time, self.model)._replace(
                branch=self.session.branch
            )


def _typed(texts: list[str]) -> str:
    return _ATTACHED.sub("", "\n".join(texts)).strip()


def _whole(display: Json, result: ToolCall) -> Json:
    """What is shown of an edit. The texts of a large file are cut short, and then of no use."""
    if display.get("truncatedForSession"):
        return {}
    return (
        display | {"isNewFile": True} if "created and wrote to new file" in (result.output or "") else display
    )


def _subagent_key(agent: str, counts: tuple[int, ...]) -> str:
    return f"qwen:{agent}:{counts[0]}:{counts[1]}"


def _counts(usage: Any, names: list[str]) -> tuple[int, ...]:
    return tuple(as_count(as_object(usage).get(name)) for name in names)


def _request(counts: tuple[int, ...], time: float | None, model: str) -> Request:
    prompt, answer, thoughts, cached, total = counts
    if total < prompt + answer + thoughts:  # Only Google's API counts thoughts apart from the answer.
        thoughts = min(thoughts, answer)
        answer -= thoughts
    fresh = prompt - cached if cached <= prompt else prompt
    return Request(time or 0.0, model or UNATTRIBUTED, fresh, answer, thoughts, cached)


def read_old_chat(document: Json, name: str) -> ParsedSession:
    """Before 0.4 a chat was one document, with no tool calls and only a hash of its folder."""
    session = ParsedSession(as_text(document.get("sessionId")) or name, precedence=-1)
    for record in as_objects(document.get("messages")):
        id, model = as_text(record.get("id")), as_text(record.get("model"))
        time = as_time(record.get("timestamp"))
        text = _typed([as_text(part.get("text")) for part in parts_of(record.get("content"))])
        if record.get("type") == "user" and text:
            session.messages.append(Message(Kind.PROMPT, text, id, time))
        elif text:
            session.messages.append(Message(Kind.REPLY, text, id, time, model=model or None))
        if any(counts := _counts(record.get("tokens"), _IN_OLD_REPLY)):
            session.requests[f"qwen:{id}"] = _request(counts, time, model)
    session.records_usage = bool(session.requests)
    return session
