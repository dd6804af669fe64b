"""The folders that hold kept copies, one for each root of a client.

    kept/<client>-<digest>/origin     the format version, and the root that it mirrors
    kept/<client>-<digest>/files/     the root's layout, with each file as NAME.kept.zst
    kept/<client>-<digest>/earlier/   copies that a rewrite of the original would have destroyed
    kept/<client>-<digest>/ledger.json   each session's project, and when its original last changed

They stand on their own, so the copies outlast the user database as well as the index.
"""

import os
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from sessionbrowser.base.atomic import is_draft, make_private_folder, write_atomically
from sessionbrowser.base.config import Environment
from sessionbrowser.errors import UserDataError, cause
from sessionbrowser.repository.files import KEPT_SUFFIX

FORMAT_VERSION = 1
_HEADING = b"sessionbrowser kept copies, format "


class Mirror:
    def __init__(self, folder: Path, environment: Environment) -> None:
        self.folder, self._environment = folder, environment
        self.client = folder.name.rpartition("-")[0]
        self.files, self.ledger = folder / "files", folder / "ledger.json"

    def origin(self) -> Path | None:
        """The root that it mirrors, if it says. Raises UserDataError for a newer format."""
        try:
            heading, _, root = (self.folder / "origin").read_bytes().partition(b"\n")
            version = int(heading.removeprefix(_HEADING))
        except (OSError, ValueError):
            return None
        if version > FORMAT_VERSION:
            raise UserDataError(
                f"{self.folder} has format version {version}, and this sessionbrowser knows only up to"
                f" {FORMAT_VERSION}. Upgrade sessionbrowser to use these kept copies."
            )
        return self._environment.path(os.fsdecode(root.removesuffix(b"\n"))) if root.strip() else None

    def prepare(self, root: Path) -> None:
        if self.origin() is None:
            make_private_folder(self.folder)
            text = b"%b%d\n%b\n" % (_HEADING, FORMAT_VERSION, os.fsencode(self._environment.tilde(root)))
            write_atomically(self.folder / "origin", text)

    def copy_of(self, name: str) -> Path:
        """`name` is a path relative to the root."""
        return self.files / (name + KEPT_SUFFIX)

    def earlier_copies_of(self, name: str) -> Path:
        return self.folder / "earlier" / name

    def remove(self, name: str) -> None:
        earlier = self.earlier_copies_of(name)
        for copy in [*earlier.glob("*.zst"), self.copy_of(name)]:
            copy.unlink(missing_ok=True)


class Mirrors:
    def __init__(self, environment: Environment) -> None:
        self.folder = environment.data_dir / "kept"
        self._environment = environment

    def __iter__(self) -> Iterator[Mirror]:
        try:
            with os.scandir(self.folder) as listing:
                names = sorted(entry.name for entry in listing if entry.is_dir())
        except (FileNotFoundError, NotADirectoryError):
            names = []
        except OSError as error:
            raise UserDataError(f"Cannot read {self.folder}: {cause(error)}.") from error
        return (Mirror(self.folder / name, self._environment) for name in names)

    def of(self, client: str, root: Path) -> Mirror:
        # Named from the home folder down, so that it still fits after a move to another machine.
        digest = zlib.crc32(os.fsencode(self._environment.tilde(root)))
        return Mirror(self.folder / f"{client}-{digest:08x}", self._environment)

    def size(self) -> int:
        total = 0
        for folder, _, names in os.walk(self.folder):
            for name in names:
                with suppress(OSError):
                    total += os.lstat(os.path.join(folder, name)).st_size
        return total

    def tidy(self) -> None:
        """Remove the drafts that a killed run left, and empty folders. The caller holds the lock."""
        for folder, _, names in os.walk(self.folder, topdown=False):
            drafts = list(filter(is_draft, names))
            with suppress(OSError):
                for name in drafts:
                    os.unlink(os.path.join(folder, name))
                if len(drafts) == len(names) and folder != str(self.folder):
                    os.rmdir(folder)


def name_below(root: Path, path: str) -> str | None:
    """The path relative to `root`, or None if it is not below it."""
    start, path = os.path.join(os.path.normpath(root), ""), os.path.normpath(path)
    return path[len(start) :] if path.startswith(start) else None
