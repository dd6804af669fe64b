"""Beside step two: the passage of each session that is nearest to the query in meaning."""

from typing import NamedTuple

from sessionbrowser.index.db.database import Database
from sessionbrowser.index.search.query import Query
from sessionbrowser.index.text import rows
from sessionbrowser.index.text.excerpts import RECORD, SCALE
from sessionbrowser.index.text.model import Model

RELATED = 0.35  # From this similarity on, meaning alone makes a result. Nonsense stays below 0.3.


class Nearest(NamedTuple):
    similarity: float
    row: int
    start: int  # In the row's text.


def nearest_passages(database: Database, model: Model, query: Query) -> dict[int, Nearest]:
    """By session."""
    import numpy

    wanted, record = model.embed(" ".join(query.words)) / SCALE, numpy.dtype(RECORD)
    counts = numpy.array([place in query.places for place, _ in rows.SORTS])
    found = {}
    with database.connection() as connection:
        for session, stored in connection.execute("SELECT session, excerpts FROM vectors"):
            excerpts = numpy.frombuffer(stored, record)
            if not query.places >= {rows.PROMPT, rows.ASSISTANT}:
                excerpts = excerpts[counts[excerpts["row"] & rows.SORT_MASK]]
            if len(excerpts):
                similarities = excerpts["vector"].astype(numpy.float32) @ wanted
                best = excerpts[similarities.argmax()]
                found[session] = Nearest(float(similarities.max()), int(best["row"]), int(best["start"]))
    return found
