"""Messages in the shape of OpenAI's Chat Completions API, which Kimi and Mistral Vibe store."""

from typing import Any

from sessionbrowser.model import Kind, Message, ToolCall
from sessionbrowser.repository.fields import Json, as_object, as_objects, as_text
from sessionbrowser.repository.formats.blocks import decode_blocks
from sessionbrowser.repository.formats.lenient_json import parse_field


def decode_parts(content: Any, speaker: Kind = Kind.REPLY) -> list[Message]:
    """A message for each part that shows something. Media become a placeholder such as `[image]`."""
    if type(content) is not list:
        return decode_blocks(content, speaker)
    messages: list[Message] = []
    for part in as_objects(content):
        part_type = as_text(part.get("type"))
        if part_type == "think":
            messages += decode_blocks(as_text(part.get("think")), Kind.THINKING)
        elif part_type.endswith("_url"):
            messages.append(Message(speaker, f"[{part_type.removesuffix('_url')}]"))
        else:
            messages += decode_blocks([part], speaker)
    return messages


def text_of(content: Any) -> str:
    return "\n".join(message.text for message in decode_parts(content) if message.kind is not Kind.THINKING)


def decode_call(call: Json) -> Message:
    function = as_object(call.get("function")) or call
    name, arguments = as_text(function.get("name")) or "tool", parse_field(function.get("arguments"))
    return Message(Kind.TOOL, tool=ToolCall(as_text(call.get("id")), name, arguments))


def decode_answer(message: Json) -> list[Message]:
    """An assistant's message: its thinking, its text and its calls."""
    return [
        *decode_parts(as_text(message.get("reasoning_content")), Kind.THINKING),
        *decode_parts(message.get("content")),
        *map(decode_call, as_objects(message.get("tool_calls") or message.get("toolCalls"))),
    ]
