"""A widget whose rows go to the screen as they are.

Textual works out the border, padding and opacity anew for each row of each frame, which costs more than
drawing the row. Here it draws the frame once, and that is put around the rows.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self

from rich.segment import Segment
from rich.style import Style
from textual.containers import Horizontal
from textual.filter import ANSIToTruecolor, LineFilter
from textual.geometry import Region, Size
from textual.strip import Strip
from textual.widget import Widget


class ScreenRow(Strip):
    """A plain strip that is divided into one part refers to itself, and only the collector can free it."""

    __slots__ = ()

    def divide(self, cuts: Iterable[int]) -> Sequence[Strip]:
        cuts = list(cuts)
        return [self] if cuts == [self.cell_length] else super().divide(cuts)


class Frame(NamedTuple):
    """The border and padding, and the room inside them."""

    inside: Size
    width: int
    above: list[Strip]
    left: list[Segment]
    right: list[Segment]
    below: list[Strip]

    def around(self, segments: Iterable[Segment]) -> ScreenRow:
        """`segments` are exactly as wide as the room."""
        return ScreenRow([*self.left, *segments, *self.right], self.width)


class Framed(Widget):
    """Override `draw_rows`, and call `refresh_rows` when they change."""

    _frame: Frame | None = None
    _strips: list[Strip] | None = None

    def draw_rows(self, frame: Frame) -> list[Strip]:
        """One for each line of the room, with the frame around it. A new frame may mean new styles."""
        raise NotImplementedError

    def refresh_rows(self, *regions: Region) -> None:
        self._strips = None
        super().refresh(*regions)

    def refresh(
        self, *regions: Region, repaint: bool = True, layout: bool = False, recompose: bool = False
    ) -> Self:
        self._frame = None
        return super().refresh(*regions, repaint=repaint, layout=layout, recompose=recompose)

    def notify_style_update(self) -> None:
        self._frame = None
        super().notify_style_update()

    def get_line_filters(self) -> list[LineFilter]:
        """Rows have no ANSI colour or dim text, and Textual would copy each of them to convert those."""
        return [each for each in self.app.get_line_filters() if not isinstance(each, ANSIToTruecolor)]

    def render_line(self, y: int) -> Strip:
        """Textual asks only while it draws the frame."""
        return Strip.blank(self.size.width)

    def render_lines(self, crop: Region) -> list[Strip]:
        size, gutter = self.region.size, self.styles.gutter
        inside = Size(size.width - gutter.width, size.height - gutter.height)
        if min(inside) <= 0:
            return super().render_lines(crop)
        if self._frame is None or (self._frame.inside, self._frame.width) != (inside, size.width):
            self._frame, self._strips = self._draw_frame(size, inside), None
        if self._strips is None:
            frame = self._frame
            rows = self.draw_rows(frame)
            for line_filter in self.get_line_filters():
                rows = [row.apply_filter(line_filter, self.background_colors[1]) for row in rows]
            self._strips = [*frame.above, *rows, *frame.below]
        strips = self._strips[crop.y : crop.bottom]
        return strips if crop.width == size.width else [strip.crop(crop.x, crop.right) for strip in strips]

    def _draw_frame(self, size: Size, inside: Size) -> Frame:
        top, right, bottom, left = self.styles.gutter
        if not (top or right or bottom or left):
            return Frame(inside, size.width, [], [], [], [])
        *above, first = super().render_lines(Region(0, 0, size.width, top + 1))
        below = super().render_lines(Region(0, size.height - bottom, size.width, bottom))
        sides = list(first.crop(0, left)), list(first.crop(size.width - right))
        return Frame(inside, size.width, above, *sides, below)


class Covered(Horizontal):
    """Panes side by side, which leave nothing of it to draw."""

    BLANK = True


class Pane(Framed):
    """For a container with a border. Name it after the container among the bases, which gives the CSS."""

    def draw_rows(self, frame: Frame) -> list[Strip]:
        blank = Segment(" " * frame.inside.width, Style(bgcolor=self.background_colors[1].rich_color))
        return [frame.around([blank])] * frame.inside.height
