"""Taking a message, or a part of it, to the clipboard or the pager."""

from collections.abc import Iterator
from typing import NamedTuple

from sessionbrowser.base.text import clean, one_line, plural
from sessionbrowser.base.viewer import page, pager_command
from sessionbrowser.errors import SessionBrowserError
from sessionbrowser.model import Message
from sessionbrowser.model.describe import command_of
from sessionbrowser.tui.conversation.calls import input_as_text
from sessionbrowser.tui.conversation.markdown import code_blocks
from sessionbrowser.tui.shell.clipboard import copy
from sessionbrowser.tui.shell.screen import LibraryScreen
from sessionbrowser.tui.widgets.dialog import Choice, ChoiceDialog


class Part(NamedTuple):
    name: str  # As in "Copied the command".
    text: str


def whole(message: Message) -> Part:
    """Of a call, its command or input and then its output."""
    tool = message.tool
    text = "\n\n".join(filter(None, (input_as_text(tool), tool.output))) if tool else message.text
    return Part("the message", text)


def _parts(message: Message) -> Iterator[Part]:
    if tool := message.tool:
        yield Part("the command" if command_of(tool.input) else "the input", input_as_text(tool))
        yield Part("the output", tool.output or "")
    else:
        for number, (language, code) in enumerate(code_blocks(message.text), 1):
            yield Part(f"code block {number}" + f" ({one_line(language, 20)})" * bool(language), code)
    yield whole(message)


def copy_part(screen: LibraryScreen, part: Part | None) -> None:
    if part:
        copy(screen, clean(part.text), part.name)


def choose_and_copy(screen: LibraryScreen, message: Message) -> None:
    parts = [part for part in _parts(message) if part.text.strip()] or [whole(message)]
    if len(parts) == 1:
        copy_part(screen, parts[0])
    else:
        dialog = ChoiceDialog("Copy", "", [_choice(part) for part in parts])
        screen.app.push_screen(dialog, lambda part: copy_part(screen, part))


def _choice(part: Part) -> Choice[Part]:
    lines = plural(part.text.strip().count("\n") + 1, "line")
    return Choice(part, f"{part.name.capitalize()} · {lines}", one_line(part.text[:1_000], 62))


def show_in_pager(screen: LibraryScreen, message: Message) -> None:
    variables = screen.library.environment.variables
    try:
        command = pager_command(variables)
    except SessionBrowserError as error:
        screen.refuse(str(error), "Pager")
        return
    with screen.app.suspend():  # An error that left this block would leave the app suspended.
        try:
            page(command, whole(message).text, variables)
        except SessionBrowserError as error:
            screen.refuse(str(error), "Pager")
