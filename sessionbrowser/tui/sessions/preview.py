"""The pane beside the list."""

import threading

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content
from textual.widgets import Static

from sessionbrowser.base.text import one_line
from sessionbrowser.library import Library
from sessionbrowser.library.search.results import Results
from sessionbrowser.model import Session
from sessionbrowser.tui.conversation.facts import Facts
from sessionbrowser.tui.conversation.loader import Opening, open_preview
from sessionbrowser.tui.conversation.paragraph import shortened
from sessionbrowser.tui.conversation.view import TranscriptView
from sessionbrowser.tui.sessions.outcome import Outcome, effort
from sessionbrowser.tui.shell.background import in_background
from sessionbrowser.tui.shell.host import theme_colors
from sessionbrowser.tui.widgets.frame import Pane

_ROOM_FOR_ONE_LINE = 90
_LOST_IN_WRAPPING = 8


class Preview(Vertical, Pane):
    """A session's start, outcome and end, or the place where a search found it.

    It keeps what it shows until the next session is ready, so it never goes blank in between.
    """

    DEFAULT_CSS = """
    Preview {
        padding-left: 1;
        & > Facts { height: 2; margin-right: 1; }
        & > .part { border-top: solid $border; border-title-color: $muted; border-title-style: none; }
        & > Static.part { display: none; margin-right: 1; }
        & > #start { color: $bright; }
        & > TranscriptView { margin-top: 1; }
        & > TranscriptView.part { margin-top: 0; }
        & > #preview-problem { display: none; padding-right: 1; color: $error; }
    }
    """

    def __init__(self, library: Library, *, id: str | None = None, classes: str = "") -> None:
        super().__init__(id=id, classes=f"pane {classes}")
        self._library = library
        self._facts, self._problem = Facts(library), Static(id="preview-problem")
        self._view, self._outcome = TranscriptView(show_cursor=False), Outcome(library)
        self._start = Static(id="start", classes="part")
        self._start.border_title, self._view.border_title = Content(" Start "), Content(" End ")
        self._view.can_focus = False
        self._wanted: tuple[Session | None, Results | None] = (None, None)
        self._showing: tuple[str, int | None] | None = None  # The session's key, and the match opened at.
        self._first_prompt = ""
        self._one_at_a_time = threading.Lock()

    def compose(self) -> ComposeResult:
        yield from (self._facts, self._problem, self._start, self._outcome, self._view)

    def on_resize(self) -> None:
        self._facts.styles.height = 1 if self.size.width >= _ROOM_FOR_ONE_LINE else 2
        self._show_start()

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
                return open_preview(self._library, session, wanted[1], theme_colors(self))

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
        status = opening and (str(opening.matches) or effort(opening.messages.transcript))
        self.border_subtitle = Content(status or "")
        summed_up = opening if opening and not opening.matches.positions else None
        self._first_prompt = summed_up.first_prompt if summed_up else ""
        self._show_start()
        self._outcome.show(summed_up.messages.transcript if summed_up else None)
        self._view.set_class(bool(summed_up and summed_up.messages), "part")
        if session and opening:
            self._show_text(session, opening)
        else:
            self._view.show(None)
            self._showing = None

    def _show_start(self) -> None:
        width, height = self.size
        lines = max(1, height // 8)
        self._start.display = bool(self._first_prompt)
        self._start.styles.max_height = lines + 1
        # Wrapping loses the end of each line but the last.
        room = lines * (width - 1) - (lines - 1) * _LOST_IN_WRAPPING
        self._start.update(Content(shortened(one_line(self._first_prompt, 2_000), room)))

    def _show_text(self, session: Session, opening: Opening) -> None:
        view, place, match = self._view, self._view.place, opening.matches.current
        is_reading = self._showing == (session.key, None) and view.was_scrolled
        view.begin(opening.messages)
        if match is not None:
            view.go_to_match(match, best=True)
        elif is_reading:  # It only grew.
            view.show(opening.messages, place)
        elif view.count:
            view.jump(view.count - 1, top=True)
        self._showing = (session.key, match)
