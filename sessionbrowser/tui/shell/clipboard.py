"""Copying text: with the system's command where there is one, else by asking the terminal."""

from __future__ import annotations

from textual.dom import DOMNode

from sessionbrowser.base.clipboard import copy_with_command
from sessionbrowser.tui.shell.background import in_background, tell
from sessionbrowser.tui.shell.host import host


def copy(node: DOMNode, text: str, what: str, *, show: bool = False) -> None:
    """Copy `text` and say "Copied {what}". With `show`, the notice holds the text, which must be short."""
    app = host(node)

    def report(copied: bool) -> None:
        lines = [text] if show else []
        if not copied:
            app.copy_to_clipboard(text)
            lines.append("Sent through the terminal; a few terminals ignore that.")
        if lines:
            tell(app, "\n\n".join(lines), title=f"Copied {what}")
        else:
            tell(app, f"Copied {what}")

    in_background(app, lambda: copy_with_command(text, app.library.environment.variables), report)
