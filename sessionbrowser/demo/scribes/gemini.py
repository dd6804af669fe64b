"""Writes a session as Gemini CLI does."""

import posixpath
from collections.abc import Sequence
from itertools import count
from pathlib import Path
from typing import Self

from sessionbrowser.base.dates import utc_stamp
from sessionbrowser.demo.scribes.scribe import Scribe
from sessionbrowser.model import Todo
from sessionbrowser.repository.clients.gemini.parts import parts_of
from sessionbrowser.repository.clients.gemini.projects import MARKER, project_hash
from sessionbrowser.repository.clients.gemini.records import SUMMARY_ANSWER
from sessionbrowser.repository.clients.gemini.store import GeminiStore
from sessionbrowser.repository.clients.gemini.writer import file_name, slug
from sessionbrowser.repository.fields import Json


class GeminiScribe(Scribe):
    client = "gemini"
    default_model = "gemini-2.5-pro"

    def _open(self) -> None:
        self._messages: dict[str, Json] = {}  # The model's context.
        self._prompts: list[str] = []
        self._chats = self._claim_folder() / "chats"
        self._begin(self.new_uuid())

    def _claim_folder(self) -> Path:
        stem, owner = slug(self.project), self.project.encode()
        folders = (
            self.home / GeminiStore.home_folder / "tmp" / (f"{stem}-{n}" if n else stem) for n in count()
        )
        folder = next(f for f in folders if not (f / MARKER).exists() or (f / MARKER).read_bytes() == owner)
        if not (folder / MARKER).exists():
            folder.mkdir(parents=True, exist_ok=True)
            (folder / MARKER).write_bytes(owner)
        return folder

    def _begin(self, id: str, parent_id: str = "") -> None:
        self.id, now = id, utc_stamp(self.now)
        self.path = self._chats / (f"{parent_id}/{id}.jsonl" if parent_id else file_name(now, id))
        header = {"sessionId": id, "projectHash": project_hash(self.project), "startTime": now}
        self.append(header | {"lastUpdated": now, "kind": "subagent" if parent_id else "main"})

    def prompt(self, text: str) -> None:
        self.tick()
        self._prompts.append(self._message("user", [{"text": text}])["id"])

    def reply(self, text: str, thinking: str = "") -> None:
        self._answer(text, [{"subject": "", "description": thinking}] if thinking else [])

    def shell(self, command: str, output: str, failed: bool = False) -> None:
        self._call("run_shell_command", {"command": command}, output, failed)

    def read(self, path: str, text: str) -> None:
        self._call("read_file", {"file_path": path}, text)

    def edit(self, path: str, before: str | None, after: str | None, failed: bool = False) -> None:
        if after is None:  # Gemini has no tool that deletes.
            self.shell(f"rm {path}", "", failed)
            return
        name = "replace" if before else "write_file"
        change = {"old_string": before, "new_string": after} if before else {"content": after}
        arguments, absolute = {"file_path": path, **change}, posixpath.join(self.project, path)
        if failed:
            self._call(name, arguments, f"Failed to edit {path}.", True)
            return
        texts = {"originalContent": before or "", "newContent": after, "isNewFile": before is None}
        output = f"Successfully modified file: {absolute}"
        self._call(name, arguments, output, resultDisplay={"filePath": absolute, **texts})

    def title(self, text: str) -> None:
        self.append({"$set": {"summary": text}})

    def inject(self, text: str) -> None:
        self._message("user", [{"text": f"<session_context>\n{text}\n</session_context>"}])

    def todos(self, todos: Sequence[Todo]) -> None:
        items = [{"description": todo.text, "status": todo.status} for todo in todos]
        self._call("write_todos", {"todos": items}, "Successfully updated the todo list.")

    def compact(self, summary: str) -> None:
        """The last turn is kept, as copies under new ids."""
        originals = list(self._messages)
        kept = originals[originals.index(self._prompts[-1]) :] if self._prompts else []
        self.tick()
        self._message("user", [{"text": f"<state_snapshot>{summary}</state_snapshot>"}])
        self._message("gemini", [{"text": SUMMARY_ANSWER}])
        self._prompts = [self._write_again(self._messages[id]) for id in kept][:1]
        self.append({"$patch": {"removeIds": originals}})
        for id in originals:
            del self._messages[id]

    def _write_again(self, message: Json) -> str:
        parts = parts_of(message["content"] or [])
        for call in message.get("toolCalls", ()):
            parts.append({"functionCall": {key: call[key] for key in ("id", "name", "args")}})
        return str(self._message(message["type"], parts)["id"])

    def rewind(self) -> None:
        ids, prompt = list(self._messages), self._prompts.pop()
        self._messages = {id: self._messages[id] for id in ids[: ids.index(prompt)]}
        self.append({"$rewindTo": prompt})

    def subagent(self, description: str, task: str, result: str, agent: str = "explore") -> Self:
        child, id = self._copy(), self.new_uuid()
        child._messages, child._prompts = {}, []
        child._begin(id, self.id)
        child.prompt(task)
        arguments = {"agent_name": agent, "prompt": task}
        self._call("invoke_agent", arguments, result, agentId=id, description=description)
        return child

    def fork(self) -> Self:
        """`gemini --session-file`, which imports the model's context."""
        fork = self._copy()
        fork.tick()
        fork._begin(fork.new_uuid())
        fork._messages, fork._prompts = {}, list(self._prompts)
        fork._message("info", f"Imported session from {self.path}")
        fork.append(*self._messages.values())
        fork._messages |= self._messages
        return fork

    def _message(self, kind: str, content: object, **fields: object) -> Json:
        now = utc_stamp(self.now)
        message: Json = {"id": self.new_uuid(), "timestamp": now, "type": kind, "content": content, **fields}
        self._messages[message["id"]] = message
        self.append(message, {"$set": {"lastUpdated": now}})
        return message

    def _answer(self, text: str, thoughts: list[Json]) -> Json:
        spent = self.spend(cache_write=False)
        tokens = {"input": spent.input + spent.cache_read, "output": spent.output, "cached": spent.cache_read}
        tokens |= {"thoughts": spent.reasoning, "tool": 0, "total": spent.total}
        self.tick()
        return self._message("gemini", text, thoughts=thoughts, tokens=tokens, model=self.model)

    def _call(self, name: str, arguments: Json, output: str, failed: bool = False, **more: object) -> None:
        message, id = self._answer("", []), f"{name}__{self.random.getrandbits(48):012x}"
        call = {"id": id, "name": name, "args": arguments}
        response = {"error" if failed else "output": output}
        result = [{"functionResponse": {"id": id, "name": name, "response": response}}]
        self.append(message | {"toolCalls": [call | {"status": "scheduled"}]})
        message["toolCalls"] = [
            {**call, "status": "error" if failed else "success", "result": result, **more}
        ]
        self.append(message)
        self.tick()
        self._message("user", result)
