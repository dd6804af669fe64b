"""Taking in ordinary records as the reader would, without building them or their messages.

Nine in ten hold one block (text, thinking, a call or its result), or show nothing at all.
"""

from typing import Any, TypedDict

import msgspec
from msgspec import UNSET, Raw, UnsetType

from sessionbrowser.model import Kind, ToolCall
from sessionbrowser.repository.clients.claude_code.reader import ClaudeCodeReader, is_bookkeeping
from sessionbrowser.repository.clients.claude_code.records import SYNTHETIC
from sessionbrowser.repository.clients.claude_code.tasks import TASK_TOOLS
from sessionbrowser.repository.clients.claude_code.tools import (
    DESCRIBED_TOOLS,
    add_proposed_changes,
    describe_result,
)
from sessionbrowser.repository.entries import ANSWERED, FAILED
from sessionbrowser.repository.fields import as_cost, as_time
from sessionbrowser.repository.skimming import MISFITS, Count, Fields

_TOOL, _REPLY, _THINKING = Kind.TOOL, Kind.REPLY, Kind.THINKING
_NOT_SKIMMED = TASK_TOOLS | {"Task", ""}


class _Input(TypedDict, total=False):
    """What `add_proposed_changes` looks at, without `whole`."""

    file_path: Any
    notebook_path: Any


class _Details(TypedDict, total=False):
    """What `describe_result` looks at, without `whole`. Of a `Raw` it asks only whether it is there."""

    agentId: Any
    filePath: Any
    structuredPatch: Raw
    originalFile: Raw
    oldString: Raw
    content: Raw
    edits: Raw
    updated_file: Any
    notebook_path: Any


class _Block(Fields):
    type: str
    text: str = ""
    thinking: str = ""
    id: str = ""
    name: str = ""
    input: _Input | None = None
    tool_use_id: str = ""
    is_error: bool | None = None


class _Lifetimes(Fields):
    ephemeral_5m_input_tokens: Count = 0
    ephemeral_1h_input_tokens: Count = 0


class _Output(Fields):
    thinking_tokens: Count = 0


class _Usage(Fields):
    input_tokens: Count = 0
    output_tokens: Count = 0
    cache_read_input_tokens: Count = 0
    cache_creation_input_tokens: Count = 0
    output_tokens_details: _Output | None = None
    cache_creation: _Lifetimes | None = None


class _Body(Fields):
    content: tuple[_Block]
    id: str = ""
    model: str = ""
    usage: _Usage | None = None


class _Attachment(Fields):
    type: str


class _Record(Fields, rename="camel"):
    type: str
    uuid: str = ""
    parent_uuid: str | None = None
    timestamp: str | None = None
    session_id: str | None = None
    request_session_id: str | UnsetType = UNSET
    version: str | None = None
    git_branch: str | None = None
    is_sidechain: bool = False
    is_api_error_message: bool = False
    forked_from: UnsetType = UNSET
    cost: Any = msgspec.field(default=None, name="costUSD")
    message: _Body | None = None
    attachment: _Attachment | None = None
    tool_use_result: _Details | str | list[Raw] | UnsetType | None = UNSET


_decode = msgspec.json.Decoder(_Record).decode
_NO_LIFETIMES = _Lifetimes()


class Skimmer:
    def __init__(self, reader: ClaudeCodeReader) -> None:
        self.reader, self.thread = reader, reader.main
        self.outline, self.tree = reader.main.outline, reader.main.tree
        self.waiting = reader.main.tasks.waiting

    def take(self, line: bytes, locator: tuple[int, int]) -> bool:
        setting = self.reader.setting
        if setting is None:
            return False
        try:
            record = _decode(line)
        except MISFITS:
            return False
        uuid, speaker, nodes = record.uuid, record.type, self.tree.nodes
        if not uuid:
            return is_bookkeeping(speaker)
        parent = nodes.get(record.parent_uuid or "")
        if (
            parent is None
            or uuid in nodes
            or (record.session_id, record.version, record.git_branch, record.is_sidechain) != setting
            or (record.request_session_id is not UNSET and record.request_session_id != record.session_id)
        ):
            return False
        if body := record.message:
            if speaker == "assistant":
                return self._take_answer(record, body, parent, locator)
            return speaker == "user" and self._take_result(record, body.content[0], parent, locator)
        attachment = record.attachment if speaker == "attachment" else None
        if speaker == "progress" or (attachment and attachment.type != "queued_command"):
            self.tree.follow(uuid, parent, len(self.outline.entries.kinds), False, False)
            return True
        return False

    def _take_answer(self, record: _Record, body: _Body, parent: int, locator: tuple[int, int]) -> bool:
        outline, model, (block,) = self.outline, body.model, body.content
        if not model or model == SYNTHETIC or record.is_api_error_message:
            return False
        time, block_type = as_time(record.timestamp), block.type
        if block_type == "tool_use":
            id, name = block.id, block.name
            if name in _NOT_SKIMMED or id in self.waiting:
                return False
            entry = outline.calls[id] = outline.add_entry(_TOOL, record.uuid, time, name, locator)
            if name in DESCRIBED_TOOLS:
                add_proposed_changes(call := ToolCall(id, name, block.input), whole=False)
                outline.note_tool(entry, call)
        else:
            if block_type == "text":
                kind, text = _REPLY, block.text
            elif block_type == "thinking":
                kind, text = _THINKING, block.thinking
            else:
                return False
            if not text or text.isspace():
                return False
            entry = outline.add_entry(kind, record.uuid, time, model, locator)
            outline.note_text(entry, kind, text)
        self.tree.follow(record.uuid, parent, entry, True, True)
        if time:
            self.thread.last_time = time
        if usage := body.usage:
            lifetimes = usage.cache_creation or _NO_LIFETIMES
            self.thread.count(
                body.id or record.uuid,
                time,
                model,
                usage.input_tokens,
                usage.output_tokens,
                usage.output_tokens_details.thinking_tokens if usage.output_tokens_details else 0,
                usage.cache_read_input_tokens,
                usage.cache_creation_input_tokens,
                lifetimes.ephemeral_5m_input_tokens,
                lifetimes.ephemeral_1h_input_tokens,
                None if record.cost is None else as_cost(record.cost),
                False,
            )
        return True

    def _take_result(self, record: _Record, block: _Block, parent: int, locator: tuple[int, int]) -> bool:
        outline, id, details = self.outline, block.tool_use_id, record.tool_use_result
        entry = outline.calls.get(id)
        if entry is None or block.type != "tool_result" or id in self.waiting:
            return False
        if details and type(details) is dict:
            if self.reader.backups and outline.entries.ids[entry] in self.reader.backups:
                return False
            describe_result(result := ToolCall(id, "", None, "", bool(block.is_error)), details, whole=False)
            outline.note_result(entry, result)
        outline.add_result(entry, ANSWERED | FAILED if block.is_error else ANSWERED, locator)
        self.tree.follow(record.uuid, parent, len(outline.entries.kinds), details is not UNSET, False)
        if time := as_time(record.timestamp):
            self.thread.last_time = time
        return True
