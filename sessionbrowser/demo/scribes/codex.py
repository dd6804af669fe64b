"""Writes a session as Codex does today: a paginated rollout, with everything as an item and an event."""

import posixpath
import re
import shlex
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any, Self

import orjson

from sessionbrowser.base.dates import utc_stamp
from sessionbrowser.demo.scribes.edits import unified
from sessionbrowser.demo.scribes.scribe import Scribe
from sessionbrowser.model import Todo
from sessionbrowser.model.diffs.changes import NO_NEWLINE
from sessionbrowser.model.diffs.line_differences import split_lines
from sessionbrowser.repository.clients.codex.records import (
    envelope,
    message_item,
    rollout_path,
    time_ordered_id,
)
from sessionbrowser.repository.clients.codex.rollouts import NAMES_FILE
from sessionbrowser.repository.clients.codex.tools import PATCH_APPLIED
from sessionbrowser.repository.fields import Json
from sessionbrowser.repository.formats.jsonl import encode_lines


class CodexScribe(Scribe):
    client = "codex"
    default_model = "gpt-5.3-codex"

    def _open(self) -> None:
        self.root = self.home / ".codex"
        self.id = self._rollout = self._new_id()
        self.path = rollout_path(self.root, datetime.fromtimestamp(self.now, UTC), self.id)
        self._header: Json = {"source": "cli"}
        self._header_written = False
        self._ordinal = 0
        self._turn = ""  # Empty between tasks.
        self._turn_starts: list[Json] = []  # Each as a `history_base`.
        self._total: dict[str, int] = {}

    def prompt(self, text: str) -> None:
        self._end_task()
        self._turn_starts.append(self._here())
        self.tick()
        self._start_task()
        self._item(message_item("user", text))
        self._completed("UserMessage", self.new_uuid(), content=[{"type": "text", "text": text}])

    def reply(self, text: str, thinking: str = "") -> None:
        self.tick()
        self._start_task()
        if thinking:
            id, summary = self._name("rs"), [{"type": "summary_text", "text": thinking}]
            self._completed("Reasoning", id, summary_text=[thinking], raw_content=[])
            self._item({"type": "reasoning", "id": id, "summary": summary, "encrypted_content": None})
        id = self._name("msg")
        self._completed("AgentMessage", id, content=[{"type": "Text", "text": text}], phase="final_answer")
        self._item(message_item("assistant", text) | {"id": id, "phase": "final_answer"})
        self._request()
        self._end_task()

    def shell(self, command: str, output: str, failed: bool = False) -> None:
        id = self._call("exec_command", {"cmd": command})
        self._completed(
            "CommandExecution",
            id,
            command=["/bin/bash", "-lc", command],
            cwd=f"file://{self.project}",
            parsed_cmd=[],
            source="unified_exec_startup",
            status="failed" if failed else "completed",
            aggregated_output=output,
            exit_code=int(failed),
        )
        self._output(id, f"Wall time: 0.2 seconds\nProcess exited with code {int(failed)}\nOutput:\n{output}")

    def read(self, path: str, text: str) -> None:
        self.shell(f"cat {shlex.quote(path)}", text)

    def edit(self, path: str, before: str | None, after: str | None, failed: bool = False) -> None:
        letter, section, change = _describe_edit(path, before, after)
        id = self._call("apply_patch", f"*** Begin Patch\n{section}*** End Patch\n")
        whole_path = posixpath.join(self.project, path)
        if failed:
            output = f"apply_patch verification failed: Failed to find expected lines in {whole_path}"
        else:
            report = f"{PATCH_APPLIED}\n{letter} {path}\n"
            self._completed("FileChange", id, changes={whole_path: change}, status="completed", stdout=report)
            output = f"Exit code: 0\nWall time: 0 seconds\nOutput:\n{report}"
        self._output(id, output, "custom_tool_call_output")

    def title(self, text: str) -> None:
        self.root.mkdir(parents=True, exist_ok=True)
        with (self.root / NAMES_FILE).open("ab") as file:
            file.write(
                encode_lines([{"id": self.id, "thread_name": text, "updated_at": utc_stamp(self.now)}])
            )

    def inject(self, text: str) -> None:
        self._item(message_item("user", f"<environment_context>\n{text}\n</environment_context>"))

    def todos(self, todos: Sequence[Todo]) -> None:
        plan = [{"step": todo.text, "status": todo.status} for todo in todos]
        self._output(self._call("update_plan", {"plan": plan}), "Plan updated")

    def compact(self, summary: str) -> None:
        self.tick()
        self._start_task()
        self._item(message_item("assistant", summary))
        self._request()
        message = f"A summary of the conversation so far follows.\n{summary}"
        self._write("compacted", {"message": message, "replacement_history": [message_item("user", message)]})
        self._completed("ContextCompaction", self.new_uuid())
        self._end_task()

    def rewind(self) -> None:
        self._end_task()
        self.tick()
        base, self._rollout = self._turn_starts.pop(), self._new_id()
        started = datetime.fromtimestamp(self.now, UTC)
        self.path = rollout_path(self.root, started, f"{self.id}_{self._rollout}")
        self._continue_from(base)

    def subagent(self, description: str, task: str, result: str, agent: str = "explore") -> Self:
        id = self._call("spawn_agent", {"task_name": description, "agent_type": agent, "message": task})
        child, name = self._relative(), f"/root/{description}"
        spawn = {"parent_thread_id": self.id, "depth": 1, "agent_role": agent}
        child._header = {"parent_thread_id": self.id, "source": {"subagent": {"thread_spawn": spawn}}}
        child._start_task()
        text = f"Message Type: NEW_TASK\nTask name: {name}\nSender: /root\nPayload:\n{task}"
        content = [{"type": "input_text", "text": text}]
        child._item({"type": "agent_message", "author": "/root", "recipient": name, "content": content})
        self._completed("SubAgentActivity", id, kind="started", agent_thread_id=child.id, agent_path=name)
        self._output(id, result)
        return child

    def fork(self) -> Self:
        self._end_task()
        fork = self._relative()
        fork._header["forked_from_id"] = self.id
        fork._turn_starts, fork._total = list(self._turn_starts), dict(self._total)
        fork._continue_from(self._here())
        return fork

    def _relative(self) -> Self:
        seed = self.new_uuid()
        return type(self)(
            self.home, self.project, self.tick(), seed=seed, model=self.model, branch=self.branch
        )

    def _here(self) -> Json:
        self._write_header()
        size = self.path.stat().st_size
        return {"thread_id": self._rollout, "end_ordinal_exclusive": self._ordinal, "end_byte_offset": size}

    def _continue_from(self, base: Json) -> None:
        self._header["history_base"] = base
        self._ordinal, self._header_written = base["end_ordinal_exclusive"], False
        self._write_header()

    def _start_task(self) -> None:
        if not self._turn:
            self._turn = self._new_id()
            self._event("task_started", turn_id=self._turn, model_context_window=258_400)
            policy = {"approval_policy": "on-request", "sandbox_policy": {"type": "read-only"}}
            context = {"turn_id": self._turn, "cwd": self.project, "model": self.model, "summary": "auto"}
            self._write("turn_context", context | policy)

    def _end_task(self) -> None:
        if self._turn:
            self._event("task_complete", turn_id=self._turn, last_agent_message=None)
            self._turn = ""

    def _call(self, name: str, given: Json | str) -> str:
        self.tick()
        self._start_task()
        id = self._name("call")
        if isinstance(given, str):
            self._item({"type": "custom_tool_call", "name": name, "input": given, "call_id": id})
        else:
            arguments = orjson.dumps(given).decode()
            self._item({"type": "function_call", "name": name, "arguments": arguments, "call_id": id})
        self._request()
        return id

    def _output(self, id: str, output: str, kind: str = "function_call_output") -> None:
        self._item({"type": kind, "call_id": id, "output": output})

    def _request(self) -> None:
        tokens = self.spend(cache_write=False)
        usage = {
            "input_tokens": tokens.input + tokens.cache_read,
            "cached_input_tokens": tokens.cache_read,
            "output_tokens": tokens.output + tokens.reasoning,
            "reasoning_output_tokens": tokens.reasoning,
            "total_tokens": tokens.total,
        }
        self._total = {name: self._total.get(name, 0) + count for name, count in usage.items()}
        ids = {"thread_id": self.id, "turn_id": self._turn, "response_id": self._name("resp")}
        counts = {"model": self.model, "usage": usage, "thread_token_usage": self._total}
        self._write("token_usage_record", ids | counts)
        self._event("token_count", info={"total_token_usage": self._total, "last_token_usage": usage})

    def _item(self, item: Json) -> None:
        self._write("response_item", item)

    def _event(self, event: str, **fields: Any) -> None:
        self._write("event_msg", {"type": event, **fields})

    def _completed(self, item: str, id: str, **fields: Any) -> None:
        self._event(
            "item_completed", thread_id=self.id, turn_id=self._turn, item={"type": item, "id": id, **fields}
        )

    def _write_header(self) -> None:
        if not self._header_written:
            self._header_written = True
            header = {
                "id": self.id,
                "timestamp": utc_stamp(self.now),
                "cwd": self.project,
                "originator": "codex-tui",
                "cli_version": "0.177.3",
                "model_provider": "openai",
                "history_mode": "paginated",
                "git": {"branch": self.branch},
            }
            self._write("session_meta", header | self._header)

    def _write(self, kind: str, payload: Json) -> None:
        self._write_header()
        self.append(envelope(self.now, kind, payload) | {"ordinal": self._ordinal})
        self._ordinal += 1

    def _new_id(self) -> str:
        return time_ordered_id(self.now, self.random.getrandbits(74))

    def _name(self, prefix: str) -> str:
        return f"{prefix}_{self.random.getrandbits(64):016x}"


def _describe_edit(path: str, before: str | None, after: str | None) -> tuple[str, str, Json]:
    """An edit's letter in Codex's report, its section of a patch, and its entry in a `FileChange`."""
    if after is None:
        return "D", f"*** Delete File: {path}\n", {"type": "delete", "content": before or ""}
    if before is None:
        added = "".join("+" + line.removesuffix("\n") + "\n" for line in split_lines(after))
        return "A", f"*** Add File: {path}\n{added}", {"type": "add", "content": after}
    diff = unified(before, after, 1)
    patch = re.sub("(?m)^@@.*", "@@", diff.replace(f"\n{NO_NEWLINE}\n", "\n"))
    change = {"type": "update", "unified_diff": diff, "move_path": None}
    return "M", f"*** Update File: {path}\n{patch}", change
