"""Reading one changed source, from where the index left it."""

from __future__ import annotations

import sqlite3
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from sessionbrowser.errors import BadFileError, StoreError, cause
from sessionbrowser.index.db import schema
from sessionbrowser.index.db.database import Database
from sessionbrowser.index.db.exclusion import is_excluded
from sessionbrowser.index.db.packing import Unreadable, fingerprint, pack, pack_plain, pack_session, unpack
from sessionbrowser.index.refresh.scan import Change, store_name
from sessionbrowser.index.search import rows
from sessionbrowser.model import Problem, Request, Session
from sessionbrowser.repository.entries import Entries
from sessionbrowser.repository.formats.jsonl import Rewritten
from sessionbrowser.repository.outline import Outline, as_request
from sessionbrowser.repository.reader import DormantReader, Reader

_MOST_PROBLEMS = 1_000
_DORMANT_SECONDS = 2 * 86_400
_DORMANT_BYTES = 8 << 20


@dataclass(slots=True)
class ReadSession:
    """One outline, ready to be written."""

    slot: int
    session: Session
    facts: bytes
    entries: bytes
    pieces: int
    text: list[rows.Row]  # As those of session number 0.
    waiting_text: bytes | None  # In their place, if they are left for the first search.
    requests: bytes
    request_keys: list[int]
    models_to_price: set[str]
    tool_use: list[tuple[int, str, int, int]]
    anchors: list[int]


@dataclass(slots=True)
class Read:
    change: Change
    continued: bool = False  # What the index holds of it still stands.
    failed: bool = False  # Nothing could be read now, so the index keeps what it has.
    retry: bool = False  # The failure may pass without the source changing.
    reader: bytes | None = None
    problems: Sequence[Problem] = ()
    unknown: dict[tuple[str, str], int] | None = None
    depends_on: Sequence[str] = ()
    titles: Sequence[tuple[int, str]] = ()
    sessions: Sequence[ReadSession] = ()

    def remarks(self) -> bytes | None:
        problems = [(problem.path, problem.line, problem.cause) for problem in self.problems]
        if (more := len(problems) - _MOST_PROBLEMS) > 0:
            problems[_MOST_PROBLEMS:] = [(self.change.source.path, None, f"and {more:,} more problems")]
        return pack_plain((problems, self.unknown or {})) if problems or self.unknown else None


class Manner(NamedTuple):
    """How to read."""

    excluded: Sequence[str]  # Projects to leave out.
    searchable: bool = True  # False leaves the conversation for the first search to index.
    in_bulk: bool = False


def read_source(database: Database, change: Change, manner: Manner) -> Read:
    earlier = None
    if not change.from_start:
        with database.transaction(write=False) as connection:
            sql = "SELECT number FROM sources WHERE store = ? AND key = ?"
            row = connection.execute(sql, (store_name(change.store), change.source.key)).fetchone()
            earlier = row and stored_reader(connection, row[0])
    try:
        try:
            return _read(change, earlier, manner)
        except Rewritten:
            return _read(change, None, manner)
    except (OSError, StoreError) as error:
        why, retry = f"cannot be read: {cause(error)}", not isinstance(error, BadFileError)
    except Exception as error:  # Whatever one session does to its store, the others must load.
        why, retry = f"cannot be read ({type(error).__name__})", False
    return Read(change, failed=True, retry=retry, problems=[Problem(change.source.path, None, why)])


def stored_reader(connection: sqlite3.Connection, source: int) -> Reader | None:
    """The reader as the last read left it."""
    row = connection.execute("SELECT reader FROM reads WHERE source = ?", (source,)).fetchone()
    if not row or not row[0]:
        return None
    sql = "SELECT slot, entries FROM sessions JOIN outlines ON session = number WHERE source = ?"
    try:
        reader: Reader = unpack(row[0])
        for slot, entries in connection.execute(sql, (source,)).fetchall():
            reader.outlines[slot].entries = unpack(entries)
    except Unreadable:
        return None
    _convert_requests(reader, as_request)
    return reader


def _read(change: Change, earlier: Reader | None, manner: Manner) -> Read:
    store, source = change.store, change.source
    reader = earlier or store.reader(source)
    was_listed = [outline.indexed for outline in reader.outlines]
    # Storing its state would cost a quarter of reading it, and a small source is soon read again.
    if manner.in_bulk and source.size < _DORMANT_BYTES and source.modified < time.time() - _DORMANT_SECONDS:
        reader.is_last_read = True
    reader.read(store, source)
    if any(is_excluded(outline.project, manner.excluded) for outline in reader.outlines):
        return Read(change)
    problems, titles, sessions = list(reader.problems), [], []
    for slot, outline in enumerate(reader.outlines):
        titles += [(fingerprint(anchor), title) for anchor, title in outline.titles_for_others.items()]
        session = outline.summarise(store.client, source.path, source.modified)
        listed = slot < len(was_listed) and was_listed[slot]
        if session:
            session.kept = change.kept
            sessions.append(_prepare(slot, outline, session, manner.searchable))
            outline.entries, outline.fresh_text, outline.indexed = Entries(), [], True  # Stored apart.
        elif listed:
            raise Rewritten
    if not source.size and not sessions:
        problems.append(Problem(source.path, None, "is empty"))
    read = Read(change, earlier is not None, problems=problems, titles=titles, sessions=sessions)
    read.unknown, read.depends_on = reader.unknown, sorted(reader.depends_on)
    if reader.is_last_read:
        reader = DormantReader([outline.calls for outline in reader.outlines])
    _convert_requests(reader, tuple)  # A plain tuple is pickled in a tenth of the time.
    read.reader = pack(reader)
    return read


def _convert_requests(reader: Reader, convert: Callable[[Request], Any]) -> None:
    for outline in reader.outlines:
        for key, request in outline.requests.items():
            outline.requests[key] = convert(request)


def _prepare(slot: int, outline: Outline, session: Session, searchable: bool) -> ReadSession:
    place_of = rows.PLACE_OF_KIND
    owners = outline.entries.owners
    texts = [
        (p, place_of[kind], text)
        for p, kind, text in outline.fresh_text
        if kind in place_of and owners[p] >= 0
    ]
    requests = dict(
        zip(map(fingerprint, outline.requests), map(tuple, outline.requests.values()), strict=True)
    )
    title_is_open = outline.title_is_guess or not outline.title
    return ReadSession(
        slot=slot,
        session=session,
        facts=pack_plain((pack_session(session), outline.precedence, outline.records_usage, title_is_open)),
        entries=pack(outline.entries),
        pieces=len(outline.entries.locators),
        text=list(rows.make_rows(texts)) if searchable else [],
        waiting_text=None if searchable else pack(texts, passing=True),
        requests=pack_plain(requests),
        request_keys=list(requests),
        models_to_price={request.model for request in outline.requests.values() if request.cost is None},
        tool_use=count_calls(outline.live_calls(), session.created),
        anchors=[fingerprint(anchor) for anchor in outline.title_anchors],
    )


def count_calls(
    calls: Sequence[tuple[str, str, bool, float]], created: float
) -> list[tuple[int, str, int, int]]:
    """Rows of `tool_use`: quarter, name, calls and failures."""
    counts: dict[tuple[int, str], list[int]] = {}
    for _, name, failed, moment in calls:
        count = counts.setdefault((int((moment or created) // schema.QUARTER), name), [0, 0])
        count[0] += 1
        count[1] += failed
    return [(quarter, name, made, failures) for (quarter, name), (made, failures) in counts.items()]
