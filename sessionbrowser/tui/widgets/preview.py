"""The pane beside the list. What draws messages is imported in a thread, when the first one is shown."""

from __future__ import annotations

import threading
from importlib import import_module
from typing import TYPE_CHECKING

from textual.containers import Vertical
from textual.content import Content
from textual.widgets import Static

from sessionbrowser.base.text import one_line, plural
from sessionbrowser.model import Session
from sessionbrowser.tui.background import in_background
from sessionbrowser.tui.theme import theme_colors
from sessionbrowser.tui.widgets.framed import Pane

if TYPE_CHECKING:
    from sessionbrowser.library import Library
    from sessionbrowser.library.results import Results
    from sessionbrowser.tui.transcript.opening import Opening
    from sessionbrowser.tui.transcript.view import TranscriptView

_ROOM_FOR_ONE_LINE = 90
_WARM_UP_DELAY = 1.0


def _import_transcript_screen() -> None:
    import_module("sessionbrowser.tui.screens.transcript")


def _warm_up() -> None:
    """Load what nearly every transcript needs, so that Enter waits for nothing. Then the charts."""
    from sessionbrowser.tui.syntax import coloured

    _import_transcript_screen()
    coloured("true", "bash")
    import_module("sessionbrowser.tui.screens.analytics")


class Preview(Vertical, Pane):
    """It keeps what it shows until the next session is ready, so it never goes blank in between."""

    DEFAULT_CSS = """
    Preview {
        padding-left: 1;
        & > Facts { height: 2; margin: 0 1 1 0; }
        & > #preview-problem { display: none; padding-right: 1; color: $error; }
    }
    """

    def __init__(self, library: Library, *, id: str | None = None, classes: str = "") -> None:
        super().__init__(id=id, classes=f"pane {classes}")
        self._library = library
        self._view: TranscriptView | None = None
        self._wanted: tuple[Session | None, Results | None] = (None, None)
        self._showing: tuple[str, int | None] | None = None  # The session's key, and the match opened at.
        self._one_at_a_time = threading.Lock()

    def on_mount(self) -> None:
        # Where there is no room for a preview, nothing else would do it.
        self.set_timer(_WARM_UP_DELAY, lambda: in_background(self, _warm_up))

    def on_resize(self) -> None:
        if self.children:
            self._facts.styles.height = 1 if self.size.width >= _ROOM_FOR_ONE_LINE else 2

    def _fill(self) -> None:
        """These are made late, so that the list's first frame does not wait for them."""
        from sessionbrowser.tui.transcript.facts import Facts
        from sessionbrowser.tui.widgets.state_digest import StateDigest

        self._facts, self._problem = Facts(self._library), Static(id="preview-problem")
        self._digest = StateDigest(self._library)
        self.mount(self._facts, self._problem, self._digest)
        self.on_resize()

    def show(self, session: Session | None, results: Results | None = None) -> None:
        results = results if results is not None and results.has_terms else None
        if session == self._wanted[0] and results is self._wanted[1]:
            return
        wanted = self._wanted = (session, results)
        if session is None:
            self._present(None)
        else:
            self.call_after_refresh(self._load, wanted, session)

    def scroll_text(self, pages: int) -> None:
        if self._view is not None:
            self._view.action_page(pages)

    def _load(self, wanted: tuple[Session | None, Results | None], session: Session) -> None:
        def work() -> Opening | None:
            # A held arrow key asks faster than stores answer: those that were passed are never read.
            with self._one_at_a_time:
                if wanted is not self._wanted:
                    return None
                from sessionbrowser.tui.transcript.opening import open_preview

                _import_transcript_screen()
                return open_preview(self._library, session, wanted[1], lambda: theme_colors(self))

        def present(opening: Opening | None = None, problem: str = "") -> None:
            if wanted is self._wanted:
                self._present(session, opening, problem)

        if wanted is self._wanted:
            in_background(self, work, present, failed=lambda why: present(problem=why), latest="preview")

    def _present(self, session: Session | None, opening: Opening | None = None, problem: str = "") -> None:
        if not self.children:
            self._fill()
        self._facts.show(session)
        self._problem.display = bool(problem)
        self._problem.update(Content(problem))
        self.border_title = Content(one_line(session.title, 200) if session else "")
        self.border_subtitle = Content(
            (session and opening and (str(opening.matches) or plural(session.turns, "turn"))) or ""
        )
        self._digest.show(session if opening and self._wanted[1] is None else None)
        if session and opening:
            self._show_text(session, opening)
        elif self._view is not None:
            self._view.show(None)
            self._showing = None

    def _show_text(self, session: Session, opening: Opening) -> None:
        if self._view is None:
            from sessionbrowser.tui.transcript.view import TranscriptView

            self._view = TranscriptView(show_cursor=False)
            self._view.can_focus = False
            self.mount(self._view)
        view, place, match = self._view, self._view.place, opening.matches.current
        view.begin(opening.messages)
        if match is not None:
            view.go_to_match(match, best=True)
        elif self._showing == (session.key, None):  # It only grew.
            view.show(opening.messages, place)
        self._showing = (session.key, match)
