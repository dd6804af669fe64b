"""After how many days Claude Code deletes a session."""

import sys
from collections.abc import Iterable
from pathlib import Path

from sessionbrowser.base.config import Environment
from sessionbrowser.repository.settings.values import Retention, setting

_MANAGED_FOLDERS = {
    "darwin": "/Library/Application Support/ClaudeCode",
    "win32": r"C:\Program Files\ClaudeCode",
}


def retention(root: Path, environment: Environment, projects: Iterable[str]) -> Retention:
    """It clears every project by the settings of the one that it starts in, so the shortest time counts."""
    folder = environment.folder("CLAUDE_CODE_MANAGED_SETTINGS_PATH") or Path(
        _MANAGED_FOLDERS.get(sys.platform, "/etc/claude-code")
    )
    drop_ins = sorted(folder.glob("managed-settings.d/*.json"), reverse=True)
    if managed := _days(root / "remote-settings.json", *drop_ins, folder / "managed-settings.json"):
        return Retention(managed)
    usual = _days(root / "settings.json") or Retention().days
    folders = [root, *(Path(project, ".claude") for project in projects if project)]
    return Retention(
        min(usual, *(_days(f / "settings.local.json", f / "settings.json") or usual for f in folders))
    )


def _days(*files: Path) -> float | None:
    """By the first that sets it."""
    values = (setting(file, "cleanupPeriodDays") for file in files)
    # Old versions took 0, and then deleted everything at start-up.
    return next((max(days, 0.001) for days in values if type(days) in (int, float) and days >= 0), None)
