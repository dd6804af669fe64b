"""The parts that content is made of."""

from typing import Any

from sessionbrowser.model import Kind, Message
from sessionbrowser.repository.fields import Json
from sessionbrowser.repository.formats.blocks import output_text

_KNOWN = frozenset(
    ("text", "thought", "thoughtSignature", "functionCall", "functionResponse", "inlineData", "fileData")
)


def parts_of(content: Any) -> list[Json]:
    """Content is text, one part, or a list of either."""
    items = content if type(content) is list else [content]
    return [{"text": item} if type(item) is str else item for item in items if type(item) in (str, dict)]


def unknown_parts(parts: list[Json]) -> list[Message]:
    """A part has no type: its first field says what it is."""
    unknown = (part for part in parts if part and _KNOWN.isdisjoint(part))
    return [Message(Kind.UNKNOWN, output_text(part | {"type": next(iter(part))})) for part in unknown]
