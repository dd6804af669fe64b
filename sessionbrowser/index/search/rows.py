"""How a session's text becomes rows of the full-text tables.

A row holds one place's text (prompts, say, or tool output) from one block of pieces, and its rowid
says which: `session << 26 | first piece << 3 | place`. A row for every message would make the index
a seventh larger; a row for every session would leave too much to read for a snippet.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator

from sessionbrowser.model import Kind, Message
from sessionbrowser.repository.entries import Entries
from sessionbrowser.repository.outline import Outline

TITLE, PROMPT, ASSISTANT, THINKING, TOOL_INPUT, TOOL_OUTPUT = range(6)  # As in model.search.PLACES.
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
KINDS_IN_PLACE: dict[int, Collection[int]] = {
    place: {kind for kind, own in PLACE_OF_KIND.items() if own == place} or TOOL_KINDS
    for place in range(PROMPT, TOOL_OUTPUT + 1)
}

Row = tuple[int, bytes]  # Rowid and body.

SESSION_SHIFT = 26
PLACE_MASK = 7
BLOCK = 32

# Scripts written without spaces, and emoji, which SQLite would glue to the word beside them.
_UNSPACED = (
    "\u0e00-\u0eff",
    "\u3040-\u30ff",
    "\u3400-\u9fff",
    "\uac00-\ud7a3",
    "\uf900-\ufaff",
    "\uff66-\uff9f",
    "\U0001f000-\U0003ffff",
)
# A word that nobody types, so that no phrase runs from one message into the next.
_BREAK = " \ue000 ".encode()
_UNSPACED_RUN = re.compile(f"[{''.join(_UNSPACED)}]+")
_CAPITALS = bytes(range(65, 91))
_CAPITALS_UP = bytes.maketrans(_CAPITALS + bytes(range(128, 256)), bytes(range(193, 219)) + b" " * 128)
_CAPITALS_DOWN = bytes.maketrans(bytes(range(129, 155)), _CAPITALS)
# A capital after a letter or digit, with two small letters; or after a small letter, with one or as `URL`.
_LATER_PART = rb"\xc3(?<=[\x81-\x9aa-z0-9].).(?:[a-z]{2,}|(?<=[a-z]..)(?:[a-z]|(?:\xc3.)+(?![a-z])))"
_INLINE_DATA = re.compile(r";base64,[A-Za-z0-9+/=]{64,}")


def is_unspaced(character: str) -> bool:
    return any(span[0] <= character <= span[2] for span in _UNSPACED)


def spaced(text: str) -> str:
    """Each Chinese or Japanese character as a word of its own, so that any run of them is a phrase."""
    if text.isascii():
        return text
    return _UNSPACED_RUN.sub(lambda run: f" {' '.join(run[0])} ", unicodedata.normalize("NFC", text))


def _body(texts: list[str]) -> bytes:
    """In UTF-8, as one wide character would double the size of a whole row as a string."""
    bodies, plain = [], []
    for text in texts:
        if ";base64," in text:
            text = _INLINE_DATA.sub("", text)
        if "\x1b" in text:  # A colour code would glue its `31m` to the word after it.
            text = re.sub(r"\x1b\[[0-?]*[ -/]*[@-~]", "", text)
        plain.append(data := text.encode("utf-8", "replace"))
        bodies.append(data if text.isascii() else spaced(text).encode("utf-8", "replace"))
    # `refreshTokenCache` stays whole for `refresh*`, and its later parts are added for `token`.
    return _BREAK.join([*bodies, _later_parts(b" ".join(plain))])


def _later_parts(data: bytes) -> bytes:
    """The distinct parts of camelCase words, but for the first.

    `re` finds one given byte several times as fast as any of 26. So the capitals are moved up to where
    UTF-8 spells each of them with `\\xc3` and one more byte, and the parts that are found are moved back.
    """
    marked = data.translate(_CAPITALS_UP).decode("latin-1").encode()
    parts = b" ".join(set(re.findall(_LATER_PART, marked))).translate(_CAPITALS_DOWN, b"\xc3")
    return b" ".join(sorted(parts.split()))


def make_rows(texts: Iterable[tuple[int, int, str]]) -> Iterator[Row]:
    """Ascending rowids, as for session number 0, and bodies for `(piece, place, text)` in order of piece."""
    block, open_rows = -1, dict[int, tuple[int, list[str]]]()
    for piece, place, text in texts:
        if piece // BLOCK != block:
            yield from ((rowid, _body(parts)) for rowid, parts in sorted(open_rows.values()))
            block, open_rows = piece // BLOCK, {}
        if place in open_rows:
            open_rows[place][1].append(text)
        else:
            open_rows[place] = (piece << 3 | place, [text])
    yield from ((rowid, _body(parts)) for rowid, parts in sorted(open_rows.values()))


def conversation_rows(outline: Outline) -> list[Row]:
    """Of the text that its reader has just met."""
    owners = outline.entries.owners
    texts = (
        (piece, PLACE_OF_KIND[kind], text)
        for piece, kind, text in outline.fresh_text
        if kind in PLACE_OF_KIND and owners[piece] >= 0
    )
    return list(make_rows(texts))


def pieces_of(rowid: int) -> range:
    """The pieces that a row may have taken text from."""
    first = (rowid & ((1 << SESSION_SHIFT) - 1)) >> 3
    return range(first, (first // BLOCK + 1) * BLOCK)


def pieces_in(entries: Entries, pieces: range, kinds: Collection[int]) -> list[int]:
    """Those of `pieces` that still belong to a message of one of these kinds."""
    owners, kind_of = entries.owners, entries.kinds
    return [
        piece
        for piece in range(pieces.start, min(pieces.stop, len(owners)))
        if owners[piece] >= 0 and kind_of[owners[piece]] in kinds
    ]


def text_in(place: int, piece: Message) -> str:
    if place not in TOOL_PLACES:
        return piece.text
    if piece.tool is None:
        return ""
    return piece.tool.input_text() if place == TOOL_INPUT else piece.tool.output or ""
