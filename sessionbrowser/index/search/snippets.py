"""Step five: the matches to show of a session that is shown."""

from collections.abc import Mapping, Sequence
from itertools import islice

from sessionbrowser.base.text import clean, one_line
from sessionbrowser.index.search.candidates import Candidate
from sessionbrowser.index.search.meaning import Nearest
from sessionbrowser.index.search.passages import Passage, read_passages, shown_rows
from sessionbrowser.index.search.terms import Term, spans
from sessionbrowser.index.text import rows
from sessionbrowser.model import Message, Session
from sessionbrowser.model.message import ASIDES
from sessionbrowser.model.search import PLACES, Match
from sessionbrowser.repository.transcript import StoredTranscript

_BEFORE, _LENGTH = 50, 200
_MOST_LOOKS = 40  # Of a term's places in one text, for the best of them.


def title_matches(session: Session, terms: Sequence[Term]) -> list[Match]:
    tags = [f"#{tag}" for tag in session.tags if any(term.occurs_in(tag) for term in terms)]
    title = one_line(" ".join((session.title, *tags)))
    found = spans(terms, title)
    return [Match(1, PLACES[rows.TITLE], title, found)] if found else []


def message_matches(
    transcript: StoredTranscript,
    terms: Sequence[Term],
    candidate: Candidate,
    scores: Mapping[int, float],
    related: Nearest | None,
    limit: int | None,
    context: int,
) -> tuple[list[Match], int]:
    """The best `limit` matches and how many more there are. With no limit, all, in the transcript's order."""
    shown = shown_rows(transcript, sorted(sorted(scores), key=scores.__getitem__, reverse=True))
    # A tool's output may be in several rows, of which the best stands for it.
    best_rows = {(position, rows.place_of(row)): row for row, position in reversed(shown)}
    if limit is None:
        order = [best_rows[message] for message in sorted(best_rows)]
    else:
        standing = set(best_rows.values())
        order = _covering_first([row for row, _ in shown if row in standing], candidate)
    passages = read_passages(transcript, order)
    if any(term.needs_check for term in terms):
        meant = related and related.row
        passages = (p for p in passages if p.row == meant or any(term.occurs_in(p.text) for term in terms))
    matches = [_match(transcript, passage, terms, related, context) for passage in islice(passages, limit)]
    return matches, len(order) - len(matches) if len(matches) == limit else 0


def _covering_first(best_first: list[int], candidate: Candidate) -> list[int]:
    """The best row, then the best for each term not yet seen, so that a few matches show all the words."""
    firsts = best_first[:1]
    for held in candidate.rows:
        if held.keys().isdisjoint(firsts):
            firsts += islice((row for row in best_first if row in held), 1)
    return firsts + [row for row in best_first if row not in firsts]


def _match(
    transcript: StoredTranscript,
    passage: Passage,
    terms: Sequence[Term],
    related: Nearest | None,
    context: int,
) -> Match:
    line = _snippet(passage.text, terms, related.start if related and related.row == passage.row else 0)
    around = _around(transcript, passage.position, context) if context else ()
    turn, kind = transcript.turn_at(passage.position), PLACES[rows.place_of(passage.row)]
    return Match(turn, kind, line, spans(terms, line), passage.position, around)


def _snippet(text: str, terms: Sequence[Term], otherwise: int) -> str:
    """One clean line around the place where most of the terms stand together."""
    found = sorted(
        (start, end, number, likeness)
        for number, term in enumerate(terms)
        for start, end, likeness in islice(term.matches(text), _MOST_LOOKS if len(terms) > 1 else 3)
    )

    def company(first: tuple[int, int, int, float]) -> tuple[int, float]:
        return len({n for start, _, n, _ in found if 0 <= start - first[0] < _LENGTH - _BEFORE}), first[3]

    at, past = max(found, key=company)[:2] if found else (otherwise, otherwise)
    start = max(0, at - _BEFORE)
    end = min(len(text), max(past, start + _LENGTH))
    if start and (space := text.find(" ", start, at)) >= 0:
        start = space + 1
    if end < len(text) and (space := text.rfind(" ", max(past, end - 20), end)) >= 0:
        end = space
    return "…" * bool(start) + " ".join(clean(text[start:end]).split()) + "…" * (end < len(text))


def _around(transcript: StoredTranscript, position: int, count: int) -> list[Message]:
    """The message that matched, with `count` on each side from the same branch."""
    rewound = transcript.peek(position).rewound
    chosen = [position]
    for side in (range(position - 1, -1, -1), range(position + 1, len(transcript))):
        near = (p for p in side if (m := transcript.peek(p)).kind not in ASIDES and m.rewound <= rewound)
        chosen += islice(near, count)
    return list(transcript.load(sorted(chosen)))
