"""Telling a person, once, that a session has begun to need them."""

import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress

from sessionbrowser.base.programs import find_program
from sessionbrowser.base.text import one_line
from sessionbrowser.model.status import Running, State, Status

_ANOTHER_ASK_SECONDS = 3  # Two witnesses of one prompt may differ by less.
_MARKUP = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
_MAC_SCRIPT = (
    "on run given",
    "display notification (item 2 of given) with title (item 1 of given)",
    "end run",
)
_WINDOWS_SCRIPT = (
    "Add-Type -AssemblyName System.Windows.Forms; $n = New-Object Windows.Forms.NotifyIcon; "
    "$n.Icon = [Drawing.SystemIcons]::Information; $n.Visible = $true; "
    "$n.ShowBalloonTip(5000, $env:NOTICE_TITLE, $env:NOTICE_TEXT, 'Info'); Start-Sleep 5; $n.Dispose()"
)


def newly_in_need(before: Status, now: Status) -> list[Running]:
    return [each for each in now.sessions if _is_news(before.of(each.session), each)]


def _is_news(before: Running | None, now: Running) -> bool:
    """Opening a session, or declining a call, leaves it waiting for someone who is there already."""
    if now.state is State.NEEDS_APPROVAL:
        if before is None or before.state is not State.NEEDS_APPROVAL:
            return True
        return (now.since or 0) > (before.since or float("inf")) + _ANOTHER_ASK_SECONDS
    if now.state is not State.WAITING or before is None:
        return False
    return not before.state.needs_you or (
        now.session.turns > before.session.turns and now.since != before.since
    )


def show_on_desktop(title: str, text: str, variables: Mapping[str, str]) -> None:
    """The texts are passed as values, never as part of a script."""
    title, text = one_line(title), one_line(text, 200)
    if sys.platform == "darwin":
        command = ["osascript", *(word for line in _MAC_SCRIPT for word in ("-e", line)), "--", title, text]
    elif sys.platform == "win32":
        command = ["powershell", "-NoProfile", "-Command", _WINDOWS_SCRIPT]
    else:
        command = ["notify-send", "--app-name=sessionbrowser", "--", title, text.translate(_MARKUP)]
    if not (program := find_program(command[0], variables)):
        return
    with suppress(OSError, ValueError, subprocess.SubprocessError):
        given = {**variables, "NOTICE_TITLE": title, "NOTICE_TEXT": text}
        subprocess.run(
            [program, *command[1:]], env=given, stdin=subprocess.DEVNULL, capture_output=True, timeout=10
        )
