"""What one of Gemini's messages says."""

import re
from typing import Any

from sessionbrowser.model import Kind, Message, ToolCall
from sessionbrowser.repository.clients.gemini.parts import parts_of, unknown_parts
from sessionbrowser.repository.clients.gemini.tools import call_of, results_in
from sessionbrowser.repository.fields import IMAGE, Json, as_object, as_objects, as_text

TYPES = ("user", "gemini", "info", "warning", "error")

# An invisible character that we put before a prompt which Gemini would otherwise take for its own text.
GUARD = "\u2060"
_LEFT_OUT_ON_RESUME = ("/", "?", "<session_context>", "<hook_context>")

SUMMARY_ANSWER = "Got it. Thanks for the additional context!"
_STOCK_ANSWERS = (
    SUMMARY_ANSWER,
    "Got it. Thanks for the context!",
    "[The previous response was interrupted before it completed.]",
    "[Continuing from previous AI thoughts...]",
    "Binary content received. Proceeding with analysis.",
)
_INJECTED = (
    "<session_context>",
    "This is the Gemini CLI. We are setting up the context for our chat.",
    "Here is the user's editor context as a JSON object.",
    "Here is a summary of changes in the user's editor context",
    "System: Please continue.",
    "System: Potential loop detected.",
    "[Function Response: ",
)
_REFERENCED = "--- Content from referenced files ---"
_HOOK_CONTEXT = re.compile(r"<hook_context>(.*?)</hook_context>", re.DOTALL)
_STEERING = re.compile(r"User steering update:\n<user_input>\n(.*?)\n</user_input>", re.DOTALL)
_COMMAND = re.compile(r"/[\w:-]+(?:\s|$)")
_SHELL = re.compile(
    r"I ran the following shell command:\n```sh\n(.*?)\n```\n\n"
    r"This produced the following result:\n```\n(.*)\n```",
    re.DOTALL,
)


def decode(message: Json) -> list[Message]:
    """Ids and times are left to the reader, as a later version of a message may have lost them."""
    kind, parts = message.get("type"), parts_of(message.get("content"))
    if kind == "user":
        return _from_user(parts, text_of(parts_of(message.get("displayContent")))) + unknown_parts(parts)
    if kind == "gemini":
        return _from_model(message, parts) + unknown_parts(parts)
    if kind in TYPES:
        return _said(Kind.ERROR if kind == "error" else Kind.NOTICE, text_of(parts))
    return [Message(Kind.UNKNOWN, f"[{kind}] {text_of(parts)}".strip())]


def text_of(parts: list[Json], separator: str = "\n") -> str:
    texts = (_shown(part) for part in parts if not part.get("thought"))
    return separator.join(filter(None, texts))


def _shown(part: Json) -> str:
    if media := as_object(part.get("inlineData") or part.get("fileData")):
        kind = as_text(media.get("mimeType")) or "image"
        return IMAGE if kind.startswith("image") else f"[{kind[:60]}]"
    return as_text(part.get("text"))


def is_left_out_on_resume(message: Json) -> bool:
    """Whether Gemini silently drops this message when it rebuilds the model's context."""
    parts = parts_of(message.get("content"))
    if message.get("type") == "user":
        return not parts or as_text(parts[0].get("text")).lstrip().startswith(_LEFT_OUT_ON_RESUME)
    return message.get("type") != "gemini"


def leaves_turn_open(record: Json) -> bool | None:
    if "type" not in record:
        return None
    if record["type"] == "gemini":
        return bool(record.get("toolCalls")) or not record.get("content")
    messages = decode(record)
    if results := [message.tool for message in messages if message.kind is Kind.RESULT and message.tool]:
        return not all("[Operation Cancelled]" in (result.output or "") for result in results)
    if record["type"] in ("info", "warning") and not any("cancelled" in m.text for m in messages):
        return None
    return any(message.kind in (Kind.PROMPT, Kind.COMMAND) for message in messages)


def _said(kind: Kind, text: str, model: str | None = None) -> list[Message]:
    return [Message(kind, text, model=model)] if text.strip() else []


def _from_user(parts: list[Json], displayed: str) -> list[Message]:
    text = text_of(parts)
    if results := results_in(parts):  # Any other part belongs to a result, unless the person cut in.
        steering = [Message(Kind.PROMPT, hint) for hint in _STEERING.findall(text)]
        return [Message(Kind.RESULT, tool=result) for result in results] + steering
    if text.startswith(GUARD):
        text = text[1:]
    elif not displayed and (other := _not_a_prompt(text.strip())):
        return [other]
    added = _said(Kind.NOTICE, "\n".join(_HOOK_CONTEXT.findall(text)))
    typed = _without_additions(displayed or text)
    expanded = displayed and _COMMAND.match(typed) and not _without_additions(text).startswith(typed)
    return _said(Kind.COMMAND if expanded else Kind.PROMPT, typed) + added


def _without_additions(text: str) -> str:
    bare = _HOOK_CONTEXT.sub("", text.partition("\n" + _REFERENCED)[0])
    return text if bare == text else bare.strip()


def _not_a_prompt(text: str) -> Message | None:
    """Or, for a hint typed while the agent was busy, the prompt inside its wrapping."""
    if text.startswith(_INJECTED):
        return Message(Kind.NOTICE, text)
    if text.startswith(("<state_snapshot>", "<scratchpad>", "```xml")) and "<state_snapshot>" in text:
        return Message(Kind.COMPACTION, text)
    if found := _SHELL.fullmatch(text):
        failed = found[2].startswith(("Command exited with code", "Command was cancelled"))
        return Message(Kind.SHELL, tool=ToolCall("", "shell", {"command": found[1]}, found[2], failed))
    if found := _STEERING.match(text):
        return Message(Kind.PROMPT, found[1])
    return None


def _from_model(message: Json, parts: list[Json]) -> list[Message]:
    model, text = as_text(message.get("model")) or None, text_of(parts, "")
    # After a resume the parts repeat the thoughts and the calls.
    thoughts = [_thought(thought) for thought in as_objects(message.get("thoughts"))]
    thoughts = thoughts or [as_text(part.get("text")) for part in parts if part.get("thought")]
    calls: list[Any] = as_objects(message.get("toolCalls"))
    calls = calls or as_objects([part.get("functionCall") for part in parts])
    stock = text in _STOCK_ANSWERS and not (model and text == SUMMARY_ANSWER)
    return [
        *_said(Kind.THINKING, "\n\n".join(thoughts), model),
        *(_said(Kind.NOTICE, text) if stock else _said(Kind.REPLY, text, model)),
        *(piece for call in calls for piece in call_of(call)),
    ]


def _thought(thought: Json) -> str:
    subject, description = as_text(thought.get("subject")), as_text(thought.get("description"))
    return f"**{subject}** {description}" if subject else description
