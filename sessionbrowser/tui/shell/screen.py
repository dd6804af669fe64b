"""What every screen has: the library, the shared keys and the footer."""

from collections.abc import Callable, Iterator, Sequence
from importlib import import_module

from textual.binding import Binding
from textual.screen import Screen

from sessionbrowser.errors import SessionBrowserError
from sessionbrowser.library import Library
from sessionbrowser.model import Session
from sessionbrowser.tui.shell.actions import ACTIONS
from sessionbrowser.tui.shell.background import tell
from sessionbrowser.tui.shell.host import Host

NO_SESSION = "Select a session first."
_BACK = "Go back one step. From the list, only the letter quits"


class LibraryScreen(Screen[None]):
    """Subclass it, override `current_session`, and end `compose` with `yield KeyBar()`.

    Give each binding an id, a short description and a tooltip:
    `Binding("n", "next", "Next", tooltip="Go to the next match", id="transcript.next")`. That puts it in
    the help, the palette and docs/keys.md, and lets people rebind it. `show=True` asks for a place in the
    footer, in the order of BINDINGS. Put the class `pane` on a widget for the round border that lights
    up with the focus, and set its `border_title` to a `Content`, never a `str`.

    Escape calls `action_back`: override it to close a find box first. To follow the stores:
    `self.app.history_changed.subscribe(self, callback)`.
    """

    app: Host
    partner: Session | None = None  # What the current session is about to be compared with.

    BINDINGS = [
        *(binding for action in ACTIONS for binding in action.bindings()),
        Binding("escape", "back", "Back", tooltip=_BACK, id="app.back:key", show=False),
        Binding("q", "leave", "Back", tooltip=_BACK, id="app.back:letter", show=False),
    ]

    @property
    def library(self) -> Library:
        return self.app.library

    @property
    def current_session(self) -> Session | None:
        """The session that the shared actions apply to."""
        return None

    @property
    def current_turn(self) -> int | None:
        """The turn under the cursor, on a screen that has turns."""
        return None

    @property
    def current_position(self) -> int | None:
        """The transcript position under the cursor, at which the diff opens."""
        return None

    @property
    def current_file(self) -> str | None:
        """The session's file under the cursor, on a screen that shows files."""
        return None

    @property
    def marked_sessions(self) -> Sequence[Session]:
        """The sessions that were marked, in that order. Often none."""
        return ()

    @property
    def session(self) -> Session:
        """`current_session`, for the target of an action that needs one."""
        if self.current_session is None:
            raise SessionBrowserError(NO_SESSION)
        return self.current_session

    @property
    def chosen_sessions(self) -> Sequence[Session]:
        """What an action on several sessions applies to: the marked ones, else the current one."""
        return self.marked_sessions or [self.session]

    def footer_label(self, action: str, label: str) -> str:
        """Override it for a key whose meaning depends on the screen's state. An empty label hides it."""
        return label

    def extra_commands(self) -> Iterator[tuple[str, str, Callable[[], object]]]:
        """Entries for the palette that have no key: label, help, and what to call."""
        yield from ()

    def key_of(self, action: str) -> str:
        """The real key of one of this screen's actions, for a hint."""
        keys = (self.app.key_for(binding) for _, binding in self._bindings if binding.action == action)
        return next(filter(None, keys), "")

    def refuse(self, reason: str, title: str = "") -> None:
        """Say why something cannot be done."""
        tell(self, reason, title=title, problem=True)

    def action_shared(self, name: str) -> None:
        action = next(action for action in ACTIONS if action.name == name)
        module, _, function = action.target.partition(":")
        self.app.clear_notifications()  # They would cover its dialog, and the person has moved on.
        earlier = set(self.workers)
        try:
            if action.needs_session and self.current_session is None:
                raise SessionBrowserError(NO_SESSION)
            getattr(import_module(f"sessionbrowser.tui.{module}"), function)(self)
        except SessionBrowserError as error:
            self.refuse(str(error), action.label)
        started = [worker for worker in self.workers if worker not in earlier and worker.node is self]
        self.app.key_queue.hold_while(lambda: not all(worker.is_finished for worker in started))

    def action_back(self) -> None:
        if self.is_active:
            self.app.pop_screen()

    def action_leave(self) -> None:
        self.action_back()
