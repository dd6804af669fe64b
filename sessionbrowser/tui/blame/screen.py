"""A file with its sessions in the margin, and why the line under the cursor was written."""

from __future__ import annotations

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container, VerticalScroll
from textual.content import Content
from textual.widgets import Static

from sessionbrowser.base.dates import to_the_minute
from sessionbrowser.base.text import clean, one_line, plural
from sessionbrowser.model import Session
from sessionbrowser.model.git.blame import Author, BlamedLine, FileBlame, Reasons
from sessionbrowser.tui.blame.rows import BlameRows
from sessionbrowser.tui.shell.background import in_background, tell
from sessionbrowser.tui.shell.clipboard import copy
from sessionbrowser.tui.shell.host import OpenList, OpenTranscript
from sessionbrowser.tui.shell.screen import LibraryScreen
from sessionbrowser.tui.widgets.block_view import BlockView
from sessionbrowser.tui.widgets.dialog import Choice, ChoiceDialog
from sessionbrowser.tui.widgets.key_bar import KeyBar

_ROOM_FOR_TWO_COLUMNS = 130
_LONGEST_REASON = 4_000
_NOBODY = "A person wrote this line, or it cannot be told who did."


def open_blame(screen: LibraryScreen) -> None:
    """The file under the cursor, or else one that the person chooses from the session's."""
    if isinstance(screen, BlameScreen):
        screen.refuse("This is the file's blame already.", "Blame")
        return
    session, turn, position, library = (
        screen.session,
        screen.current_turn,
        screen.current_position,
        screen.library,
    )

    def show(path: str | None) -> None:
        if path:
            screen.app.push_screen(BlameScreen(session, path, turn))

    def choose(paths: list[str]) -> None:
        if len(paths) == 1:
            show(paths[0])
        elif paths:
            choices = [Choice(path, library.environment.tilde(path)) for path in paths]
            screen.app.push_screen(ChoiceDialog("Blame which file?", "", choices), show)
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
        & #why { height: 35%; min-height: 7; padding: 0 1; }
        & #notice { height: 1fr; content-align: center middle; text-align: center; padding: 0 4; }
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
        self._reasons: dict[Author, Reasons] = {}
        self._view = BlockView(id="lines", classes="pane")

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
            with VerticalScroll(id="why", classes="pane"):
                yield Static(id="reasons")
        yield Static(Content.styled("Following the file's history…", "$muted"), id="notice", classes="pane")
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
        text = Content.assemble(("Cannot blame this file.", "bold $bright"), (f"\n\n{cause}", "$muted"))
        self.query_one("#notice", Static).update(text)

    def _show(self, blamed: FileBlame) -> None:
        if not blamed.lines:
            self._fail("It is empty.")
            return
        rows = BlameRows(blamed, self.library.clients, self)
        self._blamed, self._starts = blamed, sorted(rows.starts)
        self.query_one("#panes").display, self.query_one("#notice").display = True, False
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
        pane = self.query_one("#why")
        pane.border_title = Content(
            f"Line {line.number:,} · {line.commit[:8] if line.commit else 'not committed'}"
        )
        pane.scroll_home(animate=False)
        text = self._story(author, line.prompt or "") if author else Content.styled(_NOBODY, "$muted")
        self.query_one("#reasons", Static).update(text)
        if author and author not in self._reasons:

            def arrived(reasons: Reasons) -> None:
                self._reasons[author] = reasons
                self._explain()

            in_background(self, lambda: self.library.provenance.reasons(author), arrived, latest="reasons")

    def _story(self, author: Author, opening: str) -> Content:
        session, reasons = author.session, self._reasons.get(author, Reasons(opening, ""))
        client = self.library.clients[session.client].label
        is_subagent = session.relation == "subagent"
        facts = f"{client}{' subagent' * is_subagent} · turn {author.turn} · {to_the_minute(author.time)}"
        parts = [Content.assemble((one_line(session.title, 120), "bold $bright"), (f"\n{facts}", "$muted"))]
        for label, style, text in (
            ("You", "$speaker-user", reasons.asker_prompt),
            ("Task" if is_subagent else "You", "$speaker-user", reasons.prompt),
            ("Agent", "$accent", reasons.reasoning),
        ):
            if text:
                cut = text[:_LONGEST_REASON] + "…" * (len(text) > _LONGEST_REASON)
                parts.append(Content.assemble((f"{label}  ", f"bold {style}"), clean(cut).strip()))
        return Content("\n\n" if self.size.width >= _ROOM_FOR_TWO_COLUMNS else "\n").join(parts)

    @on(BlockView.Clicked, "#lines")
    def _open_on_double_click(self, event: BlockView.Clicked) -> None:
        if event.double:
            self.action_open()

    def action_open(self) -> None:
        if author := self._author:
            self.post_message(OpenTranscript(author.session, author.position))
        elif self._line:
            self.refuse(_NOBODY, "Open")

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
