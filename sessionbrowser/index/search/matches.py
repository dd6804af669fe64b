"""The matches to show for a session that a search found."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate, islice

from sessionbrowser.base.text import one_line
from sessionbrowser.errors import NotFoundError, StoreError
from sessionbrowser.index.search import rows
from sessionbrowser.index.search.pipeline import Search
from sessionbrowser.index.search.snippets import Passage, merged_spans, passages, snippet
from sessionbrowser.index.search.terms import Term
from sessionbrowser.model import Message, Session
from sessionbrowser.model.message import ASIDES
from sessionbrowser.model.search import PLACES, Hit, Match
from sessionbrowser.repository.transcript import StoredTranscript

_COUNTED_ROWS = 200  # In an answer with no more than these, all are read, so that `more_matches` is exact.


def best_hits(search: Search, limit: int | None, matches: int | None, context: int) -> list[Hit]:
    """The first `limit` sessions. Their other matches are counted exactly where there is little to read."""
    sessions = list(islice(search.ranked(), limit))
    waiting = (len(search.rows_in(s.number, evidence)) for s in sessions for evidence in search.wanted)
    exact = all(total <= _COUNTED_ROWS for total in accumulate(waiting))
    hits = []
    for session in sessions:
        if exact:
            search.look_closer(session.number)
        hit = make_hit(search, session, matches, context, exact=exact)
        if not (exact or hit.more_matches) and search.look_closer(session.number):
            hit = make_hit(search, session, matches, context)
        hits.append(hit)
    return hits


def make_hit(
    search: Search, session: Session, limit: int | None, context: int = 0, *, exact: bool = False
) -> Hit:
    """With a limit, the best matches; with none, all of them in the transcript's order."""
    if session.number not in search.sessions:
        return Hit(session)
    found = search.terms_in(session.number)
    terms = [evidence.term for evidence in found]
    corrections = {
        typed.term.text: used.term.text
        for typed, used in zip(search.wanted, found, strict=True)
        if typed is not used
    }
    matches = _title_match(session, terms) if rows.TITLE in search.places else []
    room = None if limit is None else max(0, limit - len(matches))
    row_sets = [search.rows_in(session.number, evidence) for evidence in found]
    if not any(row_sets):
        return Hit(session, matches, 0, corrections)
    try:
        transcript = search.index.transcript(session)
        chosen, more = _best_passages(transcript, terms, row_sets, room, exact)
        matches += [_match(transcript, passage, terms, context) for passage in chosen]
    except (NotFoundError, StoreError):  # It went or changed since the refresh.
        more = 0
    return Hit(session, matches, more, corrections)


def _title_match(session: Session, terms: Sequence[Term]) -> list[Match]:
    tags = [f"#{tag}" for tag in session.tags if any(term.occurs_in(tag) for term in terms)]
    title = one_line(" ".join((session.title, *tags)))
    spans = merged_spans(terms, title)
    return [Match(1, PLACES[rows.TITLE], title, spans)] if spans else []


def _best_passages(
    transcript: StoredTranscript,
    terms: Sequence[Term],
    row_sets: Sequence[set[int]],
    room: int | None,
    exact: bool,
) -> tuple[list[Passage], int]:
    """The passages to show, and how many more there are at least."""

    def promise(row: int) -> tuple[int, int, int]:
        return -sum(row in held for held in row_sets), row & rows.PLACE_MASK, row

    # Each term's best row first, so that a few matches account for all the words.
    firsts = sorted({min(held, key=promise) for held in row_sets if held}, key=promise)
    waiting = firsts + sorted(set().union(*row_sets) - set(firsts), key=promise)
    found: dict[tuple[int, int], tuple[Passage, frozenset[int]]] = {}
    # In a session with many matches, read only until it is sure that there are more than can be shown.
    is_sure = len(terms) == 1 and not terms[0].needs_check and not terms[0].inside_identifier()
    enough = None
    if room is not None and not exact:
        # A row that is left unread shows as well as a match that there is more.
        enough = max(1, room + (not is_sure or len(waiting) <= room))
    unread = 0
    for done, row in enumerate(waiting, start=1):
        for passage in passages(transcript, row):
            if held := frozenset(n for n, term in enumerate(terms) if term.occurs_in(passage.text)):
                found.setdefault(passage[:2], (passage, held))
                if len(terms) == 1 and len(found) == enough:
                    break
        if enough and len(found) >= enough and done >= len(firsts):
            if not any(term.needs_check for term in terms):
                unread = len({(rows.pieces_of(rest).stop, rest & rows.PLACE_MASK) for rest in waiting[done:]})
            break
    if room is None:
        return [found[key][0] for key in sorted(found)], 0
    chosen: list[Passage] = []
    shown: frozenset[int] = frozenset()
    while found and len(chosen) < room:
        best = min(found, key=lambda key: (-len(found[key][1] - shown), -len(found[key][1]), key[1], key[0]))
        passage, held = found.pop(best)
        chosen.append(passage)
        shown |= held
    return chosen, len(found) + unread


def _match(transcript: StoredTranscript, passage: Passage, terms: Sequence[Term], context: int) -> Match:
    line = snippet(passage.text, terms)
    around = _around(transcript, passage.position, context) if context else ()
    turn = transcript.turn_at(passage.position)
    return Match(turn, PLACES[passage.place], line, merged_spans(terms, line), passage.position, around)


def _around(transcript: StoredTranscript, position: int, count: int) -> list[Message]:
    """The message that matched, with `count` on each side from the same branch."""
    rewound = transcript.peek(position).rewound
    chosen = [position]
    for side in (range(position - 1, -1, -1), range(position + 1, len(transcript))):
        near = (p for p in side if (m := transcript.peek(p)).kind not in ASIDES and m.rewound <= rewound)
        chosen += [p for _, p in zip(range(count), near, strict=False)]
    return list(transcript.load(sorted(chosen)))
