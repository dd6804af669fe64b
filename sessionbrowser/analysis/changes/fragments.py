"""Composing edits to a file whose whole text is unknown.

Each edit reveals a stretch of the file. Stretches that overlap are merged, so an edit of an edit
shows once and an edit that was undone not at all. Nothing is assumed about the text between them.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from sessionbrowser.analysis.changes.file_history import Step
from sessionbrowser.analysis.changes.patches import Chunk, parse_patch
from sessionbrowser.model.diffs.changes import Hunk, Origin
from sessionbrowser.model.diffs.line_differences import (
    Difference,
    differences,
    hunk_lines,
    neighbourhoods,
    split_lines,
)

_WORD = re.compile(r"\w")
_TELLING_LENGTH = 16  # Text this long is unlikely to recur by chance.


class Touch(NamedTuple):
    origin: Origin
    lines: frozenset[str]  # Those that it added or removed, stripped.


@dataclass(slots=True, eq=False)
class Stretch:
    """Consecutive text of the file, as it was at first and as it is now."""

    old: str
    new: str
    touches: list[Touch] = field(default_factory=list)
    index: int = 0  # How many lines precede it now, where edits have numbers.

    @property
    def end(self) -> int:
        return self.index + _count_lines(self.new)


def compose_fragments(steps: Sequence[Step]) -> tuple[list[Hunk], bool]:
    """The hunks, and whether the edits contradict each other, so that something else changed the file."""
    patches = [parse_patch(step.edit.patch) for step in steps]
    numbered = all(
        all(chunk.old_index is not None for chunk in chunks) and (chunks or not step.edit.replacements)
        for step, chunks in zip(steps, patches, strict=True)
    )
    stretches: list[Stretch] = []
    hunks: list[Hunk] = []
    contradicted = False
    for step, chunks in zip(steps, patches, strict=True):
        if not numbered:
            _add_by_text(stretches, step, chunks)
            continue
        if not all(_agrees(stretches, chunk, step.edit.exact) for chunk in chunks):
            # The numbers so far no longer hold, so what follows is a second patch on top of the first.
            hunks += _hunks(stretches, numbered)
            stretches, contradicted = [], True
        for chunk in reversed(chunks):  # Last first, so that the numbers of the others still hold.
            _add_by_number(stretches, chunk, step.origin)
    return [*hunks, *_hunks(stretches, numbered)], contradicted


def _agrees(stretches: Sequence[Stretch], chunk: Chunk, exact: bool) -> bool:
    start, old = chunk.old_index or 0, chunk.old
    for stretch in stretches:
        if stretch.index < start + len(old) and start < stretch.end:
            known = split_lines(stretch.new)[max(0, start - stretch.index) :]
            for ours, theirs in zip(known, old[max(0, stretch.index - start) :], strict=False):
                if ours != theirs and (exact or ours.strip() != theirs.strip()):
                    return False
    return True


def _add_by_number(stretches: list[Stretch], chunk: Chunk, origin: Origin) -> None:
    start, old, new = chunk.old_index or 0, chunk.old, chunk.new
    end = start + len(old)
    met = [stretch for stretch in stretches if stretch.index <= end and start <= stretch.end]
    merged = Stretch("", "", index=min(start, met[0].index) if met else start)
    now: list[str] = []
    for stretch in [*met, Stretch("", "", index=end)]:
        unseen = old[max(0, merged.index + len(now) - start) : max(0, stretch.index - start)]
        merged.old += "".join(unseen) + stretch.old
        now += unseen + split_lines(stretch.new)
        merged.touches += stretch.touches
    # Context is kept as first seen, because a patch for display may have lost its indentation.
    kept = iter(now[start - merged.index : end - merged.index])
    seen = [(mark, text if mark == "+" else next(kept)) for mark, text in chunk.lines]
    now[start - merged.index : end - merged.index] = [text for mark, text in seen if mark != "-"]
    merged.new = "".join(now)
    merged.touches.append(_touch(origin, "".join(old), "".join(new)))
    earlier = [stretch for stretch in stretches if stretch.index < start and stretch not in met]
    later = stretches[len(earlier) + len(met) :]
    for stretch in later:
        stretch.index += len(new) - len(old)
    stretches[:] = [*earlier, merged, *later]


def _add_by_text(stretches: list[Stretch], step: Step, chunks: Sequence[Chunk]) -> None:
    if step.edit.replacements:
        for each in step.edit.replacements:
            holders = [stretch for stretch in stretches if each.old and each.old in stretch.new]
            if each.everywhere and holders:
                for stretch in holders:
                    _replace(stretch, each.old, each.new, step.origin, -1)
            else:
                # A client replaces only text that the file has once, so finding it settles where it is.
                stretch = holders[0] if len(holders) == 1 else _reveal(stretches, stretches, each.old)
                _replace(stretch, each.old, each.new, step.origin)
        return
    fresh: list[Stretch] = []  # Two hunks of one patch never overlap, however alike they are.
    for chunk in chunks:
        old, new = "".join(chunk.old), "".join(chunk.new)
        known = [stretch for stretch in stretches if stretch not in fresh]
        holders = [stretch for stretch in known if _WORD.search(old) and f"\n{old}" in f"\n{stretch.new}"]
        if len(holders) == 1:
            stretch = holders[0]
            stretch.new = f"\n{stretch.new}".replace(f"\n{old}", f"\n{new}", 1)[1:]
            stretch.touches.append(_touch(step.origin, old, new))
        else:
            fresh.append(_reveal(stretches, known, old))
            _replace(fresh[-1], old, new, step.origin)


def _replace(stretch: Stretch, old: str, new: str, origin: Origin, count: int = 1) -> None:
    earlier, stretch.new = stretch.new, stretch.new.replace(old, new, count)
    stretch.touches.append(_touch(origin, earlier, stretch.new))


def _reveal(stretches: list[Stretch], candidates: Sequence[Stretch], text: str) -> Stretch:
    """Make a stretch that holds `text`, out of it and the candidates that it overlaps."""
    placed = [(offset, stretch) for stretch in candidates if (offset := _offset(stretch, text)) is not None]
    placed.sort(key=lambda pair: pair[0])
    merged, done = Stretch("", ""), 0
    absorbed: list[Stretch] = []
    for offset, stretch in placed:
        if absorbed and offset < done:
            continue
        between = text[done : max(offset, 0)]
        merged.old += between + stretch.old
        merged.new += between + stretch.new
        merged.touches += stretch.touches
        done = offset + len(stretch.new)
        absorbed.append(stretch)
    merged.old += text[done:]
    merged.new += text[done:]
    stretches.insert(min(map(stretches.index, absorbed), default=len(stretches)), merged)
    stretches[:] = [stretch for stretch in stretches if stretch not in absorbed]
    return merged


def _offset(stretch: Stretch, text: str) -> int | None:
    """Where the stretch starts, counted from the start of `text`, if they share too much for chance."""
    known = stretch.new
    if known and text.count(known) == 1:
        at = text.index(known)
        whole_lines = f"\n{known.removesuffix(chr(10))}\n" in f"\n{text}\n"
        return at if _WORD.search(known) and (whole_lines or len(known) >= _TELLING_LENGTH) else None
    if shared := _overlap(known, text, stretch):
        return shared - len(known)
    if shared := _overlap(text, known, stretch):
        return len(text) - shared
    return None


def _overlap(first: str, second: str, stretch: Stretch) -> int:
    """The length of the telling text that ends `first` and begins `second`, or 0."""
    opening = second.partition("\n")[0]
    at = first.find(opening, 1)
    while 0 < at < len(first):
        shared = first[at:]
        if second.startswith(shared) and (first[at - 1] == "\n" or opening.strip()):
            worded = [line.strip() for line in shared.split("\n") if _WORD.search(line)]
            written = any(line not in stretch.old for line in worded)
            long_enough = sum(map(len, worded)) >= _TELLING_LENGTH
            return len(shared) if (len(worded) > 1) + written + long_enough >= 2 else 0
        at = first.find(opening, at + 1)
    return 0


def _touch(origin: Origin, old: str, new: str) -> Touch:
    return Touch(origin, frozenset(line.strip() for line in set(old.split("\n")) ^ set(new.split("\n"))))


def _count_lines(text: str) -> int:
    return text.count("\n") + (text[-1:] not in ("", "\n"))


def _hunks(stretches: Sequence[Stretch], numbered: bool) -> Iterator[Hunk]:
    growth = 0
    for stretch in stretches:
        old, new = split_lines(stretch.old), split_lines(stretch.new)
        if not numbered:  # Where a quoted text stops says nothing of how the file ends.
            old, new = ([line.removesuffix("\n") + "\n" for line in side] for side in (old, new))
        firsts = (stretch.index - growth + 1, stretch.index + 1) if numbered else (None, None)
        growth += len(new) - len(old)
        for group in neighbourhoods(_differences_within(old, new)):
            lines, old_start, new_start = hunk_lines(group, old, new, *firsts)
            changed = {line.text.strip() for line in lines if line.mark != " "} - {""}
            touches = [touch for touch in stretch.touches if touch.lines & changed] or stretch.touches
            yield Hunk(lines, old_start, new_start, sorted({touch.origin for touch in touches}))


def _differences_within(old: list[str], new: list[str]) -> list[Difference]:
    """Keep a last line of context if there is one: git takes a hunk without it to end the file."""
    if old and new and old[-1] == new[-1]:
        return differences(old[:-1], new[:-1])
    return differences(old, new)
