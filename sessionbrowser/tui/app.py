"""The browser: it starts on the list, and opens the other screens when they are first wanted."""

import gc
import os
import threading
from contextlib import ExitStack
from functools import partial
from typing import Any

from textual import events
from textual.binding import Binding
from textual.signal import Signal

from sessionbrowser.errors import ConfigError
from sessionbrowser.library import Library
from sessionbrowser.model import Launch, Session
from sessionbrowser.model.status import Status
from sessionbrowser.tui.sessions.screen import SessionsScreen
from sessionbrowser.tui.shell.background import explain, in_background, tell
from sessionbrowser.tui.shell.host import Host, OpenList, OpenTranscript
from sessionbrowser.tui.shell.indexer import Crashed, Indexed, Indexer, Looked
from sessionbrowser.tui.shell.keeper import Keeper
from sessionbrowser.tui.shell.key_queue import KeyQueue
from sessionbrowser.tui.shell.keys import Keymap, paired
from sessionbrowser.tui.shell.theme_files import DEFAULT_THEME, Themes


def run_browser(
    library: Library, query: str = "", *, picker: bool = False, opened: Session | None = None
) -> Launch | str | None:
    """Run until the person leaves. Returns what to start, DEMO if they asked for the demo, or None."""
    app = BrowserApp(library, query, picker, opened)
    gc.freeze()  # What is loaded stays, and each full collection of it would hold up a frame for 30 ms.
    result = app.run()
    if app.return_code:  # Textual has printed the traceback.
        raise SystemExit(app.return_code)
    return result


