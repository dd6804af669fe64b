"""The machine's processes, listed once for all clients."""

import os
import re
import sys
import time
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import islice

import psutil

_RECHECK_SECONDS = 20.0  # A process can turn into another program at any time, as with `exec gemini`,
_YOUNG_SECONDS = 5.0  # but mostly does so just after it began.
_INTERPRETER = re.compile(r"node|nodejs|bun|deno|python|pypy|(ba|da|z)?sh")
_ENDING = re.compile(r"\.(exe|cmd|[cm]?js|ts|py)$|(?<=python)[\d.]+w?$|-(x86_64|aarch64)-.*")
# What npm runs on Windows, where no link bears the program's name.
_PACKAGE = re.compile(
    r"node_modules/(?:@[^/]+/)?([a-z]+)(?:-cli|-code|-coding-agent|-ai)?/(?!.*node_modules)"
)
_DAEMON_WORDS = frozenset(("--service", "--managed-daemon", "pid-update-loop"))
_SERVER_COMMANDS = ("serve", "web", "acp")


class Process:
    """Only its command line is read at once. Raises psutil.Error if it is gone."""

    def __init__(self, pid: int) -> None:
        self.pid, self._handle = pid, psutil.Process(pid)
        self.started = self._handle.create_time()
        try:
            self.words = [word for word in self._handle.cmdline() if word]
        except psutil.AccessDenied:
            self.words = []
        self.program, self.arguments = _program_in(self.words)

    @property
    def is_alive(self) -> bool:
        with suppress(psutil.Error):
            return self._handle.is_running() and self._handle.status() != psutil.STATUS_ZOMBIE
        return False

    @property
    def is_daemon(self) -> bool:
        """It does the work for the client's windows, and outlives them."""
        return not _DAEMON_WORDS.isdisjoint(self.arguments)

    @property
    def is_server(self) -> bool:
        """It may work on any session in any folder."""
        return self.is_daemon or any(word in _SERVER_COMMANDS for word in self.arguments[:1])

    @cached_property
    def parent(self) -> int:
        with suppress(psutil.Error):
            return self._handle.ppid()
        return 0

    @cached_property
    def variables(self) -> dict[str, str]:
        with suppress(psutil.Error, OSError):
            return self._handle.environ()
        return {}

    @property
    def folder(self) -> str:
        """Empty if it is another user's."""
        with suppress(psutil.Error, OSError):
            return self._handle.cwd()
        return ""

    @cached_property
    def terminal(self) -> str | None:
        if sys.platform != "win32":
            with suppress(AttributeError):  # psutil would not know one that was opened after it first looked.
                psutil._psposix.get_terminal_map.cache_clear()  # type: ignore[attr-defined]
            with suppress(psutil.Error, OSError):
                return self._handle.terminal()
        return None

    @property
    def terminal_used(self) -> float | None:
        """The latest that its terminal can have been typed in or drawn on. Linux notes it every 8 seconds."""
        with suppress(OSError):
            status = os.stat(self.terminal or "")
            return max(status.st_atime, status.st_mtime) + 8
        return None

    @cached_property
    def files_at_first_look(self) -> set[str]:
        return self.open_files()

    def open_files(self) -> set[str]:
        with suppress(psutil.Error, OSError):
            return {file.path for file in self._handle.open_files()}
        return set()


class Processes:
    """Between full looks, only new processes are read, so that looking every second costs little."""

    def __init__(self) -> None:
        self._known: dict[int, Process | None] = {}
        self._holders: dict[str, Process | None] = {}
        self._checked = 0.0

    def update(self, *, thorough: bool = False) -> None:
        now = time.time()
        if thorough or abs(now - self._checked) > _RECHECK_SECONDS:
            self._known, self._checked = {}, now
            self._holders = {path: None for path, held in self._holders.items() if not (held or thorough)}
        settled = {pid: p for pid, p in self._known.items() if not p or now - p.started > _YOUNG_SECONDS}
        self._known = {pid: settled[pid] if pid in settled else look_at(pid) for pid in psutil.pids()}

    def __iter__(self) -> Iterator[Process]:
        return filter(None, self._known.values())

    def ancestors(self, process: Process) -> Iterator[Process]:
        """On Windows a parent's id may have passed to a later process."""
        for _ in self._known:
            parent = self._known.get(process.parent)
            if parent is None or parent.pid == process.pid or parent.started > process.started:
                return
            yield (process := parent)

    def variables_of(self, process: Process) -> dict[str, str]:
        """A program that sets its own title may wipe them. Then its parent's are the nearest."""
        line = (each.variables for each in (process, *islice(self.ancestors(process), 1)))
        return next((found for found in line if found.keys() & {"HOME", "USERPROFILE"}), process.variables)

    def holder_of(self, path: str, likely: Collection[Process]) -> Process | None:
        """The process that has a file open. Trying the lock instead could get in the client's way."""
        path = os.path.realpath(path)
        if (known := self._holders.get(path)) and known.is_alive:
            return known
        young = (each for each in self if time.time() - each.started < _YOUNG_SECONDS)
        suspects = [*likely, *young]
        with suppress(OSError):
            if path not in self._holders and os.stat(path).st_ctime > psutil.boot_time():
                suspects += [each for each in self if each.words]  # Once: an editor may embed the client.
        self._holders[path] = next((each for each in suspects if path in each.open_files()), None)
        return self._holders[path]

    def runs(self, command: str, since: float, below: Collection[Process]) -> bool:
        """Whether one of these has started a shell command."""
        wanted, pids = " ".join(command.split()), {process.pid for process in below}
        for process in self:
            if process.started >= since and process.words:
                line = " ".join(" ".join([os.path.basename(process.words[0]), *process.words[1:]]).split())
                if (wanted in line or line in wanted) and pids & {p.pid for p in self.ancestors(process)}:
                    return True
        return False


def look_at(pid: int) -> Process | None:
    try:
        return Process(pid)
    except (psutil.Error, OSError, OverflowError, ValueError):
        return None


def own_ancestors() -> list[int]:
    """Those that may be the client that started this hook, through a shell or uvx."""
    return [parent.pid for parent in psutil.Process().parents()[:5]]


def _program_in(words: list[str]) -> tuple[str, list[str]]:
    """Its name in lower case, and its arguments. Of `node …/bin/gemini -c`, they are `gemini` and `-c`."""
    name = _name(words[0]) if words else ""
    if not _INTERPRETER.fullmatch(name):
        return name, words[1:]
    for at, word in enumerate(words[1:], 1):
        if re.fullmatch("-[a-z]*[ce]", word):  # Program text follows.
            break
        if not word.startswith("-"):
            package = _PACKAGE.search(word.replace("\\", "/")) if word.endswith("js") else None
            return package[1] if package else _name(word), words[at + 1 :]
    return name, words[1:]


def _name(path: str) -> str:
    """A title such as `Kimi Code` or `Code Helper` goes by its first word."""
    return _ENDING.sub("", path.replace("\\", "/").rpartition("/")[2].lower().partition(" ")[0])
