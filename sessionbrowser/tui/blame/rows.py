"""A file's lines, with a margin of sessions."""

from collections.abc import Mapping
from itertools import pairwise

from rich.segment import Segment
from textual.strip import Strip

from sessionbrowser.base.text import one_line
from sessionbrowser.model import Client
from sessionbrowser.model.diffs.display import visible
from sessionbrowser.model.git.blame import FileBlame
from sessionbrowser.tui.shell.theme import Colors
from sessionbrowser.tui.widgets.blocks import Blocks, Lines
from sessionbrowser.tui.widgets.rows import spread
from sessionbrowser.tui.widgets.syntax import Syntax, language_of

_MOST_ROWS = 20  # For one line of minified code.


class BlameRows(Blocks):
    """One block for each line. A turn is named where its lines begin, and a bar runs beside them."""

    def __init__(self, blamed: FileBlame, clients: Mapping[str, Client]) -> None:
        self._lines, self._clients = blamed.lines, clients
        self._texts = [visible(line.text).replace("\n", " ") for line in blamed.lines]
        self._syntax = Syntax(self._texts, language_of(blamed.path))
        self.starts = _starts(blamed)

    def __len__(self) -> int:
        return len(self._lines)

    def draw(self, block: int, width: int, colors: Colors) -> Lines:
        line = self._lines[block]
        author, muted = line.author, colors.style("muted")
        tint = colors.style(colors.client(author.session.client)) if author else muted
        room, digits = min(max(width // 4, 16), 34), len(str(len(self._lines)))
        label = blank = Strip.blank(room)
        if author and block in self.starts:
            client = Segment(self._clients[author.session.client].short_label, tint)
            title = Segment(f" {one_line(author.session.title, 60)}", muted)
            label = spread([client, title], [Segment(f"t{author.turn}", tint)], room)
        code = self._code(block, colors)
        code_width = max(width - room - digits - 4, 8)
        bar = Segment(" ┃ " if author else "   ", tint)
        return [
            Strip([
                *(blank if start else label), bar,
                Segment(f"{'' if start else line.number:>{digits}} ", muted),
                *code.crop(start, start + code_width),
            ])
            for start in range(0, max(code.cell_length, 1), code_width)[:_MOST_ROWS]
        ]  # fmt: skip

    def _code(self, block: int, colors: Colors) -> Strip:
        text = self._texts[block]
        runs = [(0, ""), *(self._syntax.runs(block) or [(len(text), "foreground")])]
        return Strip(
            Segment(text[start:end], colors.style(color)) for (start, _), (end, color) in pairwise(runs)
        )


def _starts(blamed: FileBlame) -> set[int]:
    """Where another turn takes over. A blank line or a lone bracket between its lines does not end it."""
    starts, last = set(), None
    for index, line in enumerate(blamed.lines):
        turn = line.author and (line.author.key, line.author.turn)
        if turn and turn != last:
            starts.add(index)
        if turn or any(character.isalnum() for character in line.text):
            last = turn
    return starts
