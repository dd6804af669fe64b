"""Step four: checking in the stores what the index does not know, which is case and punctuation."""

import heapq
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from sessionbrowser.index.db.database import Cancelled, Interrupted
from sessionbrowser.index.search.candidates import Candidate, Facts, Found, Rows
from sessionbrowser.index.search.passages import every_row, read_passages
from sessionbrowser.index.search.query import Query
from sessionbrowser.index.search.rank import Family, Ranking
from sessionbrowser.index.search.terms import AS_TYPED, Term
from sessionbrowser.index.text import rows
from sessionbrowser.repository.transcript import StoredTranscript


@dataclass(frozen=True)
class Verifier:
    query: Query
    found: Found
    transcript_of: Callable[[Facts], StoredTranscript | None]
    cancelled: Cancelled

    def verified(self, families: Sequence[Family], ranking: Ranking) -> Iterator[Family]:
        """Best first. Text is read only as far as the caller goes. A family that loses by it moves down."""
        if not self.found.suspects and not any(term.needs_check for term in self.found.terms):
            yield from families
            return
        checked: list[tuple[tuple[float, float, str], Family]] = []
        for family in families:
            while checked and checked[0][0] <= family.order():
                yield heapq.heappop(checked)[1]
            if members := [member for member in family.members if self._stands(member)]:
                remade = ranking.family(members)
                heapq.heappush(checked, (remade.order(), remade))
        yield from (family for _, family in sorted(checked))

    def _stands(self, candidate: Candidate) -> bool:
        facts = candidate.facts
        candidate.rows = [
            self.confirmed(term, facts, held)
            for term, held in zip(self.found.terms, candidate.rows, strict=True)
        ]
        if not self.found.has_strict_terms(candidate):
            return False
        suspects = self.found.suspects
        return not any(self.confirmed(term, facts, held.get(facts.number, {})) for term, held in suspects)

    def confirmed(self, term: Term, facts: Facts, held: Rows, *, thorough: bool = False) -> Rows:
        """`held` without the rows that prove to lack the term. One that has it will do, unless `thorough`."""
        if not term.needs_check or not held:
            return held
        transcript = self.transcript_of(facts)
        if transcript is None:
            return {}
        if not term.tokens:
            held = dict.fromkeys(every_row(transcript, self.query.places), AS_TYPED)
            if rows.TITLE in self.query.places and term.occurs_in(facts.title):
                held[rows.row_number(facts.number, 0, rows.TITLE)] = AS_TYPED
        named = {row: held[row] for row in held if not rows.is_in_message(row)}
        unread = {row: held[row] for row in sorted(held, key=rows.place_of) if row not in named}
        for passage in read_passages(transcript, list(unread)):
            if self.cancelled():
                raise Interrupted
            if term.occurs_in(passage.text):
                named[passage.row] = unread[passage.row]
                if not thorough:
                    return named | unread
            del unread[passage.row]
        return named
