"""Tags, title, pin and task links, of one session or of all that are marked."""

from __future__ import annotations

import csv
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal
from textual.content import Content
from textual.suggester import Suggester
from textual.widget import Widget
from textual.widgets import Input, Static

from sessionbrowser.library.linking import checked_task
from sessionbrowser.model import Session
from sessionbrowser.text import fold, one_line, plural
from sessionbrowser.tui.background import in_background, tell
from sessionbrowser.tui.dialogs.base import Dialog

if TYPE_CHECKING:
    from sessionbrowser.tui.screens.base import LibraryScreen


def organise(screen: LibraryScreen) -> None:
    screen.app.push_screen(OrganiseDialog(screen.chosen_sessions))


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

    BINDINGS = [
        Binding(
            "space", "switch", "Pin", tooltip="Pin or unpin", id="organise.pin", show=False, priority=True
        )
    ]

    def __init__(self, pinned: bool | None) -> None:
        super().__init__()
        self.pinned = pinned
        self._states: list[bool | None] = [None, True, False] if pinned is None else [True, False]

    def render(self) -> Content:
        text = {True: "[x] Pinned", False: "[ ] Not pinned", None: "[-] Some are pinned"}[self.pinned]
        return Content.assemble(text, ("  space changes it" * self.has_focus, "not bold $muted"))

    def action_switch(self) -> None:
        self.pinned = self._states[(self._states.index(self.pinned) + 1) % len(self._states)]
        self.refresh()

    def on_click(self) -> None:
        self.action_switch()


class OrganiseDialog(Dialog[None]):
    HINT = [("→", "Complete")]
    # With priority, the focus has moved before the next letter is handed out, however fast it comes.
    BINDINGS = [
        Binding(
            "tab", "app.focus_next", "Next", tooltip="Go to the next field", id="organise.next", priority=True
        ),
        Binding("enter", "save", "Save", tooltip="Save the changes", id="organise.save", priority=True),
    ]
    DEFAULT_CSS = """
    OrganiseDialog > #dialog { padding: 1 2 0 2; }
    OrganiseDialog Horizontal { height: 1; margin-top: 1; }
    OrganiseDialog .label { width: 7; color: $muted; }
    OrganiseDialog Horizontal:focus-within .label { color: $accent; text-style: bold; }
    OrganiseDialog #dialog Input { width: 1fr; }
    OrganiseDialog PinSwitch { width: 1fr; padding-left: 1; }
    OrganiseDialog PinSwitch:focus { text-style: bold; }
    OrganiseDialog #partial { margin-left: 8; max-height: 3; }
    OrganiseDialog #names { text-wrap: nowrap; text-overflow: ellipsis; }
    """

    def __init__(self, sessions: Sequence[Session]) -> None:
        super().__init__("Organise" if len(sessions) == 1 else f"Organise {plural(len(sessions), 'session')}")
        self._sessions = sessions
        self._suggester = _TagSuggester()
        self._tasks: list[str] = []  # Those that all of them are linked to.
        self._saving = False

    def compose_body(self) -> ComposeResult:
        # A mark holds the session as it was when it was marked.
        listed = {session.key: session for session in self.library.every_session()}
        self._sessions = sessions = [listed.get(session.key, session) for session in self._sessions]
        every = list(dict.fromkeys(tag for session in sessions for tag in session.tags))
        self._shared = [tag for tag in every if all(tag in session.tags for session in sessions)]
        self._partial = [tag for tag in every if tag not in self._shared]
        self._suggester.known = sorted({one_line(tag) for s in listed.values() for tag in s.tags}, key=fold)
        pins = {session.pinned for session in sessions}
        self._pinned = pins.pop() if len(pins) == 1 else None
        names = [one_line(session.title, 200) for session in sessions[:3]]
        names += [f"and {len(sessions) - 3:,} more"] * (len(sessions) > 3)
        yield Static(Content("\n".join(names)), id="names")
        yield self._field("Tags", join_list(self._shared), "bug, needs review", self._suggester)
        if self._partial:
            example = one_line(self._partial[0], 20)
            some = f"On some: {join_list(self._partial)[:-2]}. Type -{example} to take it off."
            yield Static(Content(some), id="partial", classes="muted")
        own_title = one_line(sessions[0].title) if len(sessions) == 1 else ""
        yield self._field("Title", own_title, "The client's title" if own_title else "Each keeps its own")
        yield Horizontal(Static("Pin", classes="label"), PinSwitch(self._pinned))
        yield self._field("Tasks", "", "Ids of linked tasks")
        yield Static(classes="problem")

    def _field(
        self, label: str, value: str, placeholder: str, suggester: Suggester | None = None
    ) -> Horizontal:
        box = Input(
            value, placeholder, suggester=suggester, select_on_focus=label == "Title", id=label.lower()
        )
        return Horizontal(Static(label, classes="label"), box)

    def _box(self, name: str) -> Input:
        return self.query_one(f"#{name}", Input)

    def on_mount(self) -> None:
        self._box("tags").action_end()
        in_background(self, self._shared_tasks, self._show_tasks, failed=self._complain)

    def _shared_tasks(self) -> list[str]:
        shared = [link.task_id for link in self.library.links(session=self._sessions[0])]
        for session in self._sessions[1:]:
            own = {link.task_id for link in self.library.links(session=session)} if shared else set()
            shared = [task for task in shared if task in own]
        return list(dict.fromkeys(shared))

    def _show_tasks(self, tasks: list[str]) -> None:
        self._tasks = tasks
        self._box("tasks").value = join_list(tasks) + self._box("tasks").value

    def _complain(self, message: str) -> None:
        self._saving = False
        self.query_one(".problem", Static).update(Content(self.library.environment.tilde(message)))

    def action_save(self) -> None:
        if not self._saving:
            self._saving = True
            self._save_after(list(self.query("Input, PinSwitch")))

    def _save_after(self, fields: Sequence[Widget]) -> None:
        """Enter overtakes the keys that were typed just before it, so let each field take its own first."""
        if fields:
            fields[0].call_later(self._save_after, fields[1:])
        else:
            self.call_later(self._save)

    def _save(self) -> None:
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
                library.organise(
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


def _changes(typed: str, shared: Sequence[str], partial: Sequence[str]) -> tuple[list[str], list[str]]:
    """What to add and what to remove, to get from what the box showed to what it holds now."""
    items = split_list(typed)
    shown, minus = {one_line(item): item for item in shared}, {f"-{one_line(item)}": item for item in partial}
    added = [item for item in items if item not in shown and item not in minus]
    removed = [item for text, item in shown.items() if text not in items]
    return added, removed + [minus[item] for item in items if item in minus]
