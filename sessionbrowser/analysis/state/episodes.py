"""Cutting turns into stretches on one topic, and merging those when there are too many."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from sessionbrowser.model.state.working_state import Episode, Item

_BREAK_SECONDS = 2 * 3_600
_MOST_KEPT = 40
_RECENT_WORDS, _RECENT_FILES = 60, 12
_LONG_TURNS = 5


@dataclass(slots=True)
class Stretch:
    """One turn, or several."""

    turn: int
    last_turn: int
    title: str = ""
    summary: str = ""
    started: float | None = None
    ended: float | None = None
    words: Sequence[str] = ()
    files: Sequence[str] = ()
    answer_words: Sequence[str] = ()  # Of the latest reply, which a prompt may pick up.
    summary_has_edits: bool = False
    stands_alone: bool = False  # Its prompt makes sense without the one before.
    announced: bool = False  # Its prompt says that the topic changes.


def add_turn(stretches: list[Stretch], turn: Stretch) -> None:
    if stretches and not _opens_topic(stretches[-1], turn):
        stretches[-1] = _joined(stretches[-1], turn)
        return
    stretches.append(turn)
    _merge(stretches, _MOST_KEPT)


def _opens_topic(current: Stretch, turn: Stretch) -> bool:
    if not current.title:
        return False
    if turn.announced or not turn.stands_alone:
        return turn.announced
    shared = len(set(turn.words) & {*current.words, *current.answer_words}) / max(1, len(turn.words))
    same_files = bool(set(turn.files) & set(current.files))
    if turn.started and current.ended and turn.started - current.ended > _BREAK_SECONDS:
        return shared < 0.5
    if turn.files and current.last_turn - current.turn + 1 >= _LONG_TURNS:
        # A long stretch has met every word and file of the project, so only its latest work counts.
        return turn.files[-1] not in current.files[:2] and shared < 0.7
    if turn.files:
        return not same_files and shared < (0.4 if current.files else 0.15)
    return shared == 0 and len(turn.words) >= (3 if current.last_turn > current.turn else 5)


def _joined(first: Stretch, second: Stretch) -> Stretch:
    # What was done says more than an answer to a passing question.
    keep = not second.summary or (first.summary_has_edits and not second.summary_has_edits)
    summarised = first if keep else second
    return replace(
        first,
        last_turn=second.last_turn,
        title=first.title if first.words else second.title or first.title,
        summary=summarised.summary,
        summary_has_edits=summarised.summary_has_edits,
        started=first.started or second.started,
        ended=second.ended or first.ended,
        words=list(dict.fromkeys([*second.words, *first.words]))[:_RECENT_WORDS],
        answer_words=second.answer_words or first.answer_words,
        files=list(dict.fromkeys([*second.files, *first.files]))[:_RECENT_FILES],
    )


def _merge(stretches: list[Stretch], most: int) -> None:
    """Join neighbours that are short, old and alike. The active one is merged last."""
    if len(stretches) <= most:
        return
    topics = [{*each.words, *each.files} for each in stretches]
    alike = [len(first & second) for first, second in pairwise(topics)]

    def cost(at: int) -> float:
        first, second = stretches[at], stretches[at + 1]
        weight = (second.last_turn - first.turn + 1) * (1 + at / len(stretches))
        return weight * (2 if second.announced else 1) / (1 + min(alike[at], 10) / 10)

    while len(stretches) > most:
        at = min(range(max(1, len(stretches) - 2)), key=cost)
        joined = _joined(stretches[at], stretches.pop(at + 1))
        stretches[at], topics[at : at + 2] = joined, [{*joined.words, *joined.files}]
        around = topics[max(at - 1, 0) : at + 2]
        alike[max(at - 1, 0) : at + 2] = [len(first & second) for first, second in pairwise(around)]


def episodes(stretches: list[Stretch], most: int) -> tuple[Episode, ...]:
    merged = list(stretches)
    _merge(merged, most)
    return tuple(
        Episode(
            each.title,
            each.summary,
            each.turn,
            each.last_turn,
            each.started,
            each.ended,
            tuple(
                Item(part.title, part.turn)
                for part in stretches
                if each.turn < part.turn <= each.last_turn and part.title != each.title
            ),
        )
        for each in merged
        if each.title
    )
