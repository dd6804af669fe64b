"""A dialog of labelled fields, one below the other."""

from textual.binding import Binding
from textual.containers import Horizontal
from textual.widget import Widget
from textual.widgets import Static

from sessionbrowser.base.text import one_line
from sessionbrowser.model import Session
from sessionbrowser.tui.widgets.dialog import Dialog


class FormDialog(Dialog[None]):
    """`compose_body` yields `field`s. The class `remark` lines other text up with their contents."""

    HINT = [("↑↓", "Move"), ("←→", "Change")]
    # With priority, or a dialog that is taller than the window would scroll instead.
    BINDINGS = [
        Binding(keys, f"app.focus_{way}", tooltip=f"Go to the {way} field", id=f"dialog.{way}",
                show=False, priority=True)
        for keys, way in (("up,shift+tab", "previous"), ("down,tab", "next"))
    ]  # fmt: skip
    DEFAULT_CSS = """
    FormDialog > #dialog { padding: 0 2 0 1; }
    FormDialog .field { height: 1; margin-top: 1; }
    FormDialog .field.-unlabelled { margin-top: 0; }
    FormDialog .marker { width: 2; color: $accent; visibility: hidden; }
    FormDialog .label { width: 8; color: $muted; }
    FormDialog .-current .marker { visibility: visible; }
    FormDialog .-current .label { color: $accent; text-style: bold; }
    FormDialog .field Input { width: 1fr; }
    FormDialog .remark { margin-left: 11; color: $muted; }
    FormDialog #status { min-height: 1; margin-left: 2; }
    """

    def on_descendant_focus(self) -> None:
        for row in self.query(".field"):
            row.set_class(self.focused in row.children, "-current")


def field(label: str, *widgets: Widget) -> Horizontal:
    """Without a label it continues the field above."""
    marker, name = Static("❯", classes="marker"), Static(label, classes="label")
    return Horizontal(marker, name, *widgets, classes="field" if label else "field -unlabelled")


def heading(verb: str, session: Session) -> str:
    return f"{verb} · {one_line(session.title, 56)}"
