"""Gemini CLI's MCP servers and hooks."""

from collections.abc import Sequence

from sessionbrowser.model.status import State
from sessionbrowser.repository.fields import Json
from sessionbrowser.repository.integration import Event, Integration
from sessionbrowser.repository.settings.edits import TIMEOUT_SECONDS, Edit, Hooks, JsonFile, Server
from sessionbrowser.repository.source import Source


class GeminiIntegration(Integration):
    # What `SessionStart` adds goes in front of the prompt, and Gemini then drops that prompt on resume.
    injection = "after_start"
    moments = {"SessionStart": "start", "BeforeAgent": "request", "AfterAgent": "turn_end"}
    hooks_switch = ("hooksConfig.enabled", False)
    advice = "Gemini CLI starts MCP servers only in folders that you trust."

    def edits(self, program: Sequence[str]) -> Sequence[Edit]:
        server = Server(["mcpServers"], {"command": program[0], "args": [*program[1:], "mcp"]})
        matchers = {"SessionStart": "resume", "BeforeAgent": "", "AfterAgent": "", "Notification": ""}
        hooks = Hooks(self.store.client, program, matchers, {"timeout": TIMEOUT_SECONDS * 1_000})
        return [JsonFile(self.store.root / "settings.json", server, hooks)]

    def state(self, given: Json) -> State | None:
        return State.NEEDS_APPROVAL if given.get("notification_type") == "ToolPermission" else None

    def sources(self, event: Event) -> list[Source]:
        """One session can be in several files, each named after the start of its id."""
        named = f"-{event.session_id[:8]}.json"
        return [source for source in self.store.scan([]) if source.path == event.path or named in source.key]
