"""Reading one session."""

import asyncio
from contextlib import suppress

from textual.app import ComposeResult
from textual.content import Content

from sessionbrowser.base.text import one_line
from sessionbrowser.errors import StoreError
from sessionbrowser.library.search.results import Results
from sessionbrowser.model import Message, Session
from sessionbrowser.tui.conversation.facts import Facts
from sessionbrowser.tui.conversation.layout import EVERYTHING, FILTERS
from sessionbrowser.tui.conversation.loader import Opening, Update, all_matches, catch_up, open_transcript
from sessionbrowser.tui.conversation.matches import Matches
from sessionbrowser.tui.conversation.view import TranscriptView
from sessionbrowser.tui.shell.background import in_background
from sessionbrowser.tui.shell.host import theme_colors
from sessionbrowser.tui.shell.screen import LibraryScreen
from sessionbrowser.tui.transcript import parts, relatives
from sessionbrowser.tui.transcript.find_bar import FindBar
from sessionbrowser.tui.transcript.keys import TRANSCRIPT_BINDINGS
from sessionbrowser.tui.transcript.side_panel import SidePanel, earns_its_room
from sessionbrowser.tui.transcript.text_pane import TextPane
from sessionbrowser.tui.widgets.dialog import Choice, ChoiceDialog
from sessionbrowser.tui.widgets.frame import Covered
from sessionbrowser.tui.widgets.git_line import GitLine
from sessionbrowser.tui.widgets.key_bar import KeyBar

_PATIENCE_SECONDS = 0.3


def open_state(screen: LibraryScreen) -> None:
    if isinstance(screen, TranscriptScreen):
        screen.toggle_state()
    else:
        screen.app.push_screen(TranscriptScreen(screen.session, for_state=True))


