"""The top line of the list screen: the search box, and the scope and sort beside it."""

from textual import events
from textual.actions import SkipAction
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.content import Content
from textual.widgets import Input, Static

from sessionbrowser.base.limits import QUERY_CHARACTERS
from sessionbrowser.base.text import one_line
from sessionbrowser.tui.shell.background import tell
from sessionbrowser.tui.widgets.steady_input import SteadyInput


class SearchBox(SteadyInput):
    def __init__(self, text: str) -> None:
        super().__init__(placeholder="Search every session", select_on_focus=False)
        self.cursor_blink = False
        self.set_reactive(Input.value, one_line(text))  # Its watcher needs a screen, and there is none yet.

    def on_mount(self) -> None:
        self.cursor_position = len(self.value)

    def on_key(self, event: events.Key) -> None:
        # As a binding it would first travel to the app and back.
        if event.key == "backspace":
            event.stop()
            self.action_delete_left()

    def on_paste(self, event: events.Paste) -> None:
        """An error message is often pasted whole, and Textual would keep only its first line."""
        event.text = one_line(event.text)
        if len(event.text) > QUERY_CHARACTERS:
            size = f"It has {len(event.text):,} characters, and the limit is {QUERY_CHARACTERS:,}."
            tell(self, f"{size} Paste a telling part of it.", title="Too long to search for", problem=True)
            event.text = ""

    # Where these have nowhere to go, they unfold and fold subagents.
    def action_cursor_right(self, select: bool = False) -> None:
        if self.cursor_at_end and self.selection.is_empty and not select:
            raise SkipAction
        super().action_cursor_right(select)

    def action_cursor_left(self, select: bool = False) -> None:
        if not self.value:
            raise SkipAction
        super().action_cursor_left(select)


class Chip(Static):
    """A setting and its key. A click does what the key does."""

    ALLOW_SELECT = False

    def __init__(self, action: str) -> None:
        super().__init__()
        self._action = action
        self._shown = Content("")

    def show(self, text: str, key: str, *, changed: bool) -> None:
        content = Content.assemble((key, "$accent"), " ", (text, "bold $bright" if changed else "$muted"))
        if not content.is_same(self._shown):
            self.update(content, layout=content.cell_length != self._shown.cell_length)
            self._shown = content

    async def on_click(self) -> None:
        await self.screen.run_action(self._action)


class SearchBar(Horizontal):
    DEFAULT_CSS = """
    SearchBar { height: 1; padding: 0 1; }
    SearchBar > Static { width: auto; }
    SearchBar > #prompt { color: $muted; text-style: bold; padding: 0 0 0 1; }
    SearchBar:focus-within > #prompt { color: $accent; }
    SearchBar > Chip { margin-left: 2; }
    SearchBar > SearchBox, SearchBar > SearchBox:focus {
        width: 1fr; height: 1; border: none; padding: 0 1;
        color: $bright; background: $background; background-tint: transparent;
    }
    """

    def __init__(self, text: str) -> None:
        super().__init__()
        self.prompt, self.box = Static("/", id="prompt"), SearchBox(text)
        self.scope, self.order = Chip("scope"), Chip("sort")

    def compose(self) -> ComposeResult:
        yield self.prompt
        yield self.box
        yield self.scope
        yield self.order
