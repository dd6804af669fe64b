"""Reading the text behind rows of the index from the store that holds it."""

import unicodedata
from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from sessionbrowser.base.text import clean
from sessionbrowser.errors import StoreError
from sessionbrowser.index.text import rows
from sessionbrowser.repository.transcript import StoredTranscript

_FIRST_BATCH, _BATCH = 3, 500  # The first few are often all that is wanted.


class Passage(NamedTuple):
    """One place's text in one message."""

    row: int
    position: int
    text: str


def position_of(transcript: StoredTranscript, row: int) -> int:
    """Where a row's message stands in the transcript, or -1 if it has been replaced."""
    owners, piece = transcript.entries.owners, rows.piece_of(row)
    return transcript.position_of[owners[piece]] if piece < len(owners) and owners[piece] >= 0 else -1


def every_row(transcript: StoredTranscript, places: Collection[int], first_piece: int = 0) -> list[int]:
    """For where the index cannot narrow them down."""
    entries, number = transcript.entries, transcript.session.number
    pieces = range(first_piece, len(entries.owners))
    return [
        rows.row_number(number, piece, place)
        for piece in rows.pieces_in(entries, pieces, rows.TOOL_KINDS | rows.PLACE_OF_KIND.keys())
        for place in rows.places_of(entries, piece)
        if place in places
    ]


def read_passages(transcript: StoredTranscript, wanted: Iterable[int]) -> Iterator[Passage]:
    """In the order given. They end early if the session has changed or gone since the refresh."""
    shown, size = (row for row in wanted if position_of(transcript, row) >= 0), _FIRST_BATCH
    try:
        while batch := list(islice(shown, size)):
            contents = transcript.pieces([rows.piece_of(row) for row in batch], edits=False)
            for row, content in zip(batch, contents, strict=True):
                text = rows.text_in(rows.place_of(row), content)
                text = unicodedata.normalize("NFC", clean(text) if "\x1b" in text else text)
                yield Passage(row, position_of(transcript, row), text)
            size = _BATCH
    except StoreError:
        return
