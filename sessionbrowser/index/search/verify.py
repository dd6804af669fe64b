"""Step four: checking in the stores what the index does not know, which is case and punctuation."""

import heapq
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from sessionbrowser.index.db.database import Cancelled, Interrupted
from sessionbrowser.index.search.candidates import Candidate, Facts, Found, Rows
from sessionbrowser.index.search.passages import every_row, read_passages
from sessionbrowser.index.search.rank import Family, family_of
from sessionbrowser.index.search.scores import Scorer
from sessionbrowser.index.search.terms import AS_TYPED, Term
from sessionbrowser.index.text import rows
from sessionbrowser.model.session import tagged_title
from sessionbrowser.repository.transcript import StoredTranscript


class Verifier(NamedTuple):
    found: Found
    places: frozenset[int]
    transcript_of: Callable[[Facts], StoredTranscript | None]
    cancelled: Cancelled

    def verified(self, families: Iterable[Family], scorer: Scorer) -> Iterator[Family]:
        """Best first. Text is read only as far as the caller goes. A family that loses by it moves down."""
        if not self.found.suspects and not any(term.needs_check for term in self.found.terms):
            yield from families
            return
        checked: list[tuple[tuple[float, float, str], Family]] = []
        for family in families:
            while checked and checked[0][0] <= family.order():
                yield heapq.heappop(checked)[1]
            if members := [member for member in map(self.checked, family.members) if self._stands(member)]:
                remade = family_of(members, scorer)
                heapq.heappush(checked, (remade.order(), remade))
        yield from (family for _, family in sorted(checked))

    def checked(self, candidate: Candidate, *, thorough: bool = False) -> Candidate:
        """Without the rows that prove to lack their term. One that has it will do, unless `thorough`."""
        facts, terms = candidate.facts, zip(self.found.terms, candidate.rows, strict=True)
        return Candidate(facts, [self._confirmed(term, facts, held, thorough) for term, held in terms])

    def _stands(self, candidate: Candidate) -> bool:
        facts, terms = candidate.facts, zip(self.found.terms, candidate.rows, strict=True)
        return all(held or not term.strict for term, held in terms) and not any(
            self._confirmed(term, facts, holders.get(facts.number, {}), thorough=False)
            for term, holders in self.found.suspects
        )

    def _confirmed(self, term: Term, facts: Facts, held: Rows, thorough: bool) -> Rows:
        if not term.needs_check or not held:
            return held
        transcript = self.transcript_of(facts)
        if transcript is None:
            return {}
        if not term.tokens:
            held = dict.fromkeys(every_row(transcript, self.places), AS_TYPED)
            if rows.TITLE in self.places:
                held[rows.row_number(facts.number, 0, rows.TITLE)] = AS_TYPED
        session = transcript.session
        names = {rows.TITLE: tagged_title(session), rows.NAME: f"{session.folder_name} {session.id}"}
        names[rows.TIME] = term.text  # A month is no text of the session's, and has no case.
        sure = {row: held[row] for row in held if term.occurs_in(names.get(rows.place_of(row), ""))}
        unread = {row: held[row] for row in sorted(held, key=rows.place_of) if rows.is_in_message(row)}
        for passage in read_passages(transcript, list(unread)):
            if self.cancelled():
                raise Interrupted
            if term.occurs_in(passage.text):
                sure[passage.row] = unread[passage.row]
                if not thorough:
                    return sure | unread
            del unread[passage.row]
        return sure
