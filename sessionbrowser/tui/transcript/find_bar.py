"""Finding in a transcript: the line where the text is typed, and moving from match to match."""

import threading

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal
from textual.content import Content
from textual.widgets import Static

from sessionbrowser.base.limits import QUERY_CHARACTERS
from sessionbrowser.base.text import plural
from sessionbrowser.library import Library
from sessionbrowser.model.message import ASIDES
from sessionbrowser.tui.conversation.layout import EVERYTHING
from sessionbrowser.tui.conversation.matches import Matches
from sessionbrowser.tui.conversation.paragraph import Spans
from sessionbrowser.tui.conversation.view import TranscriptView
from sessionbrowser.tui.shell.background import in_background
from sessionbrowser.tui.widgets.steady_input import SteadyInput

_LONG_SESSION = 2_000
_NEARBY = 200
_HEAD_START_SECONDS = 0.04  # For the index, which has found a rare word by then.
_STATUS_WIDTH = 17  # At least. With each change of it, the screen is laid out again.


class FindBar(Horizontal):
    """While nothing is typed, the matches are those of the search that the session was opened from."""

    DEFAULT_CSS = """
    FindBar {
        display: none;
        height: 1;
        padding: 0 1;
        & > Static { width: auto; color: $muted; }
        & > #find-sign { width: 2; color: $accent; text-style: bold; }
        & > Input, & > Input:focus {
            width: 1fr; height: 1; border: none; padding: 0;
            background: $background; background-tint: transparent;
        }
    }
    """
    BINDINGS = [
        Binding("down", "step(False)", "Next", tooltip="Next match, while typing", id="transcript.find_next"),
        Binding(
            "up",
            "step(True)",
            "Previous",
            tooltip="Previous match, while typing",
            id="transcript.find_previous",
        ),
    ]

    def __init__(self, library: Library, view: TranscriptView, search_spans: Spans | None) -> None:
        super().__init__()
        self._library, self._view, self._search_spans = library, view, search_spans
        self.search_matches = Matches()
        self._found: Matches | None = None
        self._input = SteadyInput(placeholder="Find in this session", max_length=QUERY_CHARACTERS)
        self._input.cursor_blink = False
        self._status = Static(" " * _STATUS_WIDTH)
        self._status_width = _STATUS_WIDTH
        self._outdated = threading.Event()
        self._typed = ""
        self._owes_a_move = False  # What was typed has not been gone to yet.

    def compose(self) -> ComposeResult:
        yield Static("/", id="find-sign")
        yield self._input
        yield self._status

    @property
    def matches(self) -> Matches:
        return self._found or self.search_matches

    @property
    def text(self) -> str:
        return self._input.value.strip()

    def open(self) -> None:
        self.display = True
        self.screen.set_focus(self._input)  # At once: `focus()` waits, and the next key may not.

    def close(self) -> None:
        self.display, self._input.value = False, ""

    def on_input_changed(self) -> None:
        if self._input.value == self._typed:  # Of a burst of keys, the first found them all in the box.
            return
        self._outdated.set()
        self._typed, self._owes_a_move = self._input.value, True
        if self.text:
            self.look_again()
        elif self._found is not None:
            self._found = None
            self._show(self._search_spans, Content())

    def look_again(self) -> None:
        """Call it when the transcript or its filter has changed."""
        if not (text := self.text) or self._view.blocks is None:
            return
        self._outdated.set()
        library, transcript = self._library, self._view.messages.transcript
        outdated = self._outdated = threading.Event()
        if self._owes_a_move and len(transcript) > _LONG_SESSION:
            self.set_timer(_HEAD_START_SECONDS, lambda: self._look_nearby(text, outdated))
        in_background(
            self,
            lambda: list(library.finder.find(transcript, text, outdated.is_set)),
            lambda positions: None if outdated.is_set() else self._take(text, positions),
            title="Find",
            latest="find",
        )

    def _look_nearby(self, text: str, outdated: threading.Event) -> None:
        """Counting a common word in a long session takes seconds, and its next match is not far."""
        if outdated.is_set() or not self._owes_a_move:
            return
        view, spans = self._view, self._library.finder.find_spans(text)
        transcript, layout = view.messages.transcript, view.messages.layout
        rows = (layout[block] for block in range(view.cursor, min(view.cursor + _NEARBY, view.count)))
        positions = [row.position for row in rows if row.is_message]

        def look() -> int | None:
            for position, message in zip(positions, transcript.load(positions), strict=True):
                tool = message.tool
                texts = (tool.input_text(), tool.output or "") if tool else (message.text,)
                if outdated.is_set() or (message.kind not in ASIDES and any(map(spans, texts))):
                    return position
            return None

        def go(position: int | None) -> None:
            if position is not None and self._owes_a_move and not outdated.is_set():
                self._found, self._owes_a_move = Matches([position], position, more=True), False
                view.go_to_match(position)

        self._found = Matches()
        self._show(spans, Content("counting…"))
        in_background(self, look, go, failed=lambda _: None, latest="nearby")

    def _take(self, text: str, positions: list[int]) -> None:
        view, current = self._view, self.matches.current
        shown = [n for n in positions if view.shown == EVERYTHING or view.messages.layout.shows(n)]
        self._found = Matches(shown, current if current in shown else None)
        status = Content(f"in {plural(len(shown), 'message')}")
        if not shown:
            status = Content.styled(
                "only in messages that the filter hides" if positions else "not found", "$error"
            )
        self._show(self._library.finder.find_spans(text), status)
        if shown and self._owes_a_move:
            view.go_to_match(self._found.step((view.position or 0) - 1, backwards=False))
        self._owes_a_move = False

    def _show(self, spans: Spans | None, status: Content) -> None:
        width = max(status.cell_length, _STATUS_WIDTH)
        self._status.update(status.pad_left(width - status.cell_length), layout=width != self._status_width)
        self._status_width = width
        self._view.seek(spans)
        self.screen.refresh_bindings()

    def action_step(self, backwards: bool) -> None:
        view, matches = self._view, self.matches
        if matches.positions and not (
            view.position == matches.current and view.go_to_unseen_match(backwards)
        ):
            view.go_to_match(matches.step(view.position or 0, backwards), backwards)

    def on_unmount(self) -> None:
        self._outdated.set()
