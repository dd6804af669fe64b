"""The top line of the analytics screen: its views, and what it describes."""

from __future__ import annotations

from collections.abc import Sequence

from rich.cells import cell_len
from textual.content import Content
from textual.events import Click
from textual.widget import Widget

from sessionbrowser.text import one_line


class Heading(Widget):
    DEFAULT_CSS = "Heading { height: 1; text-wrap: nowrap; }"
    ALLOW_SELECT = False

    def __init__(self) -> None:
        super().__init__()
        self._tabs: Sequence[tuple[str, str]] = ()
        self._current, self._scope, self._when = 0, "", ""
        self._ends: list[int] = []

    def show(self, tabs: Sequence[tuple[str, str]], current: int, scope: str, when: str) -> None:
        """Each tab is a key and a name."""
        self._tabs, self._current, self._scope, self._when = tabs, current, one_line(scope), when
        self.refresh()

    def render(self) -> Content:
        width = self.size.width - 1
        wanted = cell_len(self._when) + min(cell_len(self._scope), 16) + 3 * bool(self._scope) + 1
        tabs = self._draw_tabs(names=True)
        if tabs.cell_length + wanted > width:
            tabs = self._draw_tabs(names=False)
        room = width - tabs.cell_length - cell_len(self._when) - 4
        described = Content.styled(self._when, "bold $bright")
        if self._scope and room > 1:
            described = Content.assemble(
                Content(self._scope).truncate(room, ellipsis=True), (" · ", "$muted"), described
            )
        return Content.assemble(
            tabs, " " * max(width - tabs.cell_length - described.cell_length, 1), described
        )

    def _draw_tabs(self, *, names: bool) -> Content:
        line, self._ends = Content(), []
        for index, (key, name) in enumerate(self._tabs):
            if index == self._current:
                line += Content.styled(f" {key} {name} ", "bold reverse $accent")
            else:
                line += Content.assemble((f" {key} ", "$accent"), (f"{name} " if names else "", "$muted"))
            self._ends.append(line.cell_length)
        return line

    async def on_click(self, event: Click) -> None:
        index = next((index for index, end in enumerate(self._ends) if event.x < end), None)
        await self.run_action("screen.period" if index is None else f"screen.view({index})")
