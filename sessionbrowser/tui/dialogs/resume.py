"""Resuming a session: a clear choice for each thing in the way, never a silent wrong start."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import Input, Static

from sessionbrowser.base.text import one_line
from sessionbrowser.errors import UsageError
from sessionbrowser.model import Launch, Obstacle, Session
from sessionbrowser.tui.shell import clipboard
from sessionbrowser.tui.shell.background import in_background
from sessionbrowser.tui.shell.host import Host
from sessionbrowser.tui.shell.panes import go_to_pane
from sessionbrowser.tui.shell.screen import LibraryScreen
from sessionbrowser.tui.widgets.dialog import Choice, Dialog, Step, offer

CANNOT = "Can't resume"
TITLES = {"folder": "The folder is gone", "archived": "Archived session", "running": "Already running"}


def resume(screen: LibraryScreen, session: Session | None = None) -> None:
    """Leave the browser for the client. Pass `session` if it is not under the cursor, as with a new fork."""
    _Resumption(screen, session or screen.session).start()


def copy_command(screen: LibraryScreen) -> None:
    _Resumption(screen, screen.session).copy_command()


def explain_demo(app: Host, launch: Launch) -> None:
    message = f"With a real session, the browser would now close and run:\n\n{' '.join(launch.argv)}"
    leave: Choice[Step] = Choice(partial(app.exit, launch), "Leave the demo")
    offer(app, "This session is made up", message, [Choice(None, "Keep looking around"), leave])


class _Resumption:
    def __init__(self, screen: LibraryScreen, session: Session) -> None:
        self._screen, self._session, self._library = screen, session, screen.library
        self._obstacles: list[Obstacle] = []
        self._parent: Session | None = None
        self._command = ""
        self._folder: str | None = None

    def start(self) -> None:
        in_background(self._screen, self._inspect, lambda _: self._go_on(), title=CANNOT, latest="resume")

    def copy_command(self) -> None:
        if self._session.kept:
            self._screen.refuse(
                "Its client has deleted it. The command works once you restore it.", "Kept copy"
            )
        copy = partial(clipboard.copy, self._screen, what="the resume command", show=True)
        in_background(self._screen, self._command_line, copy, title="No command to copy")

    def _command_line(self) -> str:
        return self._library.launcher.plan_to_paste(self._session).command_line()

    def _inspect(self) -> None:
        found = self._obstacles = self._library.resume_obstacles(self._session)
        if found and self._session.relation == "subagent":
            self._parent = self._library.parent(self._session)
        if any(obstacle.kind == "no_client" for obstacle in found):
            self._command = self._command_line()

    def _go_on(self) -> None:
        if not self._obstacles:
            self._open()
            return
        obstacle = self._obstacles.pop(0)
        message = obstacle.message + (f"\n\n{self._command}" if self._command else "")
        self._offer(TITLES.get(obstacle.kind, CANNOT), message, *self._choices(obstacle.kind))

    def _open(self) -> None:
        def start(prepare: Callable[..., Launch]) -> None:
            plan = partial(prepare, self._session, folder=self._folder)
            in_background(self._screen, plan, self._screen.app.start_client, title=CANNOT)

        if not (why := self._library.launcher.why_fork(self._session, self._folder)):
            start(self._library.launcher.prepare_resume)
            return
        fork = partial(start, self._library.forks.resume_as_fork)
        self._offer(
            "Carry on here", why, Choice(fork, "Resume a fork", "An exact copy, in this machine's store")
        )

    def _offer(self, title: str, message: str, *steps: Choice[Step]) -> None:
        offer(self._screen, title, message, [*steps, Choice(None, "Cancel")])

    def _choices(self, kind: str) -> Iterator[Choice[Step]]:
        environment = self._library.environment
        if kind == "running":
            app = self._screen.app
            if (running := app.status.of(self._session)) and running.pane:
                yield Choice(
                    partial(go_to_pane, app, self._session), "Go to its tmux pane", running.pane.name
                )
            yield from self._fork("Fork it instead", "A copy of its own, which leaves the running one alone")
            yield Choice(self._go_on, "Resume anyway", "Both terminals will write to the same session")
        elif kind == "folder":
            if (main := self._session.repository) and Path(main).is_dir():  # Only a part of it was removed.
                there = partial(self._use_folder, Path(main))
                yield Choice(there, "Resume in the repository", environment.tilde(main))
                yield Choice(self._ask_for_folder, "Resume in another folder…", "Such as another worktree")
            else:
                yield Choice(
                    self._ask_for_folder, "The project has moved…", "Say where, for all its sessions"
                )
            here = partial(self._use_folder, environment.cwd)
            yield Choice(here, "Resume in this folder, just once", environment.tilde(environment.cwd))
            yield from self._fork("Fork it instead", "A copy that belongs to another folder")
        elif kind == "archived":
            yield Choice(self._go_on, "Unarchive and resume", "Its client moves it back among the live ones")
            yield from self._fork("Fork it instead", "A new session; this one stays archived")
        elif self._parent:
            yield Choice(partial(resume, self._screen, self._parent), "Resume its parent", self._parent.title)
        else:
            if self._command:
                yield Choice(self.copy_command, "Copy the command", "To run where the client is installed")
            yield from self._fork("Fork it instead", "Carry on in another client")

    def _fork(self, label: str, detail: str) -> Iterator[Choice[Step]]:
        current = self._screen.current_session
        if current and current.key == self._session.key:  # The fork dialog takes the one under the cursor.
            yield Choice(partial(self._screen.action_shared, "fork"), label, detail)

    def _ask_for_folder(self) -> None:
        self._screen.app.push_screen(FolderDialog(self._session), self._follow)

    def _follow(self, folder: Path | None) -> None:
        if folder:
            follow = partial(self._library.projects.follow, self._session, str(folder))
            in_background(self._screen, follow, lambda _: self._use_folder(folder), title=CANNOT)

    def _use_folder(self, folder: Path) -> None:
        self._folder = str(folder)
        self._go_on()


class FolderDialog(Dialog[Path]):
    HINT = [("enter", "Resume")]
    DEFAULT_CSS = "FolderDialog #dialog Input { margin-top: 1; }"

    def __init__(self, session: Session) -> None:
        super().__init__("Resume in another folder")
        self._old = session.project or ""

    def compose_body(self) -> ComposeResult:
        yield Static("Where is the project now?")
        yield Input(one_line(self.library.environment.tilde(self._old)), select_on_focus=False)
        yield Static(classes="problem")

    def on_input_changed(self) -> None:
        self._complain("")

    def on_input_submitted(self, event: Input.Submitted) -> None:
        def find() -> Path:
            if not event.value.strip():
                raise UsageError("Type the path of a folder.")
            folder = self.library.environment.path(event.value.strip())
            if not folder.is_dir():
                raise UsageError(f"{self.library.environment.tilde(folder)} is not a folder.")
            return folder

        in_background(self, find, self.dismiss, failed=self._complain, latest="folder")

    def _complain(self, message: str) -> None:
        self.query_one(".problem", Static).update(Content(message))
