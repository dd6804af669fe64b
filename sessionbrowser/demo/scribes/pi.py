"""Writes a session as Pi does."""

from collections.abc import Sequence
from typing import Self

from sessionbrowser.base.dates import utc_stamp
from sessionbrowser.demo.scribes.edits import unified
from sessionbrowser.demo.scribes.scribe import Scribe
from sessionbrowser.model import Todo
from sessionbrowser.repository.clients.pi.layout import project_folder_name
from sessionbrowser.repository.clients.pi.store import PiStore
from sessionbrowser.repository.clients.pi.writer import file_name
from sessionbrowser.repository.fields import Json
from sessionbrowser.repository.formats.jsonl import read_records

_USD_PER_MILLION = {"input": 3.0, "output": 15.0, "cacheRead": 0.3, "cacheWrite": 3.75}


class PiScribe(Scribe):
    client = "pi"
    default_model = "claude-sonnet-4-5"
    can = Scribe.can - {"subagent"}

    def _open(self) -> None:
        self._leaf: str | None = None
        self._before_prompts: list[str | None] = []
        self._begin()
        self._entry("model_change", provider="anthropic", modelId=self.model)

    def _begin(self, **lineage: str) -> None:
        self.id, stamp = self.new_uuid(), utc_stamp(self.now)
        folder = self.home / PiStore.home_folder / project_folder_name(self.project)
        self.path = folder / file_name(stamp, self.id)
        header = {"type": "session", "version": 3, "id": self.id, "timestamp": stamp, "cwd": self.project}
        self.append(header | lineage)

    def prompt(self, text: str) -> None:
        self._before_prompts.append(self._leaf)
        self._message("user", content=[_text(text)])

    def reply(self, text: str, thinking: str = "") -> None:
        thought = [{"type": "thinking", "thinking": thinking}] if thinking else []
        self._answer([*thought, _text(text)], "stop")

    def shell(self, command: str, output: str, failed: bool = False) -> None:
        self._call("bash", {"command": command}, output, failed)

    def read(self, path: str, text: str) -> None:
        self._call("read", {"path": path}, text)

    def edit(self, path: str, before: str | None, after: str | None, failed: bool = False) -> None:
        if after is None:  # Pi has no tool that deletes.
            self.shell(f"rm {path}", "", failed)
        elif not before:
            output = "Permission denied" if failed else f"Successfully wrote to {path}"
            self._call("write", {"path": path, "content": after}, output, failed)
        else:
            arguments = {"path": path, "edits": [{"oldText": before, "newText": after}]}
            if failed:
                self._call("edit", arguments, f"Could not find the exact text in {path}.", True)
            else:
                output = f"Successfully replaced 1 block(s) in {path}."
                patch = f"--- {path}\n+++ {path}\n{unified(before, after, 4)}"
                self._call("edit", arguments, output, details={"patch": patch})

    def title(self, text: str) -> None:
        self._entry("session_info", name=text)

    def inject(self, text: str) -> None:
        self._entry("custom_message", customType="context", content=text, display=False)

    def todos(self, todos: Sequence[Todo]) -> None:
        items = [
            {"id": number, "text": todo.text, "done": todo.status == "completed", "status": todo.status}
            for number, todo in enumerate(todos, 1)
        ]
        self._call("todo", {"action": "list"}, f"{len(items)} todos", details={"todos": items})

    def compact(self, summary: str) -> None:
        self._entry("compaction", summary=summary, firstKeptEntryId=self._leaf, tokensBefore=self._context)

    def rewind(self) -> None:
        self._leaf = self._before_prompts.pop()

    def fork(self) -> Self:
        fork = self._copy()
        fork._before_prompts = list(self._before_prompts)
        fork.tick()
        fork._begin(parentSession=str(self.path))
        fork.append(*list(read_records(str(self.path)))[1:])
        return fork

    def _entry(self, kind: str, **fields: object) -> None:
        id = f"{self.random.getrandbits(32):08x}"
        self.append(
            {"type": kind, "id": id, "parentId": self._leaf, "timestamp": utc_stamp(self.now), **fields}
        )
        self._leaf = id

    def _message(self, role: str, **fields: object) -> None:
        self._entry("message", message={"role": role, **fields, "timestamp": round(self.tick() * 1000)})

    def _answer(self, content: list[Json], stop: str) -> None:
        tokens = self.spend()
        counts = {
            "input": tokens.input,
            "output": tokens.output + tokens.reasoning,
            "cacheRead": tokens.cache_read,
            "cacheWrite": tokens.cache_write,
        }
        cost = {kind: count * _USD_PER_MILLION[kind] / 1e6 for kind, count in counts.items()}
        totals = {"totalTokens": tokens.total, "cost": cost | {"total": sum(cost.values())}}
        self._message(
            "assistant",
            content=content,
            api="anthropic-messages",
            provider="anthropic",
            model=self.model,
            usage={**counts, "reasoning": tokens.reasoning, **totals},
            stopReason=stop,
        )

    def _call(
        self, name: str, arguments: Json, output: str, failed: bool = False, details: Json | None = None
    ) -> None:
        id = f"toolu_{self.random.getrandbits(64):016x}"
        self._answer([{"type": "toolCall", "id": id, "name": name, "arguments": arguments}], "toolUse")
        result = {"content": [_text(output)], "details": details or {}, "isError": failed}
        self._message("toolResult", toolCallId=id, toolName=name, **result)


def _text(text: str) -> Json:
    return {"type": "text", "text": text}
