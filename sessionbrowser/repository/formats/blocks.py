"""The content blocks of the Messages API, which Claude Code and agent-cli both store as they were sent."""

from typing import Any

from sessionbrowser.base.encoding import dump
from sessionbrowser.model import Kind, Message, ToolCall
from sessionbrowser.repository.fields import IMAGE, Json, as_object, as_text

_REPLY, _THINKING, _TOOL, _RESULT = Kind.REPLY, Kind.THINKING, Kind.TOOL, Kind.RESULT
_CALLS = ("tool_use", "server_tool_use", "mcp_tool_use")
_OPAQUE = frozenset(("data", "signature", "encrypted_content"))  # Base64, of no use to a reader.
_DEEPEST = 20


def decode_blocks(content: Any, speaker: Kind = _REPLY) -> list[Message]:
    """A message for each block that shows something. Text and attachments get the kind `speaker`."""
    if type(content) is str:
        return [Message(speaker, content)] if content and not content.isspace() else []
    messages: list[Message] = []
    for block in content if type(content) is list else ():
        if type(block) is not dict:
            messages += decode_blocks(as_text(block), speaker)
            continue
        block_type = block.get("type")
        if block_type in _CALLS:
            name = as_text(block.get("name")) or "tool"
            messages.append(Message(_TOOL, tool=ToolCall(as_text(block.get("id")), name, block.get("input"))))
        elif block_type == "text":
            messages += decode_blocks(as_text(block.get("text")), speaker)
        elif block_type == "thinking":
            messages += decode_blocks(as_text(block.get("thinking")), _THINKING)
        elif as_text(block_type).endswith("tool_result"):
            output, failed = output_text(block.get("content")), block.get("is_error") is True
            result = ToolCall(as_text(block.get("tool_use_id")), "", None, output, failed)
            messages.append(Message(_RESULT, tool=result))
        elif block_type in ("image", "document"):
            messages.append(Message(speaker, _block_text(block)))
        elif block_type != "redacted_thinking":
            messages.append(Message(Kind.UNKNOWN, _block_text(block)))
    return messages


def join_prompts(messages: list[Message]) -> list[Message]:
    """One prompt from all the typed blocks of a user's record. Text sent with results was not typed."""
    typed = [message for message in messages if message.kind is Kind.PROMPT]
    if not typed or len(messages) == 1:
        return messages
    if any(message.kind is _RESULT for message in messages):
        for message in typed:
            message.kind = Kind.NOTICE
        return messages
    typed[0].text = "\n\n".join(message.text for message in typed)
    # The prompt goes first, so that what came with it belongs to its turn.
    return [typed[0], *(message for message in messages if message.kind is not Kind.PROMPT)]


def stamp(messages: list[Message], record_id: str, time: float | None) -> None:
    """Give a record's messages its time, and each an id of its own."""
    for part, message in enumerate(messages):
        message.id = f"{record_id}.{part}" if part and record_id else record_id
        message.time = time


def output_text(content: Any) -> str:
    """A tool's result as text."""
    if type(content) is str:
        return content
    if content is None:
        return ""
    blocks = content if type(content) is list else [content]
    return "\n".join(_block_text(block) if type(block) is dict else str(block) for block in blocks)


def unknown_block_type(message: Message) -> str:
    """For `doctor`: the type that an UNKNOWN message names."""
    return "block:" + message.text[1:].partition("]")[0]


def _block_text(block: Json) -> str:
    block_type = as_text(block.get("type"))
    if block_type == "text":
        return as_text(block.get("text"))
    if block_type == "image":
        return IMAGE
    if block_type == "document":
        source = as_object(block.get("source"))
        return as_text(source.get("data")) if source.get("type") == "text" else "[document]"
    if block_type == "tool_reference":
        return as_text(block.get("tool_name"))
    fields = {name: value for name, value in block.items() if name != "type"}
    return f"[{block_type or 'untyped'}] {dump(_readable(fields)).decode()}"


def _readable(value: Any, depth: int = 0) -> Any:
    if depth > _DEEPEST:
        return "…"
    if type(value) is dict:
        return {
            name: "…" if name in _OPAQUE and _is_encoded(item) else _readable(item, depth + 1)
            for name, item in value.items()
        }
    return [_readable(item, depth + 1) for item in value] if type(value) is list else value


def _is_encoded(value: Any) -> bool:
    return type(value) is str and len(value) > 100 and " " not in value
