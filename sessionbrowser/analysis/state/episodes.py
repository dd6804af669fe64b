"""Cutting turns into stretches on one topic, and merging those when there are too many."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from sessionbrowser.model.state.working_state import Episode, Item

_BREAK_SECONDS = 2 * 3_600
_MOST_KEPT = 40
_RECENT_WORDS, _RECENT_FILES = 60, 12
_LONG_TURNS = 5
_SAME_WORK = 0.3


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
    asks: bool = False  # Its prompt is a question or a request, and not only a remark.
    reports_error: bool = False  # Most likely one in the work so far.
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
    if _is_set_apart(current, turn):
        return shared < 0.5
    if current.announced and current.last_turn == current.turn and not current.files:
        return False  # The answer to the plan that was just asked for.
    if turn.reports_error and current.last_turn - current.turn + 1 >= _LONG_TURNS:
        return False
    if turn.files and current.last_turn - current.turn + 1 >= _LONG_TURNS:
        # A long stretch has met every word and file of the project, so only its latest work counts.
        return turn.files[-1] not in current.files[:2] and shared < 0.7
    if turn.files:
        return not same_files and shared < (0.4 if current.files else 0.15)
    return turn.asks and shared == 0 and len(turn.words) >= (3 if current.last_turn > current.turn else 5)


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


def _without_noise(stretches: list[Stretch]) -> list[Stretch]:
    """With hindsight, a cut was noise if the work went on with the same files, or after an idle remark."""
    settled: list[Stretch] = []
    for stretch in stretches:
        before = settled[-1] if settled else None
        is_short = stretch.last_turn - stretch.turn < 2
        is_remark = is_short and not stretch.files and stretch is not stretches[-1]
        goes_on = before and (is_remark or _alike(before, stretch) >= _SAME_WORK)
        if before and goes_on and not _is_set_apart(before, stretch):
            settled[-1] = _joined(before, stretch)
        else:
            settled.append(stretch)
    return settled


def _is_set_apart(first: Stretch, second: Stretch) -> bool:
    return second.announced or (second.started or 0) - (first.ended or math.inf) > _BREAK_SECONDS


def _alike(first: Stretch, second: Stretch) -> float:
    """From 0 to 1: how much of their words and files they share."""
    pairs = ((set(first.words), set(second.words)), (set(first.files), set(second.files)))
    return sum(len(a & b) / math.sqrt(len(a) * len(b) or 1) for a, b in pairs) / 2


def _merge(stretches: list[Stretch], most: int) -> None:
    """Join neighbours that are short, old and alike. The active one is merged last."""

    def cost(at: int) -> float:
        first, second = stretches[at], stretches[at + 1]
        one, other = (each.last_turn - each.turn + 1 for each in (first, second))
        weight = one * other / (one + other) * (1 + at / len(stretches))  # Small if either is short.
        return weight * (3 if _is_set_apart(first, second) else 1) * (1.05 - _alike(first, second)) ** 2

    while len(stretches) > most:
        at = min(range(max(1, len(stretches) - 2)), key=cost)
        stretches[at] = _joined(stretches[at], stretches.pop(at + 1))


def episodes(stretches: list[Stretch], most: int) -> tuple[Episode, ...]:
    stretches = _without_noise(stretches)
    merged = list(stretches)
    _merge(merged, most)
    return tuple(_episode(each, stretches) for each in merged if each.title)


def _episode(whole: Stretch, stretches: list[Stretch]) -> Episode:
    later = (part for part in stretches if whole.turn < part.turn <= whole.last_turn)
    parts = tuple(Item(part.title, part.turn) for part in later if part.title != whole.title)
    return Episode(whole.title, whole.summary, whole.turn, whole.last_turn, whole.started, whole.ended, parts)
