"""Which lines of one text are the lines of another, however they were indented, quoted or wrapped.

A plain diff pairs any two equal lines that it can. Here a pair starts only from a line that each side
has once, and grows to its neighbours, so a common line is told from its twins by its surroundings.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import compress, pairwise
from typing import NamedTuple

from sessionbrowser.model.diffs.line_differences import differences

_LAYOUT = re.compile(r"^\s*(?:#+|//+|\*|>)\s|[\s,;\\\ufeff]+|\((?!\))|(?<!\()\)")
_SPACING = re.compile(r"(?<!\w)\s+|\s+(?!\w)|\\(?=['\"])|\ufeff|\((?=\w+\)\s*=>)|\)(?=\s*=>)")
_STRING = re.compile(r"(?:\"{3}|'{3}).*|([\"'])((?:\\.|(?!\1)[^\\])*)\1")  # Formatters tidy docstrings.
_TUPLE_OF_ONE = re.compile(r"(?<![\w)\]])\([^(),]+,\s*\)")
_IMPORT = re.compile(r"\s*(import|from|use|using|#include)\s")
_WORD = re.compile(r"\w")
_OPENING = 12  # Characters by which the start of a wrapped line is looked up.
_MOST_TWINS = 200  # Of lines that start alike, how many are tried.
_MARGIN = 6  # Unchanged lines around a change that are matched one by one.


@lru_cache(maxsize=100_000)
def essence(line: str) -> str:
    """What no formatter changes: no spaces, commas, parentheses, comment marks or kinds of quote."""
    return _LAYOUT.sub("", line).replace("'", '"')


def is_telling(line: str) -> bool:
    """Whether it could show who wrote it. A blank line or a lone brace cannot."""
    return _WORD.search(line) is not None


@lru_cache(maxsize=4)  # Each text is compared with the one before it and the one after.
def lines_of(text: str) -> Sequence[str]:
    return text.replace("\r\n", "\n").removesuffix("\n").split("\n") if text else []


def likeness(one: Sequence[str], other: Sequence[str]) -> float:
    """The share of the longer text's lines that the other has too."""
    ours, theirs = ({essence(line) for line in lines if is_telling(line)} for lines in (one, other))
    return len(ours & theirs) / max(len(ours), len(theirs), 4)


class Text:
    """The lines that have an essence. They are addressed by their index among those."""

    def __init__(self, lines: Sequence[str], numbers: Sequence[int] | None = None) -> None:
        essences = list(map(essence, lines))
        self._all_lines = lines
        self._rows = list(compress(range(len(lines)), essences))
        self.lines = list(compress(lines, essences))
        self.essences = list(filter(None, essences))
        self.numbers = self._rows if numbers is None else list(compress(numbers, essences))

    @classmethod
    def around(cls, lines: Sequence[str], wanted: Sequence[int], context: int) -> Text:
        """Only the lines near those wanted, whose numbers are in order. Nothing is paired across a cut."""
        numbers: list[int] = []
        for number in wanted:
            start = max(number - context, numbers[-1] + 1 if numbers else 0)
            if numbers and start > numbers[-1] + 1:
                numbers.append(-1)
            numbers += range(start, min(number + context + 1, len(lines)))
        return cls([lines[number] if number >= 0 else f"\0{id(numbers)}" for number in numbers], numbers)

    def __len__(self) -> int:
        return len(self.lines)

    def starts_paragraph(self, index: int) -> bool:
        between = self._all_lines[self._rows[index - 1] + 1 : self._rows[index]]
        return any(not line.strip() for line in between)

    def opening(self, index: int) -> str:
        """How the text goes on from this line, wherever its lines break."""
        start = self.essences[index]
        if len(start) < _OPENING:
            start = "".join(self.essences[index : index + _OPENING])
        return start[:_OPENING]

    @cached_property
    def places(self) -> dict[str, list[int]]:
        return _places(self.essences)

    @cached_property
    def openings(self) -> dict[str, list[int]]:
        return _places(list(map(self.opening, range(len(self)))))


def _places(values: Sequence[str]) -> dict[str, list[int]]:
    places = defaultdict(list)
    for index, value in enumerate(values):
        places[value].append(index)
    return places


class Pair(NamedTuple):
    """Lines with the same essence. Each side has one, unless they were wrapped anew."""

    old: range
    new: range


class Block(NamedTuple):
    """Pairs that are neighbours on both sides."""

    pairs: list[Pair]
    old: range
    new: range
    moved: bool = False  # It is out of order with most of the others.


