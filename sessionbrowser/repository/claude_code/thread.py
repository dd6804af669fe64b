"""One conversation in a file: the session's own, or that of a subagent which version 1 wrote into it."""

from __future__ import annotations

from sys import intern

from sessionbrowser.model import Kind, Message, Request, ToolCall
from sessionbrowser.repository.claude_code.records import SYNTHETIC
from sessionbrowser.repository.claude_code.tasks import TASK_TOOLS, Tasks
from sessionbrowser.repository.claude_code.tools import (
    DESCRIBED_TOOLS,
    add_proposed_changes,
    describe_result,
    has_details,
)
from sessionbrowser.repository.claude_code.tree import Tree
from sessionbrowser.repository.entries import ANSWERED, FAILED, Locator
from sessionbrowser.repository.fields import Json, as_cost, as_count, as_object, as_text, as_time
from sessionbrowser.repository.outline import Outline

_TOOL, _RESULT = Kind.TOOL, Kind.RESULT
_SPOKEN = {"text": Kind.REPLY, "thinking": Kind.THINKING}  # By a block's type, which also names its text.
_NOT_SKIMMED = TASK_TOOLS | {"Task", ""}


class Thread:
    def __init__(self, outline: Outline) -> None:
        self.outline = outline
        self.tree = Tree()
        self.tasks = Tasks()
        self._last_time = 0.0
        self._last_request: tuple[str, Json] | None = None

    def add(self, uuid: str, record: Json, messages: list[Message], locator: Locator) -> None:
        outline = self.outline
        self.tree.add(uuid, record, messages[0].kind if messages else None, len(outline.entries.ids))
        if not outline.project:
            outline.project = as_text(record.get("cwd"))
        outline.version = as_text(record.get("version")) or outline.version
        if branch := as_text(record.get("gitBranch")):
            outline.branch = None if branch == "HEAD" else branch
        for part, message in enumerate(messages):
            entry = outline.add(message, locator, part)
            self._last_time = message.time or self._last_time
            if message.tool:
                self.tasks.note(entry, message.kind, message.tool, record)

    def skim(self, record: Json, locator: Locator) -> bool:
        """Take in an ordinary record as `decode`, `add` and `add_request` would, in half their time.

        Nine in ten hold one block: text, thinking, a call or its result. For any other this does
        nothing and returns False. The caller knows that the session's facts are as in the last one.
        """
        try:
            uuid, body, speaker = record["uuid"], record["message"], record["type"]
            (block,) = body["content"]
            block_type = block["type"]
        except (LookupError, TypeError, ValueError):
            return False
        if type(uuid) is not str or not uuid or uuid in self.tree.nodes or type(block_type) is not str:
            return False
        time = as_time(record.get("timestamp"))
        if speaker == "assistant":
            skimmed = self._skim_answer(uuid, record, block, time, locator)
        else:
            skimmed = speaker == "user" and self._skim_result(uuid, record, block, locator)
        if skimmed and time:
            self._last_time = time
        return skimmed

    def _skim_answer(
        self, uuid: str, record: Json, block: Json, time: float | None, locator: Locator
    ) -> bool:
        outline, model, block_type = self.outline, record["message"].get("model"), block["type"]
        if type(model) is not str or not model or model == SYNTHETIC or "isApiErrorMessage" in record:
            return False
        if block_type == "tool_use":
            kind, id, name = _TOOL, block.get("id"), block.get("name")
            if (
                type(id) is not str
                or type(name) is not str
                or name in _NOT_SKIMMED
                or id in self.tasks.waiting
            ):
                return False
            entry = outline.calls[id] = outline.add_entry(kind, uuid, time, name, locator)
            if name in DESCRIBED_TOOLS:
                add_proposed_changes(call := ToolCall(id, name, block.get("input")), whole=False)
                outline.note_tool(entry, call)
        else:
            text = block.get(block_type)
            if block_type not in _SPOKEN or type(text) is not str or not text or text.isspace():
                return False
            kind = _SPOKEN[block_type]
            entry = outline.add_entry(kind, uuid, time, model, locator)
            outline.note_text(entry, kind, text)
        self.tree.add(uuid, record, kind, entry)
        self.add_request(uuid, record, False, time)
        return True

    def _skim_result(self, uuid: str, record: Json, block: Json, locator: Locator) -> bool:
        outline, id = self.outline, block.get("tool_use_id")
        if block["type"] != "tool_result" or type(id) is not str or id in self.tasks.waiting:
            return False
        entry = outline.calls.get(id)
        if entry is None:
            return False
        failed, details = block.get("is_error") is True, record.get("toolUseResult")
        outline.add_result(entry, ANSWERED | FAILED if failed else ANSWERED, locator)
        if has_details(details):
            describe_result(result := ToolCall(id, "", None, "", failed), details, whole=False)
            outline.note_result(entry, result)
        self.tree.add(uuid, record, _RESULT, len(outline.entries.ids))
        return True

    def add_request(self, uuid: str, record: Json, inherited: bool, time: float | None) -> None:
        """Every line of a response repeats its usage, and early lines may hold only part of it."""
        body = as_object(record.get("message"))
        usage, key = body.get("usage"), as_text(body.get("id")) or uuid
        if type(usage) is not dict or self._last_request == (key, usage) or body.get("model") == SYNTHETIC:
            return
        self._last_request = key, usage
        output = as_count(usage.get("output_tokens"))
        written = as_count(usage.get("cache_creation_input_tokens"))
        reasoning = for_an_hour = 0
        if type(details := usage.get("output_tokens_details")) is dict:
            reasoning = min(output, as_count(details.get("thinking_tokens")))
        if type(lifetimes := usage.get("cache_creation")) is dict:
            for_an_hour = as_count(lifetimes.get("ephemeral_1h_input_tokens"))
            written = written or for_an_hour + as_count(lifetimes.get("ephemeral_5m_input_tokens"))
        earlier = self.outline.requests.get(key)
        request = Request(
            earlier.time if earlier else time or self._last_time,
            intern(as_text(body.get("model"))),
            as_count(usage.get("input_tokens")),
            output - reasoning,
            reasoning,
            as_count(usage.get("cache_read_input_tokens")),
            written,
            for_an_hour and min(for_an_hour, written),
            as_cost(record["costUSD"]) if "costUSD" in record else None,
            None,
            inherited,
        )
        if earlier is None or _total(request) >= _total(earlier):
            self.outline.requests[key] = request

    def finish(self) -> None:
        rewound = self.tree.rewound_entries(len(self.outline.entries.ids))
        self.outline.arrange(None, rewound)
        self.outline.todos = self.tasks.todos(rewound)


def _total(request: Request) -> int:
    return request.input + request.output + request.reasoning + request.cache_read + request.cache_write
