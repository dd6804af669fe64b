"""The records of a file of JSON lines that a fork keeps."""

from sessionbrowser.errors import StoreError, cause
from sessionbrowser.repository.entries import REWOUND, SKIPPED
from sessionbrowser.repository.fields import Json, as_text
from sessionbrowser.repository.formats.jsonl import Cursor
from sessionbrowser.repository.transcript import StoredTranscript


def kept_records(transcript: StoredTranscript, turns: int) -> list[Json]:
    """The records before turn `turns + 1`, and any later result of a call among them. A uuid occurs once.

    The transcript must be in file order, with locators that begin with the record's offset.
    """
    entries = transcript.entries
    offsets = [locator[0] for locator in entries.locators]
    if turns < len(entries.turn_starts):
        end = entries.turn_starts[turns]
        cut = offsets[entries.first_piece[entries.order[end]]]
    else:  # The client may have written more since the transcript was read.
        end, cut = len(entries.order), max(offsets, default=-1) + 1
    live = (entry for entry in entries.order[:end] if not entries.flags[entry] & REWOUND)
    shown = {offsets[piece] for entry in live for piece in entries.pieces(entry)} - {SKIPPED[0]}
    last = max([cut, *shown])
    records: list[Json] = []
    seen: set[str] = set()
    try:
        for offset, _, record in Cursor().records(transcript.source.path, []):
            if offset > last:
                break
            uuid = as_text(record.get("uuid"))
            if (offset < cut or offset in shown) and not (uuid and uuid in seen):
                seen.add(uuid)
                shown.discard(offset)
                records.append(record)
    except OSError as error:
        raise StoreError(f"Cannot read {transcript.source.path}: {cause(error)}.") from error
    if shown:
        raise StoreError(f"{transcript.source.path} changed while it was being read. Try again.")
    return records
