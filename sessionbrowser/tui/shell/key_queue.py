"""Keys take effect in the order typed, however fast they come.

Textual hands each key to whatever has the focus at that instant. So a shortcut overtakes the letters before
it, and the letters after it reach the screen that its dialog is about to cover.
"""

import asyncio
import time
from collections import deque
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

from textual.app import App
from textual.dom import DOMNode
from textual.events import Key, Paste
from textual.widgets import Input

from sessionbrowser.tui.shell.keys import Keymap

PATIENCE = 3.0  # Seconds. Work that takes longer must not leave the keyboard dead.
_GLANCE = 0.01


class KeyQueue:
    def __init__(
        self, app: App[Any], keymap: Keymap, deliver: Callable[[Key | Paste], Awaitable[None]]
    ) -> None:
        self._app, self._keymap, self._deliver = app, keymap, deliver
        self._keys: deque[Key | Paste] = deque()
        self._holds: list[Callable[[], bool]] = []
        self._paused = True  # Until `resume`, as there is no search box yet.
        self._under_way = False  # Letters, or the messages that a scroll sends.
        self._waiting: asyncio.Task[None] | None = None

    @property
    def busy(self) -> bool:
        return self._paused or bool(self._keys)

    async def put(self, key: Key | Paste) -> None:
        self._keys.append(key)
        await self._hand_on()

    async def resume(self) -> None:
        self._paused = False
        await self._hand_on()

    def hold_while(self, condition: Callable[[], bool]) -> None:
        """For an action that has to wait for something before it opens its dialog."""
        deadline = time.monotonic() + PATIENCE
        self._holds.append(lambda: condition() and time.monotonic() < deadline)

    async def _hand_on(self) -> None:
        while self._keys and not self._paused:
            key = self._keys[0]
            is_text = isinstance(self._app.focused, Input) and (isinstance(key, Paste) or key.is_printable)
            if is_text and not self._holds:
                self._under_way = True  # Letters keep their order among themselves.
                await self._deliver(self._keys.popleft())
                continue
            if not self._holds and isinstance(key, Key) and await self._scrolled_by(key):
                continue
            self._paused = True
            if not (self._under_way or self._holds):
                await self._deliver(self._keys.popleft())
            self._waiting = asyncio.create_task(self._resume_when_settled())

    async def _scrolled_by(self, key: Key) -> bool:
        """Textual's way from a key to its binding, and the wait after it, would take a quarter of a frame."""
        view, screen = self._app.focused, self._app.screen
        action_for = None if screen.is_modal else getattr(view, "scrolling_action", None)
        if view is None or action_for is None or not (action := action_for(key.key, self._keymap)):
            return False
        self._keys.popleft()
        self._under_way = True
        await view.run_action(action)
        return True

    async def _resume_when_settled(self) -> None:
        app, seen = self._app, None
        while app.is_running and app.screen_stack:
            self._holds = [hold for hold in self._holds if hold()]
            if self._holds:
                seen = None
                await asyncio.sleep(_GLANCE)
            elif seen != (target := app.focused or app.screen):
                seen = target
                # The way that a key bubbles, and then the message that its action may send.
                for node in target.ancestors_with_self * 2:
                    await _caught_up(node)
            else:
                break
        self._under_way = False
        app.call_later(self.resume)


async def _caught_up(node: DOMNode) -> None:
    """Return when the node has dealt with all that was sent to it, or has closed."""
    reached, deadline = asyncio.Event(), time.monotonic() + PATIENCE
    if node.call_later(reached.set):
        while not reached.is_set() and node.is_attached and time.monotonic() < deadline:
            with suppress(TimeoutError):
                await asyncio.wait_for(reached.wait(), _GLANCE)
