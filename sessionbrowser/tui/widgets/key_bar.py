"""The footer: as many of the keys that matter here as fit, under the names they really have."""

from typing import NamedTuple, cast

from rich.cells import cell_len
from rich.segment import Segment
from textual.binding import ActiveBinding
from textual.events import Click
from textual.strip import Strip
from textual.widget import Widget
from textual.widgets import Input

from sessionbrowser.tui.shell.actions import ACTIONS
from sessionbrowser.tui.shell.host import theme_colors
from sessionbrowser.tui.shell.keys import is_bound, is_typed, public_id
from sessionbrowser.tui.shell.screen import LibraryScreen

GAP = 2
SHARED = tuple(f"app.{action.name}" for action in ACTIONS)
ON_THE_RIGHT = ("app.palette", "app.help", "app.back", "app.quit")
ROOM_FOR_LONG_LABELS = 100
SHORT_LABELS = {"app.analytics": "Stats", "app.palette": "More"}
MAIN = SHARED[: SHARED.index("app.analytics") + 1]
GUESSABLE = {("list.open", "Open"), ("list.search", "Search")}  # These give way to the main shared keys.


class _Item(NamedTuple):
    key: str
    label: str
    active: ActiveBinding

    @property
    def width(self) -> int:
        return cell_len(self.key) + 1 + cell_len(self.label) + GAP


class KeyBar(Widget):
    """The screen's own keys come first, then the shared ones. Resume and those on the right stay."""

    DEFAULT_CSS = "KeyBar { dock: bottom; height: 1; background: $background; }"
    ALLOW_SELECT = False

    def __init__(self) -> None:
        super().__init__()
        self._places: list[tuple[int, _Item]] = []

    def on_mount(self) -> None:
        self.screen.bindings_updated_signal.subscribe(self, lambda _: self.refresh())

    def _items(self) -> dict[str, _Item]:
        screen = cast(LibraryScreen, self.screen)
        items: dict[str, _Item] = {}
        for key, active in screen.active_bindings.items():
            binding = active.binding
            name = public_id(binding) or binding.action
            typed = isinstance(screen.focused, Input) and is_typed(key)
            if (binding.show or name in ON_THE_RIGHT) and not typed and is_bound(key):
                label = screen.footer_label(binding.action, binding.description)
                item = _Item(self.app.get_key_display(binding), label, active)
                if label and (name not in items or binding.priority > items[name].active.binding.priority):
                    items[name] = item
        return items

    def _place_items(self) -> list[tuple[int, _Item]]:
        items = self._items()
        if "app.back" in items:
            items.pop("app.quit", None)
        if self.size.width < ROOM_FOR_LONG_LABELS:
            for name in SHORT_LABELS.keys() & items.keys():
                items[name] = items[name]._replace(label=SHORT_LABELS[name])
        right = [items.pop(name) for name in ON_THE_RIGHT if name in items]
        edge = self.size.width - sum(item.width for item in right) + GAP - 1
        left = [name for name in items if not name.startswith("app.")]
        left += [name for name in SHARED if name in items]

        def worth(name: str) -> int:
            if name in SHARED and name not in MAIN:
                return 0
            return 1 if (name, items[name].label) in GUESSABLE else 3 if name == "app.resume" else 2

        while left and 1 + sum(items[name].width for name in left) > edge:
            left.remove(min(reversed(left), key=worth))
        places, x = [], 1
        for name in left:
            places.append((x, items[name]))
            x += items[name].width
        for item in right:
            places.append((edge, item))
            edge += item.width
        return places

    def render_line(self, y: int) -> Strip:
        colors = theme_colors(self)
        plain, bold = colors.style("muted", "background"), colors.style("accent", "background", bold=True)
        self._places = self._place_items()
        segments, drawn = [], 0
        for x, item in self._places:
            key = Segment(item.key, bold if item.active.enabled else plain)
            segments += [Segment(" " * (x - drawn), plain), key, Segment(f" {item.label}", plain)]
            drawn = x + item.width - GAP
        return Strip(segments).adjust_cell_length(self.size.width, plain)

    async def on_click(self, event: Click) -> None:
        for x, item in self._places:
            if x <= event.x < x + item.width - GAP:
                await self.app.run_action(item.active.binding.action, item.active.node)
                return
