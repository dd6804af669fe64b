"""Running git so that it runs nothing else.

A repository's configuration can name programs. Those that any command may start are switched off here.
The rest are avoided: callers compare commits, never working files, which would go through clean
filters, and they ask for no patches, which would go through text converters and diff drivers.
"""

import io
import os
import re
import subprocess
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path

from sessionbrowser.base.programs import find_program
from sessionbrowser.errors import SessionBrowserError, cause

_OLDEST_VERSION = (2, 31)  # The first that takes settings from the environment.
_SETTINGS = {
    "core.fsmonitor": "",
    "core.hooksPath": os.devnull,
    "core.longpaths": "true",
    "gc.auto": "0",
    "maintenance.auto": "false",
    "submodule.recurse": "false",
    "log.showSignature": "false",
    "log.follow": "false",
    "log.showRoot": "true",
    "color.ui": "never",
    "i18n.logOutputEncoding": "UTF-8",
}
_VARIABLES = {
    "GIT_ALLOW_PROTOCOL": "",  # A partial clone would fetch what it lacks, through a configured program.
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_TERMINAL_PROMPT": "0",
    "LC_ALL": "C",
}
# Git's other variables, which are set inside a hook, would point it at another repository or index.
_PASSED_ON = ("GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM", "GIT_EXEC_PATH")


class GitError(SessionBrowserError):
    """There is no git or no repository, or git refused."""


class Git:
    """The git program, in one folder."""

    def __init__(self, folder: Path, variables: Mapping[str, str]) -> None:
        self.folder = folder
        self._program = _find_program(variables.get("PATH", os.defpath))
        self._variables = {
            name: value for name, value in variables.items() if name[:4] != "GIT_" or name in _PASSED_ON
        } | _VARIABLES
        self._settings = dict(_SETTINGS)

    def run(self, *arguments: str, input: bytes = b"") -> bytes:
        """Its output. Put `--end-of-options` before a revision from outside, and `--` before a path."""
        variables = self._variables | {"GIT_CONFIG_COUNT": str(len(self._settings))}
        for number, (key, value) in enumerate(self._settings.items()):
            variables |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
        command = [self._program, "--no-pager", "-C", str(self.folder), *arguments]
        try:
            done = subprocess.run(command, input=input, capture_output=True, env=variables)
        except (OSError, ValueError) as error:
            raise GitError(f"git could not be started: {cause(error)}.") from error
        if done.returncode:
            said = done.stderr.decode(errors="replace")
            reason = re.search(r"^(?:fatal|error): (.*)", said, re.MULTILINE)
            why = reason[1] if reason else " ".join(said.split()) or f"exit status {done.returncode}"
            raise GitError(f"git failed in {self.folder}: {why}")
        return done.stdout

    def text(self, *arguments: str, input: bytes = b"") -> str:
        """The same, decoded as file names are."""
        return os.fsdecode(self.run(*arguments, input=input))

    def blobs(self, hashes: Iterable[str]) -> dict[str, bytes]:
        """Their contents as stored, with no filter applied."""
        wanted = list(dict.fromkeys(hashes))
        output = io.BytesIO(self.run("cat-file", "--batch", input="\n".join(wanted).encode()))
        contents = {}
        for hash in wanted:
            size = output.readline().split()[-1]
            if not size.isdigit():
                raise GitError(
                    f"{self.folder} lacks the object {hash}. If it is a partial clone, fetch the rest."
                )
            contents[hash] = output.read(int(size) + 1)[:-1]
        return contents

    def switch_off_drivers(self) -> list[str]:
        """Call it before a command that writes. Returns the names of the filters that will not run."""
        filters = set()
        for key in self.text("config", "--list", "--name-only", "-z").split("\0"):
            section, _, name = key.rpartition(".")[0].partition(".")
            if section == "filter" and name:
                filters.add(name)
                self._settings |= {f"filter.{name}.{step}": "" for step in ("clean", "smudge", "process")}
                self._settings[f"filter.{name}.required"] = "false"
            elif section == "hook" and name:
                self._settings[f"hook.{name}.enabled"] = "false"
        return sorted(filters)


@cache
def _find_program(path: str) -> str:
    if not (program := find_program("git", {"PATH": path})):
        raise GitError("git is not installed, or not on PATH. Install it to link sessions and commits.")
    try:
        said = subprocess.run([program, "version"], capture_output=True, stdin=subprocess.DEVNULL).stdout
    except OSError as error:
        raise GitError(f"git could not be started: {cause(error)}.") from error
    if tuple(map(int, re.findall(rb"\d+", said)[:2])) < _OLDEST_VERSION:
        raise GitError(f"{program} is too old or does not work. Install git 2.31 or later.")
    return program
