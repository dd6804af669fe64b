"""Finding text in one open transcript. It is taken as typed: no ranking, other forms or corrections."""

from collections.abc import Iterator

from sessionbrowser.index.db.database import SESSIONS, Cancelled, Database
from sessionbrowser.index.index import Index
from sessionbrowser.index.refresh.backlog import backlog
from sessionbrowser.index.search.lookup import matching_rows
from sessionbrowser.index.search.passages import every_row, read_passages
from sessionbrowser.index.search.terms import Term
from sessionbrowser.index.text import rows
from sessionbrowser.model import Session


def positions(index: Index, session: Session, term: Term, cancelled: Cancelled) -> Iterator[int]:
    """Of the messages that hold the term, in no order and some more than once."""
    transcript = index.transcript(session)

    def likely_rows(database: Database) -> list[int]:
        if not term.tokens:
            return every_row(transcript, range(rows.PROMPT, rows.NAME))
        # Noted first: text that is indexed while we look is then read twice rather than never.
        waiting = [item.start for item in backlog(database) if item.session == session.number]
        files = (SESSIONS, *database.shards)
        expression = f"{term.expression(prefix=True)} OR {term.inside_identifier()}"
        found = [row for file in files for row in matching_rows(database, file, expression, session.number)]
        return sorted(filter(rows.is_in_message, found)) + [
            row for start in waiting for row in every_row(transcript, rows.TOOL_PLACES, start)
        ]

    for passage in read_passages(transcript, index.use(likely_rows)):
        if cancelled():
            return
        if term.occurs_in(passage.text):
            yield passage.position
