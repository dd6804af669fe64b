"""Copying text: with the system's command where there is one, else by asking the terminal."""

import os

from textual.dom import DOMNode

from sessionbrowser.base.clipboard import copy_with_command
from sessionbrowser.tui.shell.background import in_background, tell


def copy(node: DOMNode, text: str, what: str, *, show: bool = False) -> None:
    """Copy `text` and say "Copied {what}". With `show`, the notice holds the text, which must be short."""
    app = node.app

    def report(copied: bool) -> None:
        lines = [text] if show else []
        if not copied:
            app.copy_to_clipboard(text)
            lines.append("Sent through the terminal; a few terminals ignore that.")
        if lines:
            tell(app, "\n\n".join(lines), title=f"Copied {what}")
        else:
            tell(app, f"Copied {what}")

    # The terminal's own variables: the demo's library has no PATH to find a program on.
    in_background(app, lambda: copy_with_command(text, os.environ), report)
