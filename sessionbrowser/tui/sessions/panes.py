"""The list and its preview: side by side, one above the other, or the list alone."""

from __future__ import annotations

import asyncio

from textual.containers import Container

from sessionbrowser.tui.sessions.preview import Preview
from sessionbrowser.tui.sessions.results import SearchResults

PREVIEW_PAUSE = 0.05  # A preview takes longer to draw than the list, so it waits for a gap in the keys.
_WIDE, _VERY_WIDE, _TALL = 110, 140, 30


class ListPanes(Container):
    BLANK = True  # The panes cover it, so it need not be drawn line by line.
    DEFAULT_CSS = """
    ListPanes > SearchResults { height: 3fr; }
    ListPanes > Preview { height: 2fr; }
    ListPanes.-beside { layout: horizontal; }
    ListPanes.-beside > SearchResults { width: 13fr; height: 1fr; }
    ListPanes.-beside > Preview { width: 7fr; height: 1fr; }
    """

    def __init__(self, results: SearchResults, preview: Preview) -> None:
        super().__init__(results, preview, classes="-beside" if self._has_room_beside else "")
        self._results, self.preview = results, preview
        self._preview_wanted: bool | None = None  # None: where there is room.

    @property
    def _has_room_beside(self) -> bool:
        width, height = self.app.size
        return width >= _VERY_WIDE or (width >= _WIDE and height < _TALL)

    def toggle_preview(self) -> None:
        self._preview_wanted = not self.preview.display
        self.place_preview()

    def place_preview(self) -> None:
        width, height = self.app.size
        self.set_class(self._has_room_beside, "-beside")
        wanted = (width >= _WIDE or height >= _TALL) if self._preview_wanted is None else self._preview_wanted
        self.preview.display = wanted and not self._results.history_is_empty
        self.run_worker(self._preview_after_pause, group="preview", exclusive=True)  # type: ignore[arg-type]

    def on_search_results_changed(self) -> None:
        self.place_preview()

    async def _preview_after_pause(self) -> None:
        await asyncio.sleep(PREVIEW_PAUSE)
        row, answer = self._results.list.current, self._results.answer
        if self.preview.display and answer:
            self.preview.show(row.session if row else None, answer.results)
