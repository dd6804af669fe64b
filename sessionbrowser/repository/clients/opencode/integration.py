"""OpenCode's MCP servers, one plugin for both generations, and the `/session-state` command."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from sessionbrowser.base.encoding import mend
from sessionbrowser.repository.fields import Json
from sessionbrowser.repository.integration import Event, Host, Integration
from sessionbrowser.repository.settings.edits import MARK, NAME, Edit, JsonFile, OwnFile, Server, plugin
from sessionbrowser.repository.source import Source

_COMMAND = """\
---
# {mark}.
description: Show this session's goal, decisions, pending tasks and open errors
---
Call the session_state tool of the sessionbrowser MCP server, and show me its answer as it is.
Its action is view, unless I name another here (summary, episodes or clean): $ARGUMENTS
"""


class OpenCodeIntegration(Integration):
    injection = "always"
    moments = {"request": "request", "turn_end": "turn_end"}

    def __init__(self, store: Host, find: Callable[[str], list[Source]]) -> None:
        super().__init__(store)
        self._find = find

    def edits(self, program: Sequence[str]) -> Sequence[Edit]:
        environment, template = self.environment, Path(__file__).with_name("plugin.js")
        usual = environment.xdg("XDG_CONFIG_HOME", ".config") / "opencode"
        folder = environment.folder("OPENCODE_CONFIG_DIR") or usual
        server = Server(["mcp"], {"type": "local", "command": [*program, "mcp"]})
        return [
            JsonFile(_settings_file(folder), server),
            plugin(folder / "plugins" / f"{NAME}.js", template, self.store.client, program),
            OwnFile(folder / "commands" / "session-state.md", _COMMAND.format(mark=MARK)),
        ]

    def sources(self, event: Event) -> list[Source]:
        return self._find(mend(event.session_id))

    def reply(self, block: str, given: Json) -> str:
        return block


def _settings_file(folder: Path) -> Path:
    """OpenCode reads both. The one that names us already comes first, then one that exists."""
    paths = [folder / "opencode.json", folder / "opencode.jsonc"]
    for path in paths:
        with suppress(OSError):
            if path.is_file() and f'"{NAME}"'.encode() in path.read_bytes():
                return path
    return next(filter(Path.exists, paths), paths[0])
