"""Made-up sessions, written turn by turn in each client's format."""

from __future__ import annotations

import base64
import json
import os
import random
import uuid
from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime
from itertools import count as count_from
from pathlib import Path
from typing import Any, BinaryIO

from sessionbrowser.demo.scribes import Scribe
from tests.benchmarks.made_up_text import TERMS, Needle, Project

Json = dict[str, Any]

DAY = 86_400
LAST_START = datetime(2026, 11, 1, tzinfo=UTC).timestamp()
TOKEN_KINDS = ("input", "output", "reasoning", "cache_read", "cache_write")
CLAUDE_MODELS = ("claude-sonnet-4-5-20250929", "claude-opus-4-5-20251101", "claude-haiku-4-5-20251001")
CODEX_MODELS = ("gpt-5-codex", "gpt-5.1-codex", "gpt-5.2")

encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), check_circular=False).encode


class Session:
    """Writes one session turn by turn. A subclass supplies its client's records."""

    client: str

    def __init__(self, rng: random.Random, project: Project, start: float) -> None:
        self.rng, self.project, self.now = rng, project, start
        self.id = self.uuid()
        self.branch = rng.choice(("main", "main", f"fix/{rng.choice(TERMS)}-{rng.choice(TERMS)}"))
        self.chinese = rng.random() < 0.06
        self.tokens: Counter[str] = Counter()
        self.context = rng.randint(9_000, 18_000)
        self.size = 0
        self.file: BinaryIO

    def path(self, home: Path) -> Path:
        raise NotImplementedError

    def begin(self) -> None:
        """Write whatever comes before the first prompt."""

    def prompt(self, text: str) -> None:
        raise NotImplementedError

    def answer(self, text: str) -> None:
        raise NotImplementedError

    def shell(self, command: str, output: str, failed: bool) -> None:
        raise NotImplementedError

    def read(self, path: str, lines: list[str]) -> None:
        raise NotImplementedError

    def edit(self, path: str, original: list[str], at: int, removed: int, added: list[str]) -> None:
        """Replace `original[at : at + removed]` with `added`."""
        raise NotImplementedError

    def write(self, home: Path, size: int, needles: Sequence[Needle]) -> None:
        path = self.path(home)
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("wb", buffering=1 << 20) as self.file:
            self.begin()
            self._fill(size, needles)
        os.utime(path, (self.now, self.now))

    def _fill(self, size: int, needles: Sequence[Needle]) -> None:
        self._turn(size)
        while self.size < size:
            self._turn(size)
        for needle in needles:
            self._plant(needle)

    def _turn(self, size: int) -> None:
        rng, project = self.rng, self.project
        self.now += rng.expovariate(1 / 180)
        self.prompt(self.prose(1 + int(rng.expovariate(0.5))))
        for _ in range(int(rng.expovariate(1 / 9))):
            if self.size >= size:
                break
            roll, path = rng.random(), rng.choice(project.paths)
            if roll < 0.5:
                command, output = project.command(min(1 + int(rng.lognormvariate(3.2, 1.2)), 400))
                self.shell(command, output, failed=rng.random() < 0.07)
            elif roll < 0.82:
                self.read(path, project.code(min(10 + int(rng.lognormvariate(4.7, 0.9)), 2_000)))
            else:
                original = project.code(rng.randint(40, 240))
                at, removed = rng.randint(3, len(original) - 15), rng.randint(1, 10)
                self.edit(path, original, at, removed, project.code(rng.randint(1, 24)))
        self.answer(self.prose(2 + int(rng.expovariate(0.15))))

    def _plant(self, needle: Needle) -> None:
        """Add one turn that holds the needle. It is never the first, so titles give nothing away."""

        def at(place: str) -> str:
            return f" {needle.text}" if needle.place == place else ""

        self.prompt(self.prose(2) + at("prompt"))
        command, output = self.project.command(20)
        if needle.place == "deep":  # some 100 kB from the start and 50 kB from the end
            output = f"{self.project.command(1_600)[1]}\n{needle.text}\n{self.project.command(800)[1]}"
        self.shell(
            command + (f" #{at('tool_input')}" if at("tool_input") else ""), output + at("tool_output"), False
        )
        self.answer(self.prose(3) + at("assistant"))

    def emit(self, record: Json) -> None:
        self.size += self.file.write((encode(record) + "\n").encode())

    def stamp(self, mean_pause: float = 1.5) -> str:
        self.now += 0.002 + self.rng.expovariate(1 / mean_pause)
        return datetime.fromtimestamp(self.now, UTC).isoformat(timespec="milliseconds")[:-6] + "Z"

    def uuid(self) -> str:
        return str(uuid.UUID(int=self.rng.getrandbits(128), version=4))

    def opaque(self, size: int) -> str:
        return base64.b64encode(self.rng.randbytes(size), b"Xy").decode().rstrip("=")

    def prose(self, sentences: int) -> str:
        return self.project.prose(sentences, self.chinese)

    def grow_context(self) -> tuple[int, int]:
        """Return the (cached, new) prompt tokens of the next request."""
        cached, new = self.context, self.rng.randint(100, 3_000)
        self.context = cached + new if cached < 160_000 else 20_000
        return cached, new


