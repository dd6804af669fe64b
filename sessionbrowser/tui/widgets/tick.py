"""A one-line check box for a dialog."""

from textual.content import Content
from textual.events import Key
from textual.reactive import reactive
from textual.widget import Widget


def tick_box(box: str, focused: bool) -> Content:
    return Content.styled(box, "bold $bright on $cursor" if focused else "$accent")


class Tick(Widget, can_focus=True):
    """Unlike Textual's Checkbox, it shows its state without colour and leaves Enter to the dialog."""

    DEFAULT_CSS = "Tick { height: 1; width: 1fr; padding-left: 1; }"

    value = reactive(True)

    def __init__(self, label: str, id: str) -> None:
        super().__init__(id=id)
        self._label = label

    def on_key(self, event: Key) -> None:
        if event.key in ("space", "left", "right"):
            event.stop()
            self.value = not self.value

    def on_click(self) -> None:
        self.value = not self.value

    def render(self) -> Content:
        box = tick_box("[x]" if self.value else "[ ]", self.has_focus)
        return Content.assemble(box, (f" {self._label}", "$foreground" if self.value else "$muted"))
