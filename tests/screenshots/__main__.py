"""Draw screenshots/*.svg from the demo, at a fixed time, so that only a change in the app changes them."""

import asyncio
import os
import time
from datetime import UTC, datetime
from typing import NamedTuple

from sessionbrowser import Library
from sessionbrowser.base import dates
from sessionbrowser.tui.app import BrowserApp
from tests.screenshots.svg import screen_svg
from tests.support.recordings import CHECKOUT
from tests.support.screen import see, settle

NOW = datetime(2026, 9, 25, 16, 40, tzinfo=UTC).timestamp()
SESSION = "Webhook retries hammer partners during outages"  # The one under the cursor.


class Scene(NamedTuple):
    keys: list[str]
    shown: str  # What is on the screen after them.
    size: tuple[int, int] = (130, 36)
    query: str = ""


SCENES = {
    "list": Scene([], "Webhook retries", (150, 18), query="why did the webhok break a partner"),
    "transcript": Scene(["enter", *["down"] * 8, "enter", "home"], "Two things multiply"),
    "diff": Scene(["ctrl+d"], "LONGEST_WAIT"),
    "blame": Scene(["ctrl+d", "ctrl+b", "n", "n"], "lines from 2 sessions", (170, 32)),
    "analytics": Scene(["ctrl+s"], "Cost by project"),
    "fork": Scene(["enter", "ctrl+f", "down", "right"], "Codex gets"),
    "board": Scene(["ctrl+a"], "needs approval", (130, 15)),  # Last, as it changes the list.
}


async def draw(library, name):
    scene = SCENES[name]
    if name == "board":
        library.board.make_up()
    app = BrowserApp(library, scene.query)
    app.stop_at_bugs = True
    async with app.run_test(size=scene.size) as pilot:
        await settle(pilot)
        app.select_session(
            next(session for session in library.catalog.every_session() if session.title == SESSION)
        )
        await settle(pilot)
        for key in scene.keys:
            await pilot.press(key)
            await settle(pilot)
        await see(pilot, scene.shown)
        return screen_svg(app, f"sessionbrowser · {name}")


def main():
    os.environ.pop("NO_COLOR", None)
    os.environ["TZ"] = "UTC"
    time.tzset()
    dates.now = lambda: NOW
    with Library.demo(auto_refresh=False, git=True) as library:
        for name in SCENES:
            path = CHECKOUT / "screenshots" / f"{name}.svg"
            path.write_text(asyncio.run(draw(library, name)), encoding="utf-8")
            print(path)


if __name__ == "__main__":
    main()
