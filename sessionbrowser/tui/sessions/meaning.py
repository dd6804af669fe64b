"""The dialog that turns search by meaning on, or off."""

from sessionbrowser.base.text import short_size
from sessionbrowser.tui.shell.background import in_background, tell
from sessionbrowser.tui.shell.screen import LibraryScreen
from sessionbrowser.tui.widgets.dialog import Choice, ChoiceDialog

TITLE = "Search by meaning"
_PURPOSE = "It finds a session by what you remember of it, even in other words."


def ask_about_meaning(screen: LibraryScreen) -> None:
    app, meaning = screen.app, screen.library.meaning

    def turn_off(chosen: bool | None) -> None:
        if chosen:
            in_background(app, meaning.turn_off, lambda _: app.reload(), title=TITLE)

    def turn_on(chosen: bool | None) -> None:
        if chosen:
            app.indexer.turn_meaning_on()

    if reason := meaning.why_not_on():
        tell(screen, reason, title=TITLE, problem=True)
    elif meaning.is_on:
        choices = [
            Choice(False, "Leave it on"),
            Choice(True, "Turn it off", "Deletes the model and its vectors"),
        ]
        app.push_screen(ChoiceDialog(TITLE, f"It is on. {_PURPOSE}", choices), turn_off)
    else:
        size, name = short_size(meaning.model.download_bytes), meaning.model.name
        choices = [
            Choice(True, f"Fetch the model ({size})", f"{name}, from Hugging Face"),
            Choice(False, "Not now"),
        ]
        message = f"{_PURPOSE} A small model is fetched once. It runs on this machine, and no text leaves."
        app.push_screen(ChoiceDialog(TITLE, message, choices), turn_on)
