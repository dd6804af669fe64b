"""A file with its sessions in the margin, and why the line under the cursor was written."""

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container
from textual.content import Content

from sessionbrowser.base.text import one_line, plural
from sessionbrowser.model import Session
from sessionbrowser.model.git.blame import Author, BlamedLine, FileBlame, Reasons
from sessionbrowser.tui.blame.rows import BlameRows
from sessionbrowser.tui.blame.story import NOBODY, Story
from sessionbrowser.tui.shell.background import in_background, tell
from sessionbrowser.tui.shell.clipboard import copy
from sessionbrowser.tui.shell.host import OpenList, OpenTranscript
from sessionbrowser.tui.shell.screen import LibraryScreen
from sessionbrowser.tui.widgets.block_view import BlockView
from sessionbrowser.tui.widgets.dialog import Choice, pick
from sessionbrowser.tui.widgets.key_bar import KeyBar
from sessionbrowser.tui.widgets.notice import Notice

_ROOM_FOR_TWO_COLUMNS = 130


def open_blame(screen: LibraryScreen) -> None:
    """The file under the cursor, or else one that the person chooses from the session's."""
    if isinstance(screen, BlameScreen):
        screen.refuse("This is the file's blame already.", "Blame")
        return
    session, position, library = screen.session, screen.current_position, screen.library

    def show(path: str) -> None:
        screen.app.push_screen(BlameScreen(session, path, screen.current_turn))

    def choose(paths: list[str]) -> None:
        if paths:
            choices = [Choice(path, library.environment.tilde(path)) for path in paths]
            pick(screen, "Blame which file?", choices, show)
        else:
            screen.refuse("This session changed no files.", "Blame")

    if screen.current_file:
        show(screen.current_file)
    else:
        in_background(
            screen, lambda: library.provenance.files_to_blame(session, position), choose, title="Blame"
        )


class BlameScreen(LibraryScreen):
    """It opens at the first line that the session wrote: in this turn, if it has any."""

    AUTO_FOCUS = "#lines"
    BINDINGS = [
        Binding("enter", "open", "Open", tooltip="Open the transcript at this edit", id="blame.open"),
        Binding("n", "turn(1)", "Next", tooltip="Go to the next turn's lines", id="blame.next"),
        Binding("N", "turn(-1)", "Previous", tooltip="Go to the previous turn's lines",
                id="blame.previous", show=False),
        Binding("l", "sessions", "Sessions", tooltip="List the sessions that wrote this file",
                id="blame.sessions"),
        Binding("h", "copy_hash", "Copy hash", tooltip="Copy the hash of this line's commit",
                id="blame.copy_hash", show=False),
    ]  # fmt: skip
    DEFAULT_CSS = """
    BlameScreen {
        & #why { height: 35%; min-height: 7; padding-left: 1; }
        & #panes { display: none; }
        & #panes.wide { layout: horizontal; }
        & #panes.wide > #why { width: 32%; height: 1fr; }
    }
    """

    def __init__(self, session: Session, path: str, turn: int | None = None) -> None:
        super().__init__()
        self._opened_from, self._path, self._opening_turn = session, path, turn
        self._blamed = FileBlame(path, ())
        self._starts: list[int] = []
        self._reasons: dict[Author | None, Reasons] = {}
        self._view = BlockView(id="lines", classes="pane")
        self._why = BlockView(id="why", classes="pane", show_cursor=False)

    @property
    def _line(self) -> BlamedLine | None:
        return self._blamed.lines[self._view.cursor] if self._blamed.lines else None

    @property
    def _author(self) -> Author | None:
        return self._line.author if self._line else None

    @property
    def current_session(self) -> Session | None:
        return self._author.session if self._author else None

    @property
    def current_turn(self) -> int | None:
        return self._author.turn if self._author else None

    @property
    def current_position(self) -> int | None:
        return self._author.position if self._author else None

    def compose(self) -> ComposeResult:
        with Container(id="panes"):
            yield self._view
            yield self._why
        yield Notice(Content.styled("Following the file's history…", "$muted"))
        yield KeyBar()

    def on_mount(self) -> None:
        provenance, session = self.library.provenance, self._opened_from

        def work() -> FileBlame:
            return provenance.blame(provenance.file_today(session, self._path))

        in_background(self, work, self._show, failed=self._fail)

    def on_resize(self) -> None:
        self.query_one("#panes").set_class(self.size.width >= _ROOM_FOR_TWO_COLUMNS, "wide")

    def footer_label(self, action: str, label: str) -> str:
        return "" if action == "shared('blame')" else label

    def _fail(self, cause: str) -> None:
        self.query_one(Notice).say("Cannot blame this file.", cause)

    def _show(self, blamed: FileBlame) -> None:
        if not blamed.lines:
            self._fail("It is empty.")
            return
        rows = BlameRows(blamed, self.library.clients)
        self._blamed, self._starts = blamed, sorted(rows.starts)
        self.query_one("#panes").display, self.query_one(Notice).display = True, False
        written = [line for line in blamed.lines if line.author]
        sessions = plural(len({line.author.key for line in written if line.author}), "session")
        self._view.border_title = Content(one_line(self.library.environment.tilde(blamed.path)))
        self._view.border_subtitle = Content(
            f"{len(written):,} of {plural(len(blamed.lines), 'line')} from {sessions}"
        )
        self._view.show(rows)
        self._view.jump(max(blamed.lines, key=self._fit).number - 1)
        self._view.focus()
        if blamed.note:
            tell(self, blamed.note, title="Blame", problem=True)

    def _fit(self, line: BlamedLine) -> tuple[bool, bool]:
        author, wanted = line.author, self._opened_from
        if author is None:
            return False, False
        is_own = author.key == wanted.key
        is_helper = author.session.relation == "subagent" and author.session.parent_id == wanted.id
        return is_own or is_helper, is_own and author.turn == self._opening_turn

    @on(BlockView.Moved, "#lines")
    def _explain(self) -> None:
        line, author = self._line, self._author
        if line is None:
            return
        commit = line.commit[:8] if line.commit else "not committed"
        self._why.border_title = Content(f"Line {line.number:,} · {commit}")
        client = self.library.clients[author.session.client].label if author else ""
        reasons = self._reasons.get(author) or Reasons(line.prompt or "", "")
        self._why.show(Story(author, client, reasons, spaced=self.size.width >= _ROOM_FOR_TWO_COLUMNS))
        if author and author not in self._reasons:

            def arrived(reasons: Reasons) -> None:
                self._reasons[author] = reasons
                self._explain()

            in_background(self, lambda: self.library.provenance.reasons(author), arrived, latest="reasons")

    @on(BlockView.DoubleClicked, "#lines")
    def action_open(self) -> None:
        if author := self._author:
            self.post_message(OpenTranscript(author.session, author.position))
        elif self._line:
            self.refuse(NOBODY, "Open")

    def action_turn(self, direction: int) -> None:
        ahead = [start for start in self._starts[::direction] if (start - self._view.cursor) * direction > 0]
        if ahead:
            self._view.jump(ahead[0])

    def action_sessions(self) -> None:
        sessions = {line.author.key: line.author.session for line in self._blamed.lines if line.author}
        if sessions:
            name = one_line(self._path.rpartition("/")[2], 40)
            self.post_message(OpenList(list(sessions.values()), f"Wrote {name}"))
        else:
            self.refuse("No session wrote any line of this file.", "Sessions")

    def action_copy_hash(self) -> None:
        if self._line and self._line.commit:
            copy(self, self._line.commit, "the hash", show=True)
        elif self._line:
            self.refuse("This line is not committed.", "Copy hash")
