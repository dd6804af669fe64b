"""Working out how to open a session in its client, and what stands in the way."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from sessionbrowser.base.programs import find_program, split_command
from sessionbrowser.errors import SessionBrowserError
from sessionbrowser.library.copies.copies import Copies
from sessionbrowser.library.sessions import Catalog
from sessionbrowser.library.workspace import Workspace
from sessionbrowser.model import Launch, Obstacle, Session
from sessionbrowser.repository.registry import writable
from sessionbrowser.repository.store import Source, Store


def has_placeholders(command: Sequence[str]) -> bool:
    """Whether a configured command itself says which session to open."""
    return any("{id}" in word or "{path}" in word for word in command)


def _synced(session: Session) -> str:
    return f"This session is from {session.machine}, and the next sync would undo what is added to it."


class Launcher:
    def __init__(self, workspace: Workspace, catalog: Catalog, copies: Copies) -> None:
        self.workspace, self.catalog, self.copies = workspace, catalog, copies

    def configured_command(self, client: str) -> list[str]:
        """`clients.NAME.command`: a list of words, or one string that is split as a shell would."""
        table = self.workspace.settings.table("clients").table(client)
        words = table.strings("command")
        if isinstance(table.values.get("command"), str):
            try:
                words = split_command(words[0])
            except ValueError:
                raise table.error("command", "a command with its quotes closed") from None
        path = self.workspace.environment.path
        return [str(path(word)) if word.startswith(("~/", "~" + os.sep)) else word for word in words]

    def resume_obstacles(self, session: str | Session, *, folder: str | None = None) -> list[Obstacle]:
        """What a person should hear before the client starts, the gravest first."""
        session = self.catalog.session(session)
        store, source = self.catalog.home_of(session)
        if reason := self._why_not_resume(session, store, source):
            return [reason]
        obstacles = []
        launch = self._launch(session, store, source, folder, ())
        if not self._is_installed(launch):
            hint = f"Install it, or set clients.{store.client}.command in {self.workspace.settings_path()}."
            message = f"{store.label} is not installed: there is no {launch.argv[0]} on the PATH. {hint}"
            obstacles.append(Obstacle("no_client", message))
        if not launch.cwd:
            obstacles.append(Obstacle("folder", "The session does not say which folder it worked in."))
        elif not os.path.isdir(launch.cwd):
            obstacles.append(
                Obstacle("folder", f"The folder {self.workspace.environment.tilde(launch.cwd)} is gone.")
            )
        if self.why_fork(session, folder):  # The session itself is not opened.
            return obstacles
        if launch.first:
            message = f"The session is archived, and {store.label} resumes it only once it is unarchived."
            obstacles.append(Obstacle("archived", message))
        if running := self.workspace.running().of(session):
            place = f"in the tmux pane {running.pane.name}" if running.pane else "somewhere else"
            obstacles.append(Obstacle("running", f"The session is open in {store.label} {place}."))
        return obstacles

    def why_fork(self, session: Session, folder: str | None = None) -> str | None:
        """Why resuming it here means opening an exact fork of it, if it does."""
        if session.client not in writable(self.workspace.store_types):
            return None
        if session.machine:
            children = self.catalog.children(session)
            forks = [each for each in children if each.relation == "fork" and not each.machine]
            latest = max(forks, key=lambda fork: fork.updated, default=None)
            earlier = f"To go on with the earlier fork, resume {latest.id}. " if latest else ""
            return earlier + _synced(session)
        store, began = self.workspace.store_types[session.client], session.recorded_project or session.project
        here = self.workspace.environment.path(folder) if folder else session.project
        is_elsewhere = began and here and os.path.realpath(here) != os.path.realpath(began)
        if is_elsewhere and not store.resumes_anywhere:
            return f"{store.label} opens a session only in the folder where it began."
        return None

    def plan_resume(
        self, session: str | Session, *, folder: str | None = None, arguments: Sequence[str] = ()
    ) -> Launch:
        """How to start the client. It starts nothing, and heeds only obstacles that leave no command."""
        session = self.catalog.session(session)
        store, source = self.catalog.home_of(session)
        if reason := self._why_not_resume(session, store, source):
            raise SessionBrowserError(reason.message)
        return self._launch(session, store, source, folder, arguments)

    def plan_to_paste(
        self, session: Session, *, folder: str | None = None, arguments: Sequence[str] = ()
    ) -> Launch:
        """`plan_resume` for a person to run later. It never points a client at another machine's copy."""
        launch = self.plan_resume(session, folder=folder, arguments=arguments)
        if not session.machine:
            return launch
        options = ["--folder", launch.cwd] * bool(folder) + ["--", *arguments] * bool(arguments)
        return Launch(launch.cwd, ("sessionbrowser", "resume", session.key, *options))

    def prepare_resume(
        self, session: str | Session, *, folder: str | None = None, arguments: Sequence[str] = ()
    ) -> Launch:
        """`plan_resume` for a client that starts now: a kept session is restored, and any other copied."""
        session = self.catalog.as_listed(session)
        launch = self.plan_resume(session, folder=folder, arguments=arguments)
        if session.kept and (session := self.catalog.fresh(session)).kept:
            self.copies.restore(session)
        self.keep_before_start(session)
        return launch

    def keep_before_start(self, session: Session) -> None:
        with suppress(SessionBrowserError):  # It must not stop the client. The next command says why.
            self.copies.automatic.copy_opened(session)

    def _why_not_resume(self, session: Session, store: Store, source: Source) -> Obstacle | None:
        if self.workspace.sent:
            return Obstacle("impossible", "This session came as a file. Fork it to carry on from it here.")
        if reason := store.why_not_resume(session, source):
            return Obstacle("impossible", reason)
        if session.machine and session.client not in writable(self.workspace.store_types):
            way_on = f"Resume it on {session.machine}, or fork it into another client."
            return Obstacle("impossible", f"{_synced(session)} {way_on}")
        if session.id.startswith("-"):
            return Obstacle("impossible", f"{store.label} would take the id {session.id} for an option.")
        if not self.configured_command(store.client) and not store.resume_program(session, source):
            example = f'[clients.{store.client}] command = "my-agent --resume {{id}}"'
            why = store.no_program or f"{store.label} has no usual command."
            message = f"{why} Add yours to {self.workspace.settings_path()}: {example}"
            return Obstacle("no_command", message)
        return None

    def _launch(
        self, session: Session, store: Store, source: Source, folder: str | None, arguments: Sequence[str]
    ) -> Launch:
        if session.kept:
            session = replace(session, path=source.path)
        command = self.configured_command(store.client) or [store.resume_program(session, source) or ""]
        if has_placeholders(command):
            program = command[:1]
            argv = [
                session.path.join(p.replace("{id}", session.id) for p in w.split("{path}")) for w in command
            ]
        else:
            program, argv = command, [*command, *store.resume_arguments(session, source)]
        unarchive = store.unarchive_arguments(session) if session.archived else None
        return Launch(
            cwd=str(self.workspace.environment.path(folder)) if folder else session.project or "",
            argv=(*argv, *arguments),
            env=store.root_variables(source),
            first=(*program, *unarchive) if unarchive else (),
        )

    def _is_installed(self, launch: Launch) -> bool:
        program = launch.argv[0]
        if os.path.dirname(program):
            program = os.path.join(launch.cwd, program)
        return find_program(program, self.workspace.environment.variables) is not None