class TranscriptScreen(LibraryScreen):
    """Opened `for_state`, it starts with the whole working state, and Escape goes straight back."""

    AUTO_FOCUS = "TranscriptView"
    BLANK = True  # Its widgets cover it, so it need not be drawn line by line.
    DEFAULT_CSS = "TranscriptScreen > Facts { padding: 0 1; }"
    BINDINGS = [*TRANSCRIPT_BINDINGS]

    def __init__(
        self,
        session: Session,
        *,
        position: int | None = None,
        results: Results | None = None,
        for_state: bool = False,
    ) -> None:
        super().__init__()
        self._session, self._wanted_position, self._results = session, position, results
        self.view, self.panel = TranscriptView(), SidePanel(self.library)
        self._pane, self._facts = TextPane(self.view), Facts(self.library)
        self._find_bar = FindBar(self.library, self.view, results.spans if results else None)
        self._panel_wanted: bool | None = None  # Until it is toggled, the width decides.
        self._live = False  # Its client is running, or it has grown since it was opened.
        self._for_state = for_state
        self.panel.display = False

    def compose(self) -> ComposeResult:
        yield self._facts
        yield GitLine()
        yield self._find_bar
        yield Covered(self._pane, self.panel)
        yield KeyBar()

    @property
    def current_session(self) -> Session:
        return self._session

    @property
    def current_position(self) -> int | None:
        return self.view.position

    @property
    def current_turn(self) -> int | None:
        return self.view.turn

    def go_to(self, position: int) -> None:
        """Show the message at a position, unfolded."""
        self._wanted_position = position
        if self._opened:
            self.view.go_to(position)
            self.view.focus()

    @property
    def _opened(self) -> bool:
        return self.view.blocks is not None

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "find":
            return not self._find_bar.has_focus_within
        if action == "match":
            return bool(self._find_bar.matches.positions)
        return self._opened or action not in ("fold", "fold_all", "filter", "outline")

    # Loading and following

    async def on_mount(self) -> None:
        self._show_session()
        self.app.history_changed.subscribe(self, self._catch_up)
        # A moment's wait spares an empty first frame, and holds back keys until there is text to act on.
        with suppress(TimeoutError):
            await asyncio.wait_for(self._open().wait(), _PATIENCE_SECONDS)

    def _open(self) -> asyncio.Event:
        library, session, over = self.library, self._session, asyncio.Event()
        colors = theme_colors(self)

        def answer(opening: Opening | None = None, problem: str = "") -> None:
            self._pane.say(problem)
            if opening:
                self._begin(opening)
            over.set()

        in_background(
            self,
            lambda: open_transcript(library, session, self._results, self._wanted_position, colors),
            answer,
            failed=lambda why: answer(problem=why),
            latest="open",
        )
        return over

    def _begin(self, opening: Opening) -> None:
        view, session, matches = self.view, self._session, opening.matches
        opening.messages.painter.subagent_key = self.key_of("subagent")
        self._find_bar.search_matches, self._live = matches, opening.running
        view.begin(opening.messages)
        self._show_session()
        self.refresh_bindings()
        if self._wanted_position is not None:
            view.go_to(self._wanted_position)
        elif matches.current is not None:
            view.go_to_match(matches.current, best=True)
        elif opening.running:
            view.action_bottom()
        self._find_bar.look_again()
        self._show_status()  # Now, or it would take a frame of its own.
        if self._for_state:
            self.toggle_state()
        self.call_after_refresh(self.query_one(GitLine).follow, session)

        def count(others: Matches) -> None:
            matches.include(others)
            self._show_status()

        if matches.positions:
            self.call_after_refresh(in_background, self, lambda: all_matches(self._results, session), count)

    def _catch_up(self, _: object = None) -> None:
        if not self._opened:
            self._open()
            return
        library, view = self.library, self.view
        transcript, shown, visible = view.messages.transcript, view.shown, view.visible_positions()
        in_background(
            self,
            lambda: catch_up(library, transcript, shown, visible),
            lambda update: self._follow(update) if shown == self.view.shown else self._catch_up(),
            failed=lambda why: self._pane.say(f"{why} What was read already is still shown."),
            latest="follow",
        )

    def _follow(self, update: Update | None) -> None:
        if update is not None:
            self._live |= len(update.transcript) > len(self.view.messages.transcript)
            self.view.follow(update.transcript, update.layout, update.loaded)
            self._find_bar.look_again()
        self._session = self.view.messages.transcript.session
        self._show_session(update is not None)

    # What surrounds the text

    def _show_session(self, changed: bool = True) -> None:
        self._facts.show(self._session)
        self._pane.border_title = Content(one_line(self._session.title, 200))
        if self._opened:
            self._pane.say("" if self.view.count else "There is nothing to show here.")
            if changed:
                self.panel.show(self.view.messages.transcript)
            self.on_resize()

    def on_resize(self) -> None:
        if self._opened:
            transcript, wanted = self.view.messages.transcript, self._panel_wanted
            self.panel.display = earns_its_room(transcript, self.app.size.width) if wanted is None else wanted
            self.panel.display |= self.panel.state_only
            self._pane.show_todos(() if self.panel.display else transcript.todos)

    def on_block_view_moved(self) -> None:
        self._show_status()

    def _show_status(self) -> None:
        if self._opened:
            self._pane.show_status(self._find_bar.matches, self._live)
            self.panel.mark_turn(self.view.turn or 1)

    def on_side_panel_chosen(self, event: SidePanel.Chosen) -> None:
        self.view.go_to_turn(event.position)
        if event.focus:
            self.view.focus()

    # Keys

    def action_find(self) -> None:
        self._facts.display = False
        self._find_bar.open()

    def on_input_submitted(self) -> None:
        if self._find_bar.text:
            self.set_focus(self.view)
        else:
            self._close_find()

    def _close_find(self) -> None:
        self._find_bar.close()
        self._facts.display = True
        self.set_focus(self.view)

    def action_match(self, backwards: bool) -> None:
        self._find_bar.action_step(backwards)

    def action_back(self) -> None:
        if self._find_bar.display:
            self._close_find()
        elif self.panel.state_only and self._for_state:
            super().action_back()
        elif self.panel.state_only:
            self.toggle_state()
        elif self.panel.has_focus_within:
            self.view.focus()
        elif self.view.shown != EVERYTHING:
            self._filter(EVERYTHING)
        else:
            super().action_back()

    def action_fold(self) -> None:
        self.view.toggle()

    def action_fold_all(self) -> None:
        self.view.toggle_all()

    def action_turn(self, direction: int) -> None:
        self.view.step_turn(direction)

    def action_outline(self) -> None:
        self._panel_wanted = self.panel.state_only or not self.panel.display
        self.panel.show_only_state(False)
        self.on_resize()
        (self.panel.turn_list if self._panel_wanted else self.view).focus()

    def toggle_state(self) -> None:
        if not self._opened:
            self.refuse("The session has not been read yet.", "State")
            return
        self._for_state &= not self.panel.state_only
        self.panel.show_only_state(not self.panel.state_only)
        self.on_resize()
        (self.panel.state_pane if self.panel.state_only else self.view).focus()

    def action_filter(self) -> None:
        transcript = self.view.messages.transcript

        def ask(counts: dict[str, int]) -> None:
            choices = [Choice(name, f"{name} ({count:,})") for name, count in counts.items() if count]
            if choices:
                self.app.push_screen(ChoiceDialog("Show", "", choices, self.view.shown), self._filter)

        in_background(
            self,
            lambda: {name: len(pick(transcript)) for name, pick in FILTERS.items()},
            ask,
            latest="filter",
        )

    def _filter(self, shown: str | None) -> None:
        if shown is not None:
            self.view.filter(shown)
            self._show_session(False)
            self._find_bar.look_again()

    def action_copy(self) -> None:
        if message := self._message("Copy"):
            parts.copy_part(self, parts.whole(message))

    def action_copy_part(self) -> None:
        if message := self._message("Copy"):
            parts.choose_and_copy(self, message)

    def action_view(self) -> None:
        if (message := self._message("View")) and (position := self.view.position) is not None:
            parts.view_message(self, self.view.messages.transcript, position, message)

    def _message(self, action: str) -> Message | None:
        """The one under the cursor. If there is none, it says why."""
        try:
            if message := self.view.message:
                return message
            self.refuse("Put the cursor on a message first.", action)
        except StoreError as error:
            self.refuse(str(error), action)
        return None

    def action_subagent(self) -> None:
        position = self.view.position
        tool = None if position is None else self.view.messages.transcript.peek(position).tool
        relatives.open_subagent(self, tool.child_id if tool else None)

    def action_parent(self) -> None:
        relatives.open_parent(self)