def find_blocks(old: Text, new: Text) -> list[Block]:
    """In the order of the old text."""
    matcher = _Matcher(old, new)
    matcher.pair_within(range(len(old)), range(len(new)))
    blocks = matcher.blocks()
    for block in blocks:
        if block.moved and not is_worth_moving(old.lines[block.old.start : block.old.stop]):
            matcher.forget(block)
    # A line with twins may be the only one between two blocks.
    edges = [(0, 0), *((b.old.stop, b.new.stop) for b in blocks if not b.moved)]
    ends = [*((b.old.start, b.new.start) for b in blocks if not b.moved), (len(old), len(new))]
    for (i, j), (old_end, new_end) in zip(edges, ends, strict=True):
        if i < old_end and j < new_end:
            matcher.pair_within(range(i, old_end), range(j, new_end))
    return matcher.blocks()


def is_worth_moving(lines: Sequence[str]) -> bool:
    """A short line that went in one place and came in another is more likely two lines."""
    return sum(len(essence(line)) for line in lines) >= 24 or bool(_IMPORT.match(lines[0]))


def sources(pair: Pair, old: Text, new: Text) -> Iterator[tuple[int, list[int]]]:
    """Each new line of a pair, with the old ones that it has a part of."""
    if len(pair.old) == 1:
        yield from ((j, [pair.old.start]) for j in pair.new)
        return
    owners = [i for i in pair.old for _ in old.essences[i]]
    start = 0
    for j in pair.new:
        end = start + len(new.essences[j])
        yield j, list(dict.fromkeys(owners[start:end]))
        start = end


class Correspondence(NamedTuple):
    """What became of a whole text's lines, by their numbers from 0."""

    untouched: list[tuple[int, int, int]]  # Long runs: the old start, the new start and the length.
    kept: dict[int, list[int]]  # Any other new line that was there before, with where.
    added: list[int]  # The telling lines that only the new text has,
    removed: list[int]  # and only the old.


def correspond(old_lines: Sequence[str], new_lines: Sequence[str]) -> Correspondence:
    untouched = list(_untouched(old_lines, new_lines))
    old = _without([(i, length) for i, _, length in untouched], old_lines)
    new = _without([(j, length) for _, j, length in untouched], new_lines)
    kept = {
        new.numbers[j]: [old.numbers[i] for i in found]
        for block in find_blocks(old, new)
        for pair in block.pairs
        for j, found in sources(pair, old, new)
    }
    kept.pop(-1, None)
    used = {number for numbers in kept.values() for number in numbers}
    added = [n for n in new.numbers if n >= 0 and n not in kept and is_telling(new_lines[n])]
    removed = [n for n in old.numbers if n >= 0 and n not in used and is_telling(old_lines[n])]
    return Correspondence(untouched, kept, added, removed)


def _untouched(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[int, int, int]]:
    """Long equal runs need no care. The first and the last are given even if empty, to anchor the ends."""
    changes = differences(old, new)
    if not changes:
        yield 0, 0, len(old)
        return
    yield 0, 0, max(0, changes[0].old_start - _MARGIN)
    for last, change in pairwise(changes):
        if (length := change.old_start - last.old_end - 2 * _MARGIN) > 0:
            yield last.old_end + _MARGIN, last.new_end + _MARGIN, length
    length = max(0, len(old) - changes[-1].old_end - _MARGIN)
    yield len(old) - length, len(new) - length, length


def _without(runs: Sequence[tuple[int, int]], lines: Sequence[str]) -> Text:
    """With one line for each run, which is the same on both sides."""
    shown: list[str] = []
    numbers: list[int] = []
    done = 0
    for count, (start, length) in enumerate(runs):
        shown += [*lines[done:start], f"\0untouched run {count:020}"]
        numbers += [*range(done, start), -1]
        done = start + length
    return Text(shown, numbers)


