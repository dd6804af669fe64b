"""Styled text, wrapped to a width. Rows are found at once but drawn only when they are asked for."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate

from rich.cells import cell_len, chop_cells
from rich.segment import Segment
from rich.style import Style
from textual.strip import Strip

from sessionbrowser.base.text import clean
from sessionbrowser.tui.widgets.blocks import JoinedLines, RowText

Spans = Callable[[str], Sequence[tuple[int, int]]]

_MEASURED = 60_000  # In a longer text, a row that may hold wide characters is given half as many.
_MAYBE_WIDE = re.compile("[\u1100-\u115f\u231a-\u24ff\u25fd-\U0010ffff]")
_OVERLAP = 200  # How far past a row, or a stretch being searched, a match may reach.
_STRETCH = 20_000


def printable(text: str) -> str:
    """Clean, without tabs, and without blank lines at either end."""
    return clean(text).expandtabs(4).rstrip().lstrip("\n")


@dataclass(frozen=True)
class Paragraph:
    """Runs of printable text, which may hold line breaks."""

    runs: Sequence[Segment] = ()
    first: tuple[Segment, ...] = ()  # What stands before its first row.
    rest: tuple[Segment, ...] = ()  # What stands before the others. Equally wide.
    fill: Style | None = None  # A background, out to the full width.
    sign: Segment | None = None  # Before each line, but not before the rows that a long one wraps into.
    widest: int | None = None
    is_list_item: bool = False  # Its number or bullet, in `first`, is copied with it.

    @cached_property
    def text(self) -> str:
        return "".join(run.text for run in self.runs)

    def behind(self, first: Segment, rest: Segment | None = None) -> Paragraph:
        return replace(self, first=(first, *self.first), rest=(rest or first, *self.rest))


@dataclass(frozen=True)
class Highlight:
    spans: Spans
    style: Style

    def offsets(self, text: str, start: int = 0, backwards: bool = False) -> Iterator[int]:
        """Where matches begin, from `start` on or before it. A long text is searched a stretch at a time."""
        stretches = (
            range(start - _STRETCH, -_STRETCH, -_STRETCH) if backwards else range(start, len(text), _STRETCH)
        )
        for begin in stretches:
            found = self.within(text, max(begin, 0), begin + _STRETCH)
            starts = [low for low, _ in found if low >= begin]
            yield from reversed(starts) if backwards else starts

    def within(self, text: str, start: int, end: int) -> list[tuple[int, int]]:
        base = max(start - _OVERLAP, 0)
        found = sorted(self.spans(text[base : end + _OVERLAP]))
        return [(base + low, base + high) for low, high in found if base + high > start and base + low < end]

    def occurs_in(self, text: str) -> bool:
        return next(self.offsets(text), None) is not None


class Rows:
    """One paragraph at one width."""

    def __init__(self, paragraph: Paragraph, width: int, highlight: Highlight | None = None) -> None:
        self._paragraph, self._width, self._highlight = paragraph, width, highlight
        self._text = paragraph.text
        self.characters = len(self._text)
        room = min(width, paragraph.widest or width) - Segment.get_line_length(self._gutter(0, 0))
        self._starts = _row_starts(self._text, max(room, 2))
        self._run_starts = [0, *accumulate(len(run.text) for run in paragraph.runs)]

    def __len__(self) -> int:
        return len(self._starts) - 1

    def __getitem__(self, row: int, /) -> Strip:
        paragraph, start, end = self._paragraph, self._starts[row], self._starts[row + 1]
        end = start + len(self._text[start:end].rstrip("\n "))
        body = self._gutter(row, start)
        if highlight := self._highlight:
            for low, high in highlight.within(self._text, start, end):
                low, high = max(low, start), min(max(high, start), end)
                body += self._runs(start, low)
                body += Segment.apply_style(self._runs(low, high), post_style=highlight.style)
                start = high
        strip = Strip(body + self._runs(start, end))
        if paragraph.fill is None:
            return strip
        return strip.adjust_cell_length(self._width, Style()).apply_style(paragraph.fill)

    def row_text(self, row: int, cell: int) -> RowText:
        start, end = self._starts[row], self._starts[row + 1]
        text = self._text[start:end] + "\n" * (row == len(self) - 1)
        if not row and self._paragraph.is_list_item:
            return RowText(0, "".join(run.text for run in self._paragraph.first) + text)
        return RowText(Segment.get_line_length(self._gutter(row, start)), text)

    def _gutter(self, row: int, start: int) -> list[Segment]:
        paragraph = self._paragraph
        gutter = list(paragraph.rest if row else paragraph.first)
        if sign := paragraph.sign:
            wrapped = start and self._text[start - 1] != "\n"
            gutter.append(Segment(" " * sign.cell_length, sign.style) if wrapped else sign)
        return gutter

    def _runs(self, start: int, end: int) -> list[Segment]:
        starts, runs = self._run_starts, self._paragraph.runs
        if start >= end:
            return []
        return [
            Segment(self._text[max(start, starts[n]) : min(end, starts[n + 1])], runs[n].style)
            for n in range(bisect_right(starts, start) - 1, bisect_left(starts, end))
        ]

    def match_row(self, row: int, backwards: bool) -> int | None:
        """The first row with a match from `row` on, or the last one before it."""
        if self._highlight is None:
            return None
        start = self._starts[max(0, min(row, len(self)))]
        found = next(self._highlight.offsets(self._text, start, backwards), None)
        return None if found is None else bisect_right(self._starts, found) - 1

    def matched_words(self, limit: int) -> Iterator[tuple[int, str]]:
        """Each match in the first `limit` characters, after its row."""
        if self._highlight and limit > 0:
            for low, high in self._highlight.within(self._text, 0, limit):
                yield bisect_right(self._starts, low) - 1, self._text[low:high].casefold()


class Page(JoinedLines):
    """Paragraphs one below the other. The first `headings` of them are never searched."""

    def __init__(
        self,
        paragraphs: Sequence[Paragraph],
        width: int,
        highlight: Highlight | None = None,
        headings: int = 0,
    ) -> None:
        self._rows = [Rows(p, width, highlight if n >= headings else None) for n, p in enumerate(paragraphs)]
        super().__init__(self._rows)

    def match_line(self, line: int = 0, backwards: bool = False) -> int | None:
        """The first line with a match from `line` on, or the last one before it."""
        parts = list(zip(self.starts, self._rows, strict=False))
        for start, rows in reversed(parts) if backwards else parts:
            if (row := rows.match_row(line - start, backwards)) is not None:
                return start + row
        return None

    def best_match_line(self) -> int | None:
        """The first line that holds the most of what is sought. Only the start of a huge page is weighed."""
        words: dict[int, set[str]] = {}
        left = _STRETCH
        for start, rows in zip(self.starts, self._rows, strict=False):
            for row, word in rows.matched_words(left):
                words.setdefault(start + row, set()).add(word)
            left -= rows.characters
        return max(words, key=lambda line: sum(map(len, words[line]))) if words else self.match_line()


def _row_starts(text: str, width: int) -> list[int]:
    """The offset of each row, and last of all the end of the text."""
    starts, offset, measured = [], 0, len(text) <= _MEASURED
    for line in text.split("\n"):
        starts.append(offset)
        if len(line) > (width if line.isascii() else width // 2):
            starts += [offset + start for start in _breaks(line, width, measured)]
        offset += len(line) + 1
    return [*starts, len(text)]


def _breaks(line: str, width: int, measured: bool) -> Iterator[int]:
    start = 0
    while (end := start + _fitting(line[start : start + width], width, measured)) < len(line):
        if not _MAYBE_WIDE.match(line, end):  # Chinese and Japanese may break anywhere.
            end = line.rfind(" ", start + width // 3, end + 1) + 1 or end
        if end < len(line):
            yield end
        start = end


def _fitting(text: str, width: int, measured: bool) -> int:
    """How many of these characters fit in a row."""
    if text.isascii():
        return width
    if not measured:
        return width // 2 if _MAYBE_WIDE.search(text) else width
    return len(text) if cell_len(text) <= width else len(chop_cells(text, width)[0]) or 1


def shortened(text: str, width: int) -> str:
    """One line of text that fits in `width` cells, with an ellipsis if it had to be cut."""
    if cell_len(text) <= width:
        return text
    return chop_cells(text[: width * 2], width - 1)[0].rstrip() + "…" if width > 2 else ""
