"""Two sessions side by side: where they part, what they cost, and how their results differ."""

from functools import partial

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal
from textual.content import Content
from textual.events import Click
from textual.widgets import Static

from sessionbrowser.base.text import one_line, plural
from sessionbrowser.model import Session
from sessionbrowser.model.diffs.changes import FileChange
from sessionbrowser.model.totals.comparison import Comparison, Side
from sessionbrowser.tui.compare.rows import SIDE_COLORS, ComparedFileRows, FigureRows
from sessionbrowser.tui.diff.blocks import Review
from sessionbrowser.tui.diff.changes_screen import ChangesScreen
from sessionbrowser.tui.shell.background import in_background
from sessionbrowser.tui.shell.host import OpenTranscript, theme_colors
from sessionbrowser.tui.shell.screen import LibraryScreen
from sessionbrowser.tui.widgets.block_view import BlockView
from sessionbrowser.tui.widgets.dialog import Choice, Step, offer
from sessionbrowser.tui.widgets.key_bar import KeyBar


def open_compare(screen: LibraryScreen) -> None:
    """Compare the two marked sessions, or the marked one with the current one, or ask for a second."""
    session, marked = screen.session, [screen.partner] if screen.partner else list(screen.marked_sessions)
    if len(marked) == 1 and marked[0].key != session.key:
        marked.append(session)
    if len(marked) > 2:
        screen.refuse(f"{len(marked)} sessions are marked. Mark just two.", "Compare")
    elif len(marked) == 2:
        screen.app.push_screen(CompareScreen(*marked))
    else:
        in_background(
            screen, lambda: screen.library.parent(session), lambda parent: _ask(screen, session, parent)
        )


def _ask(screen: LibraryScreen, session: Session, parent: Session | None) -> None:
    def with_another() -> None:
        screen.app.return_to_list().choose_partner(session)

    if parent is None or session.relation == "subagent":
        with_another()
        return
    with_parent = partial(screen.app.push_screen, CompareScreen(parent, session))
    steps: list[Choice[Step]] = [
        Choice(with_parent, "The session that it came from", parent.title),
        Choice(with_another, "Another session", "Choose it in the list"),
    ]
    offer(screen, "Compare with", "", steps)


