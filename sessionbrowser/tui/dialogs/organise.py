"""Tags, title, pin and task links, of one session or of all that are marked."""

import csv
from collections.abc import Iterable, Sequence
from functools import partial

from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.suggester import Suggester
from textual.widget import Widget
from textual.widgets import Input, Static

from sessionbrowser.base.text import fold, one_line, plural
from sessionbrowser.library.links import checked_task
from sessionbrowser.model import Session
from sessionbrowser.tui.shell.background import in_background, tell
from sessionbrowser.tui.shell.screen import LibraryScreen
from sessionbrowser.tui.widgets.form import FormDialog, field, heading
from sessionbrowser.tui.widgets.tick import tick_box


def organise(screen: LibraryScreen) -> None:
    if screen.library.workspace.sent:
        screen.refuse("This session came as a file. Fork it to have one of your own.", "Can't organise")
    else:
        screen.app.push_screen(OrganiseDialog(screen.chosen_sessions))


def hide(screen: LibraryScreen) -> None:
    """The marked sessions or the current one. If all are hidden, it brings them back."""
    app, library, chosen = screen.app, screen.library, screen.chosen_sessions

    def work() -> bool:
        sessions = [library.catalog.as_listed(session) for session in chosen]
        hiding = not all(session.hidden for session in sessions)
        library.notes.organise(sessions, hidden=hiding)
        return hiding

    def done(hiding: bool) -> None:
        app.reload()
        which = f"“{one_line(chosen[0].title, 40)}”" if len(chosen) == 1 else plural(len(chosen), "session")
        key = screen.key_of("shared('hide')") or "Hide"
        way_back = f"To undo it, search for is:hidden and use {key} again."
        tell(app, f"Hid {which}. {way_back}" if hiding else f"Brought back {which}.")

    in_background(screen, work, done, title="Can't hide")


def split_list(typed: str) -> list[str]:
    """Items between commas. One that holds a comma is in double quotes."""
    items = next(csv.reader([one_line(typed)[: csv.field_size_limit()]], skipinitialspace=True), [])
    return list(dict.fromkeys(filter(None, map(str.strip, items))))


def join_list(items: Iterable[str]) -> str:
    """Ends in a comma, ready for the next item."""
    shown = map(one_line, items)
    return "".join(
        ('"{}", '.format(i.replace('"', '""')) if "," in i or '"' in i else f"{i}, ") for i in shown
    )


class _TagSuggester(Suggester):
    """Completes the last item from the tags in use."""

    def __init__(self) -> None:
        super().__init__(use_cache=False, case_sensitive=True)
        self.known: Sequence[str] = ()

    async def get_suggestion(self, value: str) -> str | None:
        begun, taken = value.rpartition(",")[2].lstrip(), split_list(value)
        fitting = (tag for tag in self.known if begun and tag.startswith(begun) and tag not in taken)
        return next((value + tag[len(begun) :] for tag in fitting if "," not in tag), None)


class PinSwitch(Static, can_focus=True):
    """None stands for "some of them", and leaves each as it is."""

    LOOKS = {True: ("[x]", "Pinned"), False: ("[ ]", "Not pinned"), None: ("[-]", "Some are pinned")}
    BINDINGS = [
        Binding("space,left,right", "switch", "Pin", tooltip="Pin or unpin", id="organise.pin", show=False)
    ]

    def __init__(self, pinned: bool | None) -> None:
        super().__init__()
        self.pinned = pinned
        self._states: list[bool | None] = [None, True, False] if pinned is None else [True, False]

    def render(self) -> Content:
        box, text = self.LOOKS[self.pinned]
        hint = ("  space changes it" * self.has_focus, "$muted")
        return Content.assemble(tick_box(box, self.has_focus), f" {text}", hint)

    def action_switch(self) -> None:
        self.pinned = self._states[(self._states.index(self.pinned) + 1) % len(self._states)]
        self.refresh()

    def on_click(self) -> None:
        self.action_switch()


