"""A chart in a pane, with a cursor."""

from __future__ import annotations

from dataclasses import dataclass

from rich.segment import Segment
from rich.text import Text
from textual import events
from textual.binding import Binding
from textual.content import Content
from textual.dom import DOMNode
from textual.message import Message
from textual.strip import Strip

from sessionbrowser.charts.chart import Chart, Mark, Palette
from sessionbrowser.tui.shell.host import theme_colors
from sessionbrowser.tui.shell.theme import HEAT_COLORS
from sessionbrowser.tui.widgets.frame import Frame, Framed


def theme_palette(node: DOMNode) -> Palette:
    colors = theme_colors(node)
    clients = [name.removeprefix("client-") for name in colors.values if name.startswith("client-")]
    return Palette(
        bar=colors["chart-1"],
        accent=colors["chart-4"],
        cursor=f"bold {colors['bright']} on {colors['cursor']}",
        strong=f"bold {colors['bright']}",
        muted=colors["muted"],
        good=colors["success"],
        warning=colors["warning"],
        bad=colors["error"],
        # The lower ones are lost in a thin block.
        heat=[colors[HEAT_COLORS[level]] for level in (2, 2, 3, 4)],
        clients={client: colors[colors.client(client)] for client in clients},
    )


class ChartView(Framed, can_focus=True):
    DEFAULT_CLASSES = "pane"
    ALLOW_SELECT = False
    BINDINGS = [
        Binding(
            "enter",
            "choose",
            "Sessions",
            tooltip="List the sessions behind this bar, row or day",
            id="chart.choose",
        ),
        Binding("up,k", "move(0, -1)", "Up", tooltip="The row or day above", id="chart.up", show=False),
        Binding("down,j", "move(0, 1)", "Down", tooltip="The row or day below", id="chart.down", show=False),
        Binding(
            "left,h", "move(-1, 0)", "Left", tooltip="The bar or week before", id="chart.left", show=False
        ),
        Binding(
            "right,l", "move(1, 0)", "Right", tooltip="The bar or week after", id="chart.right", show=False
        ),
        Binding("pageup", "page(-1)", "Page up", tooltip="Back a page", id="chart.page_up", show=False),
        Binding("pagedown", "page(1)", "Page down", tooltip="On a page", id="chart.page_down", show=False),
        Binding(
            "home", "edge(-1)", "First", tooltip="The first bar, row or day", id="chart.first", show=False
        ),
        Binding("end", "edge(1)", "Last", tooltip="The last bar, row or day", id="chart.last", show=False),
    ]

    @dataclass
    class Chosen(Message):
        mark: Mark

    @dataclass
    class Left(Message):
        """An arrow key led off the chart."""

        view: ChartView
        right: int
        down: int

    def __init__(self) -> None:
        super().__init__()
        self.chart: Chart | None = None
        self._cursor = 0
        self._lines: list[Text] = []
        self._drawn_for: object = None

    @property
    def mark(self) -> Mark | None:
        return self.chart.marks[self._cursor] if self.chart and self.chart.marks else None

    def show(self, chart: Chart) -> None:
        """New figures for the same chart leave a cursor that was moved on its mark."""
        old = self.mark
        same = self.chart is not None and self.chart.title == chart.title and self._cursor != self.chart.start
        self.chart, self._cursor = chart, chart.start
        if old and same:
            again = (index for index, mark in enumerate(chart.marks) if mark.name == old.name)
            self._cursor = min(again, key=lambda index: abs(index - self._cursor), default=chart.start)
        self.border_title = Content(chart.title)
        self._move_to(self._cursor)

    def _move_to(self, cursor: int) -> None:
        self._cursor = cursor
        self.border_subtitle = Content(self.chart.status(cursor)) if self.chart and self.mark else None
        self.refresh()

    def draw_rows(self, frame: Frame) -> list[Strip]:
        chart, (width, height), focused = self.chart, frame.inside, self.has_focus
        if (state := (chart, width, height, self._cursor, focused)) != self._drawn_for:
            self._drawn_for, self._lines = state, [Text(" None here.", theme_colors(self)["muted"])]
            if chart and (chart.marks or not chart.needs_marks):
                self._lines = chart.draw(width - 1, height, self._cursor if focused else None)
        console, base = self.app.console, self.rich_style
        # Wrapped in another, as a Text without spans is rendered without its own style.
        lines = [list(Text.assemble(line).render(console)) for line in self._lines[:height]]
        return [
            frame.around(Segment.apply_style(Segment.adjust_line_length(line, width), base))
            for line in lines + [[]] * (height - len(lines))
        ]

    def action_choose(self) -> None:
        if self.mark:
            self.post_message(self.Chosen(self.mark))

    def action_move(self, right: int, down: int) -> None:
        cursor = self.chart.step(self._cursor, right, down) if self.chart and self.mark else self._cursor
        if cursor == self._cursor:
            self.post_message(self.Left(self, right, down))
        self._move_to(cursor)

    def action_page(self, direction: int) -> None:
        self._skip(direction * max(self.size.height - 2, 1))

    def action_edge(self, direction: int) -> None:
        self._skip(direction * len(self.chart.marks if self.chart else ()))

    def _skip(self, marks: int) -> None:
        if self.chart:
            self._move_to(self.chart.nearest(self._cursor + marks))

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        self.focus()
        self._skip(1)

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        self.focus()
        self._skip(-1)

    def on_click(self, event: events.Click) -> None:
        cell = event.get_content_offset(self)
        index = self.chart.mark_at(*cell) if self.chart and cell is not None else None
        if index is not None:
            self._move_to(index)
            self.action_choose()
