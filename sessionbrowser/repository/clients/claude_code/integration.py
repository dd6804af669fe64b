"""Claude Code's MCP servers and hooks."""

from collections.abc import Sequence

from sessionbrowser.repository.clients.claude_code.layout import ROOT_VARIABLE
from sessionbrowser.repository.integration import Event, Integration, source_at
from sessionbrowser.repository.settings.edits import TIMEOUT_SECONDS, Edit, Hooks, JsonFile, Server
from sessionbrowser.repository.source import Source


class ClaudeCodeIntegration(Integration):
    injection = "at_start"
    moments = {"SessionStart": "start", "Stop": "turn_end"}
    hooks_switch = ("disableAllHooks", True)
    tells_the_board = False
    most_characters = 9_900  # From 10,000 on, the model gets only a preview.

    def edits(self, program: Sequence[str]) -> Sequence[Edit]:
        server = {"type": "stdio", "command": program[0], "args": [*program[1:], "mcp"]}
        matchers = {"SessionStart": "resume|compact|fork", "Stop": ""}
        hooks = Hooks(self.store.client, program, matchers, {"timeout": TIMEOUT_SECONDS})
        folder = self.environment.folder(ROOT_VARIABLE) or self.environment.home
        return [
            JsonFile(folder / ".claude.json", Server(["mcpServers"], server)),
            JsonFile(self.store.root / "settings.json", hooks),
        ]

    def sources(self, event: Event) -> list[Source]:
        return source_at(event.path) or super().sources(event)
