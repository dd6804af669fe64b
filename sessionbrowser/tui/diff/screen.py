"""What a session changed: each file's net change, or the edits turn by turn."""

from typing import NamedTuple

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.widgets import Static

from sessionbrowser.base.text import plural
from sessionbrowser.model import Session
from sessionbrowser.model.diffs.changes import Origin
from sessionbrowser.model.git.snapshot import ShellChange, name_changes
from sessionbrowser.tui.diff.blocks import Review
from sessionbrowser.tui.diff.changes_screen import ChangesScreen
from sessionbrowser.tui.shell.background import in_background
from sessionbrowser.tui.shell.host import OpenTranscript
from sessionbrowser.tui.shell.screen import LibraryScreen
from sessionbrowser.tui.widgets.block_view import BlockView, Place
from sessionbrowser.tui.widgets.git_line import GitLine


def open_diff(screen: LibraryScreen) -> None:
    if isinstance(screen, DiffScreen):
        screen.refuse("This is the session's diff already.", "Diff")
    else:
        screen.app.push_screen(DiffScreen(screen.session, position=screen.current_position))


class Spot(NamedTuple):
    """Where to put the cursor in another view of the same edits."""

    position: int | None = None
    subagent: str | None = None  # Its key.
    path: str | None = None


class Loaded(NamedTuple):
    review: Review
    block: int
    unchanged: int  # Files that were edited and then put back.


