"""`Library` builds its parts and holds them. Each is given what it needs, and never the library."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Concatenate, ParamSpec, Self, TypeVar

from sessionbrowser.base.config import Environment
from sessionbrowser.library.copies import Copies
from sessionbrowser.library.copies.policy import OFF_VARIABLE
from sessionbrowser.library.demo import demo_environment
from sessionbrowser.library.diffs import Diffs
from sessionbrowser.library.drafts import Parts
from sessionbrowser.library.exports import Exports
from sessionbrowser.library.forks import Forks
from sessionbrowser.library.hooks import Hooks
from sessionbrowser.library.links import Links
from sessionbrowser.library.meaning import Meaning
from sessionbrowser.library.notes import Notes
from sessionbrowser.library.projects import Projects
from sessionbrowser.library.provenance.part import Provenance
from sessionbrowser.library.reports import Reports
from sessionbrowser.library.resume import Launcher
from sessionbrowser.library.search import Finder
from sessionbrowser.library.secrets import Secrets
from sessionbrowser.library.sessions import Catalog
from sessionbrowser.library.setup import Registrar
from sessionbrowser.library.state import States
from sessionbrowser.library.stats import Usage
from sessionbrowser.library.upkeep import Upkeep
from sessionbrowser.library.workspace import Workspace
from sessionbrowser.live.watcher import Watcher

Part = TypeVar("Part")
Arguments = ParamSpec("Arguments")
T = TypeVar("T")


def _forward(
    part: str, method: Callable[Concatenate[Part, Arguments], T]
) -> Callable[Concatenate[Library, Arguments], T]:
    """A part's method as the library's own, with its signature and its help."""

    @wraps(method)
    def call(library: Library, /, *arguments: Arguments.args, **options: Arguments.kwargs) -> T:
        return method(getattr(library, part), *arguments, **options)

    return call


class Library:
    """Every saved session of every client, and all that can be done with one.

    Wherever a session is wanted, its id, a unique prefix of that, `client:id` or a `Session` will do.
    Failures raise `SessionBrowserError`. One library may be used from several threads.
    """

    def __init__(self, environment: Environment | None = None, *, auto_refresh: bool = True) -> None:
        """Every call sees the stores as they are then, unless `auto_refresh` is off.

        A call that is given a `Session` rather than an id takes it as it was listed.
        """
        self.environment = environment or Environment()
        self.workspace = workspace = Workspace(self.environment, auto_refresh)
        self.clients = workspace.clients
        self.catalog = catalog = Catalog(workspace)
        self.meaning = Meaning(workspace)
        self.finder = Finder(workspace, catalog, self.meaning)
        self.notes = Notes(workspace, catalog)
        self.projects = Projects(workspace, catalog)
        self.task_links = Links(workspace, catalog)
        self.diffs = Diffs(workspace, catalog)
        self.provenance = Provenance(workspace, catalog, self.diffs)
        workspace.keys_of_commit = lambda hash: self.provenance.keys_of_commit(hash)
        self.usage = Usage(workspace, catalog, self.finder, self.task_links, self.provenance)
        self.exports = Exports(workspace, catalog)
        self.states = States(workspace, catalog)
        self.copies = Copies(workspace, catalog, self.states)
        self.scanner = Secrets(workspace, catalog)
        self.launcher = Launcher(workspace, catalog, self.copies)
        self.reports = Reports(workspace, catalog, self.usage, self.states)
        self.forks = Forks(Parts(workspace, catalog, self.launcher, self.notes, self.states, self.provenance))
        self.hooks = Hooks(workspace, self.states)
        self.registrar = Registrar(workspace)
        self.upkeep = Upkeep(workspace, catalog, self.copies, self.meaning)
        self.watcher = Watcher(lambda: workspace.stores, workspace.own_files, catalog.latest_paths)

    @classmethod
    @contextmanager
    def demo(cls, *, auto_refresh: bool = True) -> Iterator[Self]:
        """A library in a temporary home. It sees no real store, setting or client, and leaves nothing."""
        with demo_environment() as environment, cls(environment, auto_refresh=auto_refresh) as library:
            library.workspace.is_demo = True
            library.update_index()
            yield library

    @classmethod
    @contextmanager
    def open(cls, file: str | os.PathLike[str], environment: Environment | None = None) -> Iterator[Self]:
        """A library of what is in one session file or JSON export. It adds nothing to your history."""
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

    # The methods that docs/python.md promises. Front ends call the parts for the rest.
    sessions = _forward("catalog", Catalog.sessions)
    session = _forward("catalog", Catalog.session)
    parent = _forward("catalog", Catalog.parent)
    children = _forward("catalog", Catalog.children)
    messages = _forward("catalog", Catalog.messages)
    transcript = _forward("catalog", Catalog.transcript)
    refresh = _forward("catalog", Catalog.refresh)

    search = _forward("finder", Finder.search)

    stats = _forward("usage", Usage.stats)
    timeline = _forward("usage", Usage.timeline)
    info = _forward("usage", Usage.info)

    report = _forward("reports", Reports.report)
    export_report = _forward("reports", Reports.export_report)

    diff = _forward("diffs", Diffs.diff)
    edits = _forward("diffs", Diffs.edits)
    compare = _forward("diffs", Diffs.compare)

    blame = _forward("provenance", Provenance.blame)
    commits = _forward("provenance", Provenance.commits)

    plan_resume = _forward("launcher", Launcher.plan_resume)
    resume_obstacles = _forward("launcher", Launcher.resume_obstacles)

    fork = _forward("forks", Forks.fork)
    continue_session = _forward("forks", Forks.continue_session)
    plan_fork = _forward("forks", Forks.plan_fork)
    plan_continuation = _forward("forks", Forks.plan_continuation)

    export = _forward("exports", Exports.export)
    save_export = _forward("exports", Exports.save_export)

    add_tags = _forward("notes", Notes.add_tags)
    remove_tags = _forward("notes", Notes.remove_tags)
    tags = _forward("notes", Notes.tags)
    rename = _forward("notes", Notes.rename)
    pin = _forward("notes", Notes.pin)
    unpin = _forward("notes", Notes.unpin)
    hide = _forward("notes", Notes.hide)
    unhide = _forward("notes", Notes.unhide)
    moved = _forward("projects", Projects.moved)

    link = _forward("task_links", Links.link)
    unlink = _forward("task_links", Links.unlink)
    links = _forward("task_links", Links.links)

    keep = _forward("copies", Copies.keep)
    keep_status = _forward("copies", Copies.keep_status)
    restore = _forward("copies", Copies.restore)
    forget = _forward("copies", Copies.forget)
    secrets = _forward("scanner", Secrets.secrets)

    state = _forward("states", States.state)
    state_block = _forward("states", States.state_block)
    save_state = _forward("states", States.save_state)
    clean_state = _forward("states", States.clean_state)

    setup = _forward("registrar", Registrar.setup)
    plan_setup = _forward("registrar", Registrar.plan_setup)
    apply_setup = _forward("registrar", Registrar.apply_setup)

    update_index = _forward("upkeep", Upkeep.update_index)
    doctor = _forward("upkeep", Upkeep.doctor)
