"""The running sessions, with what each is doing or asking."""

from textual.app import ComposeResult
from textual.binding import Binding

from sessionbrowser.charts.board import BoardChart
from sessionbrowser.model import Session
from sessionbrowser.tui.shell.host import OpenTranscript
from sessionbrowser.tui.shell.panes import go_to_pane
from sessionbrowser.tui.shell.screen import LibraryScreen
from sessionbrowser.tui.widgets.chart_view import ChartView, theme_palette
from sessionbrowser.tui.widgets.key_bar import KeyBar


def open_board(screen: LibraryScreen) -> None:
    if isinstance(screen, BoardScreen):
        screen.action_back()
    else:
        screen.app.push_screen(BoardScreen())


class BoardScreen(LibraryScreen):
    DEFAULT_CSS = "BoardScreen > ChartView { height: 1fr; }"
    BINDINGS = [
        Binding(
            "enter",
            "go",
            "Go to it",
            tooltip="Go to its tmux pane, or else read it",
            id="board.go",
            priority=True,
        ),
        Binding("v", "read", "Read", tooltip="Follow its transcript here", id="board.read"),
    ]

    def compose(self) -> ComposeResult:
        self._view = ChartView()
        yield self._view
        yield KeyBar()

    def on_mount(self) -> None:
        self._draw()
        self.app.status_changed.subscribe(self, lambda _: self._draw())
        self.app.theme_changed_signal.subscribe(self, lambda _: self._draw())
        self.set_interval(1, self._tick)

    @property
    def current_session(self) -> Session | None:
        mark = self._view.mark
        return self.library.catalog.session_by_key(mark.keys[0]) if mark else None

    def _tick(self) -> None:
        """For the times that it shows."""
        if self.is_active and (self.app.status.sessions or self.app.status.limits):
            self._draw()

    def _draw(self) -> None:
        way_on = f"""{self.key_of("shared('continue')")} carries a session on in another client."""
        chart = BoardChart(self.app.status, self.library.clients, theme_palette(self), way_on)
        # The cursor stays with its session, even in the first row: a key must not hit another.
        current = self._view.mark
        chart.start = next(
            (at for at, mark in enumerate(chart.marks) if current and mark.name == current.name), 0
        )
        self._view.show(chart)

    def action_go(self) -> None:
        if (session := self.current_session) and not go_to_pane(self.app, session):
            self.action_read()

    def action_read(self) -> None:
        if session := self.current_session:
            self.post_message(OpenTranscript(session))
