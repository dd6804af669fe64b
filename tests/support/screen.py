"""Driving the browser as a person would, and checking only what is on the screen.

@pytest.mark.anyio
async def test_it(home):
    home.add_session("Fix the login")
    async with browse(home) as pilot:
        await pilot.press("enter")
        await see(pilot, "Fix the login")

@pytest.mark.parametrize("look", LOOKS)
def test_its_picture(home, picture, look):      # Not async. `--snapshot-update` accepts a new picture.
    home.add_session("Fix the login")
    async def steps(pilot):
        await pilot.press("enter")
        await see(pilot, "Done.")
    picture(steps, look)
"""

import asyncio
import os
import time
from contextlib import asynccontextmanager
from itertools import pairwise

from textual._context import visible_screen_stack
from textual.events import Key
from textual.keys import _character_to_key, key_to_character
from textual.pilot import Pilot
from textual.widgets import Input

from sessionbrowser.tui.app import BrowserApp
from tests.support.home import START

DEADLINE = int(os.environ.get("SESSIONBROWSER_TEST_DEADLINE", "60"))  # Seconds.
NOW = START + 3 * 86_400  # The clock in pictures.
SIZES = ("80x24", "160x45")
LOOKS = (*SIZES, "120x35-light")  # For a main screen. One picture is enough for a dialog.


class Typist(Pilot):
    """It waits for the app to take each key, or word. Textual's pilot sleeps until the process looks idle."""

    async def press(self, *keys):
        for key, following in pairwise([*keys, ""]):
            is_in_a_word = isinstance(self.app.focused, Input) and len(key) == len(following) == 1
            type_at_once(self, key)
            if not is_in_a_word:
                await self.pause()

    async def pause(self, delay=0):
        await self._wait_for_screen()
        await until(self, lambda: not (self.app.key_queue.busy and self.app.is_running), "the key")
        await super().pause(delay)


def screen_strips(app):
    # Without this, a dialog that Textual has not drawn yet would get a blank backdrop, and keep it.
    visible_screen_stack.set(list(app._background_screens))
    return app.screen._compositor.render_strips()


def screen_text(app):
    """What the top screen shows, notices included."""
    return "\n".join(strip.text for strip in screen_strips(app))


def line_with(pilot, text):
    return next(line for line in screen_text(pilot.app).splitlines() if text in line)


def type_at_once(pilot, *keys):
    """As a terminal delivers what was typed ahead: with no pause for the app between keys."""
    for key in keys:
        name = _character_to_key(key) if len(key) == 1 else key
        pilot.app.post_message(Key(name, key if len(key) == 1 else key_to_character(key)))


async def click_on(pilot, text):
    line = line_with(pilot, text)
    await pilot.click(offset=(line.index(text), screen_text(pilot.app).splitlines().index(line)))


async def until(pilot, condition, wanted="the condition"):
    deadline, rest = time.monotonic() + DEADLINE, 0.002
    while not condition():
        if pilot.app._exception:
            raise pilot.app._exception
        assert time.monotonic() < deadline, f"Waited in vain for {wanted}:\n{screen_text(pilot.app)}"
        await asyncio.sleep(rest)
        rest = min(rest * 1.5, 0.05)


async def see(pilot, *texts, without=()):
    """Wait until all of `texts` are on the screen, and none of `without`."""
    without = [without] if isinstance(without, str) else without

    def shown():
        screen = screen_text(pilot.app)
        return all(text in screen for text in texts) and not any(text in screen for text in without)

    await until(pilot, shown, f"{texts} without {without}")


async def settle(pilot):
    """Wait until nothing is being indexed, searched or loaded."""
    for _ in range(2):  # What one answer shows can ask for another.
        await pilot.pause()
        await until(pilot, lambda: not is_busy(pilot.app), "the app to come to rest")


def is_busy(app):
    return getattr(app, "busy", False) or any(not worker.is_finished for worker in app.workers)


def browser(home, query="", *, picker=False, cwd=None, theme=None, library=None):
    """The app on a home that is indexed already. Pass a `library` to start without an index."""
    if library is None:
        library = home.library(cwd, auto_refresh=False)
        library.refresh()
        library.workspace.index_tool_text()
    app = BrowserApp(library, query, picker)
    app.stop_at_bugs = True
    if theme:
        app.use_theme(app.themes.get(theme))
    return app


@asynccontextmanager
async def browse(home, query="", *, size=(120, 35), **options):
    """Run the app, and give its pilot once the list is there. Options are those of `browser`."""
    async with browser(home, query, **options).run_test(size=size, notifications=True) as plain:
        pilot = Typist(plain.app)
        await settle(pilot)
        yield pilot


def compare_picture(snap_compare, home, steps=None, look="80x24", **options):
    """What the `picture` fixture calls. `look` is a size, then perhaps a theme: `120x35-light`."""
    size, _, theme = look.partition("-")
    width, height = map(int, size.split("x"))

    async def run_before(plain):
        pilot = Typist(plain.app)
        await settle(pilot)
        if steps:
            await steps(pilot)
            await settle(pilot)
        # Shown through `environment.tilde`, a path is the same wherever the test runs.
        for part in (str(home.path.parent)[:12], home.path.parent.name):
            assert part not in screen_text(pilot.app), f"A scratch path is shown:\n{screen_text(pilot.app)}"

    app = browser(home, theme=theme or None, **options)
    assert snap_compare(app, terminal_size=(width, height), run_before=run_before)
