"""Which folder holds the index.

    index/<release and roots>/current     names the build in use
    index/<release and roots>/host-<name> says which host made it
    index/<release and roots>/<build>/    its files

Programs that see different roots (one shell sets CODEX_HOME, another does not) each get their own
index, or they would undo each other's work. A rebuild goes into a new folder, because replacing
SQLite files under a program that has them open corrupts them.
"""

import os
import platform
import shutil
import time
import zlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from sessionbrowser.base.atomic import make_private_folder, write_atomically
from sessionbrowser.base.disks import changed_at, is_on_network
from sessionbrowser.index.db import schema
from sessionbrowser.index.db.database import Database
from sessionbrowser.version import VERSION

_FORMAT = f"{VERSION}-{schema.VERSION}-"
_MOST_SHARDS = 4
_UNUSED_SECONDS = 14 * 86_400


def digest(words: Iterable[object]) -> str:
    return f"{zlib.crc32(ascii(list(words)).encode()):08x}"


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Location:
    def __init__(self, cache_dir: Path, roots: Iterable[str], excluded: Iterable[str]) -> None:
        self.folder = cache_dir / "index" / f"{_FORMAT}{digest(roots)}"
        # A write-ahead log works only among the programs of one host. On a local disk it was just renamed.
        if not self._mark_of_host().exists() and is_on_network(cache_dir):
            self.folder = self.folder.with_name(f"{self.folder.name}-{self._mark_of_host().name}")
        self.pointer = self.folder / "current"
        self._excluded = digest(sorted(excluded))
        self._opened: tuple[Database, tuple[int, int]] | None = None

    def _mark_of_host(self) -> Path:
        return self.folder / f"host-{digest([platform.node()])}"

    def open(self, known: Database | None = None) -> Database:
        """The current build, which is made if there is none. Returns `known` if that still is it."""
        # Every question comes this way, and reading the pointer takes ten times as long.
        with suppress(OSError):
            if known and self._opened == (known, _stamp(self.pointer)) and os.path.isdir(known.folder):
                return known
        for _ in range(5):
            try:
                stamp = _stamp(self.pointer)
                build, shards, excluded = self.pointer.read_text("ascii").split()
                if not (build.isalnum() and 0 < int(shards) <= _MOST_SHARDS):
                    raise ValueError(build)
            except FileNotFoundError:
                self._create()
                continue
            except ValueError:
                self.pointer.unlink(missing_ok=True)
                continue
            if known and known.folder == self.folder / build and known.folder.is_dir():
                self._opened = (known, stamp)
                return known
            database = Database(self.folder / build, int(shards))
            if excluded == self._excluded and database.folder.is_dir():
                self._mark_used()
                return database
            self.discard(database)
            if excluded != self._excluded:
                self.discard_others()  # They hold the text of what is now excluded.
        raise OSError(f"{self.folder} keeps changing")

    def discard(self, database: Database) -> None:
        database.close()
        with suppress(OSError):
            if self.pointer.read_bytes().startswith(database.folder.name.encode()):
                self.pointer.unlink()
        _remove(database.folder)

    def discard_others(self, unused_for: float = 0) -> None:
        """Remove the indexes of other roots and other releases."""
        for other in self.folder.parent.iterdir():
            with suppress(OSError):
                if other != self.folder and time.time() - other.stat().st_mtime >= unused_for:
                    _remove(other)

    def discard_other_formats(self) -> None:
        for other in self.folder.parent.iterdir():
            if not other.name.startswith(_FORMAT):
                _remove(other)

    def _create(self) -> None:
        database = Database(self.folder / os.urandom(6).hex(), min(_MOST_SHARDS, cores()))
        make_private_folder(database.folder)
        try:
            database.create()
            self._mark_of_host().touch(0o600)
            pointer = f"{database.folder.name} {len(database.shards)} {self._excluded}"
            write_atomically(self.pointer, pointer.encode(), replace=False)
        except BaseException as error:
            _remove(database.folder)
            if isinstance(error, FileExistsError):  # Another program was quicker.
                return
            raise
        for build in self.folder.iterdir():  # Left by a crash. A young one may be in the making.
            with suppress(OSError):
                if build.is_dir() and time.time() - build.stat().st_mtime > 60:
                    _remove(build)
        self.discard_others(_UNUSED_SECONDS)

    def _mark_used(self) -> None:
        with suppress(OSError):
            if time.time() - self.folder.stat().st_mtime > 86_400:
                os.utime(self.folder)


def _stamp(file: Path) -> tuple[int, int]:
    status = os.stat(file)
    return status.st_ino, changed_at(status)


def _remove(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
