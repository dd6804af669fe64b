"""What stands beside a transcript: its todos, its working state, and its turns as a table of contents."""

from collections.abc import Sequence
from dataclasses import dataclass

from rich.segment import Segment
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.content import Content
from textual.message import Message
from textual.strip import Strip

from sessionbrowser.library import Library
from sessionbrowser.model import Session, Todo, Transcript, Turn
from sessionbrowser.model.message import count_todos
from sessionbrowser.model.state.working_state import WorkingState
from sessionbrowser.tui.conversation.calls import todo_list
from sessionbrowser.tui.conversation.look import Look
from sessionbrowser.tui.conversation.paragraph import Page, shortened
from sessionbrowser.tui.shell.background import in_background, tell
from sessionbrowser.tui.shell.host import theme_colors
from sessionbrowser.tui.shell.theme import Colors
from sessionbrowser.tui.transcript.state_pane import StatePane
from sessionbrowser.tui.widgets.block_view import BlockView
from sessionbrowser.tui.widgets.blocks import Blocks, Lines

PANEL_WIDTH = 38
_WIDE, _VERY_WIDE = 116, 150
_MANY_TURNS = 8


def earns_its_room(transcript: Transcript, screen_width: int) -> bool:
    """Whether the panel shows without being asked for."""
    enough_turns = 2 if screen_width >= _VERY_WIDE else _MANY_TURNS
    return screen_width >= _WIDE and (bool(transcript.todos) or len(transcript.turns) >= enough_turns)


def todo_progress(todos: Sequence[Todo]) -> str:
    done, wanted = count_todos(todos)
    return f"{done} of {wanted} done"


@dataclass
class _Todos(Blocks):
    todos: Sequence[Todo]

    def __len__(self) -> int:
        return len(self.todos)

    def draw(self, block: int, width: int, colors: Colors) -> Lines:
        return Page(todo_list([self.todos[block]], Look(colors)), width)


@dataclass
class _Turns(Blocks):
    turns: Sequence[Turn]

    def __len__(self) -> int:
        return len(self.turns)

    def draw(self, block: int, width: int, colors: Colors) -> Lines:
        turn, style = self.turns[block], colors.style
        number = f"{turn.number:>{len(str(len(self.turns)))}} "
        opening = shortened(turn.opening or "(no prompt)", width - len(number))
        return [Strip([Segment(number, style("muted")), Segment(opening, style("foreground"))])]


class SidePanel(Vertical):
    """A column of panes. Any of them can post `SidePanel.Chosen` to move the transcript."""

    DEFAULT_CSS = f"""
    SidePanel {{
        width: {PANEL_WIDTH};
        max-width: 45%;
        & > #todos {{ max-height: 50%; padding-left: 1; }}
        & > #state {{ height: 2fr; }}
        &.-state-only {{ width: 64; max-width: 55%; }}
    }}
    """
    BINDINGS = [Binding("enter", "choose", "Go to turn", tooltip="Read this turn", id="outline.choose")]

    @dataclass
    class Chosen(Message):
        position: int
        focus: bool = True  # False while someone is only moving through the list.

    def __init__(self, library: Library) -> None:
        super().__init__()
        self._library = library
        self.turn_list = BlockView(id="turns", classes="pane")
        self.turn_list.border_title = Content("Turns")
        self.todo_list = BlockView(id="todos", classes="pane", show_cursor=False)
        self.todo_list.border_title = Content("Todos")
        self.todo_list.can_focus = self.todo_list.display = False
        self.state_pane = StatePane()
        self.state_pane.display = False
        self._todos: Sequence[Todo] = ()
        self._turns: Sequence[Turn] = ()
        self._current = 0

    def compose(self) -> ComposeResult:
        yield self.todo_list
        yield self.state_pane
        yield self.turn_list

    def show(self, transcript: Transcript) -> None:
        self._todos, self._turns = transcript.todos, transcript.turns
        self.turn_list.show(_Turns(self._turns), self.turn_list.place)
        self.todo_list.show(_Todos(self._todos), self.todo_list.place)
        self._arrange()
        self.todo_list.border_subtitle = Content(todo_progress(transcript.todos))
        self.on_resize()
        self.call_after_refresh(self._read_state, transcript.session)  # Or it would slow that frame.

    def _read_state(self, session: Session, refine: bool = False) -> None:
        """A model, if one is switched on, is asked once for each opening, after the offline state is up."""
        library = self._library

        def present(state: WorkingState) -> None:
            is_first, self.state_pane.state = self.state_pane.state is None, state
            self._arrange()
            if refine or (is_first and not library.states.state_settings.refine):
                for note in state.notes:
                    tell(self, note, title="Working state", problem=True)
            elif is_first:
                self._read_state(session, refine=True)

        in_background(
            self,
            lambda: library.state(session, refine=refine, cancelled=lambda: not self.is_running),
            present,
            title="Working state",
            latest=f"state-{refine}",
        )

    @property
    def state_only(self) -> bool:
        return self.has_class("-state-only")

    def show_only_state(self, only: bool) -> None:
        self.set_class(only, "-state-only")
        self._arrange()

    def _arrange(self) -> None:
        state, only = self.state_pane.state, self.state_only
        self.todo_list.display, self.turn_list.display = bool(self._todos) and not only, not only
        self.state_pane.display = only or bool(state and (state.sections() or len(state.episodes) > 1))
        self.state_pane.present(whole=only, todos=[todo.text for todo in self._todos])

    def on_resize(self) -> None:
        if self._todos:
            width = (self.size.width or PANEL_WIDTH) - 5  # Border, padding and scrollbar.
            page = Page(todo_list(self._todos[:50], Look(theme_colors(self))), width)
            self.todo_list.styles.height = 2 + len(page)

    def mark_turn(self, number: int) -> None:
        if not self.turn_list.has_focus and number - 1 != self.turn_list.cursor:
            self._current = number - 1
            self.turn_list.jump(self._current)

    def on_block_view_moved(self, event: BlockView.Moved) -> None:
        event.stop()
        if self.turn_list.has_focus and self.turn_list.cursor != self._current:
            self.action_choose(focus=False)

    def on_block_view_clicked(self, event: BlockView.Clicked) -> None:
        if event.view is not self.todo_list:
            self.action_choose()

    def action_choose(self, focus: bool = True) -> None:
        if self.state_pane.has_focus:
            if turn := self.state_pane.turn:
                self.post_message(self.Chosen(self._turns[min(turn, len(self._turns)) - 1].start, focus))
        elif self._turns:
            self._current = self.turn_list.cursor
            self.post_message(self.Chosen(self._turns[self._current].start, focus))
