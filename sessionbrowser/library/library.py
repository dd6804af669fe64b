"""The methods that docs/python.md promises. Each hands over to a part; front ends also call those."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Self

from sessionbrowser.base.config import Environment
from sessionbrowser.library.parts import Parts
from sessionbrowser.library.workspace import never
from sessionbrowser.model import Launch, Message, Obstacle, Session, Transcript

if TYPE_CHECKING:
    from sessionbrowser.library.notes import Sessions
    from sessionbrowser.model.copies import Forgotten, KeepReport, KeepStatus, Restored
    from sessionbrowser.model.diagnosis import Diagnosis
    from sessionbrowser.model.diffs.changes import Diff
    from sessionbrowser.model.export import Export
    from sessionbrowser.model.forks import Child, Plan
    from sessionbrowser.model.git.blame import FileBlame
    from sessionbrowser.model.git.commits import GitWork
    from sessionbrowser.model.link import Link
    from sessionbrowser.model.search import Filters, Hit, Progress
    from sessionbrowser.model.secrets import Exposure
    from sessionbrowser.model.setup import SetupPlan
    from sessionbrowser.model.state.working_state import WorkingState
    from sessionbrowser.model.status import Status
    from sessionbrowser.model.totals.comparison import Comparison
    from sessionbrowser.model.totals.info import SessionInfo
    from sessionbrowser.model.totals.report import Report
    from sessionbrowser.model.totals.stats import Group, Stats


class Library(Parts):
    """Every saved session of every client, and all that can be done with one.

    Wherever a session is wanted, its id, a unique prefix of that, `client:id` or a `Session` will do.
    Failures raise `SessionBrowserError`. One library may be used from several threads.
    """

    @classmethod
    @contextmanager
    def demo(cls, *, auto_refresh: bool = True, git: bool = False) -> Iterator[Self]:
        """A library in a temporary home. It sees no real store, setting or client, and leaves nothing.

        With `git`, and where that is installed, its projects have files and commits to blame.
        """
        from sessionbrowser.library.demo import demo_environment

        with demo_environment(git) as environment, cls(environment, auto_refresh=auto_refresh) as library:
            library.workspace.is_demo = True
            library.update_index()
            yield library

    @classmethod
    @contextmanager
    def open(cls, file: str | os.PathLike[str], environment: Environment | None = None) -> Iterator[Self]:
        """A library of what is in one session file or JSON export. It adds nothing to your history."""
        from sessionbrowser.library.copies.policy import OFF_VARIABLE
        from sessionbrowser.repository.sent_files import store_for

        environment = environment or Environment()
        with TemporaryDirectory(prefix="sessionbrowser-open-", ignore_cleanup_errors=True) as folder:
            own = Environment(environment.variables | {OFF_VARIABLE: "1"}, environment.cwd)
            own.cache_dir, own.data_dir = Path(folder, "cache"), Path(folder, "data")
            with cls(own) as library:
                types = library.workspace.store_types.values()
                library.workspace.list_only(store_for(own.path(file), Path(folder), types))
                yield library

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Let go of the index's files. They are opened again if need be."""
        self.workspace.index.close()

    def sessions(
        self, filters: Filters | None = None, *, all: bool = False, limit: int | None = None
    ) -> list[Session]:
        """Last real message first. `all` adds subagents, and archived and hidden sessions."""
        return self.catalog.sessions(filters, all=all, limit=limit)

    def session(self, id: str | Session) -> Session:
        """The session with this id, unique prefix of an id, or `client:id`. `last` is the latest."""
        return self.catalog.session(id)

    def status(self) -> Status:
        """The running sessions, those that need you first, and the usage limits that were recorded."""
        return self.board.status()

    def parent(self, session: str | Session) -> Session | None:
        """The session that this one is a subagent, fork or continuation of, if it is still there."""
        return self.catalog.parent(session)

    def children(self, session: str | Session) -> list[Session]:
        """Its subagents, forks and continuations, oldest first."""
        return self.catalog.children(session)

    def messages(
        self,
        session: str | Session,
        type: str = "all",
        *,
        offset: int = 0,
        limit: int | None = None,
        rewound: bool = False,
        turns: str | None = None,
    ) -> Iterator[Message]:
        """A session's messages of one role. `rewound` adds those of abandoned branches."""
        return self.catalog.messages(session, type, offset=offset, limit=limit, rewound=rewound, turns=turns)

    def transcript(self, session: str | Session) -> Transcript:
        """Its messages, which are read only as they are asked for."""
        return self.catalog.transcript(session)

    def refresh(
        self, progress: Callable[[Progress], None] | None = None, cancelled: Callable[[], bool] | None = None
    ) -> bool:
        """Take in what changed in the stores, except tool text. Returns whether the list changed."""
        return self.catalog.refresh(progress, cancelled)

    def search(
        self,
        query: str,
        filters: Filters | None = None,
        *,
        session: str | Session | None = None,
        exact: bool = False,
        case_sensitive: bool = False,
        context: int = 0,
        limit: int | None = None,
        tool_output: bool = True,
        without: str | None = None,
    ) -> list[Hit]:
        """Best first, with three matches each. Within one `session`, all its matches in order."""
        return self.finder.search(
            query,
            filters,
            session=session,
            exact=exact,
            case_sensitive=case_sensitive,
            context=context,
            limit=limit,
            tool_output=tool_output,
            without=without,
        )

    def stats(
        self,
        filters: Filters | None = None,
        *,
        query: str = "",
        session: str | Session | None = None,
        by: str = "day",
        also: Collection[str] = (),
        so_far: bool = False,
    ) -> Stats:
        """Totals over every selected session, subagents and archived ones included, or over one alone."""
        return self.usage.stats(filters, query, session, by, also, so_far)

    def timeline(self, filters: Filters | None = None, *, query: str = "", by: str = "day") -> list[Group]:
        """The groups of `stats` alone: each hour, day or week in which something happened, oldest first."""
        return self.usage.timeline(filters, query, by)

    def info(self, session: str | Session) -> SessionInfo:
        return self.facts.info(session)

    def report(self, period: str = "", filters: Filters | None = None, *, query: str = "") -> Report:
        """`period` is any date, such as `last-week` or `2026-12`. With no dates at all, it is this week."""
        return self.reports.report(period, filters, query)

    def export_report(self, report: Report, format: str = "markdown") -> Export:
        """The shareable report. Take its `text()`, or hand it to `save_export`."""
        return self.reports.export_report(report, format)

    def diff(
        self,
        session: str | Session,
        *,
        file: str | None = None,
        subagents: bool = False,
        turn: int | None = None,
    ) -> Diff:
        """The net change of each file, over the whole session or one turn."""
        return self.diffs.diff(session, file, subagents, turn)

    def edits(
        self,
        session: str | Session,
        *,
        file: str | None = None,
        subagents: bool = False,
        turn: int | None = None,
    ) -> Diff:
        """Like `diff`, with one change for each edit, in the order that they were made."""
        return self.diffs.edits(session, file, subagents, turn)

    def compare(self, a: str | Session, b: str | Session) -> Comparison:
        """Where two sessions part, and their files, tokens and tools."""
        return self.diffs.compare(a, b)

    def blame(self, file: str | os.PathLike[str], lines: str | None = None) -> FileBlame:
        """Each line of a working file, with its commit and the turn that wrote it. `lines`: `10,20`."""
        return self.provenance.blame(file, lines)

    def commits(self, session: str | Session, *, strict: bool = True) -> GitWork:
        """The commits that a session made or whose lines it wrote, and how much of its work is in HEAD."""
        return self.provenance.commits(session, strict=strict)

    def plan_resume(
        self, session: str | Session, *, folder: str | None = None, arguments: Sequence[str] = ()
    ) -> Launch:
        """How to start the client. It starts nothing, and heeds only obstacles that leave no command."""
        return self.launcher.plan_resume(session, folder=folder, arguments=arguments)

    def resume_obstacles(self, session: str | Session, *, folder: str | None = None) -> list[Obstacle]:
        """What a person should hear before the client starts, the gravest first."""
        return self.launcher.resume_obstacles(session, folder=folder)

    def fork(
        self,
        session: str | Session,
        *,
        at: int | None = None,
        to: str | None = None,
        folder: str | None = None,
        worktree: str | None = None,
        redact: bool = True,
    ) -> Child:
        """Write an independent session that holds turns 1 to `at`, by default all. It starts nothing."""
        return self.forks.fork(session, to, folder, redact, at, worktree).write()

    def continue_session(
        self,
        session: str | Session,
        *,
        to: str | None = None,
        agent: str | None = None,
        folder: str | None = None,
        redact: bool = True,
    ) -> Child:
        """Write a short session that opens with where this one's work stands. It starts nothing."""
        return self.forks.continuation(session, to, folder, redact, agent).write()

    def plan_fork(
        self,
        session: str | Session,
        *,
        at: int | None = None,
        to: str | None = None,
        folder: str | None = None,
        worktree: str | None = None,
        redact: bool = True,
    ) -> Plan:
        """What `fork` would keep, lose and leave as it is, or why it cannot be done. It writes nothing."""
        return self.forks.fork(session, to, folder, redact, at, worktree).plan()

    def plan_continuation(
        self,
        session: str | Session,
        *,
        to: str | None = None,
        agent: str | None = None,
        folder: str | None = None,
        redact: bool = True,
    ) -> Plan:
        """What `continue_session` would write, or why it cannot. It writes nothing."""
        return self.forks.continuation(session, to, folder, redact, agent).plan()

    def export(
        self,
        session: str | Session,
        format: str = "markdown",
        *,
        turns: str | None = None,
        todos: bool = True,
        transcript: bool = True,
        tool_output: bool = True,
        redact: bool = True,
    ) -> Export:
        """Iterate over it, take its `text()`, or hand it to `save_export`. `turns` is `3`, `2-5` or `4-`."""
        return self.exports.export(
            session,
            format,
            turns=turns,
            todos=todos,
            transcript=transcript,
            tool_output=tool_output,
            redact=redact,
        )

    def save_export(
        self,
        export: Export,
        path: str | os.PathLike[str],
        *,
        force: bool = False,
        cancelled: Callable[[], bool] | None = None,
    ) -> Path:
        """Write it atomically. An existing file raises `FileInTheWayError`, unless `force` is set."""
        return self.exports.save_export(export, path, force, cancelled or never)

    def add_tags(self, session: str | Session, tags: Iterable[str]) -> list[str]:
        """Returns all its tags. If one is empty or too long, none is added."""
        return list(self.notes.organise(session, add_tags=tags)[0].tags)

    def remove_tags(self, session: str | Session, tags: Iterable[str]) -> list[str]:
        """Returns the tags that are left. One that it does not have is passed over."""
        return list(self.notes.organise(session, remove_tags=tags)[0].tags)

    def tags(self, session: str | Session | None = None) -> list[str]:
        """A session's tags in the order they were added, or all that are in use in alphabetical order."""
        return self.notes.tags(session)

    def rename(self, session: str | Session, title: str) -> Session:
        """Give it a title of your own. An empty one goes back to the client's."""
        return self.notes.organise(session, title=title)[0]

    def pin(self, sessions: Sessions) -> list[Session]:
        return self.notes.organise(sessions, pinned=True)

    def unpin(self, sessions: Sessions) -> list[Session]:
        return self.notes.organise(sessions, pinned=False)

    def hide(self, sessions: Sessions) -> list[Session]:
        """Take them out of the list. They are still searched, and still count in totals."""
        return self.notes.organise(sessions, hidden=True)

    def unhide(self, sessions: Sessions) -> list[Session]:
        return self.notes.organise(sessions, hidden=False)

    def moved(self, old: str, new: str) -> list[Session]:
        """The sessions that ran in or below the folder `old` now belong to `new`. Returns them."""
        return self.projects.moved(old, new)

    def link(self, task: str, session: str | Session, *, project: str | None = None) -> Link:
        """Link them in the session's project or, if that folder is gone, in the current one."""
        return self.task_links.link(task, session, project=project)

    def unlink(self, task: str, session: str | Session, *, project: str | None = None) -> list[Link]:
        """Returns the links that were removed. A session that is gone can be named by its whole id."""
        return self.task_links.unlink(task, session, project=project)

    def links(
        self,
        *,
        task: str | None = None,
        session: str | Session | None = None,
        project: str | None = None,
        on_problem: Callable[[str], object] | None = None,
    ) -> list[Link]:
        """The links in every project, or in one. A broken file raises, unless there is an `on_problem`."""
        return self.task_links.links(task=task, session=session, project=project, on_problem=on_problem)

    def keep(
        self, sessions: Iterable[str | Session] = (), *, cancelled: Callable[[], bool] | None = None
    ) -> KeepReport:
        """Copy what is new in the sessions that their clients would delete, or in just these."""
        return self.copies.keep(sessions, cancelled=cancelled)

    def keep_status(self) -> KeepStatus:
        return self.copies.keep_status()

    def restore(self, session: str | Session) -> Restored:
        """Put a kept session and its subagents back where the client looks. No file is ever replaced."""
        return self.copies.restore(session)

    def forget(self, session: str | Session) -> Forgotten:
        """Take a session and its subagents out of every file of ours, and keep it no more."""
        return self.eraser.forget([session])[0]

    def secrets(self, filters: Filters | None = None) -> list[Exposure]:
        """The sessions that hold keys or passwords, newest first. It reads every one, rewound turns too."""
        return self.scanner.secrets(filters)

    def state(
        self, session: str | Session, *, refine: bool = False, cancelled: Callable[[], bool] | None = None
    ) -> WorkingState:
        """Goal, episodes, decisions, pending tasks, files and open errors, all redacted."""
        return self.states.state(session, refine=refine, cancelled=cancelled)

    def state_block(self, session: str | Session, *, characters: int | None = None) -> str:
        """The escaped `<session_state>` block, within the token budget. Empty if there is nothing to say."""
        return self.states.state_block(session, characters=characters)

    def save_state(self, session: str | Session) -> Path:
        """Write `.session-state/<id>.json` in the session's project, or in the configured folder."""
        return self.states.save_state(session)

    def clean_state(self, project: str | os.PathLike[str] | None = None) -> list[Path]:
        """Remove the state files that we wrote and have not updated for 30 days. Returns them."""
        return self.states.clean_state(project)

    def setup(self, client: str, *, remove: bool = False, program: Sequence[str] = ()) -> SetupPlan:
        """Plan and apply, without asking. Returns what was done."""
        plan = self.plan_setup(client, remove=remove, program=program)
        self.apply_setup(plan)
        return plan

    def plan_setup(self, client: str, *, remove: bool = False, program: Sequence[str] = ()) -> SetupPlan:
        """What would change, for `apply_setup`. `program` is how the client is to start sessionbrowser."""
        return self.registrar.plan_setup(client, remove=remove, program=program)

    def apply_setup(self, plan: SetupPlan) -> list[Path]:
        """Make exactly the planned changes. Returns the backups."""
        return self.registrar.apply_setup(plan)

    def update_index(self, *, rebuild: bool = False) -> int:
        """Bring the whole index up to date; with `rebuild`, from nothing. Returns its count of sessions."""
        return self.upkeep.update_index(rebuild=rebuild)

    def doctor(self) -> Diagnosis:
        """What was found in each root, what was skipped and why, and the state of the index."""
        return self.upkeep.doctor()
