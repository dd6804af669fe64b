"""Backups of the settings that `setup` changed, and what it takes to undo each change exactly."""

import base64
import os
import time
from contextlib import suppress
from hashlib import sha256
from itertools import count
from pathlib import Path
from typing import NamedTuple

import orjson

from sessionbrowser.base.atomic import make_private_folder, write_atomically


class Record(NamedTuple):
    undone: bytes | None  # The file without us. None if we made it.
    written: str  # A checksum of the file as we left it.
    folders: list[str]  # Those that we made for it, the innermost first.

    def matches(self, data: bytes | None) -> bool:
        return data is not None and _checksum(data) == self.written


class SetupRecords:
    def __init__(self, data_dir: Path, client: str) -> None:
        self.folder = data_dir / "setup" / client

    def back_up(self, path: Path, data: bytes) -> Path:
        """Here and not beside the file, which may be in someone's repository of dotfiles."""
        make_private_folder(self.folder)
        moment = time.strftime("%Y%m%d-%H%M%S")
        names = (f"{path.name.lstrip('.')}.{moment}-{number}.bak" for number in count(1))
        backup = next(self.folder / name for name in names if not (self.folder / name).exists())
        write_atomically(backup, data, replace=False)
        return backup

    def load(self, path: Path) -> Record | None:
        """Without a record our entries can still be taken out, so a damaged one is no error."""
        with suppress(OSError, ValueError, LookupError, TypeError):
            saved = orjson.loads(self._file(path).read_bytes())
            undone = saved["undone"]
            return Record(
                undone if undone is None else base64.b64decode(undone), saved["written"], saved["folders"]
            )
        return None

    def save(self, path: Path, undone: bytes | None, written: bytes) -> None:
        """Call it before writing, while the folders that are missing still are."""
        known = self.load(path)
        folders = [str(folder) for folder in path.parents if not os.path.lexists(folder)]
        record = {
            "version": 1,
            "undone": undone if undone is None else base64.b64encode(undone).decode(),
            "written": _checksum(written),
            "folders": folders or (known.folders if known else []),
        }
        make_private_folder(self.folder)
        write_atomically(self._file(path), orjson.dumps(record))

    def drop(self, path: Path) -> None:
        self._file(path).unlink(missing_ok=True)

    def _file(self, path: Path) -> Path:
        return self.folder / f"undo-{_checksum(os.fsencode(path))[:16]}.json"


def _checksum(data: bytes) -> str:
    return sha256(data).hexdigest()
