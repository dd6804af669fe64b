import threading

import pytest
from textual.screen import Screen
from textual.widgets import Static

from sessionbrowser.tui.shell.background import in_background
from tests.support.screen import browse, settle, until


@pytest.mark.anyio
async def test_a_screen_that_is_closing_gets_no_answer(home):
    closing, answers = threading.Event(), []

    class SlowToGo(Static):
        async def on_unmount(self):
            closing.set()
            await until(pilot, lambda: all(worker.is_finished for worker in screen.workers))

    async with browse(home) as pilot:
        await pilot.app.push_screen(screen := Screen())
        await screen.mount(SlowToGo())
        in_background(screen, closing.wait, answers.append)
        await pilot.app.pop_screen()
        await settle(pilot)
    assert closing.is_set() and not answers
