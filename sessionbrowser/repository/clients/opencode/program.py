"""Finding and running the OpenCode program. Versions 1 and 2 are both called `opencode`."""

import os
import subprocess
from collections.abc import Mapping, Sequence

from sessionbrowser.base.config import Environment
from sessionbrowser.base.programs import checked_command, find_programs
from sessionbrowser.base.text import one_line
from sessionbrowser.errors import StoreError, cause
from sessionbrowser.repository.clients.opencode.generation import FILES, V1, V2, release
from sessionbrowser.repository.formats.sqlite import columns, reading
from sessionbrowser.repository.source import Source

_TIMEOUT_SECONDS = 180
_FIRST_WITH_A_DATABASE = (1, 2)
_V2_PACKAGE = f"{os.sep}@opencode{os.sep}"
# An import needs no network, but by default the client goes out for these first.
_OFFLINE = {f"OPENCODE_DISABLE_{name}": "1" for name in ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS")}


def program_for(source: Source, environment: Environment) -> str | None:
    """The program of the generation that holds a session, as far as can be told without running any.

    None if only version 2 is installed and it does not know the session: it would start an empty one.
    """
    if source.details[0] == V2:
        return "opencode2" if find_programs("opencode2", environment.variables) else "opencode"
    programs = find_programs("opencode", environment.variables)
    older = [path for path in programs if _V2_PACKAGE not in os.path.realpath(path)]
    if older[:1] == programs[:1]:
        return "opencode"
    if older:
        return older[0]
    return "opencode" if _will_be_copied_to_v2(source) else None


def _will_be_copied_to_v2(source: Source) -> bool:
    """Version 2 copies the sessions of version 1 once, when it first opens the database."""
    if source.details[0] != V1:
        return False
    try:
        with reading(source.path) as connection:
            return not columns(connection, "session_v2")
    except StoreError:
        return False


class Program:
    def __init__(
        self, command: Sequence[str], environment: Environment, variables: Mapping[str, str]
    ) -> None:
        self.name = command[0]
        named = str(environment.path(self.name)) if os.path.dirname(self.name) else self.name
        found = find_programs(named, environment.variables)
        if not found:
            raise StoreError(
                f"OpenCode has to import the new session, but {self.name} is not on the PATH. "
                "Install it, or choose another client."
            )
        self._command = [found[0], *command[1:]]
        self._variables = {**environment.variables, **variables, **_OFFLINE}

    def identify(self, folder: str) -> tuple[int, str]:
        """Its generation and its version."""
        version = "".join(self.run(["--version"], folder).stdout.split()[-1:]).removeprefix("v")
        numbers = release(version)
        if numbers is None and not version.startswith("0.0.0"):
            raise StoreError(f"{self.name} --version printed no version of OpenCode. Check that it runs.")
        if numbers is None:  # A channel's build. Only version 2 has a background service to do without.
            return (V2 if "--standalone" in self.run(["run", "--help"], folder).stdout else V1), version
        return (V2 if numbers[0] >= 2 else V1 if numbers >= _FIRST_WITH_A_DATABASE else FILES), version

    def run(self, arguments: Sequence[str], folder: str) -> subprocess.CompletedProcess[str]:
        shown = " ".join([self.name, *(word for word in arguments if not os.path.isabs(word))])
        try:
            done = subprocess.run(
                checked_command(self._command[0], [*self._command[1:], *arguments]),
                cwd=folder,
                env=self._variables | {"PWD": folder},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=_TIMEOUT_SECONDS,
                check=False,
            )
        except subprocess.TimeoutExpired as error:
            raise StoreError(f"{shown} did not finish in {_TIMEOUT_SECONDS} seconds.") from error
        except OSError as error:
            raise StoreError(f"Cannot run {self.name} in {folder}: {cause(error)}.") from error
        if done.returncode:
            raise StoreError(f"{shown} failed with status {done.returncode}: {last_words(done)}")
        return done


def last_words(done: subprocess.CompletedProcess[str]) -> str:
    return one_line(done.stderr.strip() or done.stdout, 300) or "it printed nothing"
