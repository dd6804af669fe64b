"""Finding where two lists of lines differ, in bounded time and memory.

difflib takes minutes on long files whose lines repeat, so the matching is rapidfuzz's.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import compress, count
from operator import ne
from typing import NamedTuple

CONTEXT = 3
_LARGEST_TABLE = 150_000_000  # Old lines times new lines. An exact match takes a bit for each.


class Line(NamedTuple):
    mark: str  # " ", "+" or "-"
    text: str  # With its line ending, if it has one.
    old: int | None = None  # Its number on each side, where it is on that side and the number is known.
    new: int | None = None


class Difference(NamedTuple):
    """`old[old_start:old_end]` gave way to `new[new_start:new_end]`."""

    old_start: int
    old_end: int
    new_start: int
    new_end: int


def split_lines(text: str) -> list[str]:
    """Lines with their endings. Only `\\n` ends one, as for git: a form feed or a lone `\\r` does not."""
    lines = text.splitlines(keepends=True)
    if len(lines) == text.count("\n") + (not text.endswith("\n")):
        return lines
    *whole, rest = text.split("\n")
    return [line + "\n" for line in whole] + ([rest] if rest else [])


def differences(old: Sequence[str], new: Sequence[str]) -> list[Difference]:
    shorter = min(len(old), len(new))
    head = next(compress(count(), map(ne, old, new)), shorter)
    tail = min(next(compress(count(), map(ne, reversed(old), reversed(new))), shorter), shorter - head)
    old_end, new_end = len(old) - tail, len(new) - tail
    # A line that only one side has can match nothing, and most changed lines are such.
    shared = dict(zip(set(old[head:old_end]).intersection(new[head:new_end]), count()))
    in_old = [i for i in range(head, old_end) if old[i] in shared]
    in_new = [j for j in range(head, new_end) if new[j] in shared]
    matches = _matches([shared[old[i]] for i in in_old], [shared[new[j]] for j in in_new])
    found: list[Difference] = []
    i = j = head
    for next_i, next_j in [*((in_old[a], in_new[b]) for a, b in matches), (old_end, new_end)]:
        if next_i > i or next_j > j:
            found.append(Difference(i, next_i, j, next_j))
        i, j = next_i + 1, next_j + 1
    return _join_neighbours(found, old, new)


def _matches(old: list[int], new: list[int], anchored: bool = False) -> Iterator[tuple[int, int]]:
    """The indexes of a common subsequence: the longest, unless that would take too much memory."""
    if not old or not new:
        return
    if old == new:
        yield from zip(range(len(old)), range(len(new)), strict=True)
    elif len(old) * len(new) <= _LARGEST_TABLE:
        from rapidfuzz.distance import LCSseq

        for block in LCSseq.editops(old, new).as_matching_blocks():
            yield from zip(range(block.a, block.a + block.size), count(block.b))
    else:
        cuts = ([] if anchored else _anchors(old, new)) or [(len(old) // 2, len(new) // 2)]
        i = j = 0
        for next_i, next_j in [*cuts, (len(old), len(new))]:
            yield from ((i + a, j + b) for a, b in _matches(old[i:next_i], new[j:next_j], anchored=True))
            i, j = next_i, next_j


def _anchors(old: list[int], new: list[int]) -> list[tuple[int, int]]:
    """The longest run, in order on both sides, of lines that each side has once."""
    in_old, in_new = Counter(old), Counter(new)
    place = {line: j for j, line in enumerate(new) if in_new[line] == 1 == in_old[line]}
    ends: list[int] = []
    previous: dict[int, int | None] = {}
    for line in old:
        if (j := place.get(line)) is not None:
            length = bisect_left(ends, j)
            previous[j] = ends[length - 1] if length else None
            ends[length : length + 1] = [j]
    old_place = {line: i for i, line in enumerate(old)}
    run = []
    last = ends[-1] if ends else None
    while last is not None:
        run.append((old_place[new[last]], last))
        last = previous[last]
    return run[::-1]


def _join_neighbours(found: list[Difference], old: Sequence[str], new: Sequence[str]) -> list[Difference]:
    """Slide insertions and deletions together, so that a new function is not cut at its blank lines."""
    joined: list[Difference] = []
    for this in found:
        while joined:
            last = joined[-1]
            gap = this.old_start - last.old_end
            if _can_slide(this, -gap, old, new):
                this = Difference(last.old_start, this.old_end - gap, last.new_start, this.new_end - gap)
            elif _can_slide(last, gap, old, new):
                this = Difference(last.old_start + gap, this.old_end, last.new_start + gap, this.new_end)
            else:
                break
            joined.pop()
        joined.append(this)
    return joined


def _can_slide(change: Difference, by: int, old: Sequence[str], new: Sequence[str]) -> bool:
    if change.old_start == change.old_end:
        lines, start, end = new, change.new_start, change.new_end
    elif change.new_start == change.new_end:
        lines, start, end = old, change.old_start, change.old_end
    else:
        return False
    return all(lines[start + step] == lines[end + step] for step in range(min(by, 0), max(by, 0)))


def neighbourhoods(found: Sequence[Difference]) -> Iterator[list[Difference]]:
    """Differences that are close enough to share a hunk."""
    group: list[Difference] = []
    for difference in found:
        if group and difference.old_start - group[-1].old_end > 2 * CONTEXT:
            yield group
            group = []
        group.append(difference)
    if group:
        yield group


def hunk_lines(
    group: Sequence[Difference],
    old: Sequence[str],
    new: Sequence[str],
    old_first: int | None = 1,
    new_first: int | None = 1,
) -> tuple[list[Line], int | None, int | None]:
    """A hunk's lines and where it starts on each side, given the number of each side's first line."""

    def in_old(index: int) -> int | None:
        return None if old_first is None else old_first + index

    def in_new(index: int) -> int | None:
        return None if new_first is None else new_first + index

    lead = min(CONTEXT, group[0].old_start)
    i, j = group[0].old_start - lead, group[0].new_start - lead
    starts = in_old(i), in_new(j)
    end = min(len(old), group[-1].old_end + CONTEXT)
    lines: list[Line] = []
    for old_start, old_end, new_start, new_end in [*group, Difference(end, end, 0, 0)]:
        lines += [Line(" ", old[k], in_old(k), in_new(j + k - i)) for k in range(i, old_start)]
        lines += [Line("-", old[k], in_old(k), None) for k in range(old_start, old_end)]
        lines += [Line("+", new[k], None, in_new(k)) for k in range(new_start, new_end)]
        i, j = old_end, new_end
    return lines, *starts
