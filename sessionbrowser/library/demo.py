"""A temporary home with a made-up history."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sessionbrowser.base import dates
from sessionbrowser.base.config import Environment
from sessionbrowser.demo.history import write_history
from sessionbrowser.repository.registry import store_types

_STAND_IN = "#!/bin/sh\necho 'The demo starts no real client.' >&2\nexit 1\n"


@contextmanager
def demo_environment() -> Iterator[Environment]:
    with tempfile.TemporaryDirectory(prefix="sessionbrowser-demo-", ignore_cleanup_errors=True) as folder:
        home = Path(os.path.realpath(folder))
        write_history(home, dates.now())
        (home / "bin").mkdir()
        for program in filter(None, (store.program for store in store_types([]).values())):
            (home / "bin" / program).write_text(_STAND_IN, encoding="ascii")
            (home / "bin" / program).chmod(0o700)
        yield Environment({"HOME": str(home), "PATH": str(home / "bin")}, home / "code" / "shop-api")
