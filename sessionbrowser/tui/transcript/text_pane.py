"""The frame around a transcript: its title, where the reader is, and what went wrong."""

from collections.abc import Sequence

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content
from textual.widgets import Static

from sessionbrowser.base.text import one_line
from sessionbrowser.model import Todo
from sessionbrowser.tui.conversation.layout import EVERYTHING
from sessionbrowser.tui.conversation.matches import Matches
from sessionbrowser.tui.conversation.view import TranscriptView
from sessionbrowser.tui.transcript.side_panel import todo_progress
from sessionbrowser.tui.widgets.frame import Pane


class TextPane(Vertical, Pane):
    DEFAULT_CSS = """
    TextPane {
        width: 1fr;
        & > #notice { display: none; padding: 0 2 1 2; color: $warning; }
        & > #todo-line {
            display: none; height: 1; padding: 0 2; color: $muted; background: $surface;
            text-wrap: nowrap; text-overflow: ellipsis;
        }
    }
    """

    def __init__(self, view: TranscriptView) -> None:
        super().__init__(classes="pane")
        self._view, self._notice, self._todo_line = view, Static(id="notice"), Static(id="todo-line")
        self._status = ""

    def compose(self) -> ComposeResult:
        yield self._notice
        yield self._view
        yield self._todo_line

    def say(self, notice: str) -> None:
        self._notice.display = bool(notice)
        self._notice.update(Content(notice))

    def show_todos(self, todos: Sequence[Todo]) -> None:
        """On one line, for when there is no room for the side panel."""
        self._todo_line.display = bool(todos)
        waiting = [todo for status in ("in_progress", "pending") for todo in todos if todo.status == status]
        upcoming = f" · {one_line(waiting[0].text, 200)}" if waiting else ""
        self._todo_line.update(Content.assemble(("Todos ", "bold $bright"), todo_progress(todos), upcoming))

    def show_status(self, matches: Matches, running: bool) -> None:
        view = self._view
        parts = [
            f"{view.shown.lower()} only" if view.shown != EVERYTHING else "",
            str(matches),
            f"turn {view.turn:,} of {len(view.messages.transcript.turns):,}" if view.turn else "",
            ("following" if view.following else "running") if running else "",
        ]
        if (status := " · ".join(filter(None, parts))) != self._status:
            self._status, self.border_subtitle = status, Content(status)
