"""Taking text out of a transcript or a diff."""

import base64
import json
from pathlib import Path

import pytest
from rich.cells import cell_len
from textual import events

from tests.support.platforms import needs_posix
from tests.support.screen import browse, screen_text, see, settle, until

pytestmark = pytest.mark.anyio

REPLY = "Run **this**:\n\n```sh\nmake\n```\n\n1. Then:\n\n   ```go\n   func f() {\n   \treturn\n   }\n   ```"


async def opened(pilot, key, text):
    await pilot.press(key)
    await see(pilot, "esc Back", text)
    await settle(pilot)


async def copied(pilot):
    await until(pilot, lambda: pilot.app.clipboard, "the clipboard")
    text = pilot.app.clipboard
    pilot.app.copy_to_clipboard("")
    pilot.app.clear_notifications()
    await see(pilot, without="Copied")
    return text


def cell_of(pilot, text, *, end=False):
    y, line = next((y, line) for y, line in enumerate(screen_text(pilot.app).splitlines()) if text in line)
    return cell_len(line[: line.index(text) + (len(text) - 1) * end]), y


async def drag(pilot, start, end):
    for kind, (x, y) in ((events.MouseDown, start), (events.MouseMove, end), (events.MouseUp, end)):
        pilot.app.post_message(kind(None, x, y, 0, 0, 1, False, False, False))
        await pilot.pause()
    return await copied(pilot)


async def test_a_message_a_code_block_a_command_and_its_output_are_copied_as_written(home):
    home.add_session("How?", REPLY).shell("make test", "ok\t1 \x1b[2Jpassed")
    async with browse(home) as pilot:
        await opened(pilot, "enter", "make test")
        await pilot.press("down", "Y")
        assert await copied(pilot) == REPLY
        await pilot.press("x")
        await see(pilot, "Code block 1 (sh) · 1 line", "Code block 2 (go) · 3 lines")
        await pilot.press("down", "enter")
        assert await copied(pilot) == "func f() {\n\treturn\n}"
        await pilot.press("down", "x", "enter")
        assert await copied(pilot) == "make test"
        await pilot.press("x", "down", "enter")
        assert await copied(pilot) == "ok\t1 passed"


async def test_a_drag_copies_the_words_without_rails_or_wrapping(home):
    sentence = "日本語 begins here and " + "goes on " * 15 + "until the end"
    home.add_session("Why?", sentence + ". More.").shell("make", "one\n  two\nthree")
    async with browse(home, size=(80, 24)) as pilot:
        await opened(pilot, "enter", "Run make")
        await pilot.press("z")
        await see(pilot, "three")
        assert await drag(pilot, cell_of(pilot, "本語"), cell_of(pilot, "the end", end=True)) == sentence[1:]
        assert await drag(pilot, cell_of(pilot, "thr", end=True), cell_of(pilot, "one")) == "one\n  two\nthr"
        await see(pilot, "three")  # The drag was no click, which would fold it.
        assert [pilot.app.screen.get_style_at(*cell_of(pilot, text)).reverse for text in ("two", "ee")] == [
            True,
            None,
        ]


async def test_a_drag_in_a_diff_copies_the_code_of_one_side(home):
    long = "total = " + "price + " * 20 + "tax"
    home.add_session("Sum").edit("a.py", "first = 1\nold = 2\nlast = 3\n", f"first = 1\n{long}\nlast = 3\n")
    async with browse(home, size=(100, 24)) as pilot:
        await opened(pilot, "ctrl+d", "last = 3")
        ends = cell_of(pilot, "total"), cell_of(pilot, "last = 3", end=True)
        assert await drag(pilot, *ends) == f"{long}\nlast = 3"
        await pilot.press("v")
        await see(pilot, without="Files")
        ends = cell_of(pilot, "first"), cell_of(pilot, "last = 3", end=True)
        assert await drag(pilot, *ends) == "first = 1\nold = 2\nlast = 3"


@needs_posix
async def test_an_image_opens_from_a_private_file_that_goes_with_the_browser(home):
    picture, seen = b"\x89PNG\r\n\x1a\n" + bytes(40), home.path / "seen"
    block = {"type": "image", "source": {"type": "base64", "data": base64.b64encode(picture).decode()}}
    path = home.add_session("Look").path
    path.write_text(path.read_text().replace('"content":"Look"', f'"content":[{json.dumps(block)}]'))
    async with browse(home) as pilot:
        await opened(pilot, "enter", "[image]")
        await pilot.press("p")
        await see(pilot, "There is no viewer")
        for viewer in ("open", "xdg-open"):
            home.add_program(viewer, f"import sys\nopen({str(seen)!r}, 'w').write(sys.argv[1])")
        await pilot.press("p")
        await see(pilot, "Opened the image")
        file = Path(seen.read_text())
        assert (file.suffix, file.read_bytes(), file.parent.stat().st_mode & 0o077) == (".png", picture, 0)
    assert not file.parent.exists()
