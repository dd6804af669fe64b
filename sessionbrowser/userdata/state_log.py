"""A short log of what was sent to a model or a client, and of what failed. It holds no transcript text."""

import os
from contextlib import suppress
from pathlib import Path

from sessionbrowser.base import dates
from sessionbrowser.base.atomic import make_private_folder
from sessionbrowser.base.text import one_line

_MOST_BYTES = 1 << 20


def append(path: Path, level: str, message: str) -> None:
    """A log that cannot be written is no reason to fail."""
    with suppress(OSError):
        make_private_folder(path.parent)
        with open(path, "ab", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(f"{dates.iso(dates.now())} {level} {one_line(message, 500)}\n".encode())
            full = file.tell() > _MOST_BYTES
        if full:
            path.replace(path.with_suffix(".old.log"))
