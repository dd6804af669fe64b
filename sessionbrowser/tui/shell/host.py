"""What a screen or a widget may ask of the app, which they cannot import."""

import threading
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Protocol, cast

from textual.app import App
from textual.binding import Binding
from textual.content import Content
from textual.dom import DOMNode
from textual.message import Message
from textual.signal import Signal

from sessionbrowser.library import Library
from sessionbrowser.library.search.results import Results
from sessionbrowser.model import Launch, Session
from sessionbrowser.model.search import Filters, Progress
from sessionbrowser.model.status import Status
from sessionbrowser.tui.shell.indexer import Indexed, Indexer, Looked
from sessionbrowser.tui.shell.key_queue import KeyQueue
from sessionbrowser.tui.shell.keys import Keymap
from sessionbrowser.tui.shell.theme import Colors
from sessionbrowser.tui.shell.theme_files import Themes

DEMO = "demo"  # What the app returns when the person asks for the demo.


@dataclass
class OpenTranscript(Message):
    """Post it to read a session. If that is the screen just below, it goes back there."""

    session: Session
    position: int | None = None
    results: Results | None = None  # The search whose matches to show.


@dataclass
class OpenList(Message):
    """Post it to list just these sessions. Escape comes back to the screen that asked."""

    sessions: Sequence[Session]
    label: str


class ListScreen(Protocol):
    """The list of sessions, as other screens see it."""

    filters: Filters | None

    @property
    def search_text(self) -> str: ...

    def offer(self, text: Content | None) -> None: ...

    def choose_partner(self, session: Session) -> None: ...

    def clear_marks(self) -> None: ...


class Host(App[Launch | str], inherit_bindings=False):
    """`BrowserApp` fills it in. It is a class, not a Protocol, so that `self.app` keeps Textual's methods."""

    library: Library
    keys: Keymap
    key_queue: KeyQueue
    themes: Themes
    theme_colors: Colors
    indexer: Indexer
    progress: dict[str, Progress]  # By stage, of those that are under way.
    indexed: Signal[Indexed]
    history_changed: Signal[None]
    status: Status  # The running sessions, as last seen.
    status_changed: Signal[Looked]
    sessions_screen: ListScreen  # The one at the bottom.
    stopping: threading.Event  # Set when the app is closing.
    temporaries: ExitStack  # Closed with the app. A client that takes over the process would skip `atexit`.
    stop_at_bugs: bool  # With a traceback, not a notice. TEXTUAL=debug turns it on.

    @property
    def has_read_sessions(self) -> bool:
        """False while the list, a search or a count may lack some."""
        return self.indexer.refreshed and "sessions" not in self.progress

    def use_theme(self, colors: Colors) -> None:
        self.theme_colors = colors
        self.register_theme(colors.textual_theme())
        self.theme = colors.name

    def key_for(self, binding: Binding) -> str:
        """The key that a binding really has, as the footer writes it."""
        keys = self.keys.keys_of(binding)
        return self.get_key_display(binding.with_key(keys[0])) if keys else ""

    def reload(self) -> None:
        """Call it after changing something (a tag, a fork): it refreshes and publishes `history_changed`."""
        raise NotImplementedError

    def select_session(self, session: Session | str) -> None:
        """Put the list's cursor on a session (or a key), as soon as it is listed."""
        raise NotImplementedError

    def return_to_list(self) -> ListScreen:
        """Close the screens above the nearest list."""
        raise NotImplementedError

    def start_client(self, launch: Launch) -> None:
        """Leave the browser for a client."""
        raise NotImplementedError


def host(node: DOMNode) -> Host:
    return cast(Host, node.app)


def theme_colors(node: DOMNode) -> Colors:
    """The colours in use now."""
    return host(node).theme_colors
