"""One search: which sessions hold every word, in what order, and where in each."""

from __future__ import annotations

import heapq
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain

from sessionbrowser.base.text import fold
from sessionbrowser.errors import NotFoundError, StoreError
from sessionbrowser.index.db.database import SESSIONS, Cancelled, Database, Interrupted
from sessionbrowser.index.index import Index
from sessionbrowser.index.refresh.backlog import backlog
from sessionbrowser.index.search import rows
from sessionbrowser.index.search.evidence import (
    PREFIX_SHARE,
    WEIGHTS,
    Evidence,
    best_weights,
    matching_rows,
    raise_to,
)
from sessionbrowser.index.search.pool import Pool
from sessionbrowser.index.search.query import Query, Word
from sessionbrowser.index.search.snippets import Passage, every_row, passages
from sessionbrowser.index.search.terms import Term
from sessionbrowser.index.search.typos import corrections
from sessionbrowser.model import Session
from sessionbrowser.model.session import tagged_title
from sessionbrowser.repository.transcript import StoredTranscript

_NAME_WEIGHT = 10.0  # The word is only in the folder's name, or begins the session's id.
_TOGETHER, _IN_A_ROW = 20.0, 45.0  # Added where all the words are near each other, or in the order typed.
# For three words or more, such as an error message: in a log, it beats loose words in a prompt.
_LONG_ROW = 75.0
_CORRECTED = 1_000.0  # Taken off for each corrected word, which puts it below every exact match.
_QUICK_TO_READ = 200  # Pieces.
_RARE = 3  # Sessions. A word in no more than these may itself be a typo that someone made.


