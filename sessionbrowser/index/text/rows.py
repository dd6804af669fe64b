"""How a session's text becomes rows of the full-text tables.

A row is one place's text (a prompt, say, or a tool's output) in one piece of a message. Its number says
all that ranking needs: `session << 25 | piece << 4 | sort`. The rowid is that without the last bit, which the
file implies: each bit saved makes the index 2% smaller.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator
from math import inf
from typing import TYPE_CHECKING

from sessionbrowser.base.text import fold
from sessionbrowser.model import Kind, Message

if TYPE_CHECKING:
    from sessionbrowser.repository.entries import Entries
    from sessionbrowser.repository.outline import Outline

# As in model.search.PLACES. Then NAME, a session's folder or id, and TIME, its month or year.
# TIME has no stored rows.
TITLE, PROMPT, ASSISTANT, THINKING, TOOL_INPUT, TOOL_OUTPUT, NAME, TIME = range(8)
TOOL_PLACES = (TOOL_INPUT, TOOL_OUTPUT)
TOOL_KINDS = frozenset((Kind.TOOL, Kind.SHELL))
PLACE_OF_KIND: dict[int, int] = {
    Kind.PROMPT: PROMPT,
    Kind.COMMAND: PROMPT,
    Kind.TASK: PROMPT,
    Kind.REPLY: ASSISTANT,
    Kind.COMPACTION: ASSISTANT,
    Kind.ERROR: ASSISTANT,
    Kind.THINKING: THINKING,
}

Row = tuple[int, str]  # Number and text.

SESSION_SHIFT, _PIECE_SHIFT = 25, 4
SORT_MASK = (1 << _PIECE_SHIFT) - 1
_LAST_PIECE = (1 << SESSION_SHIFT - _PIECE_SHIFT) - 1  # Two million: a session of about 8 GB.
# The sorts of row: a place, and the most characters. The odd ones are in the files of tool text.
SORTS = (
    *((PROMPT, 1_000), (TOOL_INPUT, 1_000), (PROMPT, inf), (TOOL_INPUT, 4_000)),
    *((ASSISTANT, 1_000), (TOOL_INPUT, 16_000), (ASSISTANT, inf), (TOOL_INPUT, inf)),
    *((THINKING, inf), (TOOL_OUTPUT, 1_000), (TITLE, inf), (TOOL_OUTPUT, 4_000)),
    *((NAME, inf), (TOOL_OUTPUT, 16_000), (TIME, inf), (TOOL_OUTPUT, inf)),
)
SORTS_IN = [[(sort, most) for sort, (own, most) in enumerate(SORTS) if own == place] for place in range(8)]

# Scripts written without spaces, and emoji, which SQLite would glue to the word beside them.
UNSPACED = (  # Slow to compile, and few queries need it.
    "[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7a3\uf900-\ufaff\uff66-\uff9f\U0001f000-\U0003ffff]+"
)
# A capital after a letter or digit, with two small letters; or after a small letter, with one or as `URL`.
_LATER_PART = re.compile(r"[A-Z](?<=[A-Za-z0-9].)(?:[a-z]{2,}|(?<=[a-z].)(?:[a-z]|[A-Z]+(?![a-z])))")
_BREAK = " \ue000 "  # A word that nobody types, so that those parts form no phrase.
_INLINE_DATA = re.compile(r";base64,[A-Za-z0-9+/=]{64,}")
_COLOUR_CODE = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]")  # It would glue its `31m` to the word after it.


def row_number(session: int, piece: int, place: int, length: int = 0) -> int:
    sort = next(sort for sort, longest in SORTS_IN[place] if length <= longest)
    return session << SESSION_SHIFT | min(piece, _LAST_PIECE) << _PIECE_SHIFT | sort


def pieces_of(numbers: Iterable[int]) -> list[int]:
    return [row >> _PIECE_SHIFT & _LAST_PIECE for row in numbers]


def place_of(row: int) -> int:
    return SORTS[row & SORT_MASK][0]


def around(row: int, pieces: int) -> range:
    """Every row that could be within so many pieces of this one."""
    first = row & ~SORT_MASK
    return range(first - (pieces << _PIECE_SHIFT), first + (pieces + 1 << _PIECE_SHIFT))


def is_in_message(row: int) -> bool:
    return TITLE < place_of(row) < NAME


def any_said(numbers: Iterable[int]) -> bool:
    return any(place_of(row) in (PROMPT, ASSISTANT) for row in numbers)


def unspaced_runs(text: str) -> list[str]:
    return [] if text.isascii() else re.findall(UNSPACED, text)


def searchable(text: str) -> str:
    """Folded, with each Chinese or Japanese character as a word, so that any run of them is a phrase."""
    if text.isascii():  # SQLite folds this much itself.
        return text
    return re.sub(UNSPACED, lambda run: f" {' '.join(run[0])} ", fold(text))


def body_of(text: str) -> str:
    """What is indexed of it."""
    if ";base64," in text:
        text = _INLINE_DATA.sub("", text)
    if "\x1b" in text:
        text = _COLOUR_CODE.sub("", text)
    # `refreshTokenCache` stays whole for `refresh*`, and its later parts are added for `token`.
    return _BREAK.join([searchable(text), *set(_LATER_PART.findall(text))])


def make_rows(texts: Iterable[tuple[int, int, str]]) -> Iterator[Row]:
    """Rows, as for session number 0, for `(piece, place, text)`."""
    return ((row_number(0, piece, place, len(text)), body_of(text)) for piece, place, text in texts)


def conversation_rows(outline: Outline) -> list[Row]:
    """Of the text that its reader has just met."""
    owners = outline.entries.owners
    texts = (
        (piece, PLACE_OF_KIND[kind], text)
        for piece, kind, text in outline.fresh_text
        if kind in PLACE_OF_KIND and owners[piece] >= 0
    )
    return list(make_rows(texts))


def pieces_in(entries: Entries, pieces: range, kinds: Collection[int]) -> list[int]:
    """Those of `pieces` that still belong to a message of one of these kinds."""
    owners, kind_of = entries.owners, entries.kinds
    return [
        piece
        for piece in range(pieces.start, min(pieces.stop, len(owners)))
        if owners[piece] >= 0 and kind_of[owners[piece]] in kinds
    ]


def places_of(entries: Entries, piece: int) -> tuple[int, ...]:
    """Where the text of a piece that belongs to a message counts."""
    kind = entries.kinds[entries.owners[piece]]
    return TOOL_PLACES if kind in TOOL_KINDS else (PLACE_OF_KIND[kind],)


def text_in(place: int, piece: Message) -> str:
    if place not in TOOL_PLACES:
        return piece.text
    if piece.tool is None:
        return ""
    return piece.tool.input_text() if place == TOOL_INPUT else piece.tool.output or ""
