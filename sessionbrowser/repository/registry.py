"""The clients that we know, and the stores that they have on this machine."""

from __future__ import annotations

import os
from importlib import import_module

from sessionbrowser.config import Environment, Settings
from sessionbrowser.errors import ConfigError
from sessionbrowser.repository.store import Store

BUILT_IN = (
    "sessionbrowser.repository.claude_code:ClaudeCodeStore",
    "sessionbrowser.repository.codex:CodexStore",
    "sessionbrowser.repository.opencode:OpenCodeStore",
    "sessionbrowser.repository.gemini:GeminiStore",
    "sessionbrowser.repository.pi:PiStore",
    "sessionbrowser.repository.agent_cli:AgentCliStore",
)


def store_types() -> dict[str, type[Store]]:
    """Every kind of store, by the name of its client."""
    return {store_type.client: store_type for store_type in map(load_store_type, BUILT_IN)}


def load_store_type(reference: str) -> type[Store]:
    module, _, name = reference.partition(":")
    store_type: type[Store] = getattr(import_module(module), name)
    return store_type


def find_stores(types: dict[str, type[Store]], environment: Environment, settings: Settings) -> list[Store]:
    """One store for each root: a client's own first, then those that the settings add."""
    clients = settings.table("clients")
    for name in clients.values.keys() - types.keys():
        raise ConfigError(f"{settings.file}: clients.{name} is not a client. Choose from {', '.join(types)}.")
    homes = [environment.path(home) for home in settings.strings("homes")]
    stores: list[Store] = []
    for client, store_type in types.items():
        roots = store_type.default_roots(environment)
        roots += [environment.path(root) for root in clients.table(client).strings("roots")]
        roots += [home / store_type.home_folder for home in homes]
        distinct = {os.path.realpath(root): root for root in reversed(roots)}
        stores += [
            store_type(root, environment) for root in dict.fromkeys(roots) if root in distinct.values()
        ]
    return stores
