"""The info panel: one session's tokens, cost, tools, files and lineage."""

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Static

from sessionbrowser.base.text import one_line
from sessionbrowser.charts.session_info import session_info
from sessionbrowser.model import Session
from sessionbrowser.model.totals.info import SessionInfo
from sessionbrowser.tui.shell.background import in_background, tell
from sessionbrowser.tui.shell.clipboard import copy
from sessionbrowser.tui.shell.host import OpenList
from sessionbrowser.tui.shell.screen import LibraryScreen
from sessionbrowser.tui.widgets.chart_view import theme_palette
from sessionbrowser.tui.widgets.dialog import Dialog


def open_info(screen: LibraryScreen) -> None:
    screen.app.push_screen(InfoDialog(screen.session))


class InfoDialog(Dialog[None]):
    HINT = [("↑↓", "Scroll")]
    BINDINGS = [
        Binding(
            "enter", "relatives", "Relatives", tooltip="List its parents and children", id="info.relatives"
        ),
        Binding("y", "copy_id", "Copy id", tooltip="Copy the session's id", id="info.copy_id"),
    ]
    DEFAULT_CSS = """
    InfoDialog > #dialog { width: 84; max-width: 100%; padding: 0 0 0 2; overflow-y: hidden; }
    InfoDialog VerticalScroll { height: auto; max-height: 85vh; scrollbar-gutter: stable; }
    InfoDialog #facts { padding: 1 1 1 0; }
    """

    def __init__(self, session: Session) -> None:
        super().__init__(session.title)
        self._session = session
        self._info: SessionInfo | None = None

    def compose_body(self) -> ComposeResult:
        with VerticalScroll():
            yield Static("Reading…", id="facts")

    def on_mount(self) -> None:
        self.app.history_changed.subscribe(self, lambda _: self._load())
        self._load()

    def _load(self) -> None:
        library, session, facts = self.library, self._session, self.query_one("#facts", Static)

        def show(info: SessionInfo) -> None:
            self._info = info
            facts.update(session_info(info, theme_palette(self), library.environment.tilde))

        in_background(
            self,
            lambda: library.info(session),
            show,
            failed=lambda why: facts.update(Content(why)),
            latest="info",
        )

    def action_relatives(self) -> None:
        info, app = self._info, self.app
        if info and (info.ancestors or info.children) and self.is_active:
            self.dismiss(None)
            family = [*reversed(info.ancestors), info.session, *info.children]
            app.post_message(OpenList(family, f"Relatives of {one_line(info.session.title, 40)}"))
        elif info:
            tell(self, "This session has no parent and no children.")

    def action_copy_id(self) -> None:
        copy(self, self._session.id, "the id", show=True)
