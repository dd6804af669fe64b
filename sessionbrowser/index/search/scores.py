"""How well a session matches: BM25 over its messages, plus its best passage, plus what meaning adds.

The figures were chosen on the tuning half of tests/benchmarks/quality.py.
"""

import heapq
import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sessionbrowser.index.search.candidates import Candidate, Found
from sessionbrowser.index.search.meaning import RELATED, Nearest
from sessionbrowser.index.search.query import Query
from sessionbrowser.index.text import rows
from sessionbrowser.index.text.rows import SORT_MASK

# By place, for its sorts of row from short to long. What a person named or asked for says most about what a
# session was, and a long message holds many words by chance.
_PLACE_WEIGHTS = {
    rows.TITLE: [1.3],
    rows.PROMPT: [1.1, 0.9],
    rows.ASSISTANT: [1.0, 0.85],
    rows.THINKING: [0.6],
    rows.TOOL_INPUT: [0.5, 0.42, 0.35, 0.28],
    rows.TOOL_OUTPUT: [0.45, 0.38, 0.32, 0.25],
    rows.NAME: [0.1],
    rows.TIME: [1.0],
}
_WEIGHTS = [
    _PLACE_WEIGHTS[place][rows.SORTS_IN[place].index((sort, longest))]
    for sort, (place, longest) in enumerate(rows.SORTS)
]
_SATURATION = 1.2  # BM25's k1.
_LONG, _LONG_COST = 3, 0.2  # A session over so many times the usual length has most words by chance.
_UNSEEN = 10  # Added to the count of sessions, or a small history would make any shared word worthless.

_CONTENDERS = 150  # So many of the best sessions have their passages scored.
_CLOSE = 0.5  # Added for two words that are a few apart,
_IN_A_ROW = 0.5  # for all the words as they were typed,
_LONG_ROW = 2.0  # and for three or more so, in any place: an error message in a log beats loose words.
_NEXT_DOOR = 0.4  # The share that a word earns in a message
_REACH = 2  # this many pieces from the best one.

_MEANING = 3.0  # What similarity earns, in whole queries,
_ANY_TWO_TEXTS = 0.25  # beyond this much.
_STANDS_OUT, _CROWD = 0.1, 5  # The nearest session stands out if it is this much nearer than the fifth,
_KEPT_PLACE = 3  # and then comes no lower than this, however many others have the words by chance.
_LEADERS = 20  # The sessions among which that place is judged.


class _Rough(NamedTuple):
    session: float
    best_word: float  # It stands in for the best passage.


