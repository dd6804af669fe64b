"""Codex's MCP servers and hooks."""

from __future__ import annotations

from collections.abc import Sequence

from sessionbrowser.repository.integration import Event, Integration, source_at
from sessionbrowser.repository.settings.edits import TIMEOUT_SECONDS, Edit, Hooks, JsonFile
from sessionbrowser.repository.source import Source

# Codex hands a server few variables unasked. Without these it would miss sessions, and `exclude_projects`.
_VARIABLES = [
    *("XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"),
    *("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "OPENCODE_DB"),
    *("PI_CODING_AGENT_DIR", "PI_CODING_AGENT_SESSION_DIR"),
]


class CodexIntegration(Integration):
    injection = "at_start"
    moments = {"SessionStart": "start", "Stop": "turn_end"}
    most_tokens = 2_400  # From 2,500 on, the model gets only a preview.
    advice = "Codex skips a new hook until you trust it: start Codex and type /hooks."

    def edits(self, program: Sequence[str]) -> Sequence[Edit]:
        from sessionbrowser.repository.settings.toml_file import TomlServer

        server = {"command": program[0], "args": [*program[1:], "mcp"], "env_vars": _VARIABLES}
        matchers = {"SessionStart": "resume|compact|fork", "Stop": ""}
        hooks = Hooks(self.store.client, program, matchers, {"timeout": TIMEOUT_SECONDS})
        root = self.store.root
        return [TomlServer(root / "config.toml", "mcp_servers", server), JsonFile(root / "hooks.json", hooks)]

    def sources(self, event: Event) -> list[Source]:
        """Only after a revert, which gives the session a second file with another name, is a scan needed."""
        found = source_at(event.path) if event.path.endswith(f"-{event.session_id}.jsonl") else []
        for source in found:
            source.key, source.details = event.session_id, {"earlier": [], "name": ""}
        return found or super().sources(event)
