"""Draw screenshots/*.svg from the demo, at a fixed time, so that only a change in the app changes them."""

import asyncio
import os
import sys
import time
from datetime import UTC, datetime
from pathlib import Path

from sessionbrowser import Library, dates
from sessionbrowser.tui.app import BrowserApp
from tests.screenshots.svg import screen_svg
from tests.support.recordings import CHECKOUT
from tests.support.screen import see, settle

NOW = datetime(2026, 9, 25, 16, 40, tzinfo=UTC).timestamp()
WEBHOOKS = "Webhook retries hammer"

# The size, the search that it starts with, the keys to press, and what is on the screen then.
SCENES = {
    "list": ((144, 34), "retry", [], WEBHOOKS),
    "transcript": ((124, 36), WEBHOOKS, ["enter"], "Two things multiply"),
    "diff": ((124, 36), WEBHOOKS, ["ctrl+d"], "LONGEST_WAIT"),
    "analytics": ((124, 36), "", ["ctrl+s"], "Cost by project"),
    "fork": ((124, 36), WEBHOOKS, ["enter", "ctrl+f", "down", "right"], "Codex gets"),
}


async def draw(library, name):
    size, query, keys, shown = SCENES[name]
    app = BrowserApp(library, query)
    async with app.run_test(size=size) as pilot:
        await settle(pilot)
        for key in keys:
            await pilot.press(key)
            await settle(pilot)
        await see(pilot, shown)
        return screen_svg(app, f"sessionbrowser · {name}")


def main(folder):
    os.environ.pop("NO_COLOR", None)
    os.environ["TZ"] = "UTC"
    time.tzset()
    dates.now = lambda: NOW
    folder.mkdir(exist_ok=True)
    with Library.demo(auto_refresh=False) as library:
        for name in SCENES:
            path = folder / f"{name}.svg"
            path.write_text(asyncio.run(draw(library, name)), encoding="utf-8")
            print(path)


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else CHECKOUT / "screenshots")
