"""Reading one record of a file of JSON lines by its place. A search's snippets need no more than this."""

from typing import BinaryIO

from sessionbrowser.errors import StoreError
from sessionbrowser.repository.fields import Json
from sessionbrowser.repository.formats.lenient_json import parse


def record_at(file: BinaryIO, offset: int, length: int) -> Json:
    """The record that `Cursor.records` found there."""
    file.seek(offset)
    try:
        record = parse(file.read(length))
    except ValueError:
        record = None
    if type(record) is not dict:
        raise StoreError("The session's file changed while it was being read. Open it again.")
    return record
