"""Reading the text behind rows of the index, and cutting out what to show of it."""

import unicodedata
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from sessionbrowser.base.text import clean
from sessionbrowser.index.search import rows
from sessionbrowser.index.search.terms import Term
from sessionbrowser.repository.transcript import StoredTranscript

_BEFORE, _LENGTH = 50, 200


class Passage(NamedTuple):
    """One place's text in one message."""

    position: int
    place: int
    text: str


def every_row(session: int, pieces: range, places: Collection[int]) -> list[int]:
    """Rowids that cover these pieces, for where the index cannot narrow them down."""
    starts = (pieces.start, *range((pieces.start // rows.BLOCK + 1) * rows.BLOCK, pieces.stop, rows.BLOCK))
    first = session << rows.SESSION_SHIFT
    return [first | start << 3 | place for start in starts for place in places if place != rows.TITLE]


def passages(transcript: "StoredTranscript", rowid: int) -> Iterator[Passage]:
    """The texts that a row was made from."""
    place, entries, position_of = rowid & rows.PLACE_MASK, transcript.entries, transcript.position_of
    wanted = rows.pieces_in(entries, rows.pieces_of(rowid), rows.KINDS_IN_PLACE[place])
    wanted = [piece for piece in wanted if position_of[entries.owners[piece]] >= 0]
    if place == rows.TOOL_INPUT:  # It is in the call, and the results are the large part.
        wanted = [piece for piece in wanted if entries.first_piece[entries.owners[piece]] == piece]
    for piece, content in zip(wanted, transcript.pieces(wanted, edits=False), strict=True):
        if text := rows.text_in(place, content):
            if "\x1b" in text:
                text = clean(text)
            if not text.isascii():
                text = unicodedata.normalize("NFC", text)
            yield Passage(position_of[entries.owners[piece]], place, text)


def merged_spans(terms: Iterable[Term], text: str) -> list[tuple[int, int]]:
    spans: list[tuple[int, int]] = []
    for start, end in sorted(span for term in terms for span in term.spans(text)):
        if spans and start <= spans[-1][1]:
            spans[-1] = (spans[-1][0], max(end, spans[-1][1]))
        else:
            spans.append((start, end))
    return spans


def snippet(text: str, terms: Sequence[Term]) -> str:
    """One clean line around the place where most of the terms stand together."""
    starts = sorted(
        (span[0], span[1], number)
        for number, term in enumerate(terms)
        for _, span in zip(range(40 if len(terms) > 1 else 1), term.spans(text), strict=False)
    )
    reach = _LENGTH - _BEFORE
    at, past, _ = max(
        starts,
        key=lambda first: len({n for start, _, n in starts if 0 <= start - first[0] < reach}),
        default=(0, 0, 0),
    )
    start = max(0, at - _BEFORE)
    end = min(len(text), max(past, start + _LENGTH))
    if start and (space := text.find(" ", start, at)) >= 0:
        start = space + 1
    if end < len(text) and (space := text.rfind(" ", max(past, end - 20), end)) >= 0:
        end = space
    return "…" * bool(start) + " ".join(clean(text[start:end]).split()) + "…" * (end < len(text))
