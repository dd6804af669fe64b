"""Reading one changed source, from where the index left it."""

import os
import time
from collections.abc import Sequence
from dataclasses import dataclass, field

from sessionbrowser.base.redaction import safe_title
from sessionbrowser.errors import BadFileError, StoreError, cause
from sessionbrowser.index.db.blobs import Unreadable, pack, unpack
from sessionbrowser.index.db.database import Database
from sessionbrowser.index.db.exclusion import is_excluded, rule_named_in
from sessionbrowser.index.db.sessions import as_json
from sessionbrowser.index.refresh.fingerprint import fingerprint
from sessionbrowser.index.refresh.places import Places, is_left_out
from sessionbrowser.index.refresh.scan import Change, store_name
from sessionbrowser.index.refresh.throwaways import is_throwaway
from sessionbrowser.index.text import rows
from sessionbrowser.model import Problem, Request, Session
from sessionbrowser.model.message import ASIDES
from sessionbrowser.repository.entries import Entries
from sessionbrowser.repository.formats.jsonl import Rewritten
from sessionbrowser.repository.outline import Outline
from sessionbrowser.repository.reader import Reader
from sessionbrowser.repository.source import Source
from sessionbrowser.repository.store import Store

_MOST_PROBLEMS = 1_000
_DORMANT_SECONDS = 2 * 86_400
_DORMANT_BYTES = 8 << 20


@dataclass(frozen=True, slots=True)
class Facts:
    """What one copy of a session says of itself."""

    session: Session
    root: str  # Of its store.
    precedence: int
    records_usage: bool
    title_is_open: bool


@dataclass(frozen=True, slots=True)
class ReadOutline:
    """One outline, ready to be written."""

    slot: int
    facts: Facts
    pieces: int
    seconds: str
    calls: bytes
    entries: bytes
    requests: dict[int, Request]
    anchors: list[int]
    text: list[rows.Row]


@dataclass(slots=True)
class Read:
    change: Change
    continued: bool = False  # What the index holds of it still stands.
    failed: bool = False  # Nothing could be read now, so the index keeps what it has.
    retry: bool = False  # The failure may pass without the source changing.
    excluded: str | None = None
    reader: bytes | None = None
    problems: list[Problem] = field(default_factory=list)
    unknown: dict[tuple[str, str], int] = field(default_factory=dict)
    depends_on: Sequence[str] = ()
    titles: list[tuple[int, str]] = field(default_factory=list)
    outlines: list[ReadOutline] = field(default_factory=list)

    def remarks(self) -> bytes | None:
        problems = self.problems[:_MOST_PROBLEMS]
        if (more := len(self.problems) - _MOST_PROBLEMS) > 0:
            problems.append(Problem(self.change.source.path, None, f"and {more:,} more problems"))
        return pack((problems, self.unknown)) if problems or self.unknown else None


@dataclass(frozen=True, slots=True)
class Exclusions:
    rules: Sequence[str]
    places: Places

    def project_of(self, store: Store, source: Source, outline: Outline) -> str | None:
        """The folder for which it is left out: the one that it records, or where that is here."""
        if not self.rules:
            return None
        if not outline.project:
            edited = (path for path, _ in outline.entries.live_edits() if os.path.isabs(path))
            inside = (path for path in edited if is_excluded(path, self.rules))
            return next(inside, None) or rule_named_in(source.key, self.rules)
        if is_excluded(outline.project, self.rules):
            return outline.project
        if is_excluded(here := self.places.counterpart(str(store.root), outline.project), self.rules):
            return here
        began = outline.created or next(filter(None, outline.entries.times), 0.0)
        place = self.places.of(str(store.root), outline.project, began)
        return place.project if is_left_out(place, self.rules) else None


def read_source(database: Database, change: Change, excluded: Exclusions, in_bulk: bool) -> Read:
    earlier = None if change.from_start else _stored_reader(database, change)
    try:
        try:
            return _read(change, earlier, excluded, in_bulk)
        except Rewritten:
            return _read(change, None, excluded, in_bulk)
    except (OSError, StoreError) as error:
        why, retry = f"cannot be read: {cause(error)}", not isinstance(error, BadFileError)
    except Exception as error:  # Whatever one session does to its store, the others must load.
        why, retry = f"cannot be read ({type(error).__name__})", False
    return Read(change, failed=True, retry=retry, problems=[Problem(change.source.path, None, why)])


def _stored_reader(database: Database, change: Change) -> Reader | None:
    """The reader as the last read left it."""
    sql = "SELECT source, reader FROM reads JOIN sources ON number = source WHERE store = ? AND key = ?"
    source, packed = next(iter(database.rows(sql, store_name(change.store), change.source.key)), (0, None))
    if not packed:
        return None
    sql = "SELECT slot, entries FROM outlines JOIN contents ON session = number WHERE source = ?"
    try:
        reader: Reader = unpack(packed)
        for slot, entries in database.rows(sql, source):
            reader.outlines[slot].entries = unpack(entries)
    except Unreadable:
        return None
    return reader


def _read(change: Change, earlier: Reader | None, excluded: Exclusions, in_bulk: bool) -> Read:
    store, source = change.store, change.source
    reader = earlier or store.reader(source)
    # Storing its reader would cost a quarter of reading it, and a small source is soon read again.
    is_dormant = in_bulk and source.size < _DORMANT_BYTES and source.modified < time.time() - _DORMANT_SECONDS
    reader.read(store, source)
    for outline in reader.outlines:
        if project := excluded.project_of(store, source, outline):
            return Read(change, excluded=project)
    read = Read(change, continued=earlier is not None, problems=list(reader.problems), unknown=reader.unknown)
    read.depends_on = sorted(reader.depends_on)
    for slot, outline in enumerate(reader.outlines):
        read.titles += [
            (fingerprint(anchor), safe_title(title, 300))
            for anchor, title in outline.titles_for_others.items()
        ]
        if session := outline.summarise(store.client, source.path, source.modified):
            read.outlines.append(_prepare(change, slot, outline, session))
            outline.entries, outline.fresh_text, outline.indexed = Entries(), [], True  # Stored apart.
        elif outline.indexed:
            raise Rewritten
    if not source.size and not read.outlines:
        read.problems.append(Problem(source.path, None, "is empty"))
    read.reader = None if is_dormant else pack(reader)
    return read


def _prepare(change: Change, slot: int, outline: Outline, session: Session) -> ReadOutline:
    entries = outline.entries
    session.kept, session.throwaway = change.kept, is_throwaway(session, entries)
    title_is_open = outline.title_is_guess or not outline.title
    moments = zip(entries.times, entries.kinds, strict=True)
    return ReadOutline(
        slot=slot,
        facts=Facts(
            session, str(change.store.root), outline.precedence, outline.records_usage, title_is_open
        ),
        pieces=len(entries.locators),
        seconds=as_json({int(moment) for moment, kind in moments if kind not in ASIDES}),
        calls=pack(outline.live_calls()),
        entries=pack(entries),
        requests={fingerprint(key): request for key, request in outline.requests.items()},
        anchors=[fingerprint(anchor) for anchor in outline.title_anchors],
        text=rows.conversation_rows(outline),
    )
