"""Following each line back to the version that first had it, and from there to the edit that wrote it."""

from __future__ import annotations

import math
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from operator import itemgetter

from sessionbrowser.analysis.blame.correspondence import (
    Block,
    Text,
    correspond,
    find_blocks,
    is_telling,
    lines_of,
    sources,
)
from sessionbrowser.analysis.blame.passages import Edit, Passage, Written, find_passages
from sessionbrowser.model.git.commits import Commit

CLOCK_SLACK = 60  # Seconds. Some clients stamp a call only when the commands beside it have run too.
_SAME_TIME = 1_800  # Two agents that write the same in two worktrees within this cannot be told apart.
_REVERTS = ('Revert "', 'Reapply "')
_NEAR = 10  # Lines.
_DISTINCTIVE = 12  # Characters of essence.


@dataclass(slots=True, eq=False)
class Birth:
    """A line in the version that first had it."""

    written: list[Written] = field(default_factory=list)  # Several if a formatter joined them.


@dataclass(eq=False)
class Version:
    """The file in one commit, or in a working tree."""

    text: str
    earlier: Sequence[Version]
    commit: Commit | None = None
    checkout: str | None = None

    @property
    def authored(self) -> float:
        return self.commit.authored if self.commit else math.inf

    @property
    def committed(self) -> float:
        return max(self.commit.authored, self.commit.committed) if self.commit else math.inf


class Attribution:
    """One file's versions, each after those that it follows, and the edits that were made to it."""

    def __init__(self, versions: Sequence[Version], edits: Iterable[Edit]) -> None:
        in_git = sorted(((each.authored, each.text) for each in versions if each.commit), key=itemgetter(0))
        self._passages = [passage for passage in find_passages(edits, in_git) if passage.written]
        self._traces: dict[Version, _Trace] = {}
        self._spent_in: dict[Written, int] = defaultdict(int)  # A bit for each version.
        self._all_spent_in: dict[Passage, int] = {}
        for version in versions:
            earlier = [self._traces[each] for each in (*self._restored_by(version), *version.earlier)]
            self._traces[version] = _Trace(version, earlier, bit=1 << len(self._traces))
        # After a rebase, later edits are older than the commit too. They only get what is left.
        for trace in self._traces.values():
            self._credit(trace, -math.inf, trace.version.authored + 1)
        for trace in self._traces.values():
            self._credit(trace, trace.version.authored + 1, trace.version.committed + CLOCK_SLACK)

    def written(self) -> Iterator[Written]:
        """Every line that an edit wrote, whatever became of it."""
        return (line for passage in self._passages for line in passage.written.values())

    def first_in(self, version: Version) -> Iterator[Written]:
        """The lines that this version brought in, and did not just move or reformat."""
        return (line for birth in self._traces[version].births.values() for line in birth.written)

    def surviving_in(self, version: Version) -> Iterator[Written]:
        return (line for births in self._traces[version].origins for each in births for line in each.written)

    def writers(self, version: Version) -> list[Edit | None]:
        """For each line. One that a formatter joined from several is nobody's if a person had a part."""
        trace = self._traces[version]
        return [
            max((line.edit for birth in births for line in birth.written), key=lambda edit: edit.author.time)
            if births and all(birth.written for birth in births) and is_telling(text)
            else None
            for births, text in zip(trace.origins, lines_of(version.text), strict=True)
        ]

    def _restored_by(self, version: Version) -> list[Version]:
        """The version that `git revert` brought back, if it did."""
        if not (version.commit and version.earlier and version.commit.subject.startswith(_REVERTS)):
            return []
        ancestry = self._traces[version.earlier[0]].ancestry
        twins = [
            each for each, trace in self._traces.items() if trace.bit & ancestry and each.text == version.text
        ]
        return twins[-1:]

    def _credit(self, trace: _Trace, since: float, until: float) -> None:
        if all(birth.written for birth in trace.births.values()):
            return
        claims: dict[Birth, list[list[Written]]] = defaultdict(list)
        offered: Counter[str] = Counter()
        matched: Counter[str] = Counter()
        first, last = (bisect_right(self._passages, time, key=_time_of) for time in (since, until))
        for passage in self._passages[first:last]:
            if self._all_spent_in.get(passage, 0) & trace.ancestry:
                continue
            if not (waiting := self._waiting(passage, trace)):
                self._all_spent_in[passage] = self._all_spent_in.get(passage, 0) | trace.bit
            else:
                found = _claims(passage, waiting, trace)
                offered[passage.edit.author.key] += len(waiting)
                matched[passage.edit.author.key] += len({line for _, lines in found for line in lines})
                for birth, lines in found:
                    claims[birth].append(lines)
        shares = {key: matched[key] / count for key, count in offered.items()}
        for birth, rivals in claims.items():
            birth.written = _best_claim(rivals, shares, trace.version)
            for line in birth.written:
                self._spent_in[line] |= trace.bit

    def _waiting(self, passage: Passage, trace: _Trace) -> dict[int, Written]:
        """A line that was written once explains one line: any copy of it is someone else's."""
        authored, ancestry, spent_in = trace.version.authored, trace.ancestry, self._spent_in
        return {
            index: line
            for index, line in passage.written.items()
            if not spent_in[line] & ancestry and not line.was_gone_by(authored)
        }


