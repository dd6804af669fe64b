"""What `setup` would change in a client's settings."""

from difflib import unified_diff
from pathlib import Path
from typing import NamedTuple

from sessionbrowser.base.config import decode_edited
from sessionbrowser.base.text import clean


class SettingsChange(NamedTuple):
    path: Path
    before: bytes | None  # None where there is no file.
    after: bytes | None
    undone: bytes | None = None  # What removing puts back, while the file still is as `after`.

    def diff(self) -> str:
        """Unified, and safe to print."""
        old, new = (clean(decode_edited(data or b"")).splitlines() for data in (self.before, self.after))
        old_name, new_name = (
            "/dev/null" if data is None else clean(str(self.path)) for data in (self.before, self.after)
        )
        return "\n".join(unified_diff(old, new, old_name, new_name, n=2, lineterm=""))


class SetupPlan(NamedTuple):
    client: str
    remove: bool
    changes: tuple[SettingsChange, ...]  # Empty if all is as it should be.
    advice: str = ""  # What is left for the person to do.

    def diff(self) -> str:
        return "\n\n".join(change.diff() for change in self.changes)