class ClaudeSession(Session):
    client = "claude-code"

    def path(self, home: Path) -> Path:
        return home / ".claude" / "projects" / self.project.cwd.replace("/", "-") / f"{self.id}.jsonl"

    def begin(self) -> None:
        self.model = self.rng.choices(CLAUDE_MODELS, (6, 3, 1))[0]
        self.parent: str | None = None

    def _record(self, kind: str, message: Json, **extra: Any) -> None:
        parent, self.parent = self.parent, self.uuid()
        self.emit(
            {
                "parentUuid": parent,
                "isSidechain": False,
                "type": kind,
                "message": message,
                "uuid": self.parent,
                "timestamp": self.stamp(),
                **extra,
                "userType": "external",
                "entrypoint": "cli",
                "cwd": self.project.cwd,
                "sessionId": self.id,
                "version": "2.1.90",
                "gitBranch": self.branch,
            }
        )

    def _respond(self, blocks: list[Json], stop_reason: str) -> None:
        """One API response: a line per block, each repeating the message id and the usage."""
        rng = self.rng
        if rng.random() < 0.3:
            thinking = {
                "type": "thinking",
                "thinking": self.prose(rng.randint(1, 6)),
                "signature": self.opaque(300),
            }
            blocks = [thinking, *blocks]
        (cached, new), fresh, output = self.grow_context(), rng.randint(1, 12), rng.randint(40, 900)
        self.tokens.update(input=fresh, output=output, cache_read=cached, cache_write=new)
        usage = {
            "input_tokens": fresh,
            "cache_creation_input_tokens": new,
            "cache_read_input_tokens": cached,
            "output_tokens": output,
            "service_tier": "standard",
            "cache_creation": {"ephemeral_1h_input_tokens": 0, "ephemeral_5m_input_tokens": new},
        }
        head = {"id": f"msg_01{self.opaque(16)}", "type": "message", "role": "assistant", "model": self.model}
        request = f"req_01{self.opaque(16)}"
        for block in blocks:
            message = {
                **head,
                "content": [block],
                "stop_reason": stop_reason,
                "stop_sequence": None,
                "usage": usage,
            }
            self._record("assistant", message, requestId=request)

    def _tool(
        self, name: str, arguments: Json, content: str, details: Json | str, failed: bool = False
    ) -> None:
        call = f"toolu_01{self.opaque(16)}"
        blocks: list[Json] = [{"type": "text", "text": self.prose(1)}] if self.rng.random() < 0.5 else []
        self._respond(
            [*blocks, {"type": "tool_use", "id": call, "name": name, "input": arguments}], "tool_use"
        )
        result = {"tool_use_id": call, "type": "tool_result", "content": content, "is_error": failed}
        message = {"role": "user", "content": [result]}
        self._record("user", message, toolUseResult=details, sourceToolAssistantUUID=self.parent)

    def prompt(self, text: str) -> None:
        self._record("user", {"role": "user", "content": text}, permissionMode="default")
        snapshot: Json = {"messageId": self.parent, "trackedFileBackups": {}, "timestamp": self.stamp(0.01)}
        self.emit(
            {
                "type": "file-history-snapshot",
                "messageId": self.parent,
                "snapshot": snapshot,
                "isSnapshotUpdate": False,
            }
        )

    def answer(self, text: str) -> None:
        self._respond([{"type": "text", "text": text}], "end_turn")

    def shell(self, command: str, output: str, failed: bool) -> None:
        arguments = {"command": command, "description": self.project.words(4).capitalize()}
        if failed:
            self._tool("Bash", arguments, f"Exit code 1\n{output}", f"Error: Exit code 1\n{output}", failed)
        else:
            self._tool(
                "Bash",
                arguments,
                output,
                {"stdout": output, "stderr": "", "interrupted": False, "isImage": False},
            )

    def read(self, path: str, lines: list[str]) -> None:
        path, count = f"{self.project.cwd}/{path}", len(lines)
        file = {
            "filePath": path,
            "content": "\n".join(lines),
            "numLines": count,
            "startLine": 1,
            "totalLines": count,
        }
        numbered = "\n".join([f"{number}\t{line}" for number, line in enumerate(lines, 1)])
        self._tool("Read", {"file_path": path}, numbered, {"type": "text", "file": file})

    def edit(self, path: str, original: list[str], at: int, removed: int, added: list[str]) -> None:
        path = f"{self.project.cwd}/{path}"
        old, new = "\n".join(original[at : at + removed]), "\n".join(added)
        hunk = {
            "oldStart": at - 2,
            "oldLines": removed + 6,
            "newStart": at - 2,
            "newLines": len(added) + 6,
            "lines": hunk_lines(original, at, removed, added),
        }
        details = {
            "filePath": path,
            "oldString": old,
            "newString": new,
            "originalFile": "\n".join(original),
            "structuredPatch": [hunk],
            "userModified": False,
            "replaceAll": False,
        }
        arguments = {"replace_all": False, "file_path": path, "old_string": old, "new_string": new}
        self._tool("Edit", arguments, f"The file {path} has been updated successfully.", details)