class CompareScreen(LibraryScreen):
    """One of the two is chosen, and the shared keys act on it."""

    AUTO_FOCUS = "#files"
    BINDINGS = [
        Binding("enter", "file", "File diff", tooltip="See how the results differ in this file",
                id="compare.file"),
        Binding("left,right", "side", "Choose A/B", tooltip="Choose the session that the other keys act on",
                id="compare.side"),
        Binding("o", "open", "Open", tooltip="Open the chosen session where the two part", id="compare.open"),
    ]  # fmt: skip
    DEFAULT_CSS = """
    CompareScreen {
        & #summary { height: auto; padding: 0 1; color: $muted; }
        & #sides { height: 6; }
        & .side { width: 1fr; height: 6; padding: 0 1; text-wrap: nowrap; text-overflow: ellipsis; }
        & #figures { width: 50%; max-width: 50; }
    }
    """

    def __init__(self, a: Session, b: Session) -> None:
        super().__init__()
        self._sessions = {"A": a, "B": b}
        self._chosen = "B"
        self._comparison: Comparison | None = None
        self._figures = BlockView(show_cursor=False, id="figures", classes="pane")
        self._files = BlockView(id="files", classes="pane")

    @property
    def current_session(self) -> Session:
        return self._sessions[self._chosen]

    def compose(self) -> ComposeResult:
        yield Static("Comparing…", id="summary")
        with Horizontal(id="sides"):
            for name in self._sessions:
                yield Static(self._describe(name), id=name, classes="side pane")
        with Horizontal():
            yield self._figures
            yield self._files
        yield KeyBar()

    def on_mount(self) -> None:
        self._figures.border_title, self._files.border_title = Content("Figures"), Content("Files")
        self._choose(self._chosen)
        in_background(
            self, lambda: self.library.compare(*self._sessions.values()), self._show, failed=self._fail
        )

    def _fail(self, cause: str) -> None:
        self.query_one("#summary", Static).update(Content.styled(f"Cannot compare them. {cause}", "$error"))

    def _show(self, comparison: Comparison) -> None:
        self._comparison = comparison
        summary = Content.assemble((comparison.summary, "bold $bright"), " ", comparison.caveat)
        self.query_one("#summary", Static).update(summary)
        for name, side in (("A", comparison.a), ("B", comparison.b)):
            self.query_one(f"#{name}", Static).update(self._describe(name, side))
        self._figures.show(FigureRows(comparison))
        self._files.show(ComparedFileRows(comparison.files))
        self._files.border_subtitle = Content(plural(len(comparison.files), "file"))

    def _describe(self, name: str, side: Side | None = None) -> Content:
        session = self._sessions[name]
        client = self.library.clients.get(session.client)
        facts = Content.assemble(
            (
                client.short_label if client else session.client,
                f"${theme_colors(self).client(session.client)}",
            ),
            ("  " + one_line(" · ".join([session.id[:13], *session.models])), "$muted"),
        )
        lines = [Content.styled(one_line(session.title), "bold $bright"), facts]
        if side and side.parting:
            lines.append(Content.styled(f"Turn {side.parting.number}", "bold $speaker-user"))
            lines.append(Content(one_line(side.parting.opening)))
        elif side:
            lines.append(Content.styled(f"Ends after turn {session.turns}.", "$muted"))
        return Content("\n").join(lines)

    def _choose(self, chosen: str) -> None:
        self._chosen = chosen
        for name, color in SIDE_COLORS.items():
            pane = self.query_one(f"#{name}")
            pane.set_class(name == chosen, "-active")
            pane.border_title = Content.assemble(
                (name, f"bold ${color}"), " ◂ chosen" if name == chosen else ""
            )

    def action_side(self) -> None:
        self._choose("A" if self._chosen == "B" else "B")

    @on(Click, ".side")
    def _choose_clicked(self, event: Click) -> None:
        if event.widget and event.widget.id:
            self._choose(event.widget.id)

    def action_open(self) -> None:
        comparison = self._comparison
        parting = comparison and (comparison.a if self._chosen == "A" else comparison.b).parting
        self.post_message(OpenTranscript(self.session, parting.start if parting else None))

    @on(BlockView.DoubleClicked, "#files")
    def action_file(self) -> None:
        if not (self._comparison and self._comparison.files):
            return
        files = self._comparison.files
        file = files[self._files.cursor]
        if file.difference:
            title, shown = "From A's result (-) to B's (+)", file.difference
            others = [each.difference for each in files]
        elif change := file.a or file.b:
            titles = {
                "only_a": "Changed only by A",
                "only_b": "Changed only by B",
                "same": "Changed alike by both",
            }
            title, shown = titles.get(file.outcome, "Changed by A"), change
            others = [each.a or each.b for each in files if each.outcome == file.outcome]
        else:
            self.refuse("The file was edited, and then put back as it was.", "No net change")
            return
        changes = list({id(each): each for each in others if each}.values())  # A rename is under two paths.
        self.app.push_screen(ResultsScreen(title, changes, shown, self.session))


class ResultsScreen(ChangesScreen):
    """Some files of a comparison, as a diff."""

    def __init__(self, title: str, files: list[FileChange], first: FileChange, session: Session) -> None:
        super().__init__(title)
        self._changes, self._first, self._session = files, files.index(first), session

    @property
    def current_session(self) -> Session:
        return self._session

    def on_mount(self) -> None:
        self.show_notice("Reading the edits…")
        in_background(
            self,
            lambda: Review(self._changes),
            lambda review: self.show_review(review, "", review.first_blocks[self._first]),
        )
