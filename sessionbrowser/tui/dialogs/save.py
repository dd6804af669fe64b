"""The dialog that writes a document to a file or the clipboard, in a chosen format."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.widgets import Input, Static

from sessionbrowser.base.text import one_line
from sessionbrowser.model.export import FORMATS, SUFFIXES, Export, FileInTheWayError, format_of
from sessionbrowser.tui.shell import clipboard
from sessionbrowser.tui.shell.background import in_background, tell
from sessionbrowser.tui.widgets.choosers import OneOf
from sessionbrowser.tui.widgets.dialog import Choice, Step, offer
from sessionbrowser.tui.widgets.form import FormDialog, field


class SaveDialog(FormDialog):
    BINDINGS = [
        Binding("enter", "save", "Save", tooltip="Write the file", id="export.save", priority=True),
        Binding(
            "ctrl+y", "copy", "Copy", tooltip="Copy it to the clipboard", id="export.copy", priority=True
        ),
    ]
    DEFAULT_CSS = """
    SaveDialog .muted { width: 1fr; }
    SaveDialog #status { margin-top: 1; }
    """

    def __init__(self, title: str) -> None:
        super().__init__(title)
        self._working = False

    def compose_destination(self, name: str) -> ComposeResult:
        environment = self.library.environment
        yield field("Format", OneOf(("Markdown", "JSON", "HTML"), 0, "format"))
        path = one_line(environment.tilde(environment.cwd / name))
        yield field("File", Input(path, id="path", select_on_focus=False))

    def prepare(self, format: str) -> Callable[[], Export]:
        """Reads the form now, for a thread to use later."""
        raise NotImplementedError

    def on_chooser_changed(self) -> None:
        box, wanted = self.query_one("#path", Input), FORMATS[self.query_one(OneOf).index]
        if format_of(box.value) not in (None, wanted):
            box.value = os.path.splitext(box.value)[0] + SUFFIXES[wanted]
            box.cursor_position = len(box.value)

    def on_input_changed(self, event: Input.Changed) -> None:
        if not self._working:
            self._say("")
        if event.input.id == "path" and (named := format_of(event.value)):
            self.query_one(OneOf).choose(FORMATS.index(named))

    def action_save(self, force: bool = False) -> None:
        prepare, path, app = self._export(), self.query_one("#path", Input).value.strip(), self.app

        def cancelled() -> bool:
            return app.stopping.is_set() or not self.is_attached

        def save() -> tuple[Export, Path] | FileInTheWayError:
            document = prepare()
            try:
                return document, app.library.save_export(document, path, force=force, cancelled=cancelled)
            except FileInTheWayError as error:
                return error

        if self._begin():
            in_background(self, save, self._saved, failed=self._failed)

    def _saved(self, outcome: tuple[Export, Path] | FileInTheWayError) -> None:
        if isinstance(outcome, FileInTheWayError):
            self._failed("")
            steps: list[Choice[Step]] = [
                Choice(None, "Keep it", "Go back and choose another name"),
                Choice(partial(self.action_save, force=True), "Replace it"),
            ]
            offer(self, "Replace the file?", str(outcome), steps)
            return
        document, path = outcome
        lines = [self.library.environment.tilde(path), document.redaction_note]
        lines += ["That folder is the demo's, and goes when you quit."] * self._is_fleeting(path)
        tell(self.app, "\n".join(lines), title="Exported")
        self.action_cancel()

    def _is_fleeting(self, path: Path) -> bool:
        return self.library.workspace.is_demo and path.is_relative_to(self.library.environment.home)

    def action_copy(self) -> None:
        prepare = self._export()

        def read() -> tuple[Export, str]:
            document = prepare()
            return document, document.clipboard_text()

        def copy(outcome: tuple[Export, str]) -> None:
            document, text = outcome
            clipboard.copy(self.app, text, f"the export. {document.redaction_note}")
            self.action_cancel()

        if self._begin():
            in_background(self, read, copy, failed=self._failed)

    def _export(self) -> Callable[[], Export]:
        return self.prepare(FORMATS[self.query_one(OneOf).index])

    def _begin(self) -> bool:
        was_idle, self._working = not self._working, True
        self._say("Exporting…", "$muted")
        return was_idle

    def _failed(self, message: str) -> None:
        self._working = False
        self._say(message)

    def _say(self, message: str, style: str = "$error") -> None:
        self.query_one("#status", Static).update(Content.styled(message, style))
