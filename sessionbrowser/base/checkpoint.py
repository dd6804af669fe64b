"""Values that are kept from one run to the next, in a folder that only its owner can write.

They are not compressed, as loading zstandard would take longer than reading them does.
"""

import pickle
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

from sessionbrowser.base.atomic import atomic_file, make_private_folder


def remember(file: Path, value: object) -> None:
    """It does not wait for the disk, and failing costs only time."""
    data = pickle.dumps(value, 5)
    with suppress(OSError):
        make_private_folder(file.parent)
        with atomic_file(file, durable=False) as draft:
            draft.writelines((zlib.crc32(data).to_bytes(4), data))


def recall(file: Path) -> Any:
    """None if the file is missing or damaged."""
    try:
        data = memoryview(file.read_bytes())
        return pickle.loads(data[4:]) if data[:4] == zlib.crc32(data[4:]).to_bytes(4) else None
    except Exception:  # Unpickling can raise nearly anything.
        return None
