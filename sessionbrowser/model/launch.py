"""How to start a client."""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True, slots=True)
class Launch:
    """Run `argv` in `cwd`, with `env` added to the environment. It never passes through a shell."""

    cwd: str
    argv: tuple[str, ...]
    env: dict[str, str] = field(default_factory=dict)

    def command_line(self) -> str:
        """The same as one line to paste into a shell (PowerShell on Windows)."""
        if os.name == "nt":
            steps = [f"cd -LiteralPath {_powershell(self.cwd)}"]
            steps += [f"$env:{name} = {_powershell(value)}" for name, value in self.env.items()]
            return "; ".join([*steps, "& " + " ".join(map(_powershell, self.argv))])
        import shlex

        variables = [f"{name}={shlex.quote(value)}" for name, value in self.env.items()]
        return f"cd {shlex.quote(self.cwd)} && " + " ".join([*variables, shlex.join(self.argv)])

    def to_json(self) -> dict[str, Any]:
        return {"cwd": self.cwd, "argv": list(self.argv), "env": self.env}


def _powershell(word: str) -> str:
    return "'" + "".join(mark * 2 if mark in "'‘’‚‛" else mark for mark in word) + "'"
