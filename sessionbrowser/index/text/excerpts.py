"""The excerpts of a conversation that get a vector each, and how they are stored."""

import re
from collections.abc import Iterator

from sessionbrowser.base.text import clean
from sessionbrowser.index.text.model import DIMENSIONS

# The numpy type of one of `excerpts`. `digest` stands for its text, and `vector` is scaled by SCALE.
RECORD = [("row", "<i8"), ("start", "<i4"), ("digest", "<i8"), ("vector", "i1", (DIMENSIONS,))]
SCALE = 400  # No part of a vector is likely to pass a third of its length.

_LENGTH = 500  # Characters: the model does best on a paragraph.
_LEAST_LENGTH = 12
_MOST_PER_MESSAGE = 4  # What a message is about is said near its start.
_CODE_BLOCK = re.compile(r"^```.*?^```", re.MULTILINE | re.DOTALL)


def excerpts(text: str) -> Iterator[tuple[int, str]]:
    """A message's prose in parts, each with where it starts."""
    prose = _CODE_BLOCK.sub(lambda block: " " * len(block[0]), text[:20_000])
    start = 0
    for _ in range(_MOST_PER_MESSAGE):
        start = len(prose) - len(prose[start:].lstrip())
        end = start + _LENGTH
        if end < len(prose):
            breaks = (prose.rfind(mark, start + _LENGTH // 2, end) for mark in ("\n\n", "\n", ". ", " "))
            end = next((at + 1 for at in breaks if at >= 0), end)
        if len(part := " ".join(clean(prose[start:end]).split())) >= _LEAST_LENGTH:
            yield start, part
        start = end