class CodexSession(Session):
    """The last quarter of the year is in the newer, "paginated" form, the rest in the older one."""

    client = "codex"

    def path(self, home: Path) -> Path:
        start = datetime.fromtimestamp(self.now, UTC)
        return (
            home
            / ".codex"
            / "sessions"
            / f"{start:%Y/%m/%d}"
            / f"rollout-{start:%Y-%m-%dT%H-%M-%S}-{self.id}.jsonl"
        )

    def _record(self, kind: str, **payload: Any) -> None:
        ordinal = {"ordinal": next(self.ordinals)} if self.paginated else {}
        self.emit({"timestamp": self.stamp(0.7), **ordinal, "type": kind, "payload": payload})

    def _event(self, older: Json | None, item: Json) -> None:
        """What the client showed: it repeats the text of a response_item, in one form or the other."""
        if self.paginated:
            self._record("event_msg", type="item_completed", thread_id=self.id, turn_id=self.turn, item=item)
        elif older:
            self._record("event_msg", **older)

    def _message(self, role: str, text: str, **extra: Any) -> None:
        part = {"type": "output_text" if role == "assistant" else "input_text", "text": text}
        self._record("response_item", type="message", role=role, content=[part], **extra)

    def begin(self) -> None:
        self.model = self.rng.choices(CODEX_MODELS, (3, 5, 2))[0]
        self.paginated = self.now > LAST_START - 90 * DAY
        self.ordinals = count_from(0)
        self.total: Counter[str] = Counter()
        self.info: Json | None = None
        cwd = self.project.cwd
        self._record(
            "session_meta",
            session_id=self.id,
            id=self.id,
            timestamp=self.stamp(0.01),
            cwd=cwd,
            originator="codex_cli_rs",
            cli_version="0.177.3",
            source="cli",
            model_provider="openai",
            base_instructions={"text": "You are a coding agent. " + self.project.words(1_200)},
            history_mode="paginated" if self.paginated else "legacy",
            git={"commit_hash": f"{self.rng.getrandbits(160):040x}", "branch": self.branch},
        )
        self._message("user", f"<environment_context>\n  <cwd>{cwd}</cwd>\n</environment_context>")

    def _reason(self) -> None:
        """Start a response. The totals of the one before are often sent again here."""
        if self.rng.random() < 0.6:
            self._record("event_msg", type="token_count", info=self.info, rate_limits=None)
        if self.rng.random() < 0.6:
            text = self.prose(2)
            self._event(
                None, {"type": "Reasoning", "id": self.uuid(), "summary_text": [text], "raw_content": []}
            )
            summary = [{"type": "summary_text", "text": text}]
            self._record(
                "response_item", type="reasoning", summary=summary, encrypted_content=self.opaque(700)
            )

    def _count_tokens(self) -> None:
        """End a response. Codex counts cached tokens inside input and reasoning inside output."""
        (cached, new), output, reasoning = (
            self.grow_context(),
            self.rng.randint(30, 600),
            self.rng.randint(0, 12) * 64,
        )
        self.tokens.update(input=new, output=output, reasoning=reasoning, cache_read=cached)
        last = {
            "input_tokens": cached + new,
            "cached_input_tokens": cached,
            "output_tokens": output + reasoning,
            "reasoning_output_tokens": reasoning,
            "total_tokens": cached + new + output + reasoning,
        }
        self.total.update(last)
        self.info = {
            "total_token_usage": dict(self.total),
            "last_token_usage": last,
            "model_context_window": 258_400,
        }
        self._record("event_msg", type="token_count", info=self.info, rate_limits=None)

    def prompt(self, text: str) -> None:
        self.turn = self.uuid()
        self._record("event_msg", type="task_started", turn_id=self.turn, model_context_window=258_400)
        self._record(
            "turn_context",
            turn_id=self.turn,
            cwd=self.project.cwd,
            approval_policy="on-request",
            sandbox_policy={"type": "workspace-write", "network_access": False},
            model=self.model,
            summary="auto",
        )
        self._message("user", text)
        self._event(
            {"type": "user_message", "message": text, "images": [], "local_images": [], "text_elements": []},
            {"type": "UserMessage", "id": self.uuid(), "content": [{"type": "text", "text": text}]},
        )

    def answer(self, text: str) -> None:
        self._reason()
        phase = {"phase": "final_answer"}
        self._event(
            {"type": "agent_message", "message": text, **phase},
            {"type": "AgentMessage", "id": self.uuid(), "content": [{"type": "Text", "text": text}], **phase},
        )
        self._message("assistant", text, **phase)
        self._count_tokens()
        self._record("event_msg", type="task_complete", turn_id=self.turn, last_agent_message=text)

    def shell(self, command: str, output: str, failed: bool) -> None:
        call = f"call_{self.opaque(18)}"
        self._reason()
        arguments = encode({"cmd": command, "workdir": self.project.cwd})
        self._record(
            "response_item", type="function_call", name="exec_command", arguments=arguments, call_id=call
        )
        item = {
            "type": "CommandExecution",
            "id": call,
            "command": ["/bin/bash", "-lc", command],
            "cwd": f"file://{self.project.cwd}",
            "status": "failed" if failed else "completed",
            "aggregated_output": output,
            "exit_code": int(failed),
        }
        self._event(None, item)
        header = (
            f"Chunk ID: {self.rng.getrandbits(24):06x}\nWall time: {self.rng.expovariate(2):.4f} seconds\n"
            f"Process exited with code {int(failed)}\nOriginal token count: {len(output) // 4}\nOutput:\n"
        )
        self._record("response_item", type="function_call_output", call_id=call, output=header + output)
        self._count_tokens()

    def read(self, path: str, lines: list[str]) -> None:
        self.shell(f"sed -n '1,{len(lines)}p' {path}", "\n".join(lines), failed=False)

    def edit(self, path: str, original: list[str], at: int, removed: int, added: list[str]) -> None:
        call, body = f"call_{self.opaque(18)}", "\n".join(hunk_lines(original, at, removed, added))
        self._reason()
        patch = f"*** Begin Patch\n*** Update File: {path}\n@@\n{body}\n*** End Patch\n"
        self._record(
            "response_item",
            type="custom_tool_call",
            status="completed",
            call_id=call,
            name="apply_patch",
            input=patch,
        )
        diff = f"@@ -{at - 2},{removed + 6} +{at - 2},{len(added) + 6} @@\n{body}\n"
        stdout = f"Success. Updated the following files:\nM {path}\n"
        changes = {f"{self.project.cwd}/{path}": {"type": "update", "unified_diff": diff, "move_path": None}}
        result = {"changes": changes, "status": "completed", "stdout": stdout, "stderr": ""}
        self._event(
            {"type": "patch_apply_end", "call_id": call, "turn_id": self.turn, "success": True, **result},
            {"type": "FileChange", "id": call, **result},
        )
        output = f"Exit code: 0\nWall time: 0 seconds\nOutput:\n{stdout}"
        self._record("response_item", type="custom_tool_call_output", call_id=call, output=output)
        self._count_tokens()


