"""Where our files live, and what `config.toml` says."""

from __future__ import annotations

import codecs
import os
import sys
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar
from unicodedata import normalize

from sessionbrowser.errors import ConfigError, cause

T = TypeVar("T")
_KIND_NAMES = {bool: "true or false", int: "a whole number", float: "a number", str: "text in quotes"}


class Environment:
    """The variables and working folder that decide where everything is looked for."""

    def __init__(self, variables: Mapping[str, str] | None = None, cwd: Path | None = None) -> None:
        self.variables = dict(os.environ if variables is None else variables)
        profile = self.variables.get("USERPROFILE") if sys.platform == "win32" else None
        home = Path(profile or self.variables.get("HOME") or Path.home())  # The clients choose likewise.
        self.cwd = cwd or _working_folder(home)
        self.home = home if home.anchor else Path(os.path.normpath(self.cwd / home))
        self.cache_dir = self.xdg("XDG_CACHE_HOME", ".cache") / "sessionbrowser"
        self.data_dir = self.xdg("XDG_DATA_HOME", ".local/share") / "sessionbrowser"
        self.config_dir = self.xdg("XDG_CONFIG_HOME", ".config") / "sessionbrowser"

    def folder(self, variable: str) -> Path | None:
        """The path that a variable names, if it is set and not empty."""
        value = self.variables.get(variable)
        return self.path(value) if value else None

    def xdg(self, variable: str, default: str) -> Path:
        # The XDG specification says to ignore a relative path.
        value = self.variables.get(variable, "")
        return Path(value) if os.path.isabs(value) else self.home / default

    def path(self, typed: str | os.PathLike[str]) -> Path:
        """A path as a person typed it, made absolute. Symlinks are left alone."""
        text = os.fspath(typed)
        if text == "~" or text.startswith(("~/", "~" + os.sep)):
            text = str(self.home) + text[1:]
        return Path(os.path.normpath(self.cwd / text))

    def tilde(self, path: str | os.PathLike[str]) -> str:
        """A path for showing, with the home folder as `~`."""
        text, home = os.fspath(path), str(self.home)
        return "~" + text[len(home) :] if text == home or text.startswith(home + os.sep) else text


def comparable(path: str) -> str:
    """The same for every spelling of a path: its case on macOS and Windows, and how an accent is encoded."""
    if not path.isascii():
        path = normalize("NFC", path)
    if is_windows_path(path):  # It may be another machine's.
        return path.lower().replace("/", "\\")
    return path.lower() if sys.platform == "darwin" else os.path.normcase(path)


def is_windows_path(path: str) -> bool:
    return path[1:3] in (":\\", ":/") or path.startswith("\\\\")


def is_inside(path: str, folder: str) -> bool:
    slashes = "/\\" if is_windows_path(folder) else "/" + os.sep
    path, folder = comparable(path), comparable(folder).rstrip(slashes)
    return path.startswith(folder) and path[len(folder) : len(folder) + 1] in ("", *slashes)


def _working_folder(fallback: Path) -> Path:
    try:
        return Path.cwd()
    except OSError:  # The shell sits in a folder that was deleted.
        return fallback


class Settings:
    """One table of a TOML file. A value of the wrong type is an error that names the file and field."""

    def __init__(self, values: Mapping[str, Any], file: Path, name: str = "") -> None:
        self.values, self.file, self._name = values, file, name

    @classmethod
    def load(cls, file: Path) -> Settings:
        """Read `file`. A missing one is empty."""
        try:
            data = file.read_bytes()
        except (FileNotFoundError, NotADirectoryError):
            return cls({}, file)
        except OSError as error:
            raise ConfigError(f"Cannot read {file}: {cause(error)}.") from error
        try:
            return cls(tomllib.loads(decode_edited(data)), file)
        except UnicodeDecodeError as error:
            line = data.count(b"\n", 0, error.start) + 1
            raise ConfigError(f"{file}: line {line} is not UTF-8. Save the file as UTF-8.") from error
        except tomllib.TOMLDecodeError as error:
            raise ConfigError(f"{file} is not valid TOML: {error}.") from error

    def table(self, key: str) -> Settings:
        value = self.values.get(key, {})
        if not isinstance(value, dict):
            raise self.error(key, "a table")
        return Settings(value, self.file, f"{self._name}{key}.")

    def get(self, key: str, default: T) -> T:
        """The value of `key`, which must have the type of `default`."""
        value: Any = self.values.get(key, default)
        kind = type(default)
        if kind is float and type(value) is int:
            value = float(value)
        if type(value) is not kind:
            raise self.error(key, _KIND_NAMES.get(kind, kind.__name__))
        checked: T = value
        return checked

    def strings(self, key: str) -> list[str]:
        """A list of strings. One string counts as a list of one."""
        value = self.values.get(key, [])
        values = [value] if isinstance(value, str) else value
        if not isinstance(values, list) or not all(isinstance(item, str) for item in values):
            raise self.error(key, "a list of strings")
        return values

    def refuse_strays(self, key: str, like: str) -> None:
        """Raise if a top-level setting is misspelt, or was written below a table's heading."""
        for name, value in self.values.items():
            if isinstance(value, dict):
                self.table(name).refuse_strays(key, like)
            elif name.lower().startswith(like) and self._name + name != key:
                advice = f"Write {key} = […] at the top, above the first [table]."
                raise ConfigError(f"{self.file}: {self._name}{name} is not a setting. {advice}")

    def error(self, key: str, wanted: str) -> ConfigError:
        return ConfigError(f"{self.file}: {self._name}{key} must be {wanted}, not {self.values.get(key)!r}.")


def decode_edited(data: bytes) -> str:
    """The text of a file that a person may have saved with any editor: any BOM, any line ending."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        text = data.decode("utf-16")
    else:
        text = data.decode("utf-8-sig")
    return text.replace("\r\n", "\n").replace("\r", "\n").rstrip("\0\x1a")
