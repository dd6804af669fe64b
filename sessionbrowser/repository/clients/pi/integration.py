"""Pi's MCP servers, and an extension in the place of hooks."""

from collections.abc import Sequence
from pathlib import Path

from sessionbrowser.repository.clients.pi.layout import agent_folder
from sessionbrowser.repository.fields import Json
from sessionbrowser.repository.integration import Event, Integration, source_at
from sessionbrowser.repository.settings.edits import NAME, Edit, JsonFile, Server, plugin
from sessionbrowser.repository.source import Source


class PiIntegration(Integration):
    injection = "always"
    moments = {"request": "request", "turn_end": "turn_end"}

    def edits(self, program: Sequence[str]) -> Sequence[Edit]:
        folder, template = agent_folder(self.environment), Path(__file__).with_name("extension.js")
        server = Server(["mcpServers"], {"command": program[0], "args": [*program[1:], "mcp"]})
        return [
            JsonFile(folder / "mcp.json", server),
            plugin(folder / "extensions" / f"{NAME}.ts", template, self.store.client, program),
        ]

    def sources(self, event: Event) -> list[Source]:
        return source_at(event.path) if event.path else super().sources(event)

    def reply(self, block: str, given: Json) -> str:
        return block
