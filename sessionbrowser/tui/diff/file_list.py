"""The list beside a diff: one row for each file, or for each edit under its turn."""

from rich.cells import cell_len
from rich.segment import Segment
from textual.strip import Strip

from sessionbrowser.model.diffs.display import STATUS_LETTERS, visible
from sessionbrowser.tui.diff.blocks import Review
from sessionbrowser.tui.shell.theme import Colors
from sessionbrowser.tui.widgets.blocks import Blocks, Lines
from sessionbrowser.tui.widgets.rows import counts, path_segments, spread

_STATUS_COLORS = {"created": "diff-added", "written": "diff-added", "deleted": "diff-removed"}


class FileRows(Blocks):
    def __init__(self, review: Review) -> None:
        self._review = review
        files = review.files
        self.widest = max((cell_len(f"M {f.path} +{f.added:,} -{f.removed:,}") for f in files), default=0)

    def __len__(self) -> int:
        return len(self._review.files)

    def margin(self, block: int) -> int:
        return int(self._review.turn_opened_by(block) is not None)

    def draw(self, block: int, width: int, colors: Colors) -> Lines:
        review = self._review
        file, style = review.files[block], colors.style
        rows: list[Strip] = []
        if review.prompts and (turn := review.turn_opened_by(block)):
            prompt = Segment(f" {review.prompts.get(turn, '')}", style("muted"))
            rows.append(
                spread([Segment(f"Turn {turn}", style("speaker-user", bold=True)), prompt], [], width)
            )
        letter = Segment(f"{STATUS_LETTERS[file.status]} ", style(_STATUS_COLORS.get(file.status, "warning")))
        figures = counts(file.added, file.removed, colors)
        room = width - 3 - sum(figure.cell_length for figure in figures)
        if cell_len(visible(file.path).rpartition("/")[2]) > room:  # The name matters more.
            figures, room = [], width - 2
        return [*rows, spread([letter, *path_segments(visible(file.path), room, colors)], figures, width)]
