"""The pane beside the list."""

from __future__ import annotations

import threading

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content
from textual.widgets import Static

from sessionbrowser.base.text import one_line, plural
from sessionbrowser.library import Library
from sessionbrowser.library.results import Results
from sessionbrowser.model import Session
from sessionbrowser.tui.conversation.facts import Facts
from sessionbrowser.tui.conversation.loader import Opening, open_preview
from sessionbrowser.tui.conversation.view import TranscriptView
from sessionbrowser.tui.sessions.state_digest import StateDigest
from sessionbrowser.tui.shell.background import in_background
from sessionbrowser.tui.shell.host import theme_colors
from sessionbrowser.tui.widgets.frame import Pane

_ROOM_FOR_ONE_LINE = 90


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
        self._facts, self._problem = Facts(library), Static(id="preview-problem")
        self._view, self._digest = TranscriptView(show_cursor=False), StateDigest(library)
        self._view.can_focus = False
        self._wanted: tuple[Session | None, Results | None] = (None, None)
        self._showing: tuple[str, int | None] | None = None  # The session's key, and the match opened at.
        self._one_at_a_time = threading.Lock()

    def compose(self) -> ComposeResult:
        yield from (self._facts, self._problem, self._digest, self._view)

    def on_resize(self) -> None:
        self._facts.styles.height = 1 if self.size.width >= _ROOM_FOR_ONE_LINE else 2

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
        self._view.action_page(pages)

    def _load(self, wanted: tuple[Session | None, Results | None], session: Session) -> None:
        def work() -> Opening | None:
            # A held arrow key asks faster than stores answer: those that were passed are never read.
            with self._one_at_a_time:
                if wanted is not self._wanted:
                    return None
                return open_preview(self._library, session, wanted[1], lambda: theme_colors(self))

        def present(opening: Opening | None = None, problem: str = "") -> None:
            if wanted is self._wanted:
                self._present(session, opening, problem)

        if wanted is self._wanted:
            in_background(self, work, present, failed=lambda why: present(problem=why), latest="preview")

    def _present(self, session: Session | None, opening: Opening | None = None, problem: str = "") -> None:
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
        else:
            self._view.show(None)
            self._showing = None

    def _show_text(self, session: Session, opening: Opening) -> None:
        view, place, match = self._view, self._view.place, opening.matches.current
        view.begin(opening.messages)
        if match is not None:
            view.go_to_match(match, best=True)
        elif self._showing == (session.key, None):  # It only grew.
            view.show(opening.messages, place)
        self._showing = (session.key, match)
