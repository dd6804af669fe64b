"""The parts of the library, and what each is given. None is given the library itself.

A part is loaded when it is first used, as most commands need only one or two.
"""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

from sessionbrowser.base.config import Environment
from sessionbrowser.library.sessions import Catalog
from sessionbrowser.library.workspace import Workspace

if TYPE_CHECKING:
    from sessionbrowser.library.board import Board
    from sessionbrowser.library.copies.copies import Copies
    from sessionbrowser.library.copies.eraser import Eraser
    from sessionbrowser.library.copies.policy import Policy
    from sessionbrowser.library.diffs import Diffs
    from sessionbrowser.library.exports import Exports
    from sessionbrowser.library.forks.forks import Forks
    from sessionbrowser.library.integration.hooks import Hooks
    from sessionbrowser.library.integration.setup import Registrar
    from sessionbrowser.library.links import Links
    from sessionbrowser.library.notes import Notes
    from sessionbrowser.library.projects import Projects
    from sessionbrowser.library.provenance.provenance import Provenance
    from sessionbrowser.library.resume import Launcher
    from sessionbrowser.library.search.finder import Finder
    from sessionbrowser.library.search.meaning import Meaning
    from sessionbrowser.library.secrets import Secrets
    from sessionbrowser.library.state import States
    from sessionbrowser.library.totals.info import Facts
    from sessionbrowser.library.totals.reports import Reports
    from sessionbrowser.library.totals.usage import Usage
    from sessionbrowser.library.upkeep import Upkeep
    from sessionbrowser.live.watcher import Watcher


class Parts:
    def __init__(self, environment: Environment | None = None, *, auto_refresh: bool = True) -> None:
        """Every call sees the stores as they are then, unless `auto_refresh` is off.

        A call that is given a `Session` rather than an id takes it as it was listed.
        """
        self.environment = environment or Environment()
        self.workspace = Workspace(
            self.environment,
            auto_refresh,
            keys_of_commit=lambda commit: self.provenance.keys_of_commit(commit),
            running=lambda: self.board.current(),
        )
        self.clients = self.workspace.clients
        self.catalog = Catalog(self.workspace)

    @cached_property
    def board(self) -> Board:
        from sessionbrowser.library.board import Board

        return Board(self.workspace)

    @cached_property
    def meaning(self) -> Meaning:
        from sessionbrowser.library.search.meaning import Meaning

        return Meaning(self.workspace)

    @cached_property
    def finder(self) -> Finder:
        from sessionbrowser.library.search.finder import Finder

        return Finder(self.workspace, self.catalog, self.meaning)

    @cached_property
    def notes(self) -> Notes:
        from sessionbrowser.library.notes import Notes

        return Notes(self.workspace, self.catalog)

    @cached_property
    def projects(self) -> Projects:
        from sessionbrowser.library.projects import Projects

        return Projects(self.workspace, self.catalog)

    @cached_property
    def task_links(self) -> Links:
        from sessionbrowser.library.links import Links

        return Links(self.workspace, self.catalog)

    @cached_property
    def diffs(self) -> Diffs:
        from sessionbrowser.library.diffs import Diffs

        return Diffs(self.workspace, self.catalog)

    @cached_property
    def provenance(self) -> Provenance:
        from sessionbrowser.library.provenance.provenance import Provenance

        return Provenance(self.workspace, self.catalog, self.diffs)

    @cached_property
    def usage(self) -> Usage:
        from sessionbrowser.library.totals.usage import Usage

        return Usage(self.workspace, self.catalog, lambda: self.finder)

    @cached_property
    def facts(self) -> Facts:
        from sessionbrowser.library.totals.info import Facts

        return Facts(self.workspace, self.catalog, self.task_links, self.provenance, self.states)

    @cached_property
    def exports(self) -> Exports:
        from sessionbrowser.library.exports import Exports

        return Exports(self.workspace, self.catalog)

    @cached_property
    def states(self) -> States:
        from sessionbrowser.library.state import States

        return States(self.workspace, self.catalog)

    @cached_property
    def keep_policy(self) -> Policy:
        from sessionbrowser.library.copies.policy import Policy

        return Policy(self.workspace)

    @cached_property
    def copies(self) -> Copies:
        from sessionbrowser.library.copies.copies import Copies

        return Copies(self.workspace, self.catalog, self.keep_policy)

    @cached_property
    def eraser(self) -> Eraser:
        from sessionbrowser.library.copies.eraser import Eraser

        return Eraser(self.workspace, self.catalog, self.states)

    @cached_property
    def scanner(self) -> Secrets:
        from sessionbrowser.library.secrets import Secrets

        return Secrets(self.workspace, self.catalog)

    @cached_property
    def launcher(self) -> Launcher:
        from sessionbrowser.library.resume import Launcher

        return Launcher(self.workspace, self.catalog, self.copies)

    @cached_property
    def reports(self) -> Reports:
        from sessionbrowser.library.totals.reports import Reports

        return Reports(self.workspace, self.catalog, self.usage, self.states, self.exports)

    @cached_property
    def forks(self) -> Forks:
        from sessionbrowser.library.forks.drafts import Ingredients
        from sessionbrowser.library.forks.forks import Forks

        return Forks(
            Ingredients(self.workspace, self.catalog, self.launcher, self.notes, self.states, self.provenance)
        )

    @cached_property
    def hooks(self) -> Hooks:
        from sessionbrowser.library.integration.hooks import Hooks

        return Hooks(self.workspace, lambda: self.states)

    @cached_property
    def registrar(self) -> Registrar:
        from sessionbrowser.library.integration.setup import Registrar

        return Registrar(self.workspace)

    @cached_property
    def upkeep(self) -> Upkeep:
        from sessionbrowser.library.upkeep import Upkeep

        return Upkeep(self.workspace, self.catalog, self.eraser, self.meaning)

    @cached_property
    def watcher(self) -> Watcher:
        from sessionbrowser.live.watcher import Watcher

        return Watcher(lambda: self.workspace.stores, self.workspace.own_files, self.catalog.latest_paths)
