"""The parts that content is made of."""

from __future__ import annotations

from typing import Any

from sessionbrowser.model import Kind, Message
from sessionbrowser.repository.fields import Json
from sessionbrowser.text import one_line

_KNOWN = frozenset(
    ("text", "thought", "thoughtSignature", "functionCall", "functionResponse", "inlineData", "fileData")
)


def parts_of(content: Any) -> list[Json]:
    """Content is text, one part, or a list of either."""
    items = content if type(content) is list else [content]
    return [{"text": item} if type(item) is str else item for item in items if type(item) in (str, dict)]


def unknown_parts(parts: list[Json]) -> list[Message]:
    return [
        Message(
            Kind.UNKNOWN, "\n".join(f"{key}\n{one_line(str(value), 2_000)}" for key, value in part.items())
        )
        for part in parts
        if part and _KNOWN.isdisjoint(part)
    ]
