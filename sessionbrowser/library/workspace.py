"""What every part of the library stands on: settings, stores, the index and user data."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from pathlib import Path
from sqlite3 import Connection
from typing import Concatenate, ParamSpec, Protocol, TypeVar

from sessionbrowser.analysis.cost.prices import Prices
from sessionbrowser.base.config import Environment, Settings
from sessionbrowser.base.disks import changed_at
from sessionbrowser.base.machines import Machine, read_machines
from sessionbrowser.errors import NotFoundError, StoreError, UsageError, UserDataError
from sessionbrowser.index.db.exclusion import read_rules
from sessionbrowser.index.index import Index
from sessionbrowser.index.refresh.pipeline import Inputs
from sessionbrowser.library.annotations import UserAnnotations
from sessionbrowser.library.kept_stores import KeptStores
from sessionbrowser.model import Client
from sessionbrowser.model.search import Progress
from sessionbrowser.model.status import Status
from sessionbrowser.repository.registry import find_stores, store_types
from sessionbrowser.repository.store import Store
from sessionbrowser.userdata.database import UserDatabase
from sessionbrowser.userdata.mirrors import Mirrors


class Workspace:
    def __init__(
        self,
        environment: Environment,
        auto_refresh: bool,
        keys_of_commit: Callable[[str], list[str]],
        running: Callable[[], Status],
    ) -> None:
        """The two functions answer the filters that the index cannot: `commit:` and `is:running`."""
        self.environment, self.auto_refresh = environment, auto_refresh
        self.keys_of_commit, self.running = keys_of_commit, running
        self.is_demo = False
        self.sent: Store | None = None  # A file that somebody sent, which is listed in place of the stores.
        self.on_progress: Callable[[Progress], None] = lambda _: None  # Told of long automatic indexing.
        self.plugin_problems: list[str] = []
        self.store_types = store_types(self.plugin_problems)
        self.clients = {name: Client(name, t.label, t.short_label) for name, t in self.store_types.items()}
        self.user_database = UserDatabase(environment.data_dir)
        self.mirrors = Mirrors(environment)
        self._configure()

    def _configure(self) -> None:
        environment, file = self.environment, self.environment.config_dir / "config.toml"
        stamp, settings = _stamp(file), Settings.load(file)
        stores = find_stores(self.store_types, environment, settings)
        self.exclusions = read_rules(settings, environment)
        excluded = [pattern for patterns in self.exclusions.values() for pattern in patterns]
        prices = Prices(settings, environment.cache_dir)
        self.settings, self.stores, self.prices, self._settings_stamp = settings, stores, prices, stamp
        self.kept = KeptStores(environment, self.store_types, stores)
        self.machines = read_machines(settings, environment)
        self.foreign_roots = self._machines_by_root()
        self.annotations = UserAnnotations(self.user_database, environment.home, self.foreign_roots)
        listed = [self.sent] if self.sent else stores
        self.index = Index(
            environment.cache_dir, Inputs(listed, self.kept.stores, excluded, prices, self.annotations)
        )

    def _machines_by_root(self) -> dict[str, Machine]:
        """A root that a client uses here is never another machine's. Our copies go with their originals."""
        found = {}
        for store in self.stores:
            machine = next((machine for machine in self.machines if machine.holds(store.root)), None)
            if machine and store.root not in store.default_roots(self.environment):
                found[str(store.root)] = found[str(self.mirrors.of(store.client, store.root).files)] = machine
        return found

    def list_only(self, sent: Store) -> None:
        self.sent = sent
        self.clients.setdefault(sent.client, Client(sent.client, sent.client, sent.client))
        self.store_types.setdefault(sent.client, type(sent))
        self._configure()

    def settings_path(self) -> str:
        return self.environment.tilde(self.settings.file)

    def user_data_problem(self) -> str | None:
        """Why sessions were last listed without their tags, pins, titles or kept copies, if they were."""
        return self.annotations.problem or self.kept.problem

    def own_files(self) -> list[Path]:
        """Those of our files that bear on the list."""
        return [self.settings.file, self.index.pointer, self.user_database.path]

    def locations(self) -> list[tuple[str, Path]]:
        """Each root that is in use or in the settings, or with none, every root that was tried."""
        present = [
            store
            for store in self.stores
            if store.is_installed() or store.root not in store.default_roots(self.environment)
        ]
        return [(store.client, store.root) for store in present or self.stores]

    def installed_clients(self) -> list[str]:
        """Those worth offering: with none here, all of them."""
        return list(dict.fromkeys(client for client, _ in self.locations()))

    def client_colours(self) -> dict[str, str]:
        return {name: store_type.colour for name, store_type in self.store_types.items()}

    def client_named(self, typed: str) -> str:
        """A client by its name, its short label, or a start that no other name has."""
        name = "-".join(typed.lower().split())
        whole = [c.name for c in self.clients.values() if name in (c.name, c.short_label)]
        if len(found := whole or [each for each in self.clients if name and each.startswith(name)]) != 1:
            raise UsageError(
                f"{typed!r} is not a client. Choose from {', '.join(found or self.installed_clients())}."
            )
        return found[0]

    def stores_of(self, client: str) -> list[Store]:
        """The one that the client itself uses comes first."""
        client = self.client_named(client)
        if stores := [store for store in self.stores if store.client == client]:
            return stores
        raise StoreError(f"{self.clients[client].label} has no folder for sessions here.")

    def index_tool_text(
        self, progress: Callable[[Progress], None] | None = None, cancelled: Callable[[], bool] | None = None
    ) -> bool:
        """Index the tool input and output that `refresh` left. Returns whether there was any."""
        return self.index.index_tool_text(progress or self.on_progress, cancelled or never)

    def catch_up(self) -> None:
        if self.auto_refresh:
            self.refresh(self.on_progress, never)

    def refresh(self, progress: Callable[[Progress], None], cancelled: Callable[[], bool]) -> None:
        if _stamp(self.settings.file) != self._settings_stamp:
            self._configure()
        self.index.refresh(progress, cancelled)
        if self.annotations.remember_work_trees():
            self.index.annotate()

    @contextmanager
    def editing(self) -> Iterator[Connection]:
        """A transaction on the user data, which the list shows at once."""
        if self.sent:
            raise UserDataError("This session came as a file, and nothing about it is stored here.")
        with self.user_database.writing() as connection:
            yield connection
        self.index.annotate()


class _HasWorkspace(Protocol):
    workspace: Workspace


Part = TypeVar("Part", bound=_HasWorkspace)
Arguments = ParamSpec("Arguments")
T = TypeVar("T")


def from_one_build(
    method: Callable[Concatenate[Part, Arguments], T],
) -> Callable[Concatenate[Part, Arguments], T]:
    """Ask again if the index was replaced between two steps: the new one is empty, or numbered anew."""

    @wraps(method)
    def ask(part: Part, /, *arguments: Arguments.args, **options: Arguments.kwargs) -> T:
        for _ in range(3 if part.workspace.auto_refresh else 0):
            build = part.workspace.index.build()
            try:
                answer = method(part, *arguments, **options)
            except NotFoundError:
                if part.workspace.index.build() == build:
                    raise
            else:
                if part.workspace.index.build() == build:
                    return answer
        return method(part, *arguments, **options)

    return ask


def never() -> bool:
    return False


def _stamp(file: Path) -> tuple[int, int] | None:
    try:
        status = os.stat(file)
    except OSError:
        return None
    return status.st_size, changed_at(status)
