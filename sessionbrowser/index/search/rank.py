"""Step three: the order of the candidates, who stands for a family, and where the list ends."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from sessionbrowser.index.search.candidates import Candidate
from sessionbrowser.index.search.scores import Scorer
from sessionbrowser.index.search.spelling import LONG_WORD
from sessionbrowser.index.search.terms import CORRECTED, DERIVED, Term
from sessionbrowser.index.text import rows

_OWN_TEXT = 1.2  # Inherited text scores the same in both, so a fork that does this much better said it.
_NEAR_MISSES = 10  # A session that lacks a word that others have is shown only among the first so many,
_LEAST_SHARE = 0.3  # and only with this much of the best one's words or score.
_MANY_WORDS = 4  # Of so many, one alone is chance, unless the person said it.


class Family(NamedTuple):
    """A session with its forks and continuations, as far as they match. The first stands for them all."""

    score: float
    members: Sequence[Candidate]

    def order(self) -> tuple[float, float, str]:
        """Best first, then most recent."""
        first = self.members[0].facts
        return -round(self.score, 6), -first.updated, first.key


def rank(candidates: Iterable[Candidate], origins: Mapping[str, str], scorer: Scorer) -> list[Family]:
    """`origins` has, by key, the session that each fork or continuation came from."""
    ancestors = {key: _ancestors(key, origins) for key in origins}
    kin: dict[str, list[Candidate]] = {}
    for candidate in candidates:
        line = ancestors.get(candidate.facts.key)
        kin.setdefault(line[-1] if line else candidate.facts.key, []).append(candidate)
    for members in kin.values():
        if len(members) > 1:
            members.sort(key=lambda m: (len(ancestors.get(m.facts.key, ())), m.facts.updated, m.facts.key))
    return sorted((family_of(members, scorer) for members in kin.values()), key=Family.order)


def _ancestors(key: str, origins: Mapping[str, str]) -> list[str]:
    """The nearest first."""
    line: list[str] = []
    while key in origins and origins[key] not in line:
        line.append(key := origins[key])
    return line


def family_of(members: Sequence[Candidate], scorer: Scorer) -> Family:
    """Of `members`, elders first, a later one leads only for what it said itself."""
    leader = members[0]
    if len(members) == 1:
        return Family(scorer.score(leader), members)
    for member in members[1:]:
        if _says_more(member, leader, scorer):
            leader = member
    return Family(max(map(scorer.score, members)), [leader, *(m for m in members if m is not leader)])


def _says_more(fork: Candidate, elder: Candidate, scorer: Scorer) -> bool:
    if not _has_all_of(elder, fork):
        return scorer.score(fork) > scorer.score(elder) or scorer.share(fork) > scorer.share(elder)
    if fork.facts.relation != "fork" or fork.facts.client != elder.facts.client:
        return False  # It retells what it inherited, which may then score better.
    own, other = (max(scorer.message_scores(one).values(), default=0) for one in (fork, elder))
    return own > other * _OWN_TEXT


def _has_all_of(candidate: Candidate, other: Candidate) -> bool:
    return all(own or not theirs for own, theirs in zip(candidate.rows, other.rows, strict=True))


def without_weak_tail(families: Iterable[Family], terms: Sequence[Term], scorer: Scorer) -> Iterator[Family]:
    """Every session that has as many of the words as any before it, and the few nearest misses."""
    count, best_score, best_share = 0, 0.0, 0.0
    for family in families:
        leader = family.members[0]
        share = scorer.share(leader)
        if not all(leader.rows):
            if share < best_share or not share:
                is_near = share > _LEAST_SHARE * best_share or family.score >= _LEAST_SHARE * best_score
                if count >= _NEAR_MISSES or not is_near:
                    continue
            if not (scorer.related_passage(leader) or _is_more_than_chance(leader, terms)):
                continue
        count, best_score, best_share = count + 1, max(best_score, family.score), max(best_share, share)
        yield family


def _is_more_than_chance(candidate: Candidate, terms: Sequence[Term]) -> bool:
    """Whether part of a query is enough: a whole word that someone said, or half the words anywhere.

    A short word is often one slip from another by chance, so its correction alone is not enough.
    """
    is_stray = len(terms) >= _MANY_WORDS and sum(map(bool, candidate.rows)) == 1
    telling = (rows.TITLE, rows.PROMPT, *(() if is_stray else (rows.ASSISTANT, rows.THINKING)))
    sure = doubtful = 0
    for term, held in zip(terms, candidate.rows, strict=True):
        places = {rows.place_of(row) for row, likeness in held.items() if CORRECTED != likeness >= DERIVED}
        if places.intersection(telling):
            return True
        is_corrected = CORRECTED in held.values()
        if places - {rows.TIME} or (is_corrected and len(term.text) >= LONG_WORD):
            sure += 1
        else:
            doubtful += is_corrected
    return bool(sure or doubtful > 1) and 2 * (sure + doubtful) >= len(terms)
