"""What came of a session, in a few labelled lines between its start and its end in the preview."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import groupby

from textual.content import Content
from textual.widgets import Static

from sessionbrowser.base.text import one_line, plural, short_duration
from sessionbrowser.library import Library
from sessionbrowser.model import Transcript
from sessionbrowser.model.state.working_state import WorkingState
from sessionbrowser.tui.shell.background import in_background

Line = tuple[str, str]  # A label and its text.

_LABEL_COLORS = {"Open errors": "$error", "Pending": "$warning"}
_FIRST = ("Outcomes", "Changed", "Open errors", "Pending")  # Where there is room for only a few lines.
_MOST_LINES = 2  # Of each section of the working state.
_MOST_FILES = 20


def effort(transcript: Transcript) -> str:
    """How much was done, in one line."""
    session = transcript.session
    parts = [plural(session.turns, "turn"), short_duration(session.duration)]
    if session.tool_calls:
        failed = sum(call.failed for call in transcript.calls().values())
        parts.append(plural(session.tool_calls, "call") + f", {failed:,} failed" * bool(failed))
    return " · ".join(parts)


def known_lines(transcript: Transcript) -> Iterator[Line]:
    """What the index knows, and so shows at once."""
    session = transcript.session
    if files := session.files_changed:
        names = ", ".join(path.rpartition("/")[2] for path in files[:_MOST_FILES])
        yield "Changed", names if len(files) == 1 else f"{len(files):,} files: {names}"


def derived_lines(library: Library, transcript: Transcript, passed: Callable[[], bool]) -> list[Line]:
    """What has to be worked out from the text, off the UI thread."""
    return list(_state_lines(library.state(transcript.session, cancelled=passed)))


def _state_lines(state: WorkingState) -> Iterator[Line]:
    sections = {name: [item.text for item in items] for name, items in state.sections() if name != "Files"}
    if len(state.episodes) > 1:
        sections["Episodes"] = [episode.title for episode in state.episodes]
    for name in sections:
        shown = sections[name][:_MOST_LINES] if name == "Pending" else sections[name][-_MOST_LINES:]
        yield from ((name, text) for text in shown)
    if state.goal and state.goal.source != "transcript":  # Else it is one of the prompts.
        yield "Goal", state.goal.text


class Outcome(Static):
    DEFAULT_CSS = "Outcome { max-height: 40%; text-wrap: nowrap; text-overflow: ellipsis; }"

    def __init__(self, library: Library) -> None:
        super().__init__(classes="part")
        self.border_title = Content(" Outcome ")
        self._library = library
        self._transcript: Transcript | None = None

    def show(self, transcript: Transcript | None) -> None:
        before, self._transcript = self._transcript, transcript
        if transcript is None:
            self.display = False
            return
        known = list(known_lines(transcript))
        if before is None or before.session.key != transcript.session.key:  # A live one must not flicker.
            self._present(known)

        def passed() -> bool:
            return self._transcript is not transcript or not self.is_attached

        def add(derived: list[Line]) -> None:
            if not passed():
                self._present(known + derived)

        work = partial(derived_lines, self._library, transcript, passed)
        in_background(self, work, add, failed=lambda why: add([("No state", why)]), latest="outcome")

    def _present(self, lines: list[Line]) -> None:
        lines = sorted(lines, key=lambda line: _FIRST.index(line[0]) if line[0] in _FIRST else len(_FIRST))
        width = max((len(label) for label, _ in lines), default=0) + 2
        rows = (
            Content.assemble(
                (("" if index else label).ljust(width), _LABEL_COLORS.get(label, "$muted")),
                one_line(text, 300),
            )
            for label, alike in groupby(lines, lambda line: line[0])
            for index, (_, text) in enumerate(alike)
        )
        self.update(Content("\n").join(rows))
        self.display = bool(lines)
