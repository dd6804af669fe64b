"""Pieces of one-line rows that the diff, the blame and the comparison share."""

from collections.abc import Sequence

from rich.cells import cell_len, set_cell_size
from rich.segment import Segment
from textual.strip import Strip

from sessionbrowser.tui.shell.theme import Colors

_SHORTEST_NAME = 8


def spread(left: Sequence[Segment], right: Sequence[Segment], width: int) -> Strip:
    """`right` at the right edge, and as much of `left` as fits."""
    start, end = Strip(left), Strip(right)
    room = max(width - end.cell_length - bool(end.cell_length), 1)
    if start.cell_length > room:
        start = Strip([*start.crop(0, room - 1), Segment("…", left[-1].style)])
    return Strip([*start, Segment(" " * (width - start.cell_length - end.cell_length)), *end])


def counts(added: int, removed: int, colors: Colors) -> list[Segment]:
    plus = Segment(f"+{added:,}" if added else "", colors.style("diff-added"))
    minus = Segment(f"-{removed:,}" if removed else "", colors.style("diff-removed"))
    return [plus, Segment(" " if added and removed else ""), minus]


def shorten_path(path: str, width: int) -> str:
    """Folders give way before the name does."""
    if cell_len(path) <= width:
        return path
    while "/" in path:
        path = path.partition("/")[2]
        if cell_len(path) + 2 <= width:
            return f"…/{path}"
    if cell_len(path) <= width or width < _SHORTEST_NAME:
        return path
    end = set_cell_size(path[::-1], width // 2)[::-1].lstrip()  # It has the file's type.
    return f"{set_cell_size(path, width - 1 - cell_len(end))}…{end}"


def path_segments(path: str, width: int, colors: Colors) -> list[Segment]:
    folder, slash, name = shorten_path(path, width).rpartition("/")
    return [Segment(folder + slash, colors.style("muted")), Segment(name, colors.style("bright"))]
