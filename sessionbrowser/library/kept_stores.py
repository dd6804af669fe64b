"""Stores over our copies of sessions, and the way from each back to its client's store."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace

from sessionbrowser.base.config import Environment
from sessionbrowser.errors import UserDataError
from sessionbrowser.repository.store import Source, Store
from sessionbrowser.userdata.mirrors import Mirror, Mirrors


class KeptStores:
    def __init__(
        self, environment: Environment, store_types: Mapping[str, type[Store]], homes: Sequence[Store]
    ) -> None:
        self.problem: str | None = None
        self._environment, self._store_types, self._homes = environment, store_types, homes
        self._mirrors = Mirrors(environment)

    def stores(self) -> list[Store]:
        return [self.store_over(mirror) for mirror, _ in self.mirrored()]

    def store_over(self, mirror: Mirror) -> Store:
        return self._store_types[mirror.client](mirror.files, self._environment)

    def at_home(self, store: Store, source: Source) -> tuple[Store, Source]:
        """Where the client looks for a source. Only for a copy is that not where it lies."""
        for mirror, home in self.mirrored():
            if store.root == mirror.files:
                return home, replace(source, path=str(home.root / os.path.relpath(source.path, mirror.files)))
        return store, source

    def mirrored(self) -> list[tuple[Mirror, Store]]:
        """Each mirror that is listed here, and the store to which its sessions go back."""
        found, problem = [], None
        try:
            mirrors = [mirror for mirror in self._mirrors if mirror.client in self._store_types]
        except UserDataError as error:
            mirrors, problem = [], str(error)
        for mirror in mirrors:
            try:
                if home := self._home_for(mirror):
                    found.append((mirror, home))
            except UserDataError as error:
                problem = str(error)
        self.problem = problem
        return found

    def _home_for(self, mirror: Mirror) -> Store | None:
        origin, stores = mirror.origin(), [store for store in self._homes if store.client == mirror.client]
        for store in stores:
            if store.root == origin:
                return store
        if origin is None or not origin.exists():
            return next(iter(stores), None)
        # A root that exists but is not looked at here may well have the originals.
        return next((s for s in stores if os.path.realpath(s.root) == os.path.realpath(origin)), None)