class BrowserApp(Host, inherit_bindings=False):
    TITLE = "sessionbrowser"
    CSS_PATH = "app.tcss"
    BINDINGS = [
        *paired(
            "app.palette", "ctrl+p", "colon", "command_palette", "Commands", "Find a command by name", True
        ),
        *paired("app.quit", "ctrl+q,ctrl+c", "", "quit", "Quit", "Leave at once, from any screen"),
    ]

    def __init__(
        self, library: Library, query: str = "", picker: bool = False, opened: Session | None = None
    ) -> None:
        # With native ANSI colours, Textual answers NO_COLOR with no colour at all rather than with greys.
        super().__init__(ansi_color=True if "NO_COLOR" in os.environ else None)
        self.library = library
        self.stop_at_bugs = self.debug
        self.stopping = threading.Event()
        self.temporaries = ExitStack()
        self.history_changed = Signal(self, "history-changed")
        self.status, self.status_changed = Status(), Signal(self, "status-changed")
        self.indexed = Signal(self, "indexed")
        chores = [Keeper(self).chore]
        self.indexer = Indexer(library, self.stopping, self.post_message, chores)
        self.progress = {}
        self.keys = Keymap(library.workspace.settings)
        self.key_queue = KeyQueue(self, self.keys, super().on_event)
        self.themes = Themes(
            library.environment, library.workspace.settings, library.workspace.client_colours()
        )
        self.animation_level = "none"
        self._first_query, self._picker, self._opened = query, picker, opened
        self._problems = list(self.keys.problems)
        try:
            self.theme_colors = self.themes.get(self.themes.chosen())
        except ConfigError as error:
            self._problems.append(str(error))
            self.theme_colors = self.themes.bundled(DEFAULT_THEME)
        self.register_theme(self.theme_colors.textual_theme())
        self.set_reactive(Host.theme, self.theme_colors.name)  # There is nothing to restyle yet.
        self.stylesheet.set_variables(self.get_css_variables())

    def get_default_screen(self) -> SessionsScreen:
        label = "Resume a session" if self._picker else "Sessions"
        self.sessions_screen = screen = SessionsScreen(self._first_query, picker=self._picker, label=label)
        return screen

    def on_load(self) -> None:
        self._keymap = self.keys.for_textual()

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key | events.Paste) and not event.is_forwarded:
            await self.key_queue.put(event)
        else:
            await super().on_event(event)

    async def on_ready(self) -> None:
        await self.key_queue.resume()
        if self._opened:
            self.post_message(OpenTranscript(self._opened))
        self.indexer.start()
        in_background(self, self._setting_problems, self._report)

    def exit(self, *arguments: Any, **options: Any) -> None:
        self.stopping.set()
        super().exit(*arguments, **options)

    def on_unmount(self) -> None:
        self.indexer.stop()
        self.temporaries.close()

    @property
    def busy(self) -> bool:
        """Whether indexing, a search or a key is under way."""
        searching = any(screen.results.busy for screen in self._list_screens)
        return searching or self.indexer.busy or self.key_queue.busy

    @property
    def _list_screens(self) -> list[SessionsScreen]:
        return [
            screen for screen in self.screen_stack if isinstance(screen, SessionsScreen) and screen.is_mounted
        ]

    def get_key_display(self, binding: Binding) -> str:
        return super().get_key_display(binding).replace("⏎", "enter").replace("^@", "^space")

    def reload(self) -> None:
        in_background(self, partial(self.indexer.refresh, announce=True))

    def select_session(self, session: Session | str) -> None:
        self._list_screens[-1].results.select(session if isinstance(session, str) else session.key)

    def return_to_list(self) -> SessionsScreen:
        screen = self._list_screens[-1]
        while self.screen is not screen:
            self.pop_screen()
        return screen

    def start_client(self, launch: Launch) -> None:
        if self.library.workspace.is_demo:  # It has no client, and leaving would undo all that was tried.
            from sessionbrowser.tui.dialogs.resume import explain_demo

            explain_demo(self, launch)
        else:
            self.exit(launch)

    def on_open_transcript(self, wanted: OpenTranscript) -> None:
        from sessionbrowser.tui.transcript.screen import TranscriptScreen

        below = self.screen_stack[-2] if len(self.screen_stack) > 1 else None
        is_below = isinstance(below, TranscriptScreen) and below.session.key == wanted.session.key
        if isinstance(below, TranscriptScreen) and is_below and wanted.results is None:
            self.pop_screen()
            if wanted.position is not None:
                below.go_to(wanted.position)
        else:
            self.push_screen(
                TranscriptScreen(wanted.session, position=wanted.position, results=wanted.results)
            )

    def on_open_list(self, wanted: OpenList) -> None:
        if keys := frozenset(session.key for session in wanted.sessions):
            self.push_screen(SessionsScreen(picker=self._picker, only=keys, label=wanted.label))
        else:
            tell(self, "There are no sessions behind this.", title=wanted.label)

    def action_command_palette(self) -> None:
        from sessionbrowser.tui.dialogs.palette import Palette

        if not self.screen.is_modal:  # Not in `check_action`, which would take it out of the footer.
            self.push_screen(Palette())

    def on_indexed(self, event: Indexed) -> None:
        if event.progress:
            self.progress[event.stage] = event.progress
        else:
            self.progress.pop(event.stage, None)
        if event.changed and event.stage == "sessions":
            self.history_changed.publish(None)
        self.indexed.publish(event)

    def on_looked(self, event: Looked) -> None:
        self.status = event.status
        self.status_changed.publish(event)
        if event.ring:
            self.bell()

    def on_crashed(self, event: Crashed) -> None:
        tell(self, explain(self, event.error), problem=True)

    def on_app_focus(self) -> None:
        # No timer runs while the app is idle, so ages catch up when the person returns.
        for screen in self._list_screens:
            screen.results.list.redraw()

    def _setting_problems(self) -> list[str]:
        problems = self._problems + self.themes.own_problems()
        if self.keys.chosen:
            from sessionbrowser.tui.shell.key_reference import keymap_problems

            problems += keymap_problems(self.keys)
        return list(dict.fromkeys(problems))

    def _report(self, problems: list[str]) -> None:
        for problem in problems:
            tell(self, self.library.environment.tilde(problem), title="Settings", problem=True)
