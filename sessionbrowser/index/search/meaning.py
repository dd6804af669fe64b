"""Beside step two: the passage of each session that is nearest to the query in meaning."""

from typing import Any, NamedTuple

from sessionbrowser.index.db.database import Database
from sessionbrowser.index.text import rows
from sessionbrowser.index.text.excerpts import RECORD, SCALE

RELATED = 0.35  # From this similarity on, meaning alone makes a result. Nonsense stays below 0.3.


class Nearest(NamedTuple):
    similarity: float
    row: int
    start: int  # In the row's text.


def nearest_passages(database: Database, vector: Any, places: frozenset[int]) -> dict[int, Nearest]:
    """By session."""
    import numpy

    wanted, record = vector / SCALE, numpy.dtype(RECORD)
    counts = numpy.array([place in places for place, _ in rows.SORTS])
    found = {}
    with database.connection() as connection:
        for session, stored in connection.execute("SELECT session, excerpts FROM vectors"):
            excerpts = numpy.frombuffer(stored, record)
            if not places >= {rows.PROMPT, rows.ASSISTANT}:
                excerpts = excerpts[counts[excerpts["row"] & rows.SORT_MASK]]
            if len(excerpts):
                similarities = excerpts["vector"].astype(numpy.float32) @ wanted
                best = excerpts[similarities.argmax()]
                found[session] = Nearest(float(similarities.max()), int(best["row"]), int(best["start"]))
    return found
