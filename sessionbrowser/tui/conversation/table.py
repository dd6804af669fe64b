"""A Markdown table, in columns where they fit and as a list of records where they do not."""

from collections.abc import Sequence

from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style

from sessionbrowser.tui.conversation.look import Look
from sessionbrowser.tui.conversation.paragraph import Paragraph, Rows

Cell = Sequence[Segment]

_GAP = 2
_NARROWEST = 12


def table(rows: Sequence[Sequence[Cell]], right: Sequence[bool], look: Look, width: int) -> list[Paragraph]:
    """The first row is the heading. `right` says which columns are aligned to the right."""
    natural = [
        max(2, *(cell_len(Paragraph(cell).text) for cell in column)) for column in zip(*rows, strict=True)
    ]
    room = width - _GAP * (len(natural) - 1)
    fitting = (cap for cap in range(width, _NARROWEST - 1, -1) if sum(min(n, cap) for n in natural) <= room)
    if (cap := next(fitting, None)) is None:
        return _records(rows, look)
    widths = [min(n, cap) for n in natural]
    heading, *body = [_row(row, widths, right) for row in rows]
    lines = [*heading, Paragraph([Segment((" " * _GAP).join("─" * n for n in widths), look.faint)])]
    spaced = any(len(row) > 1 for row in body)
    for n, row in enumerate(body):
        lines += [Paragraph(), *row] if spaced and n else row
    return lines


def _row(cells: Sequence[Cell], widths: Sequence[int], right: Sequence[bool]) -> list[Paragraph]:
    wrapped = [Rows(Paragraph(cell), width) for cell, width in zip(cells, widths, strict=True)]
    lines = []
    for n in range(max(map(len, wrapped))):
        runs: list[Segment] = []
        for cell, width, to_right in zip(wrapped, widths, right, strict=True):
            text = list(cell[n]) if n < len(cell) else []
            spare = Segment(" " * (width - Segment.get_line_length(text)), Style())
            runs += [Segment(" " * _GAP, Style()), *([spare, *text] if to_right else [*text, spare])]
        lines.append(Paragraph(runs[1:]))
    return lines


def _records(rows: Sequence[Sequence[Cell]], look: Look) -> list[Paragraph]:
    heading, *body = rows
    lines = []
    for row in body or [[()] * len(heading)]:
        lines.append(Paragraph())
        for name, cell in zip(heading, row, strict=True):
            lines.append(Paragraph([*name, Segment(": ", look.muted), *cell]))
    return lines[1:]