class _Trace:
    """Where each line of a version was born."""

    def __init__(self, version: Version, earlier: Sequence[_Trace], bit: int) -> None:
        self.version, self.bit, self.ancestry = version, bit, bit
        lines = lines_of(version.text)
        self.origins: list[tuple[Birth, ...]] = [()] * len(lines)
        born = set() if earlier else {number for number, line in enumerate(lines) if is_telling(line)}
        for count, trace in enumerate(reversed(earlier)):  # A merge's first parent has the last word.
            self.ancestry |= trace.ancestry
            found = correspond(lines_of(trace.version.text), lines)
            born = born.intersection(found.added) if count else set(found.added)
            for old, new, length in found.untouched:
                self.origins[new : new + length] = trace.origins[old : old + length]
            for new, olds in found.kept.items():
                if len(olds) == 1:
                    self.origins[new] = trace.origins[olds[0]]
                else:
                    self.origins[new] = tuple({birth for old in olds for birth in trace.origins[old]})
        self.births = {number: Birth() for number in sorted(born)}
        for number, birth in self.births.items():
            self.origins[number] = (birth,)

    @cached_property
    def surroundings(self) -> Text:
        return Text.around(lines_of(self.version.text), list(self.births), 2 * _NEAR)

    @cached_property
    def essence(self) -> str:
        """Of its new lines, run together."""
        text = self.surroundings
        return "".join(each for each, n in zip(text.essences, text.numbers, strict=True) if n in self.births)


def _time_of(passage: Passage) -> float:
    return passage.edit.author.time


def _claims(
    passage: Passage, waiting: dict[int, Written], trace: _Trace
) -> list[tuple[Birth, list[Written]]]:
    """The version's new lines that the passage explains."""
    if not any(line.essence.strip("{}[]:") in trace.essence for line in waiting.values()):
        return []
    old, new = passage.text, trace.surroundings
    blocks = find_blocks(old, new)
    context = [
        i for block in blocks for i in block.old if i not in passage.written and is_telling(old.lines[i])
    ]
    if passage.edit.stray and len(context) < 2:
        return []
    found, is_whole_file = [], passage.edit.change.after == trace.version.text
    for count, block in enumerate(blocks):
        neighbours = [*blocks[max(0, count - 1) : count], *blocks[count + 1 : count + 2]]
        if is_whole_file or _is_convincing(block, neighbours, passage):
            for j, olds in (each for pair in block.pairs for each in sources(pair, old, new)):
                birth = trace.births.get(new.numbers[j])
                telling = [i for i in olds if is_telling(old.lines[i])]
                if birth and not birth.written and telling and all(i in waiting for i in telling):
                    found.append((birth, [waiting[i] for i in telling]))
    # An edit that an earlier commit passed over, or that was made elsewhere, may never have been kept.
    version, edit = trace.version, passage.edit
    is_doubtful = version.checkout not in (None, edit.checkout) or any(
        each.authored > edit.author.time for each in version.earlier
    )
    matched = len({line for _, lines in found for line in lines})
    return [] if is_doubtful and matched < 4 and 2 * matched <= len(waiting) else found


def _is_convincing(block: Block, neighbours: Sequence[Block], passage: Passage) -> bool:
    """One line alone must be distinctive, and stand about where the edit put it."""
    text = passage.text
    telling = [text.essences[i] for i in block.old if is_telling(text.lines[i])]
    length = sum(map(len, telling))
    is_placed = not block.moved and any(
        not other.moved and max(other.new.start - block.new.stop, block.new.start - other.new.stop) <= _NEAR
        for other in neighbours
    )
    is_all_there_is = len(block.old) == len(text)
    if len(telling) > 1:
        return is_placed or is_all_there_is or length >= 2 * _DISTINCTIVE
    return (is_placed or is_all_there_is) and length >= _DISTINCTIVE


def _best_claim(rivals: Sequence[list[Written]], shares: dict[str, float], version: Version) -> list[Written]:
    """In one checkout the last edit wrote the line. Between checkouts, the one whose work was taken."""

    def lateness(lines: list[Written]) -> float:
        edit = lines[0].edit  # One that overwrites the file may only repeat what an earlier one wrote.
        return -edit.author.time if edit.overwrites else edit.author.time

    def merit(lines: list[Written]) -> tuple[bool, float]:
        return lines[0].edit.checkout == version.checkout, shares[lines[0].edit.author.key]

    latest = {lines[0].edit.checkout: lines for lines in sorted(rivals, key=lateness)}
    *others, best = sorted(latest.values(), key=lambda lines: (merit(lines), lines[0].edit.author.time))
    if others and merit(others[-1]) == merit(best):
        rival, author = others[-1][0].edit.author, best[0].edit.author
        if rival.key != author.key and author.time - rival.time < _SAME_TIME:
            return []
    return best
