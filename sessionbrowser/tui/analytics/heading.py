"""The top line of the analytics screen: its views, and the period."""

from collections.abc import Sequence

from rich.cells import cell_len
from textual.content import Content
from textual.events import Click
from textual.widget import Widget


class Heading(Widget):
    DEFAULT_CSS = "Heading { height: 1; text-wrap: nowrap; }"
    ALLOW_SELECT = False

    def __init__(self) -> None:
        super().__init__()
        self._tabs: Sequence[tuple[str, str]] = ()
        self._current, self._when = 0, ""
        self._ends: list[int] = []

    def show(self, tabs: Sequence[tuple[str, str]], current: int, when: str) -> None:
        """Each tab is a key and a name."""
        self._tabs, self._current, self._when = tabs, current, when
        self.refresh()

    def render(self) -> Content:
        width = self.size.width - 1
        room = width - cell_len(self._when)
        for form in ("{} ", "{}", ""):  # The other tabs' names: spaced, close together, or left out.
            tabs = self._draw_tabs(form)
            if tabs.cell_length < room:
                break
        return Content.assemble(tabs, " " * max(room - tabs.cell_length, 1), (self._when, "bold $bright"))

    def _draw_tabs(self, form: str) -> Content:
        line, self._ends = Content(), []
        for index, (key, name) in enumerate(self._tabs):
            if index == self._current:
                line += Content.styled(f" {key} {name} ", "bold reverse $accent")
            else:
                line += Content.assemble((f" {key} ", "$accent"), (form.format(name), "$muted"))
            self._ends.append(line.cell_length)
        return line

    async def on_click(self, event: Click) -> None:
        index = next((index for index, end in enumerate(self._ends) if event.x < end), None)
        await self.run_action("screen.period" if index is None else f"screen.view({index})")