class OrganiseDialog(FormDialog):
    HINT = [("↑↓", "Move"), ("→", "Complete")]
    BINDINGS = [
        Binding("enter", "save", "Save", tooltip="Save the changes", id="organise.save", priority=True)
    ]
    DEFAULT_CSS = """
    OrganiseDialog PinSwitch { width: 1fr; padding-left: 1; }
    OrganiseDialog .remark { max-height: 3; }
    OrganiseDialog #names { margin: 1 0 0 2; text-wrap: nowrap; text-overflow: ellipsis; }
    """

    def __init__(self, sessions: Sequence[Session]) -> None:
        several = f"Organise {plural(len(sessions), 'session')}"
        super().__init__(heading("Organise", sessions[0]) if len(sessions) == 1 else several)
        self._sessions = sessions
        self._suggester = _TagSuggester()
        self._tasks: list[str] = []  # Those that all of them are linked to.
        self._saving = False

    def compose_body(self) -> ComposeResult:
        # A mark holds the session as it was when it was marked.
        catalog = self.library.catalog
        listed = {session.key: session for session in catalog.with_keys(s.key for s in self._sessions)}
        self._sessions = sessions = [listed.get(session.key, session) for session in self._sessions]
        every = list(dict.fromkeys(tag for session in sessions for tag in session.tags))
        self._shared = [tag for tag in every if all(tag in session.tags for session in sessions)]
        self._partial = [tag for tag in every if tag not in self._shared]
        self._suggester.known = sorted({one_line(tag) for tag in catalog.in_use("tags")}, key=fold)
        pins = {session.pinned for session in sessions}
        self._pinned = pins.pop() if len(pins) == 1 else None
        names = [one_line(session.title, 200) for session in sessions[:3]]
        names += [f"and {len(sessions) - 3:,} more"] * (len(sessions) > 3)
        if len(sessions) > 1:
            yield Static(Content("\n".join(names)), id="names")
        yield self._field("Tags", join_list(self._shared), "Such as: bug, needs review", self._suggester)
        if self._partial:
            example = one_line(self._partial[0], 20)
            some = f"On some: {join_list(self._partial)[:-2]}. Type -{example} to take it off."
            yield Static(Content(some), classes="remark")
        own_title = one_line(sessions[0].title) if len(sessions) == 1 else ""
        yield self._field("Title", own_title, "The client's title" if own_title else "Each keeps its own")
        yield field("Pin", PinSwitch(self._pinned))
        yield self._field("Tasks", "", "Ids of linked tasks")
        yield Static(id="status", classes="problem")

    def _field(self, label: str, value: str, placeholder: str, suggester: Suggester | None = None) -> Widget:
        box = Input(
            value, placeholder, suggester=suggester, select_on_focus=label == "Title", id=label.lower()
        )
        return field(label, box)

    def _box(self, name: str) -> Input:
        return self.query_one(f"#{name}", Input)

    def on_mount(self) -> None:
        self._box("tags").action_end()
        in_background(
            self,
            partial(self.library.task_links.shared_tasks, self._sessions),
            self._show_tasks,
            failed=self._complain,
        )

    def _show_tasks(self, tasks: list[str]) -> None:
        self._tasks = tasks
        self._box("tasks").value = join_list(tasks) + self._box("tasks").value

    def _complain(self, message: str) -> None:
        self._saving = False
        self.query_one(".problem", Static).update(Content(self.library.environment.tilde(message)))

    def action_save(self) -> None:
        if self._saving:
            return
        self._saving = True
        library, sessions, app = self.library, self._sessions, self.app
        add_tags, remove_tags = _changes(self._box("tags").value, self._shared, self._partial)
        add_tasks, remove_tasks = _changes(self._box("tasks").value, self._tasks, ())
        typed = one_line(self._box("title").value)
        title = None if typed == (one_line(sessions[0].title) if len(sessions) == 1 else "") else typed
        pinned = self.query_one(PinSwitch).pinned
        pinned = None if pinned == self._pinned else pinned

        def save() -> set[str]:
            tasks = list(map(checked_task, add_tasks))
            if add_tags or remove_tags or title is not None or pinned is not None:
                library.notes.organise(
                    sessions, add_tags=add_tags, remove_tags=remove_tags, pinned=pinned, title=title
                )
            for session in sessions:
                for task in remove_tasks:
                    library.unlink(task, session)
            return {library.link(task, session).file for session in sessions for task in tasks}

        def saved(link_files: set[str]) -> None:
            if link_files:
                tell(app, f"Linked in {', '.join(map(library.environment.tilde, sorted(link_files)))}")
            app.reload()
            self.action_cancel()

        in_background(self, save, saved, failed=self._complain)


def _changes(typed: str, shared: Sequence[str], on_some: Sequence[str]) -> tuple[list[str], list[str]]:
    """What to add and what to remove, to get from what the box showed to what it holds now."""
    items = split_list(typed)
    shown, minus = {one_line(item): item for item in shared}, {f"-{one_line(item)}": item for item in on_some}
    added = [item for item in items if item not in shown and item not in minus]
    removed = [item for text, item in shown.items() if text not in items]
    return added, removed + [minus[item] for item in items if item in minus]
