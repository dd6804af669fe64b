"""A screen as an SVG that needs nothing from another host.

Textual's own export loads a web font, which GitHub blocks, and in any other font its borders fall apart.
So lines and blocks are drawn as shapes here, and each letter is put in its cell.
"""

from collections import defaultdict
from html import escape
from itertools import groupby

from rich.cells import split_graphemes

from tests.support.screen import screen_strips

WIDTH, HEIGHT = 9, 20  # Of a cell.
MARGIN, TITLE_BAR = 12, 34
FONTS = "ui-monospace,SFMono-Regular,Menlo,'Cascadia Mono',Consolas,'DejaVu Sans Mono',monospace"

# Paths from the middle of a cell.
_LEFT, _RIGHT, _UP, _DOWN = "h-4.5m4.5 0", "h4.5m-4.5 0", "v-10m0 10", "v10m0-10"
LINES = {
    "│": "m0-10v20",
    "┆": "m0-9v4m0 3v4m0 3v4",
    "├": _UP + _DOWN + _RIGHT,
    "┤": _UP + _DOWN + _LEFT,
    "┬": _LEFT + _RIGHT + _DOWN,
    "┴": _LEFT + _RIGHT + _UP,
    "┼": _LEFT + _RIGHT + _UP + _DOWN,
    "└": "m0-10v10h4.5",
    "╭": "m0 10v-5.5q0-4.5 4.5-4.5",
    "╮": "m0 10v-5.5q0-4.5-4.5-4.5",
    "╰": "m0-10v5.5q0 4.5 4.5 4.5",
    "╯": "m0-10v5.5q0 4.5-4.5 4.5",
}
# Left, top, width and height, in eighths of a cell.
BLOCKS = {
    "▐": (4, 0, 4, 8),
    "▀": (0, 0, 8, 4),
    **{block: (0, 7 - n, 8, n + 1) for n, block in enumerate("▁▂▃▄▅▆▇█")},
    **{block: (0, 0, n + 1, 8) for n, block in enumerate("▏▎▍▌▋▊▉")},
}


def screen_svg(app, title):
    colors, (columns, rows) = app.theme_colors, app.size
    canvas = _Canvas(colors["foreground"], colors["background"])
    for row, strip in enumerate(screen_strips(app)):
        column = 0
        for segment in strip.simplify():
            canvas.add(segment, column, row)
            column += segment.cell_length
    width, height = columns * WIDTH + 2 * MARGIN, rows * HEIGHT + TITLE_BAR + MARGIN
    buttons = "".join(
        f'<circle cx="{22 + 20 * n}" cy="18" r="6" fill="{colors[name]}"/>'
        for n, name in enumerate(("error", "warning", "success"))
    )
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}" '
        f'height="{height}" font-family="{FONTS}" font-size="15" role="img">',
        f"<title>{escape(title)}</title>",
        f'<rect x=".5" y=".5" width="{width - 1}" height="{height - 1}" rx="10" '
        f'fill="{colors["background"]}" stroke="{colors["border"]}"/>{buttons}',
        f'<text x="{width / 2:g}" y="23" text-anchor="middle" font-size="13" fill="{colors["muted"]}">'
        f"{escape(title)}</text>",
        f'<g transform="translate({MARGIN} {TITLE_BAR})">',
        *canvas.elements(),
        "</g></svg>\n",
    ]
    return "\n".join(parts)


class _Canvas:
    def __init__(self, foreground, background):
        self._foreground, self._background = foreground, background
        self._backgrounds, self._blocks, self._lines = (
            defaultdict(str) for _ in range(3)
        )  # Paths by colour.
        self._texts = []

    def add(self, segment, column, row):
        text, style, _ = segment
        ink = style.color.get_truecolor().hex if style and style.color else self._foreground
        paper = style.bgcolor.get_truecolor().hex if style and style.bgcolor else self._background
        if style and style.reverse:
            ink, paper = paper, ink
        x, y = column * WIDTH, row * HEIGHT
        if paper != self._background:
            self._backgrounds[paper] += _rectangle(x, y, segment.cell_length * WIDTH, HEIGHT)
        cells = []
        for start, end, size in split_graphemes(text)[0]:
            cells.append((x, text[start:end]))
            x += size * WIDTH
        for kind, run in groupby(cells, lambda cell: _kind(cell[1])):
            self._draw(kind, list(run), y, ink, style)

    def _draw(self, kind, cells, y, ink, style):
        if kind == "─":
            self._lines[ink] += f"M{cells[0][0]} {y + HEIGHT // 2}h{len(cells) * WIDTH}"
        elif kind in LINES:
            for x, _ in cells:
                self._lines[ink] += f"M{x + WIDTH / 2:g} {y + HEIGHT // 2}{LINES[kind]}"
        elif kind in BLOCKS:
            left, top, width, height = (eighths / 8 for eighths in BLOCKS[kind])
            for x, _ in cells:
                self._blocks[ink] += _rectangle(
                    x + left * WIDTH, y + top * HEIGHT, width * WIDTH, height * HEIGHT
                )
        else:
            # SVG drops repeated spaces, and would then give their places to the next letters.
            for words in _between_gaps(cells):
                self._write(words, y, ink, style)

    def _write(self, cells, y, ink, style):
        looks = ' font-weight="bold"' * bool(style and style.bold)
        looks += ' font-style="italic"' * bool(style and style.italic)
        places = " ".join(str(x) for x, _ in cells)
        text = escape("".join(letter for _, letter in cells))
        self._texts.append(f'<text x="{places}" y="{y + 14}" fill="{ink}"{looks}>{text}</text>')

    def elements(self):
        for paths in (self._backgrounds, self._blocks):
            for color, path in paths.items():
                yield f'<path fill="{color}" shape-rendering="crispEdges" d="{path}"/>'
        for color, path in self._lines.items():
            yield f'<path fill="none" stroke="{color}" stroke-width="1.2" d="{path}"/>'
        yield from self._texts


def _kind(letter):
    """Letters of one kind are drawn together. One of several code points, such as an emoji, stands alone."""
    return letter if letter == "─" or letter in LINES or letter in BLOCKS or len(letter) > 1 else "text"


def _between_gaps(cells):
    words = []
    for cell, following in zip(cells, [*cells[1:], (0, " ")], strict=True):
        if cell[1] != " " or (words and following[1] != " "):
            words.append(cell)
        elif words:
            yield words
            words = []
    if words:
        yield words


def _rectangle(x, y, width, height):
    return f"M{x:g} {y:g}h{width:g}v{height:g}h{-width:g}z"
