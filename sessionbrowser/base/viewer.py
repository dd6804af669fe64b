"""Handing text to the system's pager, and an image to its viewer."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from sessionbrowser.base.programs import find_program, split_command
from sessionbrowser.base.text import clean
from sessionbrowser.errors import SessionBrowserError, cause


def pager_command(variables: Mapping[str, str]) -> list[str]:
    try:
        chosen = split_command(variables.get("PAGER", ""))
    except ValueError as error:
        raise SessionBrowserError(f"PAGER is not a command: {error}.") from error
    for name, *arguments in [chosen] if chosen else [["less"], ["more"]]:
        if program := find_program(name, variables):
            return [program, *arguments]
    raise SessionBrowserError(f"{chosen[0] if chosen else 'less'} is not installed. Set PAGER to a pager.")


def page(command: list[str], text: str, variables: Mapping[str, str]) -> None:
    """Returns when the reader leaves the pager. The text goes through a pipe, so no file holds it."""
    before = signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl+C is meant for the pager.
    try:
        started = time.monotonic()
        subprocess.run(command, input=clean(text).encode("utf-8", "replace"), env=variables)
        # Some end by themselves, at once or at the last line, and the browser would cover the text.
        if time.monotonic() - started < 1 or Path(command[0]).stem.lower() == "more":
            print("\nPress Enter to go back.", end="", flush=True)
            sys.stdin.readline()
    except OSError as error:
        raise SessionBrowserError(f"Cannot start {command[0]}: {cause(error)}.") from error
    finally:
        signal.signal(signal.SIGINT, before)


def view(path: Path, variables: Mapping[str, str]) -> None:
    """Start the viewer for a file, and do not wait for it."""
    if variables.get("SSH_CONNECTION") and not variables.get("DISPLAY"):
        raise SessionBrowserError("Over SSH there is no screen to show it on. Connect with `ssh -X`.")
    if sys.platform == "win32":
        os.startfile(path)
        return
    names = ["open"] if sys.platform == "darwin" else ["wslview", "xdg-open"]
    programs = (find_program(name, variables) for name in names)
    if not (program := next(filter(None, programs), None)):
        raise SessionBrowserError(f"There is no viewer. Install {names[-1]}.")
    nowhere = subprocess.DEVNULL
    viewer = subprocess.Popen(
        [program, path], stdin=nowhere, stdout=nowhere, stderr=nowhere, env=variables, start_new_session=True
    )
    with suppress(subprocess.TimeoutExpired):  # Some stay until their window is closed.
        if viewer.wait(1):
            raise SessionBrowserError(f"{Path(program).name} found no viewer for {path.suffix} files.")
