"""Reading chosen messages again, with all their content."""

from collections.abc import Iterable, Iterator
from itertools import islice

from sessionbrowser.model import Message
from sessionbrowser.model.message import Image
from sessionbrowser.repository.clients.opencode.messages import decode
from sessionbrowser.repository.clients.opencode.table_records import open_records
from sessionbrowser.repository.clients.opencode.turn_texts import TurnTexts
from sessionbrowser.repository.formats.images import images_in
from sessionbrowser.repository.source import Source

_BATCH = 128  # The database is closed between batches, so a slow caller keeps no snapshot open.


def fetch_messages(source: Source, ids: Iterable[str]) -> Iterator[list[Message]]:
    wanted, turn_texts = iter(ids), TurnTexts()
    while batch := list(islice(wanted, _BATCH)):
        decoded = []
        with open_records(source) as records:
            for id in batch:
                record = records.record(id)
                decoded.append(decode(record))
                turn_texts.complete(records, record, decoded[-1])
        yield from decoded


def fetch_images(source: Source, id: str) -> list[Image]:
    with open_records(source) as records:
        record = records.record(id)
    return images_in([record.info, record.parts])
