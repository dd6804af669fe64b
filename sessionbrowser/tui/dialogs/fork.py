"""The dialogs that fork and continue a session. Their notes follow each choice."""

import os
from collections.abc import Callable, Sequence
from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.content import Content
from textual.events import Key
from textual.widget import Widget
from textual.widgets import Input, Static

from sessionbrowser.base.text import one_line
from sessionbrowser.model import Session
from sessionbrowser.model.forks import Child, Note, Plan
from sessionbrowser.tui.shell.background import in_background, tell
from sessionbrowser.tui.shell.host import Host
from sessionbrowser.tui.shell.screen import LibraryScreen
from sessionbrowser.tui.widgets.choosers import OneOf, TurnChooser
from sessionbrowser.tui.widgets.dialog import Choice, Step, offer
from sessionbrowser.tui.widgets.form import FormDialog, field, heading

_SHOWN_FILES = 12
_FOLDER_OPTION = " (--folder)"  # Notes name it for the command line. Here it is a field.
_PATHS_CHARACTERS = 130  # Past about two lines, files go by their names alone.


def fork(screen: LibraryScreen) -> None:
    screen.app.push_screen(ForkDialog(screen.session, screen.current_turn))


def continue_session(screen: LibraryScreen) -> None:
    screen.app.push_screen(ContinueDialog(screen.session))


class CarryOnDialog(FormDialog):
    VERB: ClassVar[str]
    DONE: ClassVar[str]
    DEFAULT_CSS = """
    CarryOnDialog #notes { height: auto; min-height: 5; margin-top: 1; }
    CarryOnDialog .note { height: auto; }
    CarryOnDialog .sign { width: 2; }
    CarryOnDialog .words { width: 1fr; }
    """

    def __init__(self, session: Session, plan: Callable[..., Plan], write: Callable[..., Child]) -> None:
        """`plan` and `write` are the library's, and take the same options."""
        super().__init__(heading(self.VERB, session))
        self.session, self._planner, self._writer = session, plan, write
        self._is_planning = self._is_outdated = self._is_writing = False
        self._folder_is_gone: bool | None = None  # None until the first plan.
        self._shown_notes: Sequence[Note] = ()

    def fields(self, shared: list[tuple[str, Widget]]) -> list[tuple[str, Widget]]:
        """The fields with their labels: those for the client and the folder, and its own."""
        raise NotImplementedError

    def options(self) -> dict[str, object]:
        """What is chosen now."""
        folder: str | None = self._folder.value.strip()
        if folder in ("", self._own_folder):
            # Named, so that it has to exist: left to itself, the library writes for a folder that is gone.
            folder = self.session.project if os.path.isabs(self.session.project or "") else None
        return {"to": self._chosen_client(), "folder": folder, "redact": self._secrets.index == 0}

    def compose_body(self) -> ComposeResult:
        self._targets = targets = self.library.forks.targets()
        labels = [self.library.clients[name].label for name in targets]
        own = targets.index(self.session.client) if self.session.client in targets else 0
        running = self.app.status.of(self.session)
        if running and running.out_of_usage:  # Offer a client that can go on.
            own = next((at for at, name in enumerate(targets) if name != self.session.client), own)
        self._client = OneOf(labels, own, "client")
        self._own_folder = one_line(self.library.environment.tilde(self.session.project or ""))
        self._folder = Input(self._own_folder, select_on_focus=False, id="folder")
        self._when = OneOf(["now", "later"], 0, "when")
        for label, widget in self.fields([("Client", self._client), ("Folder", self._folder)]):
            yield field(label, widget)
        self._secrets = OneOf(["redact", "keep"], 0, "secrets")
        self._secrets_field = field("Secrets", self._secrets)
        self._secrets_field.display = self.session.client not in targets
        yield self._secrets_field
        yield field("Resume", self._when)
        yield Widget(id="notes")

    def on_mount(self) -> None:
        self._plan_again()

    def on_chooser_changed(self) -> None:
        self._secrets_field.display = self._chosen_client() != self.session.client
        self._plan_again()

    def on_input_changed(self) -> None:
        self._plan_again()

    def on_input_submitted(self) -> None:
        self._write()

    def on_key(self, event: Key) -> None:
        if event.key == "enter":
            self._write()

    def _chosen_client(self) -> str:
        return self._targets[self._client.index]

    def _plan_again(self) -> None:
        """One plan at a time, as a long session's takes a moment and a held key asks for many."""
        self._is_outdated = self._is_planning
        if not self._is_planning:
            self._is_planning = True
            plan = partial(self._planner, self.session, **self.options())
            in_background(self, plan, self._planned, failed=self._planned)

    def _planned(self, plan: Plan | str) -> None:
        self._is_planning = False
        if self._is_outdated:
            self._plan_again()
            return
        is_first = self._folder_is_gone is None
        self._folder_is_gone = isinstance(plan, Plan) and plan.folder_is_gone
        if self._folder_is_gone and is_first and self.focused is self.focus_chain[0]:
            self._folder.focus()
        if not self._is_writing:
            if isinstance(plan, str) or plan.obstacle:
                self._show_problem(plan if isinstance(plan, str) else plan.obstacle or "")
            else:
                self._shown_notes = plan.notes
                # A list of files comes last, so that it pushes no warning out of sight.
                self._show([_note(note) for note in sorted(plan.notes, key=lambda note: bool(note.files))])

    def _show_problem(self, problem: str) -> None:
        self._show([_line("✗", "$error", Content.styled(_words(problem), "$error"))])

    def _show(self, lines: Sequence[Widget]) -> None:
        notes = self.query_one("#notes")
        with self.app.batch_update():
            notes.remove_children()
            notes.mount_all(lines)

    def _write(self) -> None:
        if self._is_writing:
            return
        self._is_writing = True
        self._show([_line("…", "$muted", Content.styled("Writing the new session", "$muted"))])
        # On the app, so that the person hears the outcome even after closing the dialog.
        app = self.app
        written, failed = partial(self._written, app, self._when.index == 0), partial(self._failed, app)
        in_background(app, partial(self._writer, self.session, **self.options()), written, failed=failed)

    def _written(self, app: Host, wants_resume: bool, child: Child) -> None:
        is_open = app.screen is self
        news = [str(note) for note in child.notes if note.warning and note not in self._shown_notes]
        launch = child.launch if is_open and wants_resume and not child.obstacle else None
        if is_open:
            self.dismiss(None)
        app.reload()
        app.select_session(child.key)
        if launch and not news:
            app.start_client(launch)
            return
        if launch:  # Nothing is lost silently, even if Enter came before the notes.
            now: Choice[Step] = Choice(partial(app.start_client, launch), "Resume it now")
            offer(app, self.DONE, _words(" ".join(news), 900), [now, Choice(None, "Later")])
            return
        if wants_resume and child.obstacle and child.obstacle not in news:
            news.append(child.obstacle)
        message = "\n".join(_words(text, 300) for text in (child.plan.title, *news))
        tell(app, message, title=self.DONE, problem=bool(news))

    def _failed(self, app: Host, problem: str) -> None:
        self._is_writing = False
        if app.screen is self:
            self._show_problem(problem)
            if self._folder_is_gone:
                self._folder.focus()
        else:
            tell(app, _words(problem), title=f"Can't {self.VERB.lower()}", problem=True)


