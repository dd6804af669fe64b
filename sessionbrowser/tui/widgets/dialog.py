"""The frame that every dialog has, and a dialog that asks one question."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Generic, NamedTuple, TypeVar

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.content import Content
from textual.dom import DOMNode
from textual.events import Click
from textual.screen import ModalScreen
from textual.widgets import Input, OptionList, Static

from sessionbrowser.base.text import clean, one_line
from sessionbrowser.library import Library
from sessionbrowser.tui.shell.host import Host

T = TypeVar("T")


class Dialog(ModalScreen[T | None]):
    """A titled box over the screen. Escape, or a click outside it, dismisses it with None.

    Subclass it, pass the title to `__init__` and write `compose_body`. The bottom border shows `HINT`,
    then each binding with `show=True` under its real key. Resize it with `MyDialog > #dialog {...}`.
    Inputs and option lists come out compact, and the classes `muted`, `problem` and `heading` style text.
    """

    app: Host

    HINT: Sequence[tuple[str, str]] = ()  # Keys that its widgets handle: `[("enter", "Save")]`.
    BINDINGS = [Binding("escape", "cancel", "Close", tooltip="Close the dialog", id="dialog.close")]
    DEFAULT_CSS = """
    Dialog { align: center middle; background: $background 60%; }
    Dialog > #dialog {
        width: 76; max-width: 96%; height: auto; max-height: 96%; padding: 1 2; overflow-y: auto;
        background: $surface; border: round $accent;
        border-title-color: $bright; border-title-style: bold; border-subtitle-color: $muted;
    }
    Dialog #dialog, Dialog #dialog * {
        scrollbar-background: $surface;
        scrollbar-background-hover: $surface;
        scrollbar-background-active: $surface;
    }
    Dialog #dialog Input {
        height: 1; border: none; padding: 0 1; background: $panel; background-tint: transparent;
    }
    Dialog #dialog Input:focus { background: $cursor; color: $bright; }
    Dialog #dialog OptionList {
        height: auto; border: none; padding: 0; background: $surface; background-tint: transparent;
    }
    """

    def __init__(self, title: str = "") -> None:
        super().__init__()
        self._heading = title

    @property
    def library(self) -> Library:
        return self.app.library

    def compose(self) -> ComposeResult:
        with Vertical(id="dialog") as box:
            box.border_title = Content(one_line(self._heading))
            box.border_subtitle = self._hint()
            yield from self.compose_body()

    def compose_body(self) -> ComposeResult:
        yield from ()

    def on_mount(self) -> None:
        for box in self.query(Input):
            box.cursor_blink = False

    def on_click(self, event: Click) -> None:
        if event.widget is self:
            self.action_cancel()

    def action_cancel(self) -> None:
        if self.is_active:
            self.dismiss(None)

    def _hint(self) -> Content:
        shown = {binding.id: binding for _, binding in self._bindings if binding.show and binding.id}
        last = sorted(shown.values(), key=lambda binding: binding.id == "dialog.close")
        keys = [*self.HINT, *((self.app.key_for(binding), binding.description) for binding in last)]
        return Content("  ").join(Content.assemble((key, "$accent"), f" {label}") for key, label in keys)


class Choice(NamedTuple, Generic[T]):
    value: T
    label: str
    detail: str = ""


class ChoiceDialog(Dialog[T]):
    """It opens on `current`, and gives the chosen value or None. No text is read as markup."""

    HINT = [("↑↓", "Move"), ("enter", "Choose")]
    DEFAULT_CSS = """
    ChoiceDialog #message { margin-bottom: 1; }
    """

    def __init__(
        self, title: str, message: str, choices: Sequence[Choice[T]], current: T | None = None
    ) -> None:
        super().__init__(title)
        self._message, self._choices = message, choices
        self._first = next((n for n, choice in enumerate(choices) if current and choice.value == current), 0)

    def compose_body(self) -> ComposeResult:
        if self._message:
            yield Static(Content(clean(self._message)), id="message")
        options = OptionList(*(self._prompt(n, n == self._first) for n in range(len(self._choices))))
        options.highlighted = self._first
        yield options

    def _prompt(self, index: int, current: bool) -> Content:
        choice = self._choices[index]
        detail = f"\n    {one_line(choice.detail, 200)}" if choice.detail else ""
        marker = ("❯ " if current else "  ", "$accent")
        return Content.assemble(marker, one_line(choice.label), (detail, "not bold $muted"))

    def on_option_list_option_highlighted(self, event: OptionList.OptionHighlighted) -> None:
        for index in range(len(self._choices)):
            event.option_list.replace_option_prompt_at_index(
                index, self._prompt(index, index == event.option_index)
            )

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        if self.is_active:
            self.dismiss(self._choices[event.option_index].value)


Step = Callable[[], object] | None  # None does nothing, as Escape does.


def offer(node: DOMNode, title: str, message: str, steps: Sequence[Choice[Step]]) -> None:
    """Ask what to do, and do it once the dialog has closed."""

    def take(step: Step) -> None:
        if step:
            node.call_later(step)

    node.app.push_screen(ChoiceDialog[Step](title, message, steps), take)


def pick(node: DOMNode, title: str, choices: Sequence[Choice[T]], then: Callable[[T], object]) -> None:
    """Go on with the only choice, or ask which."""
    if len(choices) == 1:
        then(choices[0].value)
    else:
        offer(
            node, title, "", [Choice(partial(then, each.value), each.label, each.detail) for each in choices]
        )
