"""Starting the browser quickly."""

from __future__ import annotations

import gc
from typing import TYPE_CHECKING

from sessionbrowser.model import Launch
from sessionbrowser.text import one_line
from sessionbrowser.tui.searcher import Question, Searcher

if TYPE_CHECKING:
    from sessionbrowser.library import Library

DEMO = "demo"


def run_browser(library: Library, query: str = "", *, picker: bool = False) -> Launch | str | None:
    """Run until the person leaves. Returns what to start, DEMO if they asked for the demo, or None."""
    gc.disable()  # Start-up makes many objects and no garbage. The app turns it on after its first frame.
    try:
        searcher = Searcher(library)
        searcher.ask(Question(one_line(query)))
        from sessionbrowser.tui.app import BrowserApp

        app = BrowserApp(library, query, picker, searcher=searcher)
        result = app.run()
    finally:
        gc.enable()
    if app.return_code:  # Textual has printed the traceback.
        raise SystemExit(app.return_code)
    return result
