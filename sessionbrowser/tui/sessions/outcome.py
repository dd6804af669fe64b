"""What came of a session, in a few labelled lines between its start and its end in the preview."""

from collections.abc import Callable, Iterator
from functools import partial

from textual.content import Content
from textual.widgets import Static

from sessionbrowser.base.text import one_line, plural, short_duration
from sessionbrowser.library import Library
from sessionbrowser.model import Kind, Transcript
from sessionbrowser.model.message import count_todos
from sessionbrowser.model.state.working_state import WorkingState
from sessionbrowser.model.stats import duration
from sessionbrowser.tui.shell.background import in_background

Line = tuple[str, str]  # A label and its text.

_LABEL_COLORS = {"Open errors": "$error", "Pending": "$warning"}
_MOST_LINES = 2  # Of each section of the working state.
_MOST_FILES = 20


def known_lines(transcript: Transcript) -> Iterator[Line]:
    """What the index knows, and so shows at once."""
    session = transcript.session
    work = [short_duration(duration(session))]
    if session.tool_calls:
        calls = (transcript.peek(position).tool for position in transcript.positions((Kind.TOOL,)))
        failed = sum(call.failed for call in calls if call)
        work.append(plural(session.tool_calls, "tool call") + f", {failed:,} failed" * bool(failed))
    yield "Work", " · ".join(work)
    if files := session.files_changed:
        names = ", ".join(path.rpartition("/")[2] for path in files[:_MOST_FILES])
        yield "Changed", names if len(files) == 1 else f"{len(files):,} files: {names}"
    if transcript.todos:
        yield "Todos", "{} of {} done".format(*count_todos(transcript.todos))


def derived_lines(library: Library, transcript: Transcript, passed: Callable[[], bool]) -> list[Line]:
    """What has to be worked out from the text, off the UI thread. The most telling comes first."""
    return list(_state_lines(library.state(transcript.session, cancelled=passed)))


def _state_lines(state: WorkingState) -> Iterator[Line]:
    sections = {name: [item.text for item in items] for name, items in state.sections() if name != "Files"}
    if len(state.episodes) > 1:
        sections["Episodes"] = [episode.title for episode in state.episodes]
    for name in sorted(sections, key=lambda name: name not in _LABEL_COLORS):
        shown = sections[name][:_MOST_LINES] if name == "Pending" else sections[name][-_MOST_LINES:]
        yield from (("" if index else name, text) for index, text in enumerate(shown))
    if state.goal and state.goal.source != "transcript":  # Else it is one of the prompts.
        yield "Goal", state.goal.text


class Outcome(Static):
    DEFAULT_CSS = "Outcome { max-height: 35%; text-wrap: nowrap; text-overflow: ellipsis; }"

    def __init__(self, library: Library) -> None:
        super().__init__(classes="part")
        self.border_title = Content(" Outcome ")
        self._library = library
        self._transcript: Transcript | None = None

    def show(self, transcript: Transcript | None) -> None:
        before, self._transcript = self._transcript, transcript
        self.display = transcript is not None
        if transcript is None:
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
        width = max(len(label) for label, _ in lines) + 2
        self.update(
            Content("\n").join(
                Content.assemble(
                    (label.ljust(width), _LABEL_COLORS.get(label, "$muted")), one_line(text, 300)
                )
                for label, text in lines
            )
        )
