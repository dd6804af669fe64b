"""The rows of the comparison: its figures and its files."""

from collections.abc import Sequence

from rich.segment import Segment
from textual.strip import Strip

from sessionbrowser.model.diffs.changes import FileChange
from sessionbrowser.model.diffs.display import visible
from sessionbrowser.model.totals.comparison import ComparedFile, Comparison
from sessionbrowser.tui.shell.theme import Colors
from sessionbrowser.tui.widgets.blocks import Blocks, Lines
from sessionbrowser.tui.widgets.rows import counts, path_segments, spread

SIDE_COLORS = {"A": "chart-1", "B": "chart-2"}
_OUTCOME_COLORS = {"same": "muted", "different": "warning", "only_a": "chart-1", "only_b": "chart-2"}
_VERDICT = 16
_ROOM_FOR_COUNTS = 62


class FigureRows(Blocks):
    def __init__(self, comparison: Comparison) -> None:
        self._rows = comparison.figures()
        self._column = max(len(figure) for _, *figures in self._rows for figure in figures) + 2

    def __len__(self) -> int:
        return len(self._rows) + 1

    def draw(self, block: int, width: int, colors: Colors) -> Lines:
        style = colors.style
        if not block:
            names = [Segment(n.rjust(self._column), style(c, bold=True)) for n, c in SIDE_COLORS.items()]
            return [spread([Segment("")], names, width)]
        label, *figures = self._rows[block - 1]
        look = style("muted" if label.startswith(" ") else "bright")
        cells = [Segment(figure.rjust(self._column), look) for figure in figures]
        return [spread([Segment(f" {visible(label)}", look)], cells, width)]


class ComparedFileRows(Blocks):
    def __init__(self, files: Sequence[ComparedFile]) -> None:
        self._files = files
        changes = [change for file in files for change in (file.a, file.b) if change]
        self._column = max((len(f"+{each.added:,} -{each.removed:,}") for each in changes), default=1) + 2

    def __len__(self) -> int:
        return len(self._files) or 1

    def margin(self, block: int) -> int:
        return int(not block)

    def draw(self, block: int, width: int, colors: Colors) -> Lines:
        if not self._files:
            return [Strip([Segment("Neither session changed a file.", colors.style("muted"))])]
        file, wide = self._files[block], width >= _ROOM_FOR_COUNTS
        cells = [*self._counts(file.a, colors), *self._counts(file.b, colors)] if wide else []
        color = _OUTCOME_COLORS.get(file.outcome, "muted")
        cells.append(Segment(file.verdict.rjust(_VERDICT if wide else 0), colors.style(color)))
        room = width - 1 - sum(cell.cell_length for cell in cells)
        row = spread(path_segments(visible(file.path), room, colors), cells, width)
        if block:
            return [row]
        names = [Segment(n.rjust(self._column), colors.style(c, bold=True)) for n, c in SIDE_COLORS.items()]
        outcome = Segment("Outcome".rjust(_VERDICT), colors.style("muted"))
        return [
            spread([Segment("File", colors.style("muted"))], [*(names if wide else []), outcome], width),
            row,
        ]

    def _counts(self, change: FileChange | None, colors: Colors) -> list[Segment]:
        cells = (
            counts(change.added, change.removed, colors) if change else [Segment("–", colors.style("muted"))]
        )
        return [Segment(" " * (self._column - sum(cell.cell_length for cell in cells))), *cells]
