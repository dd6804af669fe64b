"""A library over a made-up history."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Self

from sessionbrowser.base import dates
from sessionbrowser.base.config import Environment
from sessionbrowser.demo.history import write_history
from sessionbrowser.library.keeping import Keeping
from sessionbrowser.library.upkeep import Upkeep

_STAND_IN = "#!/bin/sh\necho 'The demo starts no real client.' >&2\nexit 1\n"


class Demo(Keeping, Upkeep):
    @classmethod
    @contextmanager
    def demo(cls, *, auto_refresh: bool = True) -> Iterator[Self]:
        """A library in a temporary home. It sees no real store, setting or client, and leaves nothing."""
        with tempfile.TemporaryDirectory(prefix="sessionbrowser-demo-", ignore_cleanup_errors=True) as folder:
            home = Path(os.path.realpath(folder))
            write_history(home, dates.now())
            environment = Environment(
                {"HOME": str(home), "PATH": str(home / "bin")}, home / "code" / "shop-api"
            )
            with cls(environment, auto_refresh=auto_refresh) as library:
                library.is_demo = True
                (home / "bin").mkdir()
                for program in filter(None, (store.program for store in library.stores)):
                    (home / "bin" / program).write_text(_STAND_IN, encoding="ascii")
                    (home / "bin" / program).chmod(0o700)
                library.update_index()
                library.take_keep_offer()  # Made-up sessions need no saving.
                yield library
