"""The browser: the list screen, and what all screens share."""

from __future__ import annotations

import gc
import os
import threading
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from textual import events
from textual.app import App
from textual.binding import Binding
from textual.signal import Signal

from sessionbrowser.errors import ConfigError
from sessionbrowser.model import Launch, Session
from sessionbrowser.model.search import Progress
from sessionbrowser.tui.background import explain, in_background, tell
from sessionbrowser.tui.indexer import Crashed, Indexed, Indexer
from sessionbrowser.tui.key_queue import KeyQueue
from sessionbrowser.tui.keys import Keymap, paired
from sessionbrowser.tui.screens.sessions import SessionsScreen
from sessionbrowser.tui.searcher import Searcher
from sessionbrowser.tui.theme import Colors
from sessionbrowser.tui.theme_files import DEFAULT_THEME, Themes

if TYPE_CHECKING:
    from sessionbrowser.library import Library


class BrowserApp(App[Launch | str], inherit_bindings=False):
    """`run()` returns a Launch to start, `launch.DEMO` if the person asked for the demo, or None.

    The command line starts it through `launch.run_browser`, which is quicker.
    """

    TITLE = "sessionbrowser"
    CSS_PATH = "app.tcss"
    BINDINGS = [
        *paired(
            "app.palette", "ctrl+p", "colon", "command_palette", "Commands", "Find a command by name", True
        ),
        *paired("app.quit", "ctrl+q,ctrl+c", "", "quit", "Quit", "Leave at once, from any screen"),
    ]

    def __init__(
        self, library: Library, query: str = "", picker: bool = False, *, searcher: Searcher | None = None
    ) -> None:
        # With native ANSI colours, Textual answers NO_COLOR with no colour at all rather than with greys.
        super().__init__(ansi_color=True if "NO_COLOR" in os.environ else None)
        self.library = library
        self.stop_at_bugs = self.debug  # With a traceback, not a notice. TEXTUAL=debug turns it on.
        self.stopping = threading.Event()  # Set when the app is closing.
        self.history_changed: Signal[None] = Signal(self, "history-changed")
        self.indexed: Signal[Indexed] = Signal(self, "indexed")
        self.indexer = Indexer(self)
        self.progress: dict[str, Progress] = {}  # By stage, of those that are under way.
        self.keys = Keymap(library.workspace.settings)
        self.themes = Themes(library.environment, library.workspace.settings)
        self.animation_level = "none"
        self._first_query, self._picker, self._searcher = query, picker, searcher or Searcher(library)
        self.key_queue = KeyQueue(self, self.keys, super().on_event)
        self._problems = list(self.keys.problems)
        try:
            self.use_theme(self.themes.get(self.themes.chosen()))
        except ConfigError as error:
            self._problems.append(str(error))
            self.use_theme(self.themes.bundled(DEFAULT_THEME))
        self.stylesheet.set_variables(self.get_css_variables())
        self._styled_with = self.theme_colors

    def get_default_screen(self) -> SessionsScreen:
        label = "Resume a session" if self._picker else "Sessions"
        self.sessions_screen = SessionsScreen(
            self._searcher, self._first_query, picker=self._picker, label=label
        )
        return self.sessions_screen

    def on_load(self) -> None:
        self._keymap = self.keys.for_textual()

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key | events.Paste) and not event.is_forwarded:
            await self.key_queue.put(event)
        else:
            await super().on_event(event)

    async def on_ready(self) -> None:
        await self.key_queue.resume()
        if not gc.isenabled():
            gc.freeze()  # What start-up made lives until the end, so no collection need look at it.
            gc.set_threshold(2_000, 5, 100)  # Collections small enough to fit into a frame.
            gc.enable()
        self.indexer.start()
        in_background(self, self._setting_problems, self._report)

    def exit(self, *arguments: Any, **options: Any) -> None:
        self.stopping.set()
        super().exit(*arguments, **options)

    def on_unmount(self) -> None:
        self.indexer.stop()

    @property
    def busy(self) -> bool:
        """Whether indexing, a search or a key is under way."""
        searching = any(screen.results.busy for screen in self._list_screens)
        return searching or self.indexer.busy or self.key_queue.busy

    @property
    def has_read_sessions(self) -> bool:
        """False while the list, a search or a count may lack some."""
        return self.indexer.refreshed and "sessions" not in self.progress

    @property
    def _list_screens(self) -> list[SessionsScreen]:
        return [
            screen for screen in self.screen_stack if isinstance(screen, SessionsScreen) and screen.is_mounted
        ]

    def use_theme(self, colors: Colors) -> None:
        self.theme_colors = colors
        self.register_theme(colors.textual_theme())
        self.theme = colors.name

    def get_css_variables(self) -> dict[str, str]:
        # Textual first asks as it is constructed, for a theme of its own that is never shown.
        return super().get_css_variables() if hasattr(self, "theme_colors") else {}

    def refresh_css(self, animate: bool = True) -> None:
        # Textual would parse every rule again as it starts, for the theme that they were parsed with.
        if self._styled_with is not self.theme_colors:
            self._styled_with = self.theme_colors
            super().refresh_css(animate)

    def key_for(self, binding: Binding) -> str:
        """The key that a binding really has, as the footer writes it."""
        keys = self.keys.keys_of(binding)
        return self.get_key_display(binding.with_key(keys[0])) if keys else ""

    def get_key_display(self, binding: Binding) -> str:
        return super().get_key_display(binding).replace("⏎", "enter").replace("^@", "^space")

    def start_client(self, launch: Launch) -> None:
        """Leave the browser for a client. The demo has none, and leaving would undo all that was tried."""
        if self.library.workspace.is_demo:
            from sessionbrowser.tui.dialogs.resume import explain_demo

            explain_demo(self, launch)
        else:
            self.exit(launch)

    def reload(self) -> None:
        """Call it after changing something (a tag, a fork): it refreshes and publishes `history_changed`."""
        in_background(self, lambda: self.indexer.refresh(announce=True))

    def show_sessions(self, sessions: Sequence[Session], label: str) -> None:
        """List just these sessions. Escape comes back to the screen that asked."""
        keys = frozenset(session.key for session in sessions)
        if keys:
            self.push_screen(
                SessionsScreen(Searcher(self.library), picker=self._picker, only=keys, label=label)
            )
        else:
            tell(self, "There are no sessions behind this.", title=label)

    def select_session(self, session: Session | str) -> None:
        """Put the list's cursor on a session (or a key), as soon as it is listed."""
        self._list_screens[-1].results.select(session if isinstance(session, str) else session.key)

    def return_to_list(self) -> SessionsScreen:
        """Close the screens above the nearest list."""
        screen = self._list_screens[-1]
        while self.screen is not screen:
            self.pop_screen()
        return screen

    def on_indexed(self, event: Indexed) -> None:
        if event.progress:
            self.progress[event.stage] = event.progress
        else:
            self.progress.pop(event.stage, None)
        if event.changed and event.stage == "sessions":
            self.history_changed.publish(None)
        self.indexed.publish(event)

    def on_crashed(self, event: Crashed) -> None:
        tell(self, explain(self, event.error), problem=True)

    def on_app_focus(self) -> None:
        # No timer runs while the app is idle, so ages and running marks catch up when the person returns.
        for screen in self._list_screens:
            screen.results.look_for_running()

    def action_command_palette(self) -> None:
        from sessionbrowser.tui.palette import Palette

        if not self.screen.is_modal:  # Not in `check_action`, which would take it out of the footer.
            self.push_screen(Palette())

    def _setting_problems(self) -> list[str]:
        problems = self._problems + self.themes.own_problems()
        if self.keys.chosen:
            from sessionbrowser.tui.key_reference import keymap_problems

            problems += keymap_problems(self.keys)
        return list(dict.fromkeys(problems))

    def _report(self, problems: list[str]) -> None:
        for problem in problems:
            tell(self, self.library.environment.tilde(problem), title="Settings", problem=True)
