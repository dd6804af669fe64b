"""What the tests need of the system, and skipping those that it cannot run."""

import ctypes
import os
import sys
import time
from functools import partialmethod
from pathlib import Path

import pytest

WINDOWS = sys.platform == "win32"
# Without these, Windows starts no program or has no temporary folder.
WINDOWS_VARIABLES = {
    name: os.environ[name]
    for name in ("SYSTEMROOT", "COMSPEC", "PATHEXT", "TEMP", "TMP")
    if WINDOWS and name in os.environ
}

needs_posix = pytest.mark.skipif(WINDOWS, reason="it needs POSIX signals, permissions or a POSIX shell")
needs_windows = pytest.mark.skipif(not WINDOWS, reason="it needs Windows")


def is_private(path):
    """Whether only its owner can use it. Windows has no modes: a file has the rights of its folder."""
    return WINDOWS or not path.stat().st_mode & 0o077


def apply_time_zone():
    """The one that TZ names."""
    ctypes.cdll.ucrtbase._tzset() if WINDOWS else time.tzset()


def skip_what_this_system_lacks():
    """A test that goes to make a named pipe or a symlink is skipped there, if that cannot be done."""
    if not WINDOWS:
        return
    real_symlink = os.symlink

    def symlink(target, link, *arguments, **options):
        try:
            real_symlink(target, link, *arguments, **options)
        except OSError as error:
            if error.winerror != 1314:  # The privilege is not held.
                raise
        if not (os.path.islink(link) or str(link).endswith("current")):  # pytest can do without its own.
            pytest.skip("Windows makes symlinks only in Developer Mode")

    os.symlink = symlink
    os.mkfifo = lambda *_: pytest.skip("Windows has no named pipes among its files")
    os.openpty = lambda: pytest.skip("Windows has no pseudo-terminals of this kind")


def read_and_write_text_alike():
    """Tests give no encoding, and mean UTF-8 and the line ends that they write. The product gives its own."""
    if WINDOWS:
        read = Path.read_text
        Path.read_text = lambda path, encoding="utf-8", **options: read(path, encoding, **options)
        Path.write_text = partialmethod(Path.write_text, encoding="utf-8", newline="")
