"""Taking in the commonest records as the reader would, without building them or their messages."""

from typing import Literal, TypedDict

import msgspec
from msgspec import UNSET, UnsetType
from msgspec.structs import asdict, astuple

from sessionbrowser.model import Kind, ToolCall
from sessionbrowser.repository.clients.codex import tools
from sessionbrowser.repository.clients.codex.history import Place
from sessionbrowser.repository.clients.codex.reader import CodexReader
from sessionbrowser.repository.fields import as_time
from sessionbrowser.repository.formats.apply_patch import BEGIN_PATCH, parse_apply_patch
from sessionbrowser.repository.skimming import MISFITS, Count, Fields

_THINKING, _TOOL = Kind.THINKING, Kind.TOOL
_NOT_SKIMMED = frozenset(("update_plan", tools.SCRIPT, ""))


class _Payload(Fields, tag_field="type"):
    def fits(self, reader: CodexReader) -> bool:
        return True

    def take(self, reader: CodexReader, time: float | None, place: Place) -> None:
        raise NotImplementedError


class _Text(Fields):
    text: str = ""


class _Reasoning(_Payload, tag="reasoning"):
    id: str | None = None
    summary: tuple[_Text, ...] = ()
    content: tuple[_Text, ...] | None = None

    def take(self, reader: CodexReader, time: float | None, place: Place) -> None:
        if text := "\n\n".join([block.text for block in self.summary + (self.content or ()) if block.text]):
            entry = reader.add_from_model(_THINKING, self.id or "", time, reader.meter.model or None, place)
            reader.outline.note_text(entry, _THINKING, text)


class _Call(_Payload, tag="function_call"):
    call_id: str
    name: str
    arguments: str
    namespace: UnsetType = UNSET

    def fits(self, reader: CodexReader) -> bool:
        """Whether it plans and edits nothing."""
        return bool(self.call_id) and self.name not in _NOT_SKIMMED and BEGIN_PATCH not in self.arguments

    def take(self, reader: CodexReader, time: float | None, place: Place) -> None:
        reader.outline.calls[self.call_id] = reader.add_from_model(
            _TOOL, self.call_id, time, self.name, place
        )


class _Patch(_Payload, tag="custom_tool_call"):
    call_id: str
    name: Literal["apply_patch"]
    input: str

    def fits(self, reader: CodexReader) -> bool:
        return bool(self.call_id)

    def take(self, reader: CodexReader, time: float | None, place: Place) -> None:
        id, outline = self.call_id, reader.outline
        entry = outline.calls[id] = reader.add_from_model(_TOOL, id, time, self.name, place)
        outline.note_tool(entry, ToolCall(id, edits=parse_apply_patch(self.input, whole=False)))


class _Output(_Payload, tag="function_call_output"):
    call_id: str
    output: str
    tools: UnsetType = UNSET

    def fits(self, reader: CodexReader) -> bool:
        return bool(self.call_id) and self.call_id in reader.outline.calls

    def take(self, reader: CodexReader, time: float | None, place: Place) -> None:
        id = self.call_id
        reader.calls.answer(reader.outline.calls[id], tools.one_result(id, self.output), place)


class _CustomOutput(_Output, tag="custom_tool_call_output"):
    pass


class _Report(_Payload):
    """What the screen was told of a call."""

    call_id: str = ""
    id: str = ""
    status: str | None = None

    def fits(self, reader: CodexReader) -> bool:
        return (self.call_id or self.id) in reader.outline.calls


class _Run(_Report, tag="exec_command_end"):
    source: str | None = None
    aggregated_output: str = ""
    exit_code: int | None = None

    def take(self, reader: CodexReader, time: float | None, place: Place) -> None:
        if run := tools.command_result(asdict(self)):
            reader.calls.ran_for(reader.outline.calls[run.id], run, place)


class _Change(TypedDict, total=False):
    type: str
    move_path: str | None


class _Changes(_Report, tag="patch_apply_end"):
    success: bool | None = None
    changes: dict[str, _Change] | None = None

    def take(self, reader: CodexReader, time: float | None, place: Place) -> None:
        result = tools.files_changed(asdict(self))
        entry = reader.outline.calls[result.id]
        reader.outline.add_result(entry, 0, place)
        reader.outline.note_result(entry, result)


class _RunItem(_Run, tag="CommandExecution"):
    pass


class _ChangesItem(_Changes, tag="FileChange"):
    pass


class _Completed(_Payload, tag="item_completed"):
    item: _RunItem | _ChangesItem

    def fits(self, reader: CodexReader) -> bool:
        return self.item.fits(reader)

    def take(self, reader: CodexReader, time: float | None, place: Place) -> None:
        self.item.take(reader, time, place)


class _Usage(Fields):
    """In the order of `Counts`."""

    input_tokens: Count
    cached_input_tokens: Count = 0
    cache_write_input_tokens: Count = 0
    output_tokens: Count = 0
    reasoning_output_tokens: Count = 0


class _Info(Fields):
    total_token_usage: _Usage
    last_token_usage: _Usage


class _TokenCount(_Payload, tag="token_count"):
    info: _Info | None = None

    def take(self, reader: CodexReader, time: float | None, place: Place) -> None:
        if info := self.info:
            reader.meter.count(
                astuple(info.total_token_usage), astuple(info.last_token_usage), reader.time, False
            )


class _Total(Fields):
    total_tokens: Count = 0


class _UsageRecord(Fields):
    """Its envelope alone says what it is."""

    usage: _Usage
    thread_token_usage: _Total
    thread_id: str = ""
    response_id: str = ""
    model: str = ""

    def fits(self, reader: CodexReader) -> bool:
        return True

    def take(self, reader: CodexReader, time: float | None, place: Place) -> None:
        counts, so_far = astuple(self.usage), self.thread_token_usage.total_tokens
        reader.meter.record(counts, so_far, reader.time, False, self.thread_id, self.response_id, self.model)


class _Envelope(Fields, tag_field="type", kw_only=True):
    timestamp: str | None = None
    ordinal: int | None = None


class _Item(_Envelope, tag="response_item"):
    payload: _Reasoning | _Call | _Patch | _Output | _CustomOutput


class _Event(_Envelope, tag="event_msg"):
    payload: _TokenCount | _Run | _Changes | _Completed


class _Spending(_Envelope, tag="token_usage_record"):
    payload: _UsageRecord


_decode = msgspec.json.Decoder(_Item | _Event | _Spending).decode


class Skimmer:
    def __init__(self, reader: CodexReader) -> None:
        self.reader = reader

    def take(self, line: bytes, place: tuple[int, int]) -> bool:
        reader = self.reader
        if reader.inherited or reader.earlier is None:
            return False
        try:
            record: _Item | _Event | _Spending = _decode(line)
        except MISFITS:
            return False
        if not record.payload.fits(reader):
            return False
        time = as_time(record.timestamp)
        if reader.arrive(record.ordinal, place[1], time):
            record.payload.take(reader, time, place)
        return True