class _Matcher:
    def __init__(self, old: Text, new: Text) -> None:
        self.old, self.new = old, new
        # The extra one is both the place after the last line and, at -1, the place before the first.
        self._old_free, self._new_free = [True] * len(old) + [False], [True] * len(new) + [False]
        self._pairs: dict[int, Pair] = {}

    def pair_within(self, old: range, new: range) -> None:
        for rewrapped in (False, True):
            seeds = [pair for i in old if self._old_free[i] and (pair := self._only_pair(i, new, rewrapped))]
            claims = Counter(pair.new.start for pair in seeds)
            seeds.sort(key=lambda pair: -len(self.old.essences[pair.old.start]))
            grown = [pair for pair in seeds if claims[pair.new.start] == 1 and self._take(pair)]
            # A repeated line at the edge of an insertion belongs with its own paragraph.
            for across_paragraphs in (False, True):
                for step in (1, -1):
                    grown = [pair for pair in grown if self._has_free_neighbour(pair)]
                    ends = [self._grow(pair, step, across_paragraphs) for pair in grown]
                    grown += [end for pair, end in zip(grown, ends, strict=True) if end is not pair]

    def forget(self, block: Block) -> None:
        for pair in block.pairs:
            self._mark(pair, free=True)
            del self._pairs[pair.old.start]

    def blocks(self) -> list[Block]:
        runs: list[list[Pair]] = []
        for _, pair in sorted(self._pairs.items()):
            if runs and (runs[-1][-1].old.stop, runs[-1][-1].new.stop) == (pair.old.start, pair.new.start):
                runs[-1].append(pair)
            else:
                runs.append([pair])
        blocks = [
            Block(run, range(run[0].old.start, run[-1].old.stop), range(run[0].new.start, run[-1].new.stop))
            for run in runs
        ]
        if all(one.new.stop <= other.new.start for one, other in pairwise(blocks)):
            return blocks
        in_order = self._heaviest_chain(blocks)
        return [block._replace(moved=n not in in_order) for n, block in enumerate(blocks)]

    def _heaviest_chain(self, blocks: Sequence[Block]) -> set[int]:
        """Which blocks, in order on both sides, hold the most text."""
        # The best chains so far, by where they end in the new text. Later ends have more weight.
        ends: list[int] = []
        chains: list[tuple[int, int]] = []
        previous: dict[int, int] = {}
        for n, block in enumerate(blocks):
            place = stop = bisect_left(ends, block.new.start)
            weight, previous[n] = chains[place - 1] if place else (0, -1)
            weight += sum(min(len(self.old.essences[i]), 20) for i in block.old)
            while stop < len(chains) and chains[stop][0] <= weight:
                stop += 1
            ends[place:stop], chains[place:stop] = [block.new.start], [(weight, n)]
        chain, last = set(), chains[-1][1] if chains else -1
        while last >= 0:
            chain.add(last)
            last = previous[last]
        return chain

    def _only_pair(self, i: int, within: range, rewrapped: bool) -> Pair | None:
        if rewrapped:
            places = self.new.openings.get(self.old.opening(i), [])
        else:
            places = self.new.places.get(self.old.essences[i], [])
        if not places:
            return None
        first = bisect_left(places, within.start)
        last = bisect_left(places, within.stop)
        if last - first > (_MOST_TWINS if rewrapped else 1):
            return None
        pairs = [pair for j in places[first:last] if (pair := self._pair_from(i, j, 1))]
        return pairs[0] if len(pairs) == 1 else None

    def _has_free_neighbour(self, pair: Pair) -> bool:
        return self._old_free[pair.old.stop] or self._old_free[pair.old.start - 1]

    def _grow(self, pair: Pair, step: int, across_paragraphs: bool) -> Pair:
        """Returns the last pair that it reached."""
        while True:
            old, new = pair
            i, j = (old.stop, new.stop) if step > 0 else (old.start - 1, new.start - 1)
            following = self._pair_from(i, j, step)
            if following is None:
                return pair
            if not across_paragraphs and self.old.starts_paragraph(old.stop if step > 0 else old.start):
                return pair
            self._take(pair := following)

    def _pair_from(self, i: int, j: int, step: int) -> Pair | None:
        """Take lines from whichever side is behind, until both have said the same."""
        first_i, first_j = i, j
        if not (self._old_free[i] and self._new_free[j]):
            return None
        old, new = self.old.essences[i][::step], self.new.essences[j][::step]
        if old == new:
            is_same = _differ_in_layout_only(self.old.lines[i], self.new.lines[j])
            return Pair(range(i, i + 1), range(j, j + 1)) if is_same else None
        while old != new:
            if new.startswith(old) and self._old_free[i := i + step]:
                old, new = self.old.essences[i][::step], new[len(old) :]
            elif old.startswith(new) and self._new_free[j := j + step]:
                old, new = old[len(new) :], self.new.essences[j][::step]
            else:
                return None
        return Pair(range(min(i, first_i), max(i, first_i) + 1), range(min(j, first_j), max(j, first_j) + 1))

    def _take(self, pair: Pair) -> bool:
        old, new = pair
        if not (all(self._old_free[old.start : old.stop]) and all(self._new_free[new.start : new.stop])):
            return False
        self._mark(pair, free=False)
        self._pairs[pair.old.start] = pair
        return True

    def _mark(self, pair: Pair, free: bool) -> None:
        self._old_free[pair.old.start : pair.old.stop] = [free] * len(pair.old)
        self._new_free[pair.new.start : pair.new.stop] = [free] * len(pair.new)


def _differ_in_layout_only(old: str, new: str) -> bool:
    """Inside a line that was not wrapped anew, a comma, a parenthesis or a comment mark is a real change.

    So is a space in a string, and the comma that makes a tuple of one.
    """
    return old == new or (_plain(old) == _plain(new) and _literals(old) == _literals(new))


def _literals(line: str) -> tuple[list[str], int]:
    """Its strings, but for their kind of quote and the expressions in them, and how many tuples of one."""
    strings = [re.sub(r"\\?['\"]|\{.*?\}", '"', text) for _, text in _STRING.findall(line)]
    return strings, len(_TUPLE_OF_ONE.findall(line))


@lru_cache(maxsize=20_000)
def _plain(line: str) -> str:
    return " ".join(_SPACING.sub("", line).replace("'", '"').strip("(),;\\").split())
