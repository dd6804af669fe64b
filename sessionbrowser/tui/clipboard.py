"""Copying text: with the system's command where there is one, else by asking the terminal."""

from __future__ import annotations

import shutil
import subprocess
import sys
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, cast

from textual.dom import DOMNode

from sessionbrowser.tui.background import in_background, tell

if TYPE_CHECKING:
    from sessionbrowser.tui.app import BrowserApp


def copy(node: DOMNode, text: str, what: str, *, show: bool = False) -> None:
    """Copy `text` and say "Copied {what}". With `show`, the notice holds the text, which must be short."""
    app = cast("BrowserApp", node.app)

    def report(copied: bool) -> None:
        lines = [text] if show else []
        if not copied:
            app.copy_to_clipboard(text)
            lines.append("Sent through the terminal; a few terminals ignore that.")
        if lines:
            tell(app, "\n\n".join(lines), title=f"Copied {what}")
        else:
            tell(app, f"Copied {what}")

    in_background(app, lambda: _copy_with_command(text, app.library.environment.variables), report)


def _commands(variables: Mapping[str, str]) -> Iterator[list[str]]:
    if variables.get("WAYLAND_DISPLAY"):
        yield ["wl-copy"]
    if variables.get("DISPLAY") and sys.platform != "darwin":
        yield ["xclip", "-selection", "clipboard"]
        yield ["xsel", "--clipboard", "--input"]
    if not variables.get("SSH_CONNECTION"):  # These would fill the clipboard of the far machine.
        yield ["pbcopy"]
        yield ["clip.exe"]


def _copy_with_command(text: str, variables: Mapping[str, str]) -> bool:
    for name, *arguments in _commands(variables):
        program = shutil.which(name, path=variables.get("PATH", ""))
        if not program:
            continue
        try:
            subprocess.run(
                [program, *arguments],
                input=text.encode("utf-16" if name == "clip.exe" else "utf-8", "replace"),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                env={**variables, "LC_CTYPE": "UTF-8"} if name == "pbcopy" else variables,
                timeout=3,
                check=True,
            )
        except (OSError, subprocess.SubprocessError):
            continue
        return True
    return False
