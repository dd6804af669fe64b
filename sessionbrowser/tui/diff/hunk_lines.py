"""One hunk as rows of the screen, unified or side by side. Only the rows in view are drawn."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

from rich.cells import cell_len, chop_cells
from rich.segment import Segment
from rich.style import Style
from textual.strip import Strip

from sessionbrowser.model.diffs.changes import Hunk
from sessionbrowser.model.diffs.display import Pair, Span, changed_words, pair_lines, visible_texts
from sessionbrowser.tui.shell.theme import Colors
from sessionbrowser.tui.widgets.blocks import RowText
from sessionbrowser.tui.widgets.cache import Recent
from sessionbrowser.tui.widgets.syntax import Run, Syntax

OLD, NEW = 0, 1
_KINDS = {"+": "diff-added", "-": "diff-removed"}
_NO_NEWLINE = " ⊘\u00a0no\u00a0newline"  # It wraps as one word.
_STEP = 32  # Lines.
_NARROW = 64  # Below this a unified view has one column of numbers.


class HunkText:
    """What does not depend on the width or the theme."""

    def __init__(self, hunk: Hunk, language: str) -> None:
        self.lines = hunk.lines
        self.texts = visible_texts(hunk.lines)
        self.pairs = pair_lines(hunk.lines)
        changed = [(old, new) for old, new in self.pairs if None not in (old, new) and old != new]
        self._partners = dict(changed) | {new: old for old, new in changed}
        self._marks: dict[int, list[Span]] = {}
        self._sides = [[i for i, line in enumerate(self.lines) if line.mark != mark] for mark in "+-"]
        self._syntax = [Syntax([self.texts[i] for i in side], language) for side in self._sides]
        self.shown = [
            text + _NO_NEWLINE if line.mark != " " and not line.text.endswith("\n") else text
            for line, text in zip(self.lines, self.texts, strict=True)
        ]

    def runs(self, index: int) -> list[Run]:
        side = OLD if self.lines[index].mark == "-" else NEW
        return self._syntax[side].runs(bisect_right(self._sides[side], index) - 1)

    def lex_ahead(self) -> Iterator[None]:
        """Each step colours a few more lines, and compares them with their partners."""
        for start in range(0, len(self.lines), _STEP):
            for index in range(start, min(start + _STEP, len(self.lines))):
                self.runs(index)
                self.marks(index)
            yield

    def marks(self, index: int) -> Sequence[Span]:
        if (partner := self._partners.get(index)) is None:
            return ()
        if index not in self._marks:
            old, new = (index, partner) if self.lines[index].mark == "-" else (partner, index)
            self._marks[old], self._marks[new] = changed_words(self.texts[old], self.texts[new])
        return self._marks[index]


class HunkLines:
    """Long lines wrap. `digits` is the width of a line number, or 0 if the file has none."""

    def __init__(self, text: HunkText, width: int, digits: int, split: bool, colors: Colors) -> None:
        self._text, self._digits, self._split, self._colors = text, digits, split, colors
        self._both_numbers = not split and width >= _NARROW
        gutter = (digits and (digits + 1) * (1 + self._both_numbers)) + 2
        room = self._room = max(((width - 2) // 2 if split else width) - gutter, 2)
        self._column = gutter + room
        self._breaks = {
            index: _breaks(shown, room)
            for index, shown in enumerate(text.shown)
            if len(shown) > room or (not shown.isascii() and cell_len(shown) > room)
        }
        heights: dict[int | None, int] = {index: len(cuts) - 1 for index, cuts in self._breaks.items()}
        self._rows: Sequence[Pair] = text.pairs if split else [(i, i) for i in range(len(text.lines))]
        tallest = (max(heights.get(old, 1), heights.get(new, 1)) for old, new in self._rows)
        self._starts: Sequence[int] = [0, *accumulate(tallest)] if heights else range(len(self._rows) + 1)
        self._width = 2 * self._column + 2 if split else self._column
        self._drawn: Recent[int, Strip] = Recent(256)
        self._styles: dict[str | None, dict[str, Style]] = {kind: {} for kind in (None, *_KINDS.values())}

    def __len__(self) -> int:
        return self._starts[-1]

    def __getitem__(self, line: int, /) -> Strip:
        if (strip := self._drawn.use(line)) is None:
            row = bisect_right(self._starts, line) - 1
            (old, new), part = self._rows[row], line - self._starts[row]
            segments = self._cell(new, part, NEW)
            if self._split:
                segments = [
                    *self._cell(old, part, OLD),
                    Segment("│ ", self._colors.style("border")),
                    *segments,
                ]
            plain = all(index is None or self._text.shown[index].isascii() for index in (old, new))
            strip = self._drawn.keep(line, Strip(segments, self._width if plain else None))
        return strip

    def row_text(self, line: int, cell: int) -> RowText:
        row = bisect_right(self._starts, line) - 1
        side = OLD if self._split and cell <= self._column else NEW
        index, part = self._rows[row][side], line - self._starts[row]
        start = self._column - self._room + (self._column + 2 if self._split and side == NEW else 0)
        if index is None:
            return RowText(start, "")
        text = self._text.texts[index] + "\n"
        cuts = [*self._breaks.get(index, [0, 0])[:-1], len(text)]
        return RowText(start, text[cuts[part] : cuts[part + 1]] if part + 1 < len(cuts) else "")

    def _cell(self, index: int | None, part: int, side: int) -> list[Segment]:
        style = self._colors.style
        if index is None:
            return [Segment(" " * self._column, style(on="surface"))]
        line, shown = self._text.lines[index], self._text.shown[index]
        kind = _KINDS.get(line.mark)
        background = kind and f"{kind}-background"
        cuts = self._breaks.get(index) or [0, len(shown)]
        start, end = (cuts[part], cuts[part + 1]) if part + 1 < len(cuts) else (0, 0)
        numbers = [line.old, line.new]
        if not self._both_numbers:
            numbers = [numbers[side] if self._split else line.new or line.old]
        gutter = "".join(f"{'' if part else number or '':>{self._digits}} " for number in numbers)
        sign = line.mark if not part else "↪" if end else " "
        return [
            Segment(gutter if self._digits else "", style("muted", background)),
            Segment(f"{sign} ", style(kind or "muted", background, bold=not part)),
            *self._code(index, start, end, kind),
            Segment(" " * (self._room - cell_len(shown[start:end])), style(on=background)),
        ]

    def _code(self, index: int, start: int, end: int, kind: str | None) -> list[Segment]:
        text = self._text
        runs, marks, length = text.runs(index), text.marks(index), len(text.texts[index])
        if runs and not marks and (start, end) == (0, length) and runs[-1][0] == length:  # As most lines are.
            shown, styles, segments = text.shown[index], self._styles[kind], []
            for stop, color in runs:
                if color not in styles:
                    styles[color] = self._colors.style(color, kind and f"{kind}-background", bold=False)
                segments.append(Segment(shown[start:stop], styles[color]))
                start = stop
            return segments
        ends = [stop for stop, _ in runs]
        edges = {start, end, length, *ends, *(edge for span in marks for edge in span)}
        segments = []
        for left, right in pairwise(sorted(edge for edge in edges if start <= edge <= end)):
            run = bisect_right(ends, left)
            color = "muted" if left >= length else runs[run][1] if run < len(runs) else "foreground"
            # Bold as well, for terminals without colour.
            marked = any(first <= left < last for first, last in marks)
            on = kind and f"{kind}-{'word' if marked else 'background'}"
            segments.append(
                Segment(text.shown[index][left:right], self._colors.style(color, on, bold=marked))
            )
        return segments


def _breaks(text: str, room: int) -> list[int]:
    """Where each row of a wrapped line starts, and where the last one ends. Words stay whole if they can."""
    cuts, start, narrow = [0], 0, text.isascii()
    while True:
        end = start + (room if narrow else len(chop_cells(text[start : start + 2 * room], room)[0]) or 1)
        if end >= len(text):
            return [*cuts, len(text)]
        start = text.rfind(" ", (start + end) // 2, end) + 1 or end
        cuts.append(start)
