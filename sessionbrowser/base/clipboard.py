"""Copying text with the system's own command."""

import subprocess
import sys
from collections.abc import Iterator, Mapping

from sessionbrowser.base.programs import find_program


def _commands(variables: Mapping[str, str]) -> Iterator[list[str]]:
    if variables.get("WAYLAND_DISPLAY"):
        yield ["wl-copy"]
    if variables.get("DISPLAY") and sys.platform != "darwin":
        yield ["xclip", "-selection", "clipboard"]
        yield ["xsel", "--clipboard", "--input"]
    if not variables.get("SSH_CONNECTION"):  # These would fill the clipboard of the far machine.
        yield ["pbcopy"]
        yield ["clip.exe"]


def copy_with_command(text: str, variables: Mapping[str, str]) -> bool:
    for name, *arguments in _commands(variables):
        program = find_program(name, variables)
        if not program:
            continue
        try:
            subprocess.run(
                [program, *arguments],
                input=text.encode("utf-16" if name == "clip.exe" else "utf-8", "replace"),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                env={**variables, "LC_ALL": "en_US.UTF-8"} if name == "pbcopy" else variables,
                timeout=3,
                check=True,
            )
        except (OSError, subprocess.SubprocessError):
            continue
        return True
    return False
