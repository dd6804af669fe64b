"""The clients that we know, and the stores that they have on this machine."""

import os
import sys
from collections.abc import Mapping
from contextlib import suppress
from importlib import import_module
from pathlib import Path

from sessionbrowser.base.config import Environment, Settings
from sessionbrowser.base.machines import read_machines
from sessionbrowser.errors import ConfigError, cause
from sessionbrowser.model import Client
from sessionbrowser.repository.store import Store

ENTRY_POINT_GROUP = "sessionbrowser.stores"
BUILT_IN = (
    "sessionbrowser.repository.clients.claude_code.store:ClaudeCodeStore",
    "sessionbrowser.repository.clients.codex.store:CodexStore",
    "sessionbrowser.repository.clients.opencode.store:OpenCodeStore",
    "sessionbrowser.repository.clients.gemini.store:GeminiStore",
    "sessionbrowser.repository.clients.pi.store:PiStore",
    "sessionbrowser.repository.clients.copilot.store:CopilotStore",
    "sessionbrowser.repository.clients.vscode.store:VSCodeStore",
    "sessionbrowser.repository.clients.cursor.store:CursorStore",
    "sessionbrowser.repository.clients.cline.store:ClineStore",
    "sessionbrowser.repository.clients.kilo:KiloStore",
    "sessionbrowser.repository.clients.qwen.store:QwenStore",
    "sessionbrowser.repository.clients.droid.store:DroidStore",
    "sessionbrowser.repository.clients.goose.store:GooseStore",
    "sessionbrowser.repository.clients.crush.store:CrushStore",
    "sessionbrowser.repository.clients.kimi.store:KimiStore",
    "sessionbrowser.repository.clients.vibe.store:VibeStore",
    "sessionbrowser.repository.clients.aider.store:AiderStore",
    "sessionbrowser.repository.clients.agent_cli.store:AgentCliStore",
)


def store_types(problems: list[str]) -> dict[str, type[Store]]:
    """Every kind of store, by the name of its client. Another package's that fails goes in `problems`."""
    types = {store_type.client: store_type for store_type in map(load_store_type, BUILT_IN)}
    if _any_entry_point():
        from importlib.metadata import entry_points

        for entry in entry_points(group=ENTRY_POINT_GROUP):
            try:
                added = entry.load()
                if not issubclass(added, Store) or added.client in types or added.__abstractmethods__:
                    raise TypeError("it must be a complete Store for a client of its own")
                Client(added.client, added.label, added.short_label)
                types[added.client] = added
            except Exception as error:  # A stranger's mistake must not cost a person their other sessions.
                problems.append(f"The store {entry.value} cannot be loaded: {cause(error)}")
    return types


def _any_entry_point() -> bool:
    """This takes a millisecond. Importing `importlib.metadata` would cost every command thirty."""
    for folder in sys.path:
        try:
            names = [name for name in os.listdir(folder or ".") if name.endswith((".dist-info", ".egg-info"))]
        except OSError:
            continue
        for name in names:
            with suppress(OSError), open(os.path.join(folder, name, "entry_points.txt"), "rb", 0) as file:
                if f"[{ENTRY_POINT_GROUP}]".encode() in file.read():
                    return True
    return False


def load_store_type(reference: str) -> type[Store]:
    module, _, name = reference.partition(":")
    store_type: type[Store] = getattr(import_module(module), name)
    return store_type


def find_stores(types: dict[str, type[Store]], environment: Environment, settings: Settings) -> list[Store]:
    """One store for each root: a client's own first, then those that the settings add."""
    clients = settings.table("clients")
    for name in clients.values.keys() - types.keys():
        raise ConfigError(f"{settings.file}: clients.{name} is not a client. Choose from {', '.join(types)}.")
    machines = read_machines(settings, environment)
    homes = [machine.home for machine in machines if machine.home]
    for name in {client for machine in machines for client in machine.roots} - types.keys():
        raise ConfigError(f"{settings.file}: roots.{name} is not a client. Choose from {', '.join(types)}.")
    stores: list[Store] = []
    for client, store_type in types.items():
        roots = store_type.default_roots(environment)
        roots += [environment.path(root) for root in clients.table(client).strings("roots")]
        roots += [root for home in homes for root in _roots_in(home, store_type)]
        roots += [root for machine in machines for root in machine.roots.get(client, ())]
        distinct = {os.path.realpath(root): root for root in reversed(roots)}
        stores += [
            store_type(root, environment) for root in dict.fromkeys(roots) if root in distinct.values()
        ]
    return stores


def _roots_in(home: Path, store_type: type[Store]) -> list[Path]:
    """Where a client keeps its sessions in a copy of another home. Some have several places."""
    usual = store_type.default_roots(Environment({"HOME": str(home)}, home))
    return [home / store_type.home_folder, *(root for root in usual if root.is_relative_to(home))]


def writable(types: Mapping[str, type[Store]]) -> list[str]:
    """The clients that a session can be forked or continued into."""
    return [client for client, store_type in types.items() if store_type.writer is not Store.writer]
