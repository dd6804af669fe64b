"""A file's lines, with a margin of sessions."""

from __future__ import annotations

from collections.abc import Mapping

from rich.segment import Segment
from textual.dom import DOMNode
from textual.strip import Strip

from sessionbrowser.base.text import one_line
from sessionbrowser.model import Client
from sessionbrowser.model.diffs.display import visible
from sessionbrowser.model.git.blame import FileBlame
from sessionbrowser.tui.diff.rows import spread
from sessionbrowser.tui.shell.host import theme_colors
from sessionbrowser.tui.widgets.blocks import Blocks, Lines
from sessionbrowser.tui.widgets.syntax import coloured, language_of

_LEXED_AT_ONCE = 200  # Lines.
_MOST_ROWS = 20  # For one line of minified code.


class BlameRows(Blocks):
    """One block for each line. A turn is named where its lines begin, and a bar runs beside them."""

    def __init__(self, blamed: FileBlame, clients: Mapping[str, Client], owner: DOMNode) -> None:
        self._lines, self._clients, self._owner = blamed.lines, clients, owner
        self._language = language_of(blamed.path)
        self._lexed: dict[int, list[list[tuple[str, str]]]] = {}
        self.starts = _starts(blamed)

    def __len__(self) -> int:
        return len(self._lines)

    def draw(self, block: int, width: int) -> Lines:
        colors, line = theme_colors(self._owner), self._lines[block]
        author, muted = line.author, colors.style("muted")
        tint = colors.style(colors.client(author.session.client)) if author else muted
        room, digits = min(max(width // 4, 16), 34), len(str(len(self._lines)))
        label = blank = Strip.blank(room)
        if author and block in self.starts:
            client = Segment(self._clients[author.session.client].short_label, tint)
            title = Segment(f" {one_line(author.session.title, 60)}", muted)
            label = spread([client, title], [Segment(f"t{author.turn}", tint)], room)
        code = Strip([Segment(text, colors.style(colour)) for text, colour in self._runs(block)])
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

    def _runs(self, block: int) -> list[tuple[str, str]]:
        chunk, row = divmod(block, _LEXED_AT_ONCE)
        if chunk not in self._lexed:
            lines = self._lines[chunk * _LEXED_AT_ONCE :][:_LEXED_AT_ONCE]
            rows: list[list[tuple[str, str]]] = [[]]
            for text, colour in coloured("\n".join(one_row(line.text) for line in lines), self._language):
                first, *rest = text.split("\n")
                rows[-1].append((first, colour))
                rows += [[(part, colour)] for part in rest]
            self._lexed[chunk] = rows
        return self._lexed[chunk][row]


def one_row(text: str) -> str:
    return visible(text).replace("\n", " ")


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
