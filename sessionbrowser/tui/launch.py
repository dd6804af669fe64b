"""Starting the browser quickly."""

from __future__ import annotations

import gc
import os
import sys
from contextlib import suppress
from typing import TYPE_CHECKING

from sessionbrowser.base.text import one_line
from sessionbrowser.model import Launch
from sessionbrowser.tui.searcher import Question, Searcher

if TYPE_CHECKING:
    from sessionbrowser.library import Library
    from sessionbrowser.tui.app import BrowserApp

DEMO = "demo"
# Searching while Textual is imported takes longer than one after the other, as the threads take turns.
_HEAD_START_SECONDS = 0.4
_M_ARENA_MAX = -8  # From glibc's malloc.h.


def run_browser(library: Library, query: str = "", *, picker: bool = False) -> Launch | str | None:
    """Run until the person leaves. Returns what to start, DEMO if they asked for the demo, or None."""
    gc.disable()  # Start-up makes many objects and no garbage. The app turns it on after its first frame.
    sys.setswitchinterval(0.001)  # So that a key need not wait 5 ms for each thread that is indexing.
    _share_one_heap()
    try:
        searcher = Searcher(library)
        searcher.ask(Question(one_line(query), glimpse=not query))
        searcher.answered.wait(_HEAD_START_SECONDS)
        app = _import_app()(library, query, picker, searcher=searcher)
        result = app.run()
    finally:
        gc.enable()
    if app.return_code:  # Textual has printed the traceback.
        raise SystemExit(app.return_code)
    return result


def _share_one_heap() -> None:
    """With a heap for each thread, as glibc has it, every one grows to hold a long session's outline."""
    if sys.platform == "linux":
        with suppress(ImportError, OSError, AttributeError):  # Other C libraries have no `mallopt`.
            import ctypes

            ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


def _import_app() -> type[BrowserApp]:
    """Textual reads its frame rate from the environment, once. At the usual 60, hits wait for a frame."""
    ours = "TEXTUAL_FPS" not in os.environ
    os.environ.setdefault("TEXTUAL_FPS", "180")
    from sessionbrowser.tui.app import BrowserApp

    if ours:  # A resumed client inherits the environment.
        del os.environ["TEXTUAL_FPS"]
    return BrowserApp
