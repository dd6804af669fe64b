"""The list screen: type to search, move with the arrows, act on the session under the cursor."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import Input, Static

from sessionbrowser.base.text import one_line
from sessionbrowser.model import Session
from sessionbrowser.model.search import SORTS, Filters
from sessionbrowser.tui.sessions import texts
from sessionbrowser.tui.sessions.keys import LIST_BINDINGS
from sessionbrowser.tui.sessions.panes import ListPanes
from sessionbrowser.tui.sessions.results import SearchResults
from sessionbrowser.tui.sessions.search_bar import SearchBar
from sessionbrowser.tui.sessions.searcher import Question
from sessionbrowser.tui.sessions.table import SessionList
from sessionbrowser.tui.shell.background import tell
from sessionbrowser.tui.shell.host import DEMO, OpenTranscript
from sessionbrowser.tui.shell.keys import is_bound
from sessionbrowser.tui.shell.panes import go_to_pane
from sessionbrowser.tui.shell.screen import LibraryScreen
from sessionbrowser.tui.widgets.key_bar import KeyBar

THIS_REPOSITORY = Filters(project=".")


class SessionsScreen(LibraryScreen):
    """With `only`, it lists just those keys, over the screen that asked for them."""

    AUTO_FOCUS = "SearchBox"
    BLANK = True  # Its widgets cover it, so it need not be drawn line by line.
    BINDINGS = [*LIST_BINDINGS]
    DEFAULT_CSS = """
    SessionsScreen > Static { display: none; height: auto; padding: 0 2; color: $warning; }
    """

    def __init__(
        self,
        text: str = "",
        *,
        picker: bool = False,
        only: frozenset[str] | None = None,
        label: str = "Sessions",
    ) -> None:
        super().__init__()
        self.filters: Filters | None = None
        self._picker, self._only, self._label = picker, only, label
        self._sort = "best"
        self._show_all = False
        self._unfolded: dict[str, bool] = {}
        self._search_before_comparing = ""
        self._footer_labels: list[str] = []
        self._bar = SearchBar(text)
        self._note = Static()
        self._offer = Static()

    def compose(self) -> ComposeResult:
        self.results = SearchResults(self._label)
        self._panes = ListPanes(self.results, self.library)
        yield self._bar
        yield self._note
        yield self._panes
        yield self._offer
        yield KeyBar()

    def on_mount(self) -> None:
        self._panes.place_preview()
        self._ask()
        self._show_settings()

    def on_resize(self) -> None:
        self._panes.place_preview()

    @property
    def search_text(self) -> str:
        return self._bar.box.value

    @property
    def current_session(self) -> Session | None:
        row = self.results.list.current
        return row.session if row else None

    @property
    def marked_sessions(self) -> Sequence[Session]:
        return list(self.results.marked.values())

    @property
    def _partner_came_last(self) -> bool:
        return self.partner is not None and self.search_text in ("", self._search_before_comparing)

    @property
    def _is_in_a_pane(self) -> bool:
        running = self.current_session and self.app.status.of(self.current_session)
        return bool(running and running.pane)

    @property
    def _way_back(self) -> str:
        """What Escape would do, in a word. Empty if there is nothing left to undo."""
        if self._partner_came_last:
            return "Cancel"
        return "Clear" if self.search_text else "Unmark" if self.results.marked else "Back" * bool(self._only)

    def footer_label(self, action: str, label: str) -> str:
        if action in ("back", "leave"):
            return self._way_back
        if self.results.history_is_empty:
            return {"open": "Demo", "shared('help')": label, "quit": label}.get(action, "")
        if action == "open":
            label = "Go to it" if self._is_in_a_pane else label
            return "Compare" if self.partner else "Resume" if self._picker else label
        if action == "transcript":
            return label * self._is_in_a_pane
        return label

    def extra_commands(self) -> Iterator[tuple[str, str, Callable[[], object]]]:
        for sort, name in texts.SORT_NAMES.items():
            yield f"Sort: {name}", f"Put the {name} first", partial(self._sort_by, sort)

    def offer(self, text: Content | None) -> None:
        """A line under the list. Unlike a notice it covers nothing, and waits until it is read."""
        _show_line(self._offer, text)

    def choose_partner(self, session: Session) -> None:
        """Have Enter compare `session` with the one under the cursor, whatever is searched for next."""
        self.partner, self._search_before_comparing = session, self.search_text
        self.results.set_marks([])
        self._show_note()

    def clear_marks(self) -> None:
        self.partner = None
        self.results.set_marks([])
        self._show_note()

    def _ask(self) -> None:
        asked = self.results.question
        if asked and asked.text != self.search_text:
            self._unfolded.clear()  # Or an old fold could hide a new hit.
        self.results.ask(
            Question(
                self.search_text, self.filters, self._sort, dict(self._unfolded), self._only, self._show_all
            )
        )

    def _in_turn(self, action: Callable[[], object], *, opens: bool = False) -> None:
        """Act once the list has answered what was typed. Later keys are for what the action `opens`."""
        self._ask()
        self.results.when_answered(lambda: self.is_active and action())
        if opens:
            self.app.key_queue.hold_while(lambda: self.results.owes_actions)

    def on_input_changed(self, event: Input.Changed) -> None:
        self._ask()
        self._show_settings()

    def on_search_results_changed(self) -> None:
        self._show_note()
        labels = [self.footer_label(action, action) for action in ("open", "back")]
        if labels != self._footer_labels:
            self._footer_labels = labels
            self.query_one(KeyBar).refresh()

    def _show_note(self) -> None:
        answer = self.results.answer
        notes = list(answer.results.notes) if answer and answer.results else []
        if self.partner:
            notes.append(f"Choose the session to compare with “{one_line(self.partner.title, 30)}”")
        _show_line(self._note, Content(one_line("  ".join(notes))) if notes else None)

    @property
    def _order(self) -> str:
        """The sort as a person sees it: with nothing to match, the best are the newest."""
        return "recent" if self._sort == "best" and not self.search_text.strip() else self._sort

    def _show_settings(self) -> None:
        scope = "this repository" if self.filters else "all projects"
        self._bar.scope.show(scope, self.key_of("scope"), changed=bool(self.filters))
        order = texts.SORT_NAMES[self._order].ljust(len("best match"))
        self._bar.order.show(order, self.key_of("sort"), changed=self._sort != "best")

    def on_session_list_clicked(self, event: SessionList.Clicked) -> None:
        if event.part == "gutter":
            self._toggle_mark()
        elif event.twice:
            self._open()

    def on_session_list_heading_clicked(self, event: SessionList.HeadingClicked) -> None:
        order = [*event.sorts, "best"]
        self._sort_by(order[order.index(self._order) + 1] if self._order in event.sorts else order[0])

    def action_shared(self, name: str) -> None:
        act = partial(super().action_shared, name)
        if name == "help":
            act()
        else:
            self._in_turn(act, opens=True)

    def action_open(self) -> None:
        self._in_turn(self._open, opens=True)

    def _open(self) -> None:
        session, answer = self.current_session, self.results.answer
        if self.results.history_is_empty:
            self.app.exit(DEMO)
        elif session is None or answer is None:
            return
        elif self.partner and self.partner.key == session.key:
            self.refuse("Move to another session first.", "Compare")
        elif self.partner or self._picker:
            super().action_shared("compare" if self.partner else "resume")
        elif not go_to_pane(self.app, session):
            self._read()

    def action_transcript(self) -> None:
        self._in_turn(self._read, opens=True)

    def _read(self) -> None:
        if (session := self.current_session) and (answer := self.results.answer):
            found = answer.results if answer.results and answer.results.has_terms else None
            self.post_message(OpenTranscript(session, results=found))

    def action_move(self, step: int) -> None:
        self._in_turn(lambda: self.results.move(step))

    def action_page(self, direction: int) -> None:
        self._in_turn(lambda: self.results.move(direction * self.results.list.page))

    def action_edge(self, direction: int) -> None:
        self._in_turn(lambda: self.results.move(direction * len(self.results.list.rows)))

    def action_unfold(self) -> None:
        row = self.results.list.current
        if row and row.subagents:
            self._unfolded[row.session.key] = not row.unfolded
            self._ask()

    def action_fold(self) -> None:
        rows, place = self.results.list.rows, self.results.list.cursor
        if not rows:
            return
        if not rows[place].unfolded:  # Go up to the row that this one is under.
            depth = len(rows[place].branches)
            place = next(
                (above for above in range(place, -1, -1) if len(rows[above].branches) < depth), place
            )
            self.results.move(place - self.results.list.cursor)
        if rows[place].unfolded:
            self.action_unfold()

    def action_switch_focus(self) -> None:
        self.set_focus(self.results.list if self.focused is self._bar.box else self._bar.box)

    def action_search(self) -> None:
        self.set_focus(self._bar.box)

    def action_scope(self) -> None:
        self.filters = None if self.filters else THIS_REPOSITORY
        self._show_settings()
        self._ask()

    def action_show_all(self) -> None:
        self._show_all = not self._show_all
        self._ask()

    def action_meaning(self) -> None:
        from sessionbrowser.tui.sessions.meaning import ask_about_meaning

        ask_about_meaning(self)

    def action_sort(self) -> None:
        self._sort_by(SORTS[(SORTS.index(self._order) + 1) % len(SORTS)])

    def _sort_by(self, sort: str) -> None:
        self._sort = sort
        self._show_settings()
        self._ask()

    def action_mark(self) -> None:
        self._in_turn(lambda: self._toggle_mark(step=1))

    def _toggle_mark(self, step: int = 0) -> None:
        if session := self.current_session:
            others = [other for other in self.marked_sessions if other.key != session.key]
            self.partner = None
            self.results.set_marks(others if session.key in self.results.marked else [*others, session])
            self.results.move(step)

    def action_mark_all(self) -> None:
        self._in_turn(self._toggle_all_marks)

    def _toggle_all_marks(self) -> None:
        listed = [row.session for row in self.results.list.rows if row.found]
        self.partner = None
        self.results.set_marks(
            [] if all(session.key in self.results.marked for session in listed) else listed
        )

    def action_preview(self) -> None:
        self._panes.toggle_preview()

    def action_read(self, pages: int) -> None:
        self._panes.scroll_preview(pages)

    def action_back(self) -> None:
        if self.search_text and not self._partner_came_last:
            self._bar.box.value = ""
            self.action_search()
        elif self.results.marked or self.partner:
            self.clear_marks()
        elif self._only is None:  # Escape is pressed a few times to get here, and once too often.
            self.app.clear_notifications()
            quits = (key for key, active in self.active_bindings.items() if active.binding.action == "quit")
            tell(self, f"Press {' or '.join(filter(is_bound, quits))} to quit.")
        else:
            super().action_back()

    def action_leave(self) -> None:
        if self._way_back:
            self.action_back()
        else:
            self.app.exit()


def _show_line(line: Static, text: Content | None) -> None:
    line.display = text is not None
    if text is not None:
        line.update(text)
