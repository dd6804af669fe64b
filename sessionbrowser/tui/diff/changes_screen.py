"""A file list beside a diff: what a session's diff and a comparison's have in common."""

import time
from collections.abc import Iterator
from itertools import islice

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal
from textual.content import Content
from textual.widgets import Static

from sessionbrowser.base.text import one_line, plural
from sessionbrowser.model.diffs.display import visible
from sessionbrowser.tui.diff.blocks import DiffBlocks, Review
from sessionbrowser.tui.diff.file_list import FileRows
from sessionbrowser.tui.shell.screen import LibraryScreen
from sessionbrowser.tui.widgets.block_view import BlockView, Place
from sessionbrowser.tui.widgets.frame import Covered
from sessionbrowser.tui.widgets.key_bar import KeyBar
from sessionbrowser.tui.widgets.notice import Notice

_ROOM_FOR_THREE_COLUMNS = 140
_LEXING_INTERVAL = 0.01
_LEXING_STEPS = 1_000  # Some 30,000 lines. The rest of a taller hunk is coloured as it is shown.
_AT_REST = 0.15  # Seconds since the last move.


class ChangesScreen(LibraryScreen):
    AUTO_FOCUS = "#hunks"
    BLANK = True  # Its widgets cover it, so it need not be drawn line by line.
    BINDINGS = [
        Binding("n", "hunk(1)", "Hunk", tooltip="Go to the next hunk", id="diff.next_hunk"),
        Binding("N", "hunk(-1)", "Previous hunk", tooltip="Go to the previous hunk",
                id="diff.previous_hunk", show=False),
        Binding("right_square_bracket,right", "file(1)", "File", tooltip="Go to the next file",
                id="diff.next_file"),
        Binding("left_square_bracket,left", "file(-1)", "Previous file", tooltip="Go to the previous file",
                id="diff.previous_file", show=False),
        Binding("v", "layout", "Layout", tooltip="Switch between unified and side by side",
                id="diff.layout"),
        Binding("z", "file_list", "File list", tooltip="Hide or show the file list", id="diff.file_list",
                show=False),
    ]  # fmt: skip
    DEFAULT_CSS = """
    ChangesScreen {
        & #heading { height: 1; padding: 0 1; }
        & #title { width: 1fr; text-wrap: nowrap; text-overflow: ellipsis; }
        & #totals { width: auto; padding-left: 2; }
        & #files { width: 30; max-width: 30%; }
    }
    """

    def __init__(self, title: str) -> None:
        super().__init__()
        self.review = Review([])
        self._title = title
        self._split = False
        self._wants_list: bool | None = None  # None: whenever there is room.
        self._moved_at = 0.0
        self._lexed: tuple[Review, int] | None = None
        self._lexing: Iterator[None] = iter(())
        self.file_list = BlockView(id="files", classes="pane")
        self.hunks = BlockView(id="hunks", classes="pane")
        self.hunks.selectable = True

    def compose(self) -> ComposeResult:
        with Horizontal(id="heading"):
            yield Static(Content.styled(one_line(self._title), "bold $bright"), id="title")
            yield Static(id="totals")
        yield from self.compose_remarks()
        with Covered(id="panes"):
            yield self.file_list
            yield self.hunks
        yield Notice()
        yield KeyBar()

    def compose_remarks(self) -> ComposeResult:
        """Lines below the heading."""
        yield from ()

    def on_mount(self) -> None:
        self._lexing_timer = self.set_interval(_LEXING_INTERVAL, self._lex_more, pause=True)

    def show_notice(self, headline: str, detail: str = "") -> None:
        """In place of the panes."""
        self.review = Review([])
        self.query_one("#panes").display = False
        self.query_one("#totals", Static).update("")
        self.query_one(Notice).say(headline, detail)
        self.refresh_bindings()

    def show_loading(self) -> None:
        """What is on screen stays until the next `show_review`."""
        self.query_one("#totals", Static).update(Content.styled("reading the edits…", "$muted"))

    def show_review(self, review: Review, label: str, block: int = 0) -> None:
        self.review = review
        self.query_one("#panes").display, self.query_one(Notice).display = True, False
        self.query_one("#totals", Static).update(_totals(review, label))
        rows = FileRows(review)
        self.file_list.styles.width = min(max(rows.widest + 6, 26 if review.prompts is None else 36), 50)
        self.file_list.border_title = Content("Files" if review.prompts is None else "Edits")
        self.file_list.show(rows, Place(cursor=review.entries[block].file))
        self.file_list.jump(review.entries[block].file)
        self.hunks.show(DiffBlocks(review, self._split), Place(block, self._first_row(block), block))
        if self.focused is None:
            self.hunks.focus()
        self.refresh_bindings()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return bool(self.review.entries) or action not in ("hunk", "file", "layout", "file_list", "open")

    @on(BlockView.Moved, "#hunks")
    def _follow_hunks(self) -> None:
        if not self.review.entries:
            return
        block, self._moved_at = self.hunks.cursor, time.monotonic()
        self._lex_ahead(block)
        number = self.review.entries[block].file
        file, hunk = self.review.files[number], block - self.review.first_blocks[number] + 1
        if self.file_list.cursor != number and not self.file_list.has_focus:
            self.file_list.jump(number)
        turn = "" if self.review.prompts is None else f"Turn {file.turns[0]} · "
        # Setting a border's text repaints the whole pane, even if the text is the same.
        for view, edge, text in (
            (self.hunks, "border_title", turn + visible(file.path)),
            (self.hunks, "border_subtitle", f"hunk {hunk:,} of {len(file.hunks):,}" if file.hunks else ""),
            (self.file_list, "border_subtitle", f"{number + 1:,} of {len(self.review.files):,}"),
        ):
            if getattr(view, edge) != Content(text).markup:
                setattr(view, edge, Content(text))

    def _lex_ahead(self, block: int) -> None:
        """Lexing a page takes most of a frame, so the rest of this hunk is done while the person reads."""
        if self._lexed != (self.review, block):
            self._lexed = (self.review, block)
            self._lexing = islice(self.review.lex_ahead(block), _LEXING_STEPS)
            self._lexing_timer.resume()

    def _lex_more(self) -> None:
        if time.monotonic() - self._moved_at > _AT_REST:
            for _ in self._lexing:
                return
            self._lexing_timer.pause()

    @on(BlockView.Moved, "#files")
    def _follow_files(self) -> None:
        entries, chosen = self.review.entries, self.file_list.cursor
        if entries and self.file_list.has_focus and entries[self.hunks.cursor].file != chosen:
            self._go_to(self.review.first_blocks[chosen])

    def on_resize(self) -> None:
        self._fit_list()

    def _fit_list(self) -> None:
        room = not self._split or self.size.width >= _ROOM_FOR_THREE_COLUMNS
        self.file_list.display = room if self._wants_list is None else self._wants_list
        if not self.file_list.display and self.review.entries:
            self.hunks.focus()

    def action_hunk(self, direction: int) -> None:
        if 0 <= (block := self.hunks.cursor + direction) < len(self.review.entries):
            self._go_to(block)

    def action_file(self, direction: int) -> None:
        if self.review.entries:
            file = self.review.entries[self.hunks.cursor].file + direction
            if file < len(self.review.files):
                self._go_to(self.review.first_blocks[max(file, 0)])

    def _go_to(self, block: int) -> None:
        self.file_list.jump(self.review.entries[block].file)
        self.hunks.jump(block, self._first_row(block), top=True)

    def _first_row(self, block: int) -> int:
        """Past the empty one between two files."""
        return int(block > 0 and self.review.first_blocks[self.review.entries[block].file] == block)

    def action_layout(self) -> None:
        self._split = not self._split
        self._fit_list()
        if self.review.entries:
            top, line, cursor = self.hunks.place
            place = Place(cursor, line if top == cursor else 0, cursor)
            self.hunks.show(DiffBlocks(self.review, self._split), place)

    def action_file_list(self) -> None:
        self._wants_list = not self.file_list.display
        self._fit_list()


def _totals(review: Review, label: str) -> Content:
    added, removed = sum(file.added for file in review.files), sum(file.removed for file in review.files)
    files = plural(len({file.path for file in review.files}), "file")
    partial = any(file.partial for file in review.files)
    return Content.assemble(
        (label, "$accent"),
        (f"  {files}  ", "$muted"),
        (f"+{added:,} ", "$diff-added"),
        (f"-{removed:,}", "$diff-removed"),
        ("  partial" if partial else "", "$warning"),
    )
