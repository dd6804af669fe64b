"""The place beside the list where the preview goes, once the first rows are on the screen."""

from __future__ import annotations

import asyncio
from importlib import import_module
from typing import TYPE_CHECKING

from textual.widget import Widget

from sessionbrowser.model import Session
from sessionbrowser.tui.background import in_background

if TYPE_CHECKING:
    from sessionbrowser.library import Library
    from sessionbrowser.library.finding import Results
    from sessionbrowser.tui.widgets.preview import Preview

# Drawing a preview takes longer than drawing the list, so it waits for a pause in the keys.
PAUSE = 0.06


class PreviewPane(Widget):
    """The preview needs Markdown and Pygments, which take too long to import for the first frame."""

    DEFAULT_CSS = "PreviewPane > * { height: 1fr; }"

    def __init__(self, library: Library) -> None:
        super().__init__(classes="pane")
        self._library = library
        self._preview: Preview | None = None
        self._wanted: tuple[Session | None, Results | None] = (None, None)
        self._shown = self._wanted
        self._loading = False

    def follow(self, session: Session | None, results: Results | None) -> None:
        self._wanted = (session, results)
        self.run_worker(self._show_after_pause, group="pause", exclusive=True)  # type: ignore[arg-type]

    async def _show_after_pause(self) -> None:
        await asyncio.sleep(PAUSE)
        if not self.display:
            return
        if self._preview:
            self._show()
        elif not self._loading:
            self._loading = True
            in_background(
                self, lambda: import_module("sessionbrowser.tui.widgets.preview").Preview, self._adopt
            )

    def _adopt(self, kind: type[Preview]) -> None:
        async def mount() -> None:
            preview = kind(self._library)
            preview.can_focus = preview.can_focus_children = False
            preview.add_class("pane")
            self.remove_class("pane")
            await self.mount(preview)
            self._preview = preview
            self._show()

        self.run_worker(mount)  # type: ignore[arg-type]

    def _show(self) -> None:
        session, results = self._wanted
        if self._preview and (session != self._shown[0] or results is not self._shown[1]):
            self._shown = self._wanted
            self._preview.show(session, results)
