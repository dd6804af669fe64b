"""Codex's MCP servers and hooks."""

from collections.abc import Sequence
from copy import copy
from typing import Any

from sessionbrowser.base.config import Environment
from sessionbrowser.model.status import State
from sessionbrowser.repository.fields import Json
from sessionbrowser.repository.integration import Event, Integration, source_at
from sessionbrowser.repository.registry import store_types
from sessionbrowser.repository.settings.edits import TIMEOUT_SECONDS, Edit, Hooks, JsonFile
from sessionbrowser.repository.source import Source

_OUR_VARIABLES = ("XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME")
_ASKING = "PermissionRequest"


class CodexIntegration(Integration):
    injection = "at_start"
    moments = {"SessionStart": "start", "Stop": "turn_end"}
    most_tokens = 2_400  # From 2,500 on, the model gets only a preview.
    advice = "Codex skips a new hook until you trust it: start Codex and type /hooks."

    def edits(self, program: Sequence[str]) -> Sequence[Edit]:
        from sessionbrowser.repository.settings.toml_file import TomlServer

        # Codex hands a server few variables unasked. Without these it would miss sessions, and our settings.
        variables = sorted({*_OUR_VARIABLES, *_store_variables(self.environment)})
        server = {"command": program[0], "args": [*program[1:], "mcp"], "env_vars": variables}
        matchers = {"SessionStart": "resume|compact|fork", "Stop": ""}
        hooks = Hooks(self.store.client, program, matchers, {"timeout": TIMEOUT_SECONDS})
        # In the background, so that it can neither answer the prompt nor delay it.
        asking = Hooks(self.store.client, program, {_ASKING: ""}, {"timeout": TIMEOUT_SECONDS, "async": True})
        root = self.store.root
        return [
            TomlServer(root / "config.toml", "mcp_servers", server),
            JsonFile(root / "hooks.json", hooks, asking),
        ]

    def state(self, given: Json) -> State | None:
        return State.NEEDS_APPROVAL if given.get("hook_event_name") == _ASKING else None

    def sources(self, event: Event) -> list[Source]:
        """Only after a revert, which gives the session a second file with another name, is a scan needed."""
        found = source_at(event.path) if event.path.endswith(f"-{event.session_id}.jsonl") else []
        for source in found:
            source.key, source.details = event.session_id, {"earlier": [], "name": ""}
        return found or super().sources(event)


class _NotingVariables(dict[str, str]):
    """None is set. It notes which were asked for."""

    def __init__(self) -> None:
        self.asked: set[str] = set()

    def get(self, name: str, default: Any = None) -> Any:
        self.asked.add(name)
        return default


def _store_variables(environment: Environment) -> set[str]:
    """The variables that the stores consult to find their sessions."""
    noting = copy(environment)
    noting.variables = variables = _NotingVariables()
    for store_type in store_types([]).values():
        for root in store_type.default_roots(noting):
            store_type(root, noting).watched_files()
    return variables.asked
