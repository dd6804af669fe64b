"""How to start a client."""

import os
import re
import shlex
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple


class Launch(NamedTuple):
    """Run `argv` in `cwd`, with `env` added to the environment. It never passes through a shell."""

    cwd: str
    argv: tuple[str, ...]
    env: Mapping[str, str] = {}
    first: tuple[str, ...] = ()  # A command that must succeed before it, such as unarchiving.

    def command_line(self) -> str:
        """The same as one line to paste into a shell (PowerShell on Windows)."""
        commands = [argv for argv in (self.first, self.argv) if argv]
        if os.name == "nt":
            steps = [f"cd -LiteralPath {_powershell(self.cwd)} -ErrorAction Stop"] if self.cwd else []
            steps += [f"$env:{name} = {_powershell(value)}" for name, value in self.env.items()]
            return "; ".join([*steps, *map(_powershell_call, commands)])
        variables = [f"{name}={shlex.quote(value)}" for name, value in self.env.items()]
        steps = [" ".join([*variables, shlex.join(argv)]) for argv in commands]
        return " && ".join([f"cd {shlex.quote(self.cwd)}", *steps] if self.cwd else steps)

    def to_json(self) -> dict[str, Any]:
        first = {"first": list(self.first)} if self.first else {}
        return {"cwd": self.cwd, "argv": list(self.argv), "env": self.env, **first}


class Obstacle(NamedTuple):
    """A reason to ask before resuming, or not to resume at all."""

    kind: Literal["impossible", "no_command", "no_client", "folder", "archived", "running"]
    message: str


def _powershell_call(argv: tuple[str, ...]) -> str:
    line = " ".join(word if re.fullmatch(r"-{0,2}\w[\w-]*", word) else _powershell(word) for word in argv)
    return f"& {line}" if line.startswith("'") else line


def _powershell(word: str) -> str:
    return "'" + "".join(mark * 2 if mark in "'‘’‚‛" else mark for mark in word) + "'"
