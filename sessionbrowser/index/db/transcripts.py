"""A session's transcript, from the outline that the index holds of it."""

from collections.abc import Mapping
from sqlite3 import Connection

from sessionbrowser.index.db.blobs import unpack
from sessionbrowser.model import Session
from sessionbrowser.repository.store import Store
from sessionbrowser.repository.transcript import StoredTranscript


def stored_transcript(
    connection: Connection, stores: Mapping[str, Store], number: int, session: Session | None = None
) -> StoredTranscript | None:
    """None if the session or its store is gone."""
    sql = """SELECT store, found, entries FROM outlines
        JOIN sources ON sources.number = outlines.source JOIN reads USING (source)
        JOIN contents ON session = outlines.number WHERE outlines.number = ?"""
    row = connection.execute(sql, (number,)).fetchone()
    if row is None or row[0] not in stores:
        return None
    store, source, entries = row
    return StoredTranscript(session or Session("", "", ""), unpack(entries), stores[store], unpack(source))
