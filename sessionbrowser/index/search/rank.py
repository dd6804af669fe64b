"""Step three: how well each candidate matches, who stands for a family, and where the list ends.

A session's score is BM25 over its messages, plus that of its best passage, plus what meaning adds.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from sessionbrowser.index.search.candidates import Candidate, Facts, Found
from sessionbrowser.index.search.query import Query
from sessionbrowser.index.search.terms import CORRECTED, OTHER_FORM
from sessionbrowser.index.text import rows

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
_WEIGHTS = {
    sort: weight
    for place, weights in _PLACE_WEIGHTS.items()
    for (sort, _), weight in zip(rows.SORTS_IN[place], weights, strict=True)
}
_SATURATION = 1.2  # BM25's k1.
_UNSEEN_SESSIONS = 10  # Added to the count, or a small history would make any shared word worthless.
_NEXT_DOOR = 0.4
_REACH = 2  # Pieces.
_CLOSE = 0.5
_IN_A_ROW = 0.5
_LONG_ROW = (
    2.0  # For three words or more, such as an error message: in a log, it beats loose words in a prompt.
)

_LEAST_MEANING = 0.3  # Its weight where words do well: more than this made their order worse.
_WEAK_WORDS, _MORE_MEANING = (
    0.6,
    10.0,
)  # Where the best message lacks more than this share, it rises so steeply.
_UNRELATED = 0.15  # The similarity of any two texts.
RELATED = 0.35  # From here on, meaning alone makes a result.

_OWN_TEXT = (
    1.05  # Inherited text scores the same in both, so a fork that does this much better said it itself.
)
_NEAR_MISSES = 10  # A session that lacks more than the best one is shown only among so many.
_LEAST_SHARE = 0.35  # And only with this much of what the best one has.


class Family(NamedTuple):
    """A session with its forks and continuations, as far as they match. The first stands for them all."""

    score: float
    members: Sequence[Candidate]

    def order(self) -> tuple[float, float, str]:
        """Best first, then most recent."""
        first = self.members[0].facts
        return -round(self.score, 6), -first.updated, first.key


class Ranking:
    def __init__(self, query: Query, found: Found) -> None:
        self._query, self._found = query, found
        messages = sum(facts.messages for facts in found.scope.values())
        self._usual_length = max(1.0, messages / max(1, len(found.scope)))
        self._rarity: list[float] = []  # Of each term, among sessions.
        self._message_rarity: list[float] = []
        for term in range(len(found.terms)):
            held = [own for candidate in found.candidates.values() if (own := candidate.rows[term])]
            self._rarity.append(_rarity(len(held), len(found.scope) + _UNSEEN_SESSIONS))
            self._message_rarity.append(_rarity(sum(map(len, held)), messages + _UNSEEN_SESSIONS) / 2)
        self._whole_query = sum(self._message_rarity)

    @cached_property
    def _meaning_weight(self) -> float:
        """Meaning counts for more, the less of the query any one message has."""
        said: dict[int, float] = {}
        for candidate in self._found.candidates.values():
            for rarity, held in zip(self._message_rarity, candidate.rows, strict=True):
                for row, likeness in held.items():
                    if rows.place_of(row) <= rows.ASSISTANT:
                        said[row] = said.get(row, 0) + rarity * likeness
        unsaid = self._whole_query - max(said.values(), default=0)
        return _LEAST_MEANING * self._whole_query + _MORE_MEANING * max(
            0, unsaid - _WEAK_WORDS * self._whole_query
        )

    def families(self) -> list[Family]:
        kin: dict[str, list[Candidate]] = {}
        by_key = {facts.key: facts for facts in self._found.scope.values() if facts.parent_key}
        lines = {facts.number: _ancestors(facts, by_key) for facts in by_key.values()}
        for candidate in sorted(
            self._found.candidates.values(), key=lambda c: len(lines.get(c.facts.number, ()))
        ):
            ancestors = lines.get(candidate.facts.number)
            kin.setdefault(ancestors[-1] if ancestors else candidate.facts.key, []).append(candidate)
        return sorted(map(self.family, kin.values()), key=Family.order)

    def family(self, members: Sequence[Candidate]) -> Family:
        """Of `members`, elders first, a later one leads only for what it said itself."""
        leader = members[0]
        if len(members) == 1:
            return Family(self.score(leader), members)
        for member in members[1:]:
            if self._says_more(member, leader):
                leader = member
        return Family(max(map(self.score, members)), [leader, *(m for m in members if m is not leader)])

    def _says_more(self, fork: Candidate, elder: Candidate) -> bool:
        if any(own and not other for own, other in zip(fork.rows, elder.rows, strict=True)):
            return self.score(fork) > self.score(elder) or self._share(fork) > self._share(elder)
        if fork.facts.relation != "fork" or fork.facts.client != elder.facts.client:
            return False  # It retells what it inherited, which may then score better.
        own, other = (max(self.message_scores(one).values(), default=0) for one in (fork, elder))
        return own > other * _OWN_TEXT

    def score(self, candidate: Candidate) -> float:
        length = 0.5 + 0.5 * math.sqrt(candidate.facts.messages / self._usual_length)
        total = 0.0
        for term, held in enumerate(candidate.rows):
            if held:
                weights = [_WEIGHTS[row & rows.SORT_MASK] * likeness for row, likeness in held.items()]
                # Counted in units of its best match, so that no number of logs outweighs a prompt.
                best = max(weights)
                count = sum(weights) / best
                total += (
                    self._rarity[term] * best * count * (_SATURATION + 1) / (count + _SATURATION * length)
                )
        if len(self._query.words) > 1:
            total += self._best_passage(candidate)
        elif total:
            total += self._whole_query * best
        return total + self._meaning(candidate)

    def _best_passage(self, candidate: Candidate) -> float:
        """Its best message, with a share for the words that only the messages beside it have."""
        scores = self._word_scores(candidate)
        best = max(scores, key=scores.__getitem__, default=0)
        total, piece = scores.get(best, 0), rows.piece_of(best)
        for rarity, held in zip(self._message_rarity, candidate.rows, strict=True):
            if best not in held:
                beside = (row for row in held if abs(rows.piece_of(row) - piece) <= _REACH)
                weights = (_WEIGHTS[row & rows.SORT_MASK] * held[row] for row in beside)
                total += _NEXT_DOOR * rarity * max(weights, default=0)
        return total

    def message_scores(self, candidate: Candidate) -> dict[int, float]:
        """By row, without the title."""
        scores = self._word_scores(candidate)
        if candidate.nearest and candidate.nearest.similarity >= RELATED:
            scores[candidate.nearest.row] = scores.get(candidate.nearest.row, 0) + self._meaning(candidate)
        return {row: score for row, score in scores.items() if rows.is_in_message(row)}

    def _word_scores(self, candidate: Candidate) -> dict[int, float]:
        scores: dict[int, float] = {}
        for rarity, held in zip(self._message_rarity, candidate.rows, strict=True):
            for row, likeness in held.items():
                scores[row] = scores.get(row, 0) + rarity * likeness
        for term, close in enumerate(self._found.pairs):
            for row in close.intersection(scores):
                scores[row] += _CLOSE * min(self._message_rarity[term : term + 2])
        in_a_row = self._found.in_a_row.intersection(scores)
        for row in in_a_row:
            scores[row] += _IN_A_ROW * self._whole_query
        scores = {row: score * _WEIGHTS[row & rows.SORT_MASK] for row, score in scores.items()}
        for row in in_a_row if len(self._query.words) > 2 else ():
            scores[row] += _LONG_ROW * self._whole_query
        return scores

    def _meaning(self, candidate: Candidate) -> float:
        if candidate.nearest is None:
            return 0
        return self._meaning_weight * max(0, candidate.nearest.similarity - _UNRELATED)

    def _share(self, candidate: Candidate) -> float:
        """How much of the query it has."""
        return sum(rarity for rarity, held in zip(self._rarity, candidate.rows, strict=True) if held)

    def without_weak_tail(self, families: Iterable[Family]) -> Iterator[Family]:
        """Every session that has what the best one has, and the few nearest misses."""
        best: Family | None = None
        count = 0
        for family in families:
            leader = family.members[0]
            is_related = leader.nearest is not None and leader.nearest.similarity >= RELATED
            if not all(leader.rows):
                if not (is_related or self._is_more_than_chance(leader)):
                    continue
                if best is not None and not self._has_as_much(leader, best.members[0]):
                    is_near = self._share(leader) >= _LEAST_SHARE * self._share(best.members[0]) > 0
                    if count >= _NEAR_MISSES or not (is_near or family.score >= _LEAST_SHARE * best.score):
                        continue
            best, count = best or family, count + 1
            yield family

    @staticmethod
    def _has_as_much(candidate: Candidate, best: Candidate) -> bool:
        lacks = (other and not own for own, other in zip(candidate.rows, best.rows, strict=True))
        return any(best.rows) and not any(lacks)

    @staticmethod
    def _is_more_than_chance(candidate: Candidate) -> bool:
        """Whether part of a query is enough: a whole word that someone said, or half the words anywhere."""
        whole = [
            [row for row, likeness in held.items() if likeness >= OTHER_FORM]
            for held in candidate.rows
            if held
        ]
        if any(rows.place_of(row) <= rows.THINKING for own in whole for row in own):
            return True
        corrected = sum(CORRECTED in held.values() for held in candidate.rows)
        return any(whole) and 2 * (sum(map(bool, whole)) + corrected) >= len(candidate.rows)


def _rarity(holders: int, among: int) -> float:
    """BM25's inverse document frequency."""
    return math.log(1 + (max(among - holders, 0) + 0.5) / (holders + 0.5))


def _ancestors(facts: Facts, by_key: dict[str, Facts]) -> list[str]:
    """The keys of the sessions that it was forked or continued from, the nearest first."""
    line: list[str] = []
    elder: Facts | None = facts
    while elder and elder.parent_key and elder.relation != "subagent" and elder.parent_key not in line:
        line.append(elder.parent_key)
        elder = by_key.get(elder.parent_key)
    return line
