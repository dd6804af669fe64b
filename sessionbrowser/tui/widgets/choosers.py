"""One-line fields for a dialog, changed with the left and right arrows."""

from collections.abc import Sequence

from textual.content import Content
from textual.events import Click, Key
from textual.message import Message
from textual.style import Style
from textual.widget import Widget

from sessionbrowser.base.text import one_line


class Chooser(Widget, can_focus=True):
    """A number from 0 up to, but not including, `count`."""

    DEFAULT_CSS = "Chooser { height: 1; width: 1fr; text-wrap: nowrap; text-overflow: ellipsis; }"

    class Changed(Message):
        pass

    def __init__(self, count: int, index: int, id: str) -> None:
        super().__init__(id=id)
        self.count, self.index = count, index

    def choose(self, index: int) -> None:
        index = max(0, min(index, self.count - 1))
        if index != self.index:
            self.index = index
            self.refresh()
            self.post_message(self.Changed())

    def on_key(self, event: Key) -> None:
        steps = {
            "left": -1,
            "right": 1,
            "pageup": -10,
            "pagedown": 10,
            "home": -self.count,
            "end": self.count,
        }
        if event.key in steps:
            event.stop()
            self.choose(self.index + steps[event.key])

    def on_click(self, event: Click) -> None:
        if (index := event.style.meta.get("choice")) is not None:
            self.choose(index)

    def _piece(self, text: str, style: str, index: int) -> Content:
        return Content.styled(text, style).stylize(Style.from_meta({"choice": index}))

    @property
    def _chosen_style(self) -> str:
        return "bold $bright on $cursor" if self.has_focus else "$bright on $panel"


class OneOf(Chooser):
    """All the labels side by side if they fit, else only the chosen one."""

    def __init__(self, labels: Sequence[str], index: int, id: str) -> None:
        super().__init__(len(labels), index, id)
        self._labels = labels

    def render(self) -> Content:
        pieces = [
            self._piece(f"‹{label}›", self._chosen_style, n)
            if n == self.index
            else self._piece(f" {label} ", "$muted", n)
            for n, label in enumerate(self._labels)
        ]
        whole = Content("").join(pieces)
        return whole if whole.cell_length <= self.size.width else pieces[self.index]


class TurnChooser(Chooser):
    """The last turn to keep, beside the start of its prompt. Digits go straight to a turn."""

    def __init__(self, count: int, turn: int, id: str) -> None:
        super().__init__(count, min(turn, count) - 1, id)
        self._openings: Sequence[str] = ()
        self._typed = ""

    @property
    def turn(self) -> int:
        return self.index + 1

    def show_openings(self, openings: Sequence[str]) -> None:
        self._openings, self.count = openings, len(openings)
        self.choose(self.index)
        self.refresh()

    def on_key(self, event: Key) -> None:
        if event.key.isdecimal():
            longer = self._typed + event.key
            self._typed = longer if int(longer) <= self.count else event.key
            self.choose(int(self._typed) - 1)
        else:
            self._typed = ""

    def render(self) -> Content:
        opening = self._openings[self.index] if self._openings else ""
        return Content.assemble(
            self._piece("‹", self._chosen_style, self.index - 1),
            (f"turn {self.turn} of {self.count}", self._chosen_style),
            self._piece("›", self._chosen_style, self.index + 1),
            (f" {one_line(opening, 200)}", "$muted"),
        )