class DiffScreen(ChangesScreen):
    """With the `position` of an edit it opens turn by turn, at that edit."""

    BINDINGS = [
        Binding("enter", "open", "Open", tooltip="Open the turn that made this hunk", id="diff.open"),
        Binding("u", "by_turn", "Net/turns", tooltip="Show the edits turn by turn, or the net change",
                id="diff.by_turn"),
        Binding("a", "subagents", "Subagents", tooltip="Add or leave out the subagents' edits",
                id="diff.subagents"),
    ]  # fmt: skip
    DEFAULT_CSS = "DiffScreen #unrecorded { display: none; max-height: 2; padding: 0 1; color: $warning; }"

    def __init__(self, session: Session, *, position: int | None = None) -> None:
        super().__init__(session.title)
        self._session, self._opening_position = session, position
        self._by_turn = self._subagents = False
        self._subagents_edited = False

    @property
    def current_session(self) -> Session:
        return self._session

    @property
    def current_turn(self) -> int | None:
        return origin.turn if (origin := self._origin) else None

    @property
    def current_file(self) -> str | None:
        return self.review.file_at(self.hunks.cursor).path if self.review.entries else None

    @property
    def _origin(self) -> Origin | None:
        """The last edit that went into the hunk under the cursor."""
        origins = self.review.origins(self.hunks.cursor) if self.review.entries else ()
        return origins[-1] if origins else None

    def compose_remarks(self) -> ComposeResult:
        yield GitLine()
        yield Static(id="unrecorded")

    def on_mount(self) -> None:
        self.show_notice("Reading the edits…")
        self.app.history_changed.subscribe(self, self._follow_session)
        in_background(self, self._look_ahead, self._start, failed=self._fail)

    def _look_ahead(self) -> tuple[bool, bool]:
        position = self._opening_position
        at_edit = position is not None and position in self.library.transcript(self._session).edited_paths()
        return at_edit, self.library.diffs.subagents_edited(self._session)

    def _start(self, found: tuple[bool, bool]) -> None:
        self._by_turn, self._subagents_edited = found
        self.refresh_bindings()
        self._load(Spot(self._opening_position))
        self._remark()

    def _remark(self) -> None:
        def show(changes: list[ShellChange]) -> None:
            line = self.query_one("#unrecorded", Static)
            line.display = bool(changes)
            line.update(Content(f"Not shown, and cannot be rebuilt: {name_changes(changes)}"))

        session, provenance = self._session, self.library.provenance
        self.query_one(GitLine).follow(session)
        in_background(self, lambda: provenance.unrecorded_changes(session), show, failed=lambda _: None)

    def _follow_session(self, _: None) -> None:
        def arrived(session: Session) -> None:
            known, self._session = self._session, session
            if (session.tool_calls, session.messages) != (known.tool_calls, known.messages):
                self._load(None)
                self._remark()

        # A session that is gone stays on screen as it was.
        in_background(self, lambda: self.library.session(self._session.key), arrived, failed=lambda _: None)

    def _spot(self) -> Spot:
        path, origin = self.current_file, self._origin
        return Spot(*_edit(origin), path) if origin else Spot(path=path)

    def _load(self, spot: Spot | None) -> None:
        """Without a `spot` it is the same view again, which must not move."""
        session, by_turn, subagents = self._session, self._by_turn, self._subagents

        def work() -> Loaded:
            diff = (self.library.edits if by_turn else self.library.diff)(session, subagents=subagents)
            turns = self.library.transcript(session).turns if by_turn else None
            review = Review(diff.files, None if turns is None else {t.number: t.opening for t in turns})
            return Loaded(review, _find(review, spot or Spot()), len(diff.unchanged))

        in_background(
            self, work, lambda loaded: self._show(loaded, spot is None), failed=self._fail, latest="diff"
        )

    def _show(self, loaded: Loaded, stay: bool) -> None:
        review, block, unchanged = loaded
        label = "net change" if review.prompts is None else "turn by turn"
        label += " with subagents" if self._subagents else ""
        if not review.files:
            self._show_empty(unchanged)
        elif stay and self.review.entries and (review.prompts is None) == (self.review.prompts is None):
            top, line, cursor = self.hunks.place
            block = _same_block(self.review, review, cursor)
            self.show_review(review, label, block)
            self.hunks.show(self.hunks.blocks, Place(top + block - cursor, line, block))
        else:
            self.show_review(review, label, block)

    def _show_empty(self, unchanged: int) -> None:
        if self._subagents_edited and not self._subagents:
            self.show_notice(
                "Only its subagents changed files.",
                f"Press {self.key_of('subagents')} to see their edits.",
            )
        elif unchanged:
            self.show_notice(
                "No net change.",
                f"It edited {plural(unchanged, 'file')} and left nothing different.\n"
                f"Press {self.key_of('by_turn')} to see the edits turn by turn.",
            )
        else:
            self.show_notice(
                "This session changed no files.",
                "Failed, refused and rewound edits are left out,\n"
                "and clients do not record what shell commands change.",
            )

    def _fail(self, cause: str) -> None:
        self.show_notice("Cannot show the diff.", cause)

    def footer_label(self, action: str, label: str) -> str:
        return "" if action == "shared('diff')" else label

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return self._subagents_edited if action == "subagents" else super().check_action(action, parameters)

    def action_by_turn(self) -> None:
        self._by_turn = not self._by_turn
        self._change_view()

    def action_subagents(self) -> None:
        self._subagents = not self._subagents
        self._change_view()

    def _change_view(self) -> None:
        self.show_loading()
        self._load(self._spot())

    @on(BlockView.DoubleClicked, "#hunks")
    def action_open(self) -> None:
        if self.file_list.has_focus:
            self.hunks.focus()
        elif origin := self._origin:
            self.post_message(OpenTranscript(origin.subagent or self._session, origin.position))
        elif self.review.entries:
            self.refuse("No turn made this change. It happened outside the session's edits.", "Open turn")


def _edit(origin: Origin) -> tuple[int, str | None]:
    return origin.position, origin.subagent.key if origin.subagent else None


def _find(review: Review, spot: Spot) -> int:
    """The first hunk that the edit went into, else the first of its file."""

    def fit(block: int) -> tuple[bool, bool]:
        made_it = any(_edit(origin) == (spot.position, spot.subagent) for origin in review.origins(block))
        return review.file_at(block).path == spot.path, made_it

    return max(range(len(review.entries)), key=fit, default=0)


def _same_block(old: Review, new: Review, block: int) -> int:
    """Where a hunk is after the session went on."""
    if old.prompts is not None:
        return min(block, len(new.entries) - 1)
    file = old.entries[block].file
    first = _find(new, Spot(path=old.files[file].path))
    return min(first + block - old.first_blocks[file], len(new.entries) - 1)
