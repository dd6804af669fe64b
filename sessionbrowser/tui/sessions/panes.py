"""The list and its preview: side by side, one above the other, or the list alone."""

from __future__ import annotations

import asyncio
from typing import TYPE_CHECKING

from textual.containers import Container

from sessionbrowser.library import Library
from sessionbrowser.tui.sessions.results import SearchResults
from sessionbrowser.tui.widgets.frame import Pane

if TYPE_CHECKING:
    from sessionbrowser.tui.sessions.preview import Preview

PREVIEW_PAUSE = 0.05  # A preview takes longer to draw than the list, so it waits for a gap in the keys.
_WIDE, _VERY_WIDE, _TALL = 110, 140, 30


class ListPanes(Container):
    BLANK = True  # The panes cover it, so it need not be drawn line by line.
    DEFAULT_CSS = """
    ListPanes > SearchResults { height: 3fr; }
    ListPanes > .preview { height: 2fr; }
    ListPanes.-beside { layout: horizontal; }
    ListPanes.-beside > SearchResults { width: 13fr; height: 1fr; }
    ListPanes.-beside > .preview { width: 7fr; height: 1fr; }
    """

    def __init__(self, results: SearchResults, library: Library) -> None:
        self._beside = Pane(classes="pane preview")  # An empty frame, until the list is drawn.
        super().__init__(results, self._beside, classes="-beside" if self._has_room_beside else "")
        self._results, self._library = results, library
        self._preview: Preview | None = None
        self._preview_wanted: bool | None = None  # None: where there is room.

    def on_mount(self) -> None:
        self.call_after_refresh(self._add_preview)

    async def _add_preview(self) -> None:
        from sessionbrowser.tui.sessions.preview import Preview

        frame, preview = self._beside, Preview(self._library, classes="preview")
        preview.display = False
        await self.mount(preview)
        self._beside = self._preview = preview
        preview.display, frame.display = frame.display, False
        self.place_preview()

    def scroll_preview(self, pages: int) -> None:
        if self._preview:
            self._preview.scroll_text(pages)

    @property
    def _has_room_beside(self) -> bool:
        width, height = self.app.size
        return width >= _VERY_WIDE or (width >= _WIDE and height < _TALL)

    def toggle_preview(self) -> None:
        self._preview_wanted = not self._beside.display
        self.place_preview()

    def place_preview(self) -> None:
        width, height = self.app.size
        self.set_class(self._has_room_beside, "-beside")
        wanted = (width >= _WIDE or height >= _TALL) if self._preview_wanted is None else self._preview_wanted
        self._beside.display = wanted and not self._results.history_is_empty
        self.run_worker(self._preview_after_pause, group="preview", exclusive=True)  # type: ignore[arg-type]

    def on_search_results_changed(self) -> None:
        self.place_preview()

    async def _preview_after_pause(self) -> None:
        await asyncio.sleep(PREVIEW_PAUSE)
        row, answer = self._results.list.current, self._results.answer
        if self._preview and self._preview.display and answer:
            self._preview.show(row.session if row else None, answer.results)
