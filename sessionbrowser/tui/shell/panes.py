"""Going to the tmux pane in which a session is running."""

import shlex
import subprocess

from textual.app import SuspendNotSupported

from sessionbrowser.model import Session
from sessionbrowser.tui.shell.background import in_background, tell
from sessionbrowser.tui.shell.host import Host


def go_to_pane(app: Host, session: Session) -> bool:
    """False if it has none. From outside tmux, the browser comes back when the person detaches."""
    running = app.status.of(session)
    if running is None or (pane := running.pane) is None:
        return False

    def attach(command: list[str] | None) -> None:
        if command:
            variables = {k: v for k, v in app.library.environment.variables.items() if k != "TMUX"}
            try:
                with app.suspend():
                    subprocess.call(command, env=variables)
            except SuspendNotSupported:
                tell(app, f"Attach with: {shlex.join(command)}")

    in_background(app, lambda: app.library.board.go_to(pane), attach, title="Can't go there")
    return True