class ForkDialog(CarryOnDialog):
    VERB, DONE = "Fork", "Forked"
    HINT = [*FormDialog.HINT, ("enter", VERB)]

    def __init__(self, session: Session, turn: int | None = None) -> None:
        super().__init__(session, self.library.plan_fork, self.library.fork)
        count = max(session.turns, turn or 1)
        self._turn = TurnChooser(count, turn or count, "turn")
        self._files = OneOf(["as they are", "rewound, in a new worktree"], 0, "files")
        self._offered = ""  # The worktree's path, until the person types another.

    def fields(self, shared: list[tuple[str, Widget]]) -> list[tuple[str, Widget]]:
        return [("Up to", self._turn), shared[0], ("Files", self._files), *shared[1:]]

    def on_mount(self) -> None:
        library = self.library
        in_background(
            self,
            lambda: [turn.opening for turn in library.transcript(self.session).turns],
            self._turn.show_openings,
            failed=self._show_problem,
        )

    def options(self) -> dict[str, object]:
        worktree = {"folder": None, "worktree": self._folder.value.strip()} if self._files.index else {}
        return {**super().options(), "at": self._turn.turn, **worktree}

    def on_chooser_changed(self) -> None:
        """The folder follows the choices, unless the person typed it."""
        if self._folder.value in (self._own_folder, self._offered):
            path = self._files.index and self.library.provenance.worktree_path(self.session, self._turn.turn)
            self._offered = self.library.environment.tilde(path) if path else self._own_folder
            self._folder.value = self._offered


class ContinueDialog(CarryOnDialog):
    VERB, DONE = "Continue", "Continued"
    HINT = [*FormDialog.HINT, ("enter", VERB)]
    DEFAULT_CSS = "ContinueDialog #dialog #notes { min-height: 3; }"

    def __init__(self, session: Session) -> None:
        super().__init__(session, self.library.plan_continuation, self.library.continue_session)
        self._agent = Input(placeholder="the usual one", id="agent")

    def fields(self, shared: list[tuple[str, Widget]]) -> list[tuple[str, Widget]]:
        return [shared[0], ("Agent", self._agent), *shared[1:]]

    def options(self) -> dict[str, object]:
        return super().options() | {"agent": self._agent.value}


def _words(text: str, limit: int = 2_000) -> str:
    return one_line(text.replace(_FOLDER_OPTION, ""), limit)


def _note(note: Note) -> Widget:
    words = Content.styled(_words(note.text), "$foreground" if note.warning else "$muted")
    if note.files:
        shown, more = note.files[:_SHOWN_FILES], len(note.files) - _SHOWN_FILES
        if len(", ".join(shown)) > _PATHS_CHARACTERS:
            shown = tuple(path.rpartition("/")[2] for path in shown)
        names = one_line(", ".join(shown)) + (f" and {more:,} more" if more > 0 else "")
        words = Content.assemble(words, " ", (names, "$bright"))
    return _line("!", "bold $warning", words) if note.warning else _line("·", "$muted", words)


def _line(sign: str, style: str, words: Content) -> Widget:
    return Horizontal(
        Static(Content.styled(sign, style), classes="sign"), Static(words, classes="words"), classes="note"
    )
