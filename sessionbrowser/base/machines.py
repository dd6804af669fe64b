"""Other machines, whose sessions lie here in a synced copy."""

from collections.abc import Mapping, Sequence
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import NamedTuple

from sessionbrowser.base.config import Environment, Settings, is_inside
from sessionbrowser.errors import ConfigError


class Machine(NamedTuple):
    label: str
    home: Path | None = None  # The copy of its home folder.
    roots: Mapping[str, Sequence[Path]] = {}  # By client: copies that lie elsewhere.
    paths: Mapping[str, str] = {}  # A folder there: the same folder here.

    def holds(self, root: Path) -> bool:
        is_named = any(root in roots for roots in self.roots.values())
        return is_named or (self.home is not None and is_inside(str(root), str(self.home)))


def read_machines(settings: Settings, environment: Environment) -> list[Machine]:
    """Each `[machines.LABEL]`, then each of `homes` under its folder's name."""
    tables = settings.table("machines")
    named = [_machine(label, tables.table(label), environment) for label in tables.values]
    homes = map(environment.path, settings.strings("homes"))
    return named + [Machine(home.name or str(home), home) for home in homes]


def _machine(label: str, table: Settings, environment: Environment) -> Machine:
    home, roots, paths = table.get("home", ""), table.table("roots"), table.table("paths")
    if not (home or roots.values):
        raise ConfigError(f'{table.file}: machines.{label} needs home = "the copy of its home folder".')
    for there in paths.values:
        if not (PurePosixPath(there).is_absolute() or PureWindowsPath(there).is_absolute()):
            raise ConfigError(
                f"{table.file}: {there!r} in machines.{label}.paths must be a whole path on that machine,"
                ' in quotes: "/Users/me/code" = "~/code".'
            )
    return Machine(
        label,
        environment.path(home) if home else None,
        {client: [environment.path(root) for root in roots.strings(client)] for client in roots.values},
        {there: str(environment.path(paths.get(there, ""))) for there in paths.values},
    )
