"""Asking tmux about the pane that a client runs in, and going there. Nothing is ever typed into one."""

import subprocess
from collections.abc import Mapping
from typing import NamedTuple

from sessionbrowser.base.programs import find_program
from sessionbrowser.errors import SessionBrowserError
from sessionbrowser.model.status import Pane

_FIELDS = "#{pane_pid} #{pane_tty} #{pane_id} #{session_name}:#{window_index}.#{pane_index}\t#{pane_title}"
_TIMEOUT_SECONDS = 1.0


class ListedPane(NamedTuple):
    pane: Pane
    pid: int  # Of its first process, usually a shell.
    terminal: str
    title: str


def socket_in(variables: Mapping[str, str]) -> str:
    """That of the server under which a process with these variables runs, if any."""
    return variables.get("TMUX", "").rsplit(",", 2)[0]


class Tmux:
    def __init__(self, variables: Mapping[str, str]) -> None:
        self._variables = variables

    def panes(self, socket: str) -> list[ListedPane]:
        found = []
        for line in (self._ask(socket, "list-panes", "-a", "-F", _FIELDS) or "").splitlines():
            facts, _, title = line.partition("\t")
            match facts.split(" ", 3):
                case [pid, terminal, id, name] if pid.isdecimal():
                    found.append(ListedPane(Pane(socket, id, name), int(pid), terminal, title))
        return found

    def screen(self, pane: Pane) -> str:
        return self._ask(pane.socket, "capture-pane", "-p", "-t", pane.id) or ""

    def go_to(self, pane: Pane) -> list[str] | None:
        """Make it the current pane. From outside its server, returns the command that attaches to it."""
        if self._ask(pane.socket, "select-window", "-t", pane.id, ";", "select-pane", "-t", pane.id) is None:
            raise SessionBrowserError(f"The tmux pane {pane.name} is gone.")
        if socket_in(self._variables) != pane.socket:
            return self._command(pane.socket, "attach-session", "-t", pane.id)
        self._ask(pane.socket, "switch-client", "-t", pane.id)
        return None

    def _command(self, socket: str, *words: str) -> list[str]:
        program = find_program("tmux", self._variables) or "tmux"
        return [program, "-u", "-S", socket, *words]

    def _ask(self, socket: str, *words: str) -> str | None:
        try:
            return subprocess.check_output(
                self._command(socket, *words),
                env=self._variables,
                stdin=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                timeout=_TIMEOUT_SECONDS,
            ).decode(errors="replace")
        except (OSError, ValueError, subprocess.SubprocessError):
            return None
