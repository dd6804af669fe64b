"""Writes a session as Claude Code 2.1 does."""

import difflib
import string
from collections.abc import Sequence
from typing import Any, Self

import orjson

from sessionbrowser.base.dates import utc_stamp
from sessionbrowser.demo.scribes.edits import replacement
from sessionbrowser.demo.scribes.scribe import Scribe
from sessionbrowser.model import Todo
from sessionbrowser.model.diffs.line_differences import split_lines
from sessionbrowser.repository.clients.claude_code.layout import project_folder_name
from sessionbrowser.repository.fields import Json
from sessionbrowser.repository.formats.jsonl import read_records

VERSION = "2.1.358"


class ClaudeCodeScribe(Scribe):
    client = "claude-code"
    default_model = "claude-sonnet-4-5"

    def _open(self) -> None:
        self.id = self._session_id = self.new_uuid()
        self.path = (
            self.home / ".claude" / "projects" / project_folder_name(self.project) / f"{self.id}.jsonl"
        )
        self._agent_id: str | None = None
        self._chain: list[str] = []  # The uuids of the live branch.
        self._turn_starts: list[int] = []

    def record(self, record_type: str, **fields: Any) -> str:
        """Add any record to the live branch. Returns its uuid."""
        record: Json = {
            "parentUuid": self._chain[-1] if self._chain else None,
            "isSidechain": self._agent_id is not None,
            **({"agentId": self._agent_id} if self._agent_id else {}),
            "type": record_type,
            "uuid": self.new_uuid(),
            "timestamp": utc_stamp(self.tick()),
            "userType": "external",
            "entrypoint": "cli",
            "cwd": self.project,
            "sessionId": self._session_id,
            "version": VERSION,
            "gitBranch": self.branch,
        } | fields
        self.append(record)
        self._chain.append(record["uuid"])
        return self._chain[-1]

    def user(self, content: str | list[Json], **fields: Any) -> str:
        return self.record("user", message={"role": "user", "content": content}, **fields)

    def respond(self, *blocks: Json) -> None:
        """One request: a line for each block, each with the whole usage."""
        tokens = self.spend()
        usage = {
            "input_tokens": tokens.input,
            "cache_creation_input_tokens": tokens.cache_write,
            "cache_read_input_tokens": tokens.cache_read,
            "output_tokens": tokens.output + tokens.reasoning,
            "output_tokens_details": {"thinking_tokens": tokens.reasoning},
            "cache_creation": {
                "ephemeral_5m_input_tokens": tokens.cache_write,
                "ephemeral_1h_input_tokens": 0,
            },
        }
        head = {"id": self._token("msg_01"), "type": "message", "role": "assistant", "model": self.model}
        stop = "tool_use" if blocks[-1]["type"] == "tool_use" else "end_turn"
        for block in blocks:
            self.record("assistant", message=head | {"content": [block], "stop_reason": stop, "usage": usage})

    def tool(self, name: str, arguments: Json, output: str, details: Any = None, failed: bool = False) -> str:
        """Any call and its result. Returns the call's id."""
        call = self._token("toolu_01")
        self.respond({"type": "tool_use", "id": call, "name": name, "input": arguments})
        result = {"tool_use_id": call, "type": "tool_result", "content": output, "is_error": failed}
        details = f"Error: {output}" if failed else details or {}
        self.user([result], **({} if self._agent_id else {"toolUseResult": details}))
        return call

    def prompt(self, text: str) -> None:
        self._turn_starts.append(len(self._chain))
        self.user(text, **({} if self._agent_id else {"origin": {"kind": "human"}}))

    def reply(self, text: str, thinking: str = "") -> None:
        thought = (
            [{"type": "thinking", "thinking": thinking, "signature": self._token("Eq")}] if thinking else []
        )
        self.respond(*thought, {"type": "text", "text": text})

    def shell(self, command: str, output: str, failed: bool = False) -> None:
        self.tool("Bash", {"command": command}, output, {"stdout": output, "stderr": ""}, failed)

    def read(self, path: str, text: str) -> None:
        path = f"{self.project}/{path}"
        numbered = "\n".join(f"{number}\t{line}" for number, line in enumerate(text.split("\n"), 1))
        self.tool(
            "Read",
            {"file_path": path},
            numbered,
            {"type": "text", "file": {"filePath": path, "content": text}},
        )

    def edit(self, path: str, before: str | None, after: str | None, failed: bool = False) -> None:
        if after is None:  # The client has no tool for it, so a deletion leaves no record of an edit.
            self.shell(f"rm {path}", "", failed)
            return
        path = f"{self.project}/{path}"
        details: Json = {"filePath": path, "originalFile": before, "structuredPatch": _hunks(before, after)}
        if before and after and before != after:
            old, new = replacement(before, after)
            name, arguments = "Edit", {"file_path": path, "old_string": old, "new_string": new}
            details |= {"oldString": old, "newString": new, "replaceAll": False}
        else:
            name, arguments = "Write", {"file_path": path, "content": after}
            details |= {"type": "create" if before is None else "update", "content": after}
        output = (
            f"File created successfully at: {path}"
            if before is None
            else f"The file {path} has been updated."
        )
        refusal = "<tool_use_error>File has not been read yet.</tool_use_error>"
        self.tool(name, arguments, refusal if failed else output, details, failed)

    def title(self, text: str) -> None:
        if self._agent_id:
            meta = self.path.with_suffix(".meta.json")
            meta.write_bytes(orjson.dumps(orjson.loads(meta.read_bytes()) | {"description": text}))
        else:
            self.append({"type": "custom-title", "customTitle": text, "sessionId": self.id})

    def inject(self, text: str) -> None:
        self.user(f"<system-reminder>\n{text}\n</system-reminder>", isMeta=True)

    def todos(self, todos: Sequence[Todo]) -> None:
        items = [{"content": todo.text, "status": todo.status, "activeForm": todo.text} for todo in todos]
        self.tool(
            "TodoWrite", {"todos": items}, "Todos have been modified successfully.", {"newTodos": items}
        )

    def compact(self, summary: str) -> None:
        self.record(
            "system",
            parentUuid=None,
            logicalParentUuid=self._chain[-1] if self._chain else None,
            subtype="compact_boundary",
            content="Conversation compacted",
            compactMetadata={"trigger": "auto", "preTokens": self._context},
        )
        self.user(summary, isCompactSummary=True, isVisibleInTranscriptOnly=True)

    def rewind(self) -> None:
        del self._chain[self._turn_starts.pop() :]

    def subagent(self, description: str, task: str, result: str, agent: str = "explore") -> Self:
        child = self._copy()
        child._agent_id = f"a{child.random.getrandbits(64):016x}"
        child.id, child._chain, child._turn_starts = f"agent-{child._agent_id}", [], []
        side = self.path.parent if self._agent_id else self.path.with_suffix("") / "subagents"
        child.path = side / f"{child.id}.jsonl"
        arguments = {"description": description, "prompt": task, "subagent_type": agent}
        call = self.tool("Agent", arguments, result, {"status": "completed", "agentId": child._agent_id})
        child.prompt(task)
        meta = {"agentType": agent, "description": description, "toolUseId": call}
        child.path.with_suffix(".meta.json").write_bytes(orjson.dumps(meta))
        return child

    def fork(self) -> Self:
        """As `/branch` does."""
        fork, live = self._copy(), set(self._chain)
        fork.id = fork._session_id = fork.new_uuid()
        fork.path = self.path.with_name(f"{fork.id}.jsonl")
        fork.append(
            *(
                record
                | {"sessionId": fork.id, "forkedFrom": {"sessionId": self.id, "messageUuid": record["uuid"]}}
                for record in read_records(str(self.path))
                if record.get("uuid") in live
            )
        )
        return fork

    def _copy(self) -> Self:
        other = super()._copy()
        other._chain, other._turn_starts = list(self._chain), list(self._turn_starts)
        return other

    def _token(self, prefix: str) -> str:
        return prefix + "".join(self.random.choices(string.ascii_letters + string.digits, k=22))


def _hunks(before: str | None, after: str) -> list[Json]:
    if before is None:
        return []
    old, new = split_lines(before), split_lines(after)
    hunks = []
    for group in difflib.SequenceMatcher(None, old, new).get_grouped_opcodes():
        lines: list[str] = []
        for change, old_start, old_end, new_start, new_end in group:
            lines += [(" " if change == "equal" else "-") + line for line in old[old_start:old_end]]
            lines += ["+" + line for line in new[new_start:new_end] if change != "equal"]
        hunks.append(
            {
                "oldStart": group[0][1] + 1,
                "oldLines": group[-1][2] - group[0][1],
                "newStart": group[0][3] + 1,
                "newLines": group[-1][4] - group[0][3],
                "lines": [line.removesuffix("\n") for line in lines],
            }
        )
    return hunks
