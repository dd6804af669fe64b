"""The browser."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from typing import TYPE_CHECKING

from textual.app import App
from textual.binding import Binding
from textual.signal import Signal

from sessionbrowser.model import Launch, Session
from sessionbrowser.tui.screens.base import LibraryScreen
from sessionbrowser.tui.theme import Colors
from sessionbrowser.tui.theme_files import Themes

if TYPE_CHECKING:
    from sessionbrowser.library import Library

DEMO = "demo"


class BrowserApp(App[Launch | str]):
    """`run()` returns a Launch to start, DEMO if the person asked for the demo, or None."""

    TITLE = "sessionbrowser"
    CSS_PATH = "app.tcss"

    def __init__(self, library: Library, query: str = "", picker: bool = False) -> None:
        super().__init__()
        self.library = library
        self.stopping = threading.Event()  # Set when the app is closing.
        self.history_changed: Signal[None] = Signal(self, "history-changed")
        self.themes = Themes(library.environment, library.settings)
        self.use_theme(self.themes.get(self.themes.chosen()))
        self.stylesheet.set_variables(self.get_css_variables())
        self.animation_level = "none"
        self.sessions_screen = LibraryScreen()

    def get_default_screen(self) -> LibraryScreen:
        return self.sessions_screen

    def on_unmount(self) -> None:
        self.stopping.set()

    def use_theme(self, colors: Colors) -> None:
        self.theme_colors = colors
        self.register_theme(colors.textual_theme())
        self.theme = colors.name

    def key_for(self, binding: Binding) -> str:
        """The key that a binding really has, as the footer writes it."""
        return self.get_key_display(binding)

    def reload(self) -> None:
        """Call it after changing something (a tag, a fork): it refreshes and publishes `history_changed`."""

    def show_sessions(self, sessions: Sequence[Session], label: str) -> None:
        """List just these sessions. Escape comes back to the screen that asked."""

    def select_session(self, session: Session | str) -> None:
        """Put the list's cursor on a session (or a key), as soon as it is listed."""
