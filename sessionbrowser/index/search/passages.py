"""Reading the text behind rows of the index from the store that holds it."""

import unicodedata
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise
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


def shown_rows(transcript: StoredTranscript, wanted: Sequence[int]) -> list[tuple[int, int]]:
    """Those whose message has not been replaced, each with where it stands in the transcript."""
    owners, position_of, count = (
        transcript.entries.owners,
        transcript.position_of,
        len(transcript.entries.owners),
    )
    entries = [owners[piece] if piece < count else -1 for piece in rows.pieces_of(wanted)]
    pairs = zip(wanted, entries, strict=True)
    return [(row, position_of[entry]) for row, entry in pairs if entry >= 0 and position_of[entry] >= 0]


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


def read_passages(transcript: StoredTranscript, wanted: Sequence[int]) -> Iterator[Passage]:
    """In the order given. They end early if the session has changed or gone since the refresh."""
    try:
        for start, end in pairwise([0, *range(_FIRST_BATCH, len(wanted), _BATCH), len(wanted)]):
            batch = shown_rows(transcript, wanted[start:end])
            contents = transcript.pieces(rows.pieces_of(row for row, _ in batch), edits=False)
            for (row, position), content in zip(batch, contents, strict=True):
                text = rows.text_in(rows.place_of(row), content)
                yield Passage(
                    row, position, unicodedata.normalize("NFC", clean(text) if "\x1b" in text else text)
                )
    except StoreError:
        return
