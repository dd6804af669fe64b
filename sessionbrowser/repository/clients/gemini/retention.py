"""How long Gemini CLI keeps a project's sessions, and how many."""

import math
import re
import sys
from collections.abc import Iterable
from pathlib import Path

from sessionbrowser.base.config import Environment
from sessionbrowser.repository.fields import Json, as_count, as_object, as_text
from sessionbrowser.repository.settings.values import Retention, setting

_SYSTEM_FOLDERS = {"darwin": "/Library/Application Support/GeminiCli", "win32": r"C:\ProgramData\gemini-cli"}
_DAYS = {"h": 1 / 24, "d": 1, "w": 7, "m": 30}


def retentions(root: Path, environment: Environment, projects: Iterable[str]) -> dict[str, Retention]:
    system_file = environment.folder("GEMINI_CLI_SYSTEM_SETTINGS_PATH") or Path(
        _SYSTEM_FOLDERS.get(sys.platform, "/etc/gemini-cli"), "settings.json"
    )
    defaults = (
        environment.folder("GEMINI_CLI_SYSTEM_DEFAULTS_PATH") or system_file.parent / "system-defaults.json"
    )
    user, system = _read(defaults) | _read(root / "settings.json"), _read(system_file)
    usual, found = _retention(user | system), {}
    for project in projects:
        # A project's own settings count only if it is trusted, so the stricter of the two holds.
        own = (
            _retention(user | _read(Path(project, ".gemini", "settings.json")) | system) if project else usual
        )
        most = min(filter(None, (usual.most, own.most)), default=None)
        found[project] = own._replace(days=min(usual.days, own.days), most=most)
    return found


def _read(file: Path) -> Json:
    return as_object(setting(file, "general", "sessionRetention"))


def _retention(settings: Json) -> Retention:
    if settings.get("enabled") is False:
        return Retention(math.inf, by_file_time=False)
    age = re.fullmatch(r"(\d{1,9})([hdwm])", as_text(settings.get("maxAge")))
    days = int(age[1]) * _DAYS[age[2]] if age else Retention().days
    return Retention(days, as_count(settings.get("maxCount")) or None, by_file_time=False)
