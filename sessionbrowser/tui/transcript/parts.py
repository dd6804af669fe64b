"""Taking a message, or a part of it, to the clipboard, the pager or the system's viewer."""

import os
import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from sessionbrowser.base.atomic import write_atomically
from sessionbrowser.base.text import clean, one_line, plural
from sessionbrowser.base.viewer import page, pager_command, view
from sessionbrowser.errors import SessionBrowserError
from sessionbrowser.model import Message, Transcript
from sessionbrowser.model.message import Image
from sessionbrowser.model.tools.summary import command_of
from sessionbrowser.tui.conversation.calls import input_as_text
from sessionbrowser.tui.conversation.markdown import code_blocks
from sessionbrowser.tui.shell.background import in_background, tell
from sessionbrowser.tui.shell.clipboard import copy
from sessionbrowser.tui.shell.host import Host
from sessionbrowser.tui.shell.screen import LibraryScreen
from sessionbrowser.tui.widgets.dialog import Choice, Step, offer, pick

_IMAGE = "[image"
_CAPTION = 1_000  # Characters. Beside a longer text, the image may not be what is wanted.
_IMAGE_SECONDS = 600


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


def copy_part(screen: LibraryScreen, part: Part) -> None:
    copy(screen, clean(part.text), part.name)


def choose_and_copy(screen: LibraryScreen, message: Message) -> None:
    parts = [part for part in _parts(message) if part.text.strip()] or [whole(message)]
    pick(screen, "Copy", [_choice(part) for part in parts], partial(copy_part, screen))


def _choice(part: Part) -> Choice[Part]:
    lines = plural(part.text.strip().count("\n") + 1, "line")
    return Choice(part, f"{part.name.capitalize()} · {lines}", one_line(part.text[:1_000], 62))


def view_message(screen: LibraryScreen, transcript: Transcript, position: int, message: Message) -> None:
    """Its image if it has one, and otherwise its text."""
    text = (message.tool.output or "") if message.tool else message.text

    def choose(images: list[Image]) -> None:
        if len(images) == 1 and len(text) <= _CAPTION:
            _show_image(screen.app, images[0])
        elif images:
            steps: list[Choice[Step]] = [
                Choice(
                    partial(_show_image, screen.app, image), f"Image {n} · {len(image.data) / 1000:,.0f} kB"
                )
                for n, image in enumerate(images, 1)
            ]
            offer(screen, "View", "", [*steps, Choice(partial(_show_in_pager, screen, message), "The text")])
        elif _IMAGE in text and len(text) <= _CAPTION:
            screen.refuse("The image cannot be found in the session's own file.", "View")
        else:
            _show_in_pager(screen, message)

    if _IMAGE in text:
        in_background(screen, partial(transcript.images, position), choose, title="View", latest="view")
    else:
        _show_in_pager(screen, message)


def _show_image(app: Host, image: Image) -> None:
    """From a private folder, which goes after a while or when the browser closes."""

    def show() -> None:
        folder = app.temporaries.enter_context(
            TemporaryDirectory(prefix="sessionbrowser-", ignore_cleanup_errors=True)
        )
        path = Path(folder) / f"image{image.suffix}"
        write_atomically(path, image.data)
        app.call_later(app.set_timer, _IMAGE_SECONDS, partial(shutil.rmtree, folder, ignore_errors=True))
        view(path, os.environ)

    in_background(app, show, lambda _: tell(app, "Opened the image."), title="Can't show the image")


def _show_in_pager(screen: LibraryScreen, message: Message) -> None:
    try:
        command = pager_command(os.environ)
    except SessionBrowserError as error:
        screen.refuse(str(error), "Pager")
        return
    with screen.app.suspend():  # An error that left this block would leave the app suspended.
        try:
            page(command, whole(message).text, os.environ)
        except SessionBrowserError as error:
            screen.refuse(str(error), "Pager")
