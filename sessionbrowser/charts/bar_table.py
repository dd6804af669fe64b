"""Labelled rows, each with a bar and its figures."""

from collections.abc import Sequence
from typing import NamedTuple

from rich.cells import cell_len
from rich.text import Text

from sessionbrowser.charts.chart import Chart, Mark, Palette, bar, fit
from sessionbrowser.charts.figures import LEFT_OUT

_GAP = 2
_SHORTEST_BAR, _LONGEST_BAR = 6, 60


class Column(NamedTuple):
    heading: str
    rank: int = 0  # Where the table is too narrow, those with the highest are dropped first.
    left: bool = False


class Row(NamedTuple):
    mark: Mark
    value: float
    cells: Sequence[str]
    colour: str = ""  # Of its bar, if not the usual one.
    bad: float = 0.0  # The part of `value` that went wrong.


class BarTable(Chart):
    def __init__(
        self, title: str, heading: str, columns: Sequence[Column], rows: Sequence[Row], palette: Palette
    ) -> None:
        self.title, self.heading, self.palette = title, heading, palette
        self.columns, self.rows, self.height = columns, rows, len(rows) + 1
        self.marks = [row.mark for row in rows]
        self._largest = max((row.value for row in rows), default=0) or 1
        self._name_width = max(map(cell_len, [heading, *(mark.name for mark in self.marks)]))
        by_column = [[row.cells[index] for row in rows] for index in range(len(columns))]
        # A footnote sign hangs to the right of its column, so that the digits stay in line.
        self._hangs = [any(cell.endswith(LEFT_OUT) for cell in cells) for cells in by_column]
        self._widths = [
            max(cell_len(cell.removesuffix(LEFT_OUT)) for cell in (column.heading, *cells)) + hangs
            for column, cells, hangs in zip(columns, by_column, self._hangs, strict=True)
        ]
        self._shown = range(0)

    def draw(self, width: int, height: int, cursor: int | None = None) -> list[Text]:
        palette = self.palette
        kept, name_width, bar_width = self._lay_out(width - 1)
        self._scroll(max(height - 1, 1), cursor)

        def line(name: Text, middle: Text, cells: Sequence[str], marker: str = " ") -> Text:
            drawn = Text.assemble((marker, palette.accent), fit(name, name_width))
            if bar_width:
                drawn += Text(" " * _GAP) + fit(middle, bar_width)
            for index in kept:
                style = palette.muted if self.columns[index].rank else ""
                drawn.append(" " * _GAP + self._aligned(cells[index], index), style)
            return fit(drawn, width)

        lines = [line(Text(self.heading), Text(), [column.heading for column in self.columns])]
        lines[0].style = palette.muted
        for index in self._shown:
            row, chosen = self.rows[index], index == cursor
            lines.append(
                line(Text(row.mark.name), self._bar(row, bar_width), row.cells, "❯" if chosen else " ")
            )
            if chosen:
                lines[-1].style = palette.cursor
        return lines[:height]

    def _lay_out(self, width: int) -> tuple[list[int], int, int]:
        """The columns that fit, and the widths of the name and the bar."""
        kept = list(range(len(self.columns)))
        wanted = min(self._name_width, max(width * 2 // 5, 18))
        while True:
            free = width - sum(self._widths[index] + _GAP for index in kept)
            last_rank = max(self.columns[index].rank for index in kept)
            if free >= wanted + _GAP + max(_SHORTEST_BAR, width // 6) or not last_rank:
                break
            kept = [index for index in kept if self.columns[index].rank < last_rank]
        bar_width = min(max(free - _GAP - self._name_width, width // 6), free - _GAP - wanted, _LONGEST_BAR)
        if bar_width < _SHORTEST_BAR // 2:
            return kept, max(free, 1), 0
        return kept, min(free - _GAP - bar_width, self._name_width), bar_width

    def _scroll(self, room: int, cursor: int | None) -> None:
        top = self._shown.start if cursor is None else max(min(self._shown.start, cursor), cursor - room + 1)
        top = max(0, min(top, len(self.rows) - room))
        self._shown = range(top, min(top + room, len(self.rows)))

    def _bar(self, row: Row, width: int) -> Text:
        blocks = bar(row.value / self._largest, width)
        bad = min(round(row.bad / self._largest * width), len(blocks))
        return Text.assemble((blocks[bad:], row.colour or self.palette.bar), ("▃" * bad, self.palette.bad))

    def _aligned(self, cell: str, index: int) -> str:
        if self._hangs[index] and not cell.endswith(LEFT_OUT):
            cell += " "
        padding = " " * (self._widths[index] - cell_len(cell))
        return cell + padding if self.columns[index].left else padding + cell

    def status(self, cursor: int) -> str:
        place = self.note or f"{cursor + 1:,} of {len(self.marks):,}"
        return " · ".join(filter(None, (place, self.marks[cursor].caption)))

    def mark_at(self, x: int, y: int) -> int | None:
        return self._shown[y - 1] if 0 < y <= len(self._shown) else None
