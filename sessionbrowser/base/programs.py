"""Finding other programs, and writing commands for them, on any system."""

import os
import re
import shlex
import sys
from collections.abc import Mapping, Sequence

from sessionbrowser.errors import SessionBrowserError

_WINDOWS = sys.platform == "win32"
_WINDOWS_ENDINGS = (".com", ".exe", ".bat", ".cmd")


def find_programs(name: str, variables: Mapping[str, str]) -> list[str]:
    """Every program of this name on the PATH, in its order.

    Never one that lies in the working folder, which is someone's project: `shutil.which` on Windows,
    and a relative entry of the PATH anywhere, would find it.
    """
    folders = filter(os.path.isabs, variables.get("PATH", "").split(os.pathsep))
    paths = [name] if os.path.dirname(name) else [os.path.join(folder, name) for folder in folders]
    if _WINDOWS and not name.lower().endswith(_WINDOWS_ENDINGS):
        paths = [path + ending for path in paths for ending in _WINDOWS_ENDINGS]
    return [path for path in paths if os.path.isfile(path) and os.access(path, os.X_OK)]


def find_program(name: str, variables: Mapping[str, str]) -> str | None:
    return next(iter(find_programs(name, variables)), None)


def checked_command(program: str, arguments: Sequence[str]) -> list[str]:
    """npm installs a client on Windows as a batch file, whose arguments cmd.exe reads as commands."""
    if program.lower().endswith((".bat", ".cmd")):
        for word in arguments:
            is_quoted = " " in word
            if found := re.search(r'["%\r\n]' if is_quoted else r'["%\r\n&|<>^]', word):
                raise SessionBrowserError(
                    f"{program} is a batch file, which cannot safely be given the {found[0]!r} in {word!r}."
                    " Set the client's command in config.toml to its .exe, or to node and its script."
                )
    return [program, *arguments]


def split_command(typed: str) -> list[str]:
    """As a shell would, but on Windows a backslash is part of a path. Raises ValueError."""
    words = shlex.shlex(typed, posix=True)
    words.whitespace_split, words.commenters, words.escape = True, "", "" if _WINDOWS else "\\"
    return list(words)


def shell_command(words: Sequence[str]) -> str:
    """One line for a client to run. On Windows its shell may be Git Bash, PowerShell or cmd.exe.

    All three take forward slashes, and double quotes inside a path. PowerShell runs none that starts quoted.
    """
    if not _WINDOWS:
        return shlex.join(words)
    return " ".join("/".join(map(_quoted, re.split(r"[/\\]", word))) for word in words)


def _quoted(step: str) -> str:
    return step if re.fullmatch(r"[\w.:~-]*", step) else f'"{step}"'