class Scorer:
    def __init__(
        self, query: Query, found: Found, candidates: Sequence[Candidate], nearest: Mapping[int, Nearest]
    ) -> None:
        self._found, self._words, self._nearest = found, len(query.words), nearest
        messages = found.messages
        self._usual_length = max(1.0, messages / max(1, len(found.scope)))
        self._rarity = [_rarity(len(held), len(found.scope)) for held in found.holders]
        self._message_rarity = [_rarity(sum(map(len, h.values())), messages) / 2 for h in found.holders]
        self._whole_query = sum(self._message_rarity)
        self._rough = {candidate: self._rough_score(candidate) for candidate in candidates}
        several = candidates if found.terms and max(self._words, len(found.terms)) > 1 else ()
        best = heapq.nlargest(_CONTENDERS, several, key=lambda c: (sum(self._rough[c]), c.facts.key))
        self._contenders = {candidate.facts.number for candidate in best}
        self._contenders |= {row >> rows.SESSION_SHIFT for row in found.in_a_row}
        similar = sorted((near.similarity, n) for n, near in nearest.items() if n in found.allowed)
        self._most_similar, number = similar[-1] if similar else (0.0, 0)
        self._least_scores: dict[int, float] = {}
        crowd = similar[-_CROWD][0] if len(similar) >= _CROWD else 0
        if self._most_similar >= max(RELATED, crowd + _STANDS_OUT) and len(best) >= _KEPT_PLACE:
            self._least_scores[number] = sorted(map(self.score, best[:_LEADERS]))[-_KEPT_PLACE] + 0.001

    def score(self, candidate: Candidate) -> float:
        session, passage = self._rough.get(candidate) or self._rough_score(candidate)
        nearest = self._nearest.get(candidate.facts.number)
        meaning = self._meaning(nearest.similarity) if nearest else 0
        if candidate.facts.number in self._contenders:
            amounts = self._words_by_row(candidate)
            passage = self._best_passage(candidate, amounts)
            # Logs have no vectors. A message with all of the query's words is as near in meaning as any.
            share = max(amounts.values(), default=0) / self._whole_query
            meaning = max(meaning, share**2 * self._meaning(self._most_similar))
        excess = max(1, candidate.facts.messages / (_LONG * self._usual_length))
        words = (session + passage) / (1 + _LONG_COST * math.log(excess))
        return max(words + _MEANING * meaning, self._least_scores.get(candidate.facts.number, 0))

    def share(self, candidate: Candidate) -> float:
        """How much of the query it has."""
        return sum(rarity for rarity, held in zip(self._rarity, candidate.rows, strict=True) if held)

    def related_passage(self, candidate: Candidate) -> Nearest | None:
        """One that would make it a result by meaning alone."""
        nearest = self._nearest.get(candidate.facts.number)
        return nearest if nearest and nearest.similarity >= RELATED else None

    def message_scores(self, candidate: Candidate) -> dict[int, float]:
        """By row."""
        scores = self._word_scores(self._words_by_row(candidate))
        if related := self.related_passage(candidate):
            scores[related.row] = scores.get(related.row, 0) + self._meaning(related.similarity)
        for place in (rows.TITLE, rows.NAME, rows.TIME):
            scores.pop(rows.row_number(candidate.facts.number, 0, place), None)
        return scores

    def _rough_score(self, candidate: Candidate) -> _Rough:
        damping = _SATURATION * (1 + math.sqrt(candidate.facts.messages / self._usual_length)) / 2
        total = best_word = 0.0
        for term, held in enumerate(candidate.rows):
            if held:
                weights = [_WEIGHTS[row & SORT_MASK] * likeness for row, likeness in held.items()]
                # Counted in units of its best match, so that no number of logs outweighs a prompt.
                best = max(weights)
                count = sum(weights) / best
                total += self._rarity[term] * best * count * (_SATURATION + 1) / (count + damping)
                best_word = max(best_word, self._message_rarity[term] * best)
        return _Rough(total, best_word)

    def _best_passage(self, candidate: Candidate, amounts: dict[int, float]) -> float:
        """Its best message, with a share for the words that only the messages beside it have."""
        scores = self._word_scores(amounts)
        best = max(scores, key=scores.__getitem__, default=0)
        total, beside = scores.get(best, 0), rows.around(best, _REACH)
        for rarity, held in zip(self._message_rarity, candidate.rows, strict=True):
            if best not in held:
                weights = [_WEIGHTS[row & SORT_MASK] * held[row] for row in held.keys() & beside]
                total += _NEXT_DOOR * rarity * max(weights, default=0)
        return total

    def _word_scores(self, amounts: dict[int, float]) -> dict[int, float]:
        scores = dict(amounts)
        for term, close in enumerate(self._found.pairs):
            for row in close.intersection(scores):
                scores[row] += _CLOSE * min(self._message_rarity[term : term + 2])
        scores = {row: score * _WEIGHTS[row & SORT_MASK] for row, score in scores.items()}
        for row in self._found.in_a_row.intersection(scores):
            bonus = _IN_A_ROW * _WEIGHTS[row & SORT_MASK] + _LONG_ROW * (self._words > 2)
            scores[row] += bonus * self._whole_query
        return scores

    def _words_by_row(self, candidate: Candidate) -> dict[int, float]:
        """How much of the query each row has."""
        amounts: dict[int, float] = {}
        for rarity, held in zip(self._message_rarity, candidate.rows, strict=True):
            for row, likeness in held.items():
                amounts[row] = amounts.get(row, 0) + rarity * likeness
        return amounts

    def _meaning(self, similarity: float) -> float:
        return self._whole_query * max(0, similarity - _ANY_TWO_TEXTS)


def _rarity(holders: int, among: int) -> float:
    """BM25's inverse document frequency."""
    return math.log(1 + (max(among - holders, 0) + _UNSEEN + 0.5) / (holders + 0.5))
