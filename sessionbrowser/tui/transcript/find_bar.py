"""The line in which text to find in a transcript is typed."""

from __future__ import annotations

import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal
from textual.content import Content
from textual.message import Message
from textual.widgets import Input, Static

from sessionbrowser.limits import QUERY_CHARACTERS
from sessionbrowser.model import Transcript
from sessionbrowser.tui.background import in_background

if TYPE_CHECKING:
    from sessionbrowser.library import Library


class FindBar(Horizontal):
    DEFAULT_CSS = """
    FindBar {
        display: none;
        height: 1;
        padding: 0 1;
        & > Static { width: auto; color: $muted; }
        & > #find-sign { width: 2; color: $accent; text-style: bold; }
        & > Input, & > Input:focus {
            width: 1fr; height: 1; border: none; padding: 0;
            background: $background; background-tint: transparent;
        }
    }
    """
    BINDINGS = [
        Binding("down", "step(False)", "Next", tooltip="Next match, while typing", id="transcript.find_next"),
        Binding(
            "up",
            "step(True)",
            "Previous",
            tooltip="Previous match, while typing",
            id="transcript.find_previous",
        ),
    ]

    @dataclass
    class Step(Message):
        backwards: bool

    def __init__(self) -> None:
        super().__init__()
        self._input = Input(placeholder="Find in this session", max_length=QUERY_CHARACTERS)
        self._input.cursor_blink = False
        self._status = Static()
        self._outdated = threading.Event()

    def compose(self) -> ComposeResult:
        yield Static("/", id="find-sign")
        yield self._input
        yield self._status

    @property
    def text(self) -> str:
        return self._input.value if self._input.value.strip() else ""

    def open(self) -> None:
        self.display = True
        self.screen.set_focus(self._input)  # At once: `focus()` waits, and the next key may not.

    def close(self) -> None:
        self.display, self._input.value = False, ""

    def say(self, status: str, problem: bool = False) -> None:
        self._status.update(Content.styled(status, "$error" if problem else ""))

    def find(
        self, library: Library, transcript: Transcript, then: Callable[[list[int] | None], None]
    ) -> None:
        """`then` gets the positions that hold the text, or None if there is no text."""
        self._outdated.set()
        text, outdated = self.text, threading.Event()
        self._outdated = outdated
        if not text:
            self.say("")
            then(None)
            return
        in_background(
            self,
            lambda: list(library.find(transcript, text, outdated.is_set)),
            lambda positions: outdated.is_set() or then(positions),
            title="Find",
            latest="find",
        )

    def action_step(self, backwards: bool) -> None:
        self.post_message(self.Step(backwards))

    def on_unmount(self) -> None:
        self._outdated.set()