class ScribedSession(Session):
    """Slower to write than the two above, but in any client's format, and with subagents and forks."""

    def __init__(self, rng: random.Random, project: Project, scribe: Scribe) -> None:
        super().__init__(rng, project, scribe.now)
        self.scribe, self.client, self.id = scribe, scribe.client, scribe.id

    def write(self, home: Path, size: int, needles: Sequence[Needle]) -> None:
        """`size` counts text alone, without the records around it. A second call carries on."""
        self._fill(size, needles)
        self.tokens = Counter({kind: getattr(self.scribe.spent, kind) for kind in TOKEN_KINDS})

    def subagent(self) -> ScribedSession:
        child = self.scribe.subagent(self.project.words(3), self.prose(2), self.prose(2))
        return ScribedSession(self.rng, self.project, child)

    def fork(self) -> ScribedSession:
        return ScribedSession(self.rng, self.project, self.scribe.fork())

    def _counted(self, text: str) -> str:
        self.size += len(text)
        return text

    def prompt(self, text: str) -> None:
        self.scribe.prompt(self._counted(text))

    def answer(self, text: str) -> None:
        self.scribe.reply(self._counted(text))

    def shell(self, command: str, output: str, failed: bool) -> None:
        self.scribe.shell(command, self._counted(output), failed)

    def read(self, path: str, lines: list[str]) -> None:
        self.scribe.read(path, self._counted("\n".join(lines)))

    def edit(self, path: str, original: list[str], at: int, removed: int, added: list[str]) -> None:
        changed = [*original[:at], *added, *original[at + removed :]]
        self.scribe.edit(path, self._counted("\n".join(original)), self._counted("\n".join(changed)))


def hunk_lines(original: list[str], at: int, removed: int, added: list[str]) -> list[str]:
    """The body of a unified-diff hunk with three lines of context."""
    end = at + removed
    parts = (
        (" ", original[at - 3 : at]),
        ("-", original[at:end]),
        ("+", added),
        (" ", original[end : end + 3]),
    )
    return [mark + line for mark, lines in parts for line in lines]
