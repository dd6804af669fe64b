"""What both generations of Kimi share: their tools, and the messages that they send to a model."""

import re
from collections.abc import Callable, Iterable

from sessionbrowser.model import Kind, Message, Request, ToolCall
from sessionbrowser.model.usage import UNATTRIBUTED
from sessionbrowser.repository.fields import Json, as_count, as_object, as_text
from sessionbrowser.repository.formats.chat import text_of
from sessionbrowser.repository.formats.tool_input import file_edits, todo_list
from sessionbrowser.repository.formats.totals import has_tokens
from sessionbrowser.repository.whole import ParsedSession

_COUNTS = ("inputother", "output", "inputcacheread", "inputcachecreation")
_CHILD = re.compile(r"^agent_id: (\S+)", re.MULTILINE)


def subagent_id(agent: str, session_id: str) -> str:
    """An agent's name is unique only in its session. It goes first, so that the session's prefix stays so."""
    return f"{agent}@{session_id}"


def result(call_id: object, output: str, failed: object) -> Message:
    return Message(Kind.RESULT, tool=ToolCall(as_text(call_id), output=output, failed=failed is True))


def result_in_context(message: Json) -> Message:
    output = text_of(message.get("content"))
    failed = message.get("isError") or output.startswith("<system>ERROR")
    return result(message.get("tool_call_id") or message.get("toolCallId"), output, failed)


def count(session: ParsedSession, usage: Json, time: float | None, model: str = "") -> None:
    """Kimi CLI writes `input_other` where Kimi Code writes `inputOther`."""
    counts = {name.replace("_", "").lower(): as_count(value) for name, value in usage.items()}
    sent, output, read, written = (counts.get(name, 0) for name in _COUNTS)
    request = Request(time or 0.0, model or UNATTRIBUTED, sent, output, 0, read, written)
    if has_tokens(request):
        session.requests[f"kimi:{request.time}:{sent}:{output}"] = request
        session.records_usage = True


def note_effects(messages: Iterable[Message], session_at: Callable[[Message], str]) -> None:
    """Give calls their edits, todos and subagents. `session_at` says which session made a call."""
    calls: dict[str, ToolCall] = {}
    for message in messages:
        if not (tool := message.tool):
            continue
        if message.kind is Kind.TOOL:
            calls[tool.id] = tool
        if tool.name in ("Write", "Edit", "WriteFile", "StrReplaceFile"):
            tool.edits = file_edits(tool.input)
        elif tool.name in ("TodoList", "SetTodoList"):
            tool.todos = todo_list(as_object(tool.input).get("todos"))
        elif calls.get(tool.id, tool).name == "Agent" and (child := _CHILD.search(tool.output or "")):
            tool.child_id = subagent_id(child[1], session_at(message))
