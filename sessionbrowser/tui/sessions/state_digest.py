"""A few lines of working state at the foot of the preview."""

from __future__ import annotations

from textual.content import Content
from textual.widgets import Static

from sessionbrowser.library import Library
from sessionbrowser.model import Session
from sessionbrowser.model.state.working_state import WorkingState
from sessionbrowser.tui.shell.background import in_background

_LABEL_COLORS = {"Open errors": "$error", "Pending": "$warning"}
_LABEL_WIDTH = 13
_MOST_LINES = 2  # Of each section.


def digest(state: WorkingState) -> list[tuple[str, str]]:
    """Labels and lines. None for a session of which the preview's excerpt says it all."""
    rows = []
    episodes = [episode.title for episode in state.episodes] if len(state.episodes) > 1 else []
    for name, items in [("Episodes", ()), *state.sections()]:
        texts = episodes if name == "Episodes" else [item.text for item in items]
        if name == "Files":
            texts = [", ".join(text.rpartition("/")[2] for text in texts[:20])]
        shown = texts[:_MOST_LINES] if name == "Pending" else texts[-_MOST_LINES:]
        label = name if len(shown) == len(texts) else f"{name} ({len(texts)})"
        rows += [("" if index else label, text) for index, text in enumerate(shown)]
    goal = state.goal
    if goal and (goal.source != "transcript" or (rows and goal.turn > 1)):  # The first prompt is right above.
        return [("Goal", goal.text), *rows]
    return rows


class StateDigest(Static):
    """It is read after the preview's text and stands below it, so that nothing waits or moves."""

    DEFAULT_CSS = """
    StateDigest {
        display: none;
        dock: bottom;
        max-height: 45%;
        margin-right: 1;
        border-top: solid $border;
        border-title-color: $muted;
        text-wrap: nowrap;
        text-overflow: ellipsis;
    }
    """

    def __init__(self, library: Library) -> None:
        super().__init__()
        self.border_title = Content(" Working state ")
        self._library = library
        self._session: Session | None = None

    def show(self, session: Session | None) -> None:
        if session is None or self._session is None or session.key != self._session.key:
            self.display = False
        self._session = session

        def passed() -> bool:
            return self._session is not session or not self.is_attached

        def present(state: WorkingState) -> None:
            if not passed():
                self._present(digest(state))

        if session is not None:
            in_background(
                self,
                lambda: self._library.state(session, cancelled=passed),
                present,
                failed=lambda why: self._present([] if passed() else [("No state", why)]),
                latest="state",
            )

    def on_unmount(self) -> None:
        self._session = None

    def _present(self, rows: list[tuple[str, str]]) -> None:
        width = max([_LABEL_WIDTH, *(len(label) + 2 for label, _ in rows)])
        lines = (
            Content.assemble(
                (label.ljust(width), _LABEL_COLORS.get(label.partition(" (")[0], "$muted")), text
            )
            for label, text in rows
        )
        self.update(Content("\n").join(lines))
        self.display = bool(rows)
