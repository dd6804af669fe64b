"""Writes a session as agent-cli does. It records no usage, and its tools are whatever its author wrote."""

from sessionbrowser.base.config import Environment
from sessionbrowser.demo.scribes.scribe import Scribe
from sessionbrowser.repository.clients.agent_cli.records import message_line, metadata_line
from sessionbrowser.repository.clients.agent_cli.store import AgentCliStore
from sessionbrowser.repository.fields import Json


class AgentCliScribe(Scribe):
    client = "agent-cli"
    default_model = ""
    can = frozenset({"edit"})

    def _open(self) -> None:
        store = AgentCliStore(self.home / AgentCliStore.home_folder, Environment({"HOME": str(self.home)}))
        self.id = self.new_uuid()
        self.path = store.project_folder(self.project) / f"{self.id}.jsonl"
        self._last_uuid: str | None = None

    def message(self, role: str, content: str | list[Json]) -> None:
        parent, uuid = self._last_uuid, self.new_uuid()
        self.append(
            message_line(
                role,
                content,
                session_id=self.id,
                time=self.tick(),
                cwd=self.project,
                uuid=uuid,
                parent=parent,
            )
        )
        self._last_uuid = uuid

    def tool(self, name: str, arguments: Json, output: str, failed: bool = False) -> None:
        call = f"toolu_{self.random.getrandbits(96):024x}"
        self.message("assistant", [{"type": "tool_use", "id": call, "name": name, "input": arguments}])
        self.message(
            "user", [{"type": "tool_result", "tool_use_id": call, "content": output, "is_error": failed}]
        )

    def prompt(self, text: str) -> None:
        self.message("user", text)

    def reply(self, text: str, thinking: str = "") -> None:
        thought = (
            [{"type": "thinking", "thinking": thinking, "signature": self.new_uuid()}] if thinking else []
        )
        self.message("assistant", [*thought, {"type": "text", "text": text}])

    def shell(self, command: str, output: str, failed: bool = False) -> None:
        self.tool("bash", {"command": command}, output, failed)

    def read(self, path: str, text: str) -> None:
        self.tool("file_read", {"path": path}, text)

    def edit(self, path: str, before: str | None, after: str | None, failed: bool = False) -> None:
        output = f"Cannot write {path}" if failed else f"Wrote {path}"
        if after is None:
            self.shell(f"rm {path}", "", failed)
        elif before:
            self.tool("file_edit", {"path": path, "old_string": before, "new_string": after}, output, failed)
        else:
            self.tool("file_write", {"path": path, "content": after}, output, failed)

    def title(self, text: str) -> None:
        self.append(metadata_line("title", text, session_id=self.id, time=self.now))