class Search:
    """It starts knowing nothing. Each `look_in_...` adds to it, from the quickest to the slowest."""

    def __init__(
        self,
        index: Index,
        sessions: Sequence[Session] | Pool,
        query: Query,
        case_sensitive: bool = False,
        cancelled: Cancelled = lambda: False,
    ) -> None:
        self.index, self.places, self._cancelled = index, query.places, cancelled
        self._pool = sessions if isinstance(sessions, Pool) else Pool(sessions)
        self.sessions, self._only = self._pool.sessions, self._pool.only
        self.wanted = [Evidence(Term(word, case_sensitive), self.places, self._only) for word in query.words]
        self.unwanted = [
            Evidence(Term(word, case_sensitive, whole=True), self.places, self._only)
            for word in query.unwanted
        ]
        self.looks_in_tool_text = any(place in rows.TOOL_PLACES for place in self.places)
        self._was_cut_short = False
        self._in_a_row, self._row_bonus = None, _IN_A_ROW if len(query.words) < 3 else _LONG_ROW
        if len(query.words) > 1:
            self._in_a_row = Term(Word(" ".join(word.text for word in query.words)), case_sensitive)
        self._bonus: dict[int, float] = {}
        self._with_phrase: set[int] = set()  # The sessions that have the words in a row.
        self._unindexed: dict[int, range] = {}  # By session: the pieces whose tool text is not indexed.
        self._reading = False  # Whether to read what the index knows nothing of.
        self._checked: dict[tuple[int, int], float] = {}

    def look_in_titles(self) -> None:
        if rows.TITLE not in self.places:
            return
        for evidence in chain(self.wanted, self.unwanted):
            self._look_in_titles(evidence)
        if len(self.places) > rows.TOOL_OUTPUT:
            for evidence in self.wanted:
                raise_to(evidence.sure, dict.fromkeys(self._pool.named_by(evidence.term), _NAME_WEIGHT))
        if self._in_a_row:
            for number in self.wanted[0].sure.keys() & self.sessions.keys():
                if all(evidence.sure.get(number, 0) > WEIGHTS[rows.PROMPT] for evidence in self.wanted):
                    if self._in_a_row.occurs_in(self.sessions[number].title):
                        self._with_phrase.add(number)
                    bonus = self._row_bonus if number in self._with_phrase else _TOGETHER
                    self._bonus[number] = WEIGHTS[rows.TITLE] + bonus

    def _look_in_titles(self, evidence: Evidence) -> None:
        term = evidence.term
        for session in self._pool.titled_like(term):
            self._stop_if_cancelled()
            number, title = session.number, tagged_title(session)
            for _, end in term.spans(title):
                is_whole = not title[end : end + 1].isalnum()
                evidence.sure[number] = WEIGHTS[rows.TITLE] * (1 if is_whole else PREFIX_SHARE)
                if is_whole:
                    evidence.has_whole_word = True
                    break

    def _narrow(self, limit: int | None, most_to_come: float) -> bool:
        """Keep only the best `limit` sessions, if nothing that is yet to be found could displace them."""
        if not limit or len(self.wanted) != 1 or self.unwanted or self.wanted[0].likely:
            return False
        evidence, sessions = self.wanted[0], self.sessions
        ahead = {number: weight for number, weight in evidence.sure.items() if weight > most_to_come}
        if len(ahead) >= limit:
            self._pool.load(ahead)
        leaders = [(-weight, -sessions[n].updated, n) for n, weight in ahead.items() if n in sessions]
        if len(leaders) < limit:
            return False
        self._pool = Pool(sessions[number] for _, _, number in sorted(leaders)[:limit])
        self.sessions = self._pool.sessions
        evidence.among = self.sessions.keys()
        return True

    def look_in_conversation(self, limit: int | None = None) -> None:
        self._narrow(limit, WEIGHTS[rows.PROMPT])
        if any(rows.PROMPT <= place <= rows.THINKING for place in self.places):
            self.index.use(partial(self._look_in, [SESSIONS]))

    def look_in_tool_text(self, limit: int | None = None) -> None:
        """Where `limit` sessions outrank any hit here, longer words that begin with the term are left out."""
        self._was_cut_short = self._narrow(limit, WEIGHTS[rows.TOOL_INPUT])

        def look(database: Database) -> None:
            # Noted first: text that is indexed while we look is then read twice rather than never.
            waiting = backlog(database)
            self._unindexed = {item.session: range(item.start, item.end) for item in waiting}
            self._look_in(database.shards, database)

        if self.looks_in_tool_text:
            self.index.use(look)
            self._pool.load(self._unindexed)
        self._checked = {}

    def look_closer(self, number: int) -> bool:
        """Make up, for one session, for what a limit left out. Returns whether there is more."""
        if not self._was_cut_short:
            return False
        try:
            pieces = range(len(self._transcript(number).entries.owners))
        except NotFoundError:
            return False
        evidence = self.wanted[0]
        if len(pieces) > _QUICK_TO_READ:
            self.look_in_tool_text()
            return True
        found = [
            row
            for row in every_row(number, pieces, rows.TOOL_PLACES)
            if any(evidence.term.occurs_in(passage.text) for passage in self.passages(number, [row]))
        ]
        evidence.add_rows(found)
        return bool(found)

    def _look_in(self, files: Sequence[str], database: Database) -> None:
        for evidence in chain(self.wanted, self.unwanted):
            self._stop_if_cancelled()
            evidence.look_in(database, files, prefixes=not self._was_cut_short)
        if self._in_a_row and all(evidence.term.is_indexed for evidence in self.wanted):
            together = set.intersection(*(evidence.all_rows() for evidence in self.wanted))
            phrase = self._in_a_row.phrase
            in_a_row = matching_rows(database, files, phrase, self._only) if together else []
            for found, bonus in ((together, _TOGETHER), (in_a_row, self._row_bonus)):
                weights = best_weights(found, self.places)
                raise_to(self._bonus, {number: weight + bonus for number, weight in weights.items()})
            self._with_phrase.update(best_weights(in_a_row, self.places))

    def lacks_phrase(self, sessions: Iterable[Session]) -> bool:
        """Whether it is sure that none of these has the words in a row. Not while one is half typed."""
        are_loose = all(e.has_whole_word and not e.term.quoted for e in self.wanted)
        if self._in_a_row is None or not are_loose or self.needs_reading:
            return False
        return self._with_phrase.isdisjoint(session.number for session in sessions)

    def look_for_typos(self) -> None:
        """Call it after the other places, as it depends on what they hold."""
        for evidence in self.wanted:
            term, found = evidence.term, len(evidence.sure) + len(evidence.likely)
            is_word = term.text.isalpha() and not term.quoted and not term.case_sensitive
            if evidence.among is not None:  # A correction ranks below them all.
                continue
            if is_word and term.last_token_length == len(term.text):
                missing = not found and len(term.text) >= 4
                rare = (
                    found <= _RARE and evidence.has_whole_word and len(term.text) >= 5 and self._only is None
                )
                if missing or rare:
                    self.index.use(partial(self._correct, evidence, missing))

    def _correct(self, evidence: Evidence, far: bool, database: Database) -> None:
        self._stop_if_cancelled()
        found = []
        for word in corrections(database, fold(evidence.term.text), self._pool.titles_holding, far=far):
            other = Evidence(Term(Word(word), whole=True), self.places, self._only)
            other.look_in(database, (SESSIONS, *database.shards))
            if rows.TITLE in self.places:
                self._look_in_titles(other)
            found.append(other)
        evidence.corrections = found

    @property
    def needs_reading(self) -> bool:
        """Whether some text that may match is known only to the stores."""
        unindexed = any(not evidence.term.is_indexed for evidence in chain(self.wanted, self.unwanted))
        return unindexed or not self._unindexed.keys().isdisjoint(self.sessions)

    def look_in_the_rest(self) -> None:
        """Have `ranked` read what the index lacks: tool text still waiting, and bare punctuation."""
        self._reading, self._checked = True, {}

    def ranked(self) -> Iterator[Session]:
        """Best first, then most recent. Text is checked only as far as the caller goes."""
        candidates = self._candidates()
        doubts = self._reading or any(evidence.likely for evidence in chain(self.wanted, self.unwanted))
        queue = [(-self._score(n, check=False), -self.sessions[n].updated, n, not doubts) for n in candidates]
        heapq.heapify(queue)
        while queue:
            _, age, number, checked = heapq.heappop(queue)
            if checked:
                yield self.sessions[number]
            elif all(
                self._weight(e, number, True) or e.correction_in(number) for e in self.wanted
            ) and not any(self._weight(evidence, number, True) for evidence in self.unwanted):
                heapq.heappush(queue, (-self._score(number, check=True), age, number, True))

    def _candidates(self) -> set[int]:
        unread = self._unindexed if self._reading else ()
        for_each_word = [
            set().union(evidence.sure, evidence.likely, *(e.sure for e in evidence.corrections), unread)
            for evidence in self.wanted
            if evidence.term.is_indexed or not self._reading
        ]
        likely = set.intersection(*for_each_word) if for_each_word else None
        self._pool.load(likely)
        candidates = set(self.sessions) if likely is None else likely & self.sessions.keys()
        return candidates.difference(*(evidence.sure for evidence in self.unwanted))

    def _score(self, number: int, check: bool) -> float:
        """Without `check`, the most that it can turn out to be."""
        total, penalty = 0.0, 0.0
        for evidence in self.wanted:
            weight = self._weight(evidence, number, check)
            if not weight and (other := evidence.correction_in(number)):
                weight, penalty = other.sure[number], penalty + _CORRECTED
            total += weight
        return max(total / (len(self.wanted) or 1), self._bonus.get(number, 0)) - penalty

    def _weight(self, evidence: Evidence, number: int, check: bool) -> float:
        sure, likely = evidence.sure.get(number, 0), evidence.likely.get(number, 0)
        if self._reading and not evidence.term.is_indexed:
            likely = WEIGHTS[rows.PROMPT]
        elif self._reading and not sure and number in self._unindexed:
            likely = likely or WEIGHTS[rows.TOOL_INPUT]
        if likely <= sure or not check:
            return max(sure, likely)
        if (id(evidence), number) not in self._checked:
            best = sorted(self.rows_in(number, evidence), key=lambda row: row & rows.PLACE_MASK)
            texts = self.passages(number, best)
            place = next((text.place for text in texts if evidence.term.occurs_in(text.text)), None)
            self._checked[id(evidence), number] = 0 if place is None else min(likely, WEIGHTS[place])
        return max(sure, self._checked[id(evidence), number])

    def rows_in(self, number: int, evidence: Evidence) -> set[int]:
        """The rows of a session that may hold a term."""
        found = evidence.rows_in(number)
        if self._reading and not evidence.term.is_indexed:
            try:
                pieces = range(len(self._transcript(number).entries.owners))
            except NotFoundError:
                return set()
            found.update(every_row(number, pieces, self.places))
        elif self._reading and number in self._unindexed:
            found.update(every_row(number, self._unindexed[number], rows.TOOL_PLACES))
        return {row for row in found if row & rows.PLACE_MASK in self.places}

    def passages(self, number: int, rowids: Iterable[int]) -> Iterator[Passage]:
        try:
            transcript = self._transcript(number)
            for row in rowids:
                self._stop_if_cancelled()
                yield from passages(transcript, row)
        except (NotFoundError, StoreError):  # It went or changed since the refresh, and so holds nothing.
            return

    def _transcript(self, number: int) -> StoredTranscript:
        return self.index.transcript(self.sessions[number])

    def positions(self, number: int) -> list[int]:
        """Where in one session's transcript the first word is."""
        self.look_in_conversation()
        self.look_in_tool_text()
        self.look_in_the_rest()
        evidence = self.wanted[0]
        texts = self.passages(number, sorted(self.rows_in(number, evidence)))
        return sorted({text.position for text in texts if evidence.term.occurs_in(text.text)})

    def terms_in(self, number: int) -> list[Evidence]:
        """What was found in a session for each word: the word itself, or a correction of it."""
        return [
            evidence
            if number in evidence.sure or not evidence.corrections or self._weight(evidence, number, True)
            else evidence.correction_in(number) or evidence
            for evidence in self.wanted
        ]

    def _stop_if_cancelled(self) -> None:
        if self._cancelled():
            raise Interrupted
