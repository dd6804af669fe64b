"""Bringing each version of a message into the outline, touching only the pieces that changed."""

import zlib

from sessionbrowser.model import Kind, Message, Request
from sessionbrowser.repository.checksum import checksum_of
from sessionbrowser.repository.clients.gemini.history import Node
from sessionbrowser.repository.clients.gemini.parts import parts_of
from sessionbrowser.repository.clients.gemini.places import Place
from sessionbrowser.repository.clients.gemini.records import decode, text_of
from sessionbrowser.repository.entries import ANSWERED
from sessionbrowser.repository.fields import Json, as_count, as_object, as_objects, as_text
from sessionbrowser.repository.formats.jsonl import Rewritten
from sessionbrowser.repository.outline import Outline

TEXT = "text"  # The slot of what a message itself says.
_TYPED = (Kind.PROMPT, Kind.COMMAND)
# How Gemini marks an old output that it shortened to spare the model's context.
_SHORTENED = ("<tool_output_masked>", "Output too large.", "[Content truncated", "truncated due to")
_UUID_LENGTH = 32


class Merger:
    def __init__(self, outline: Outline) -> None:
        self.outline = outline
        self.is_subagent = False
        self._has_task = False
        self._outputs: dict[int, int] = {}  # The checksum of each call's output, by its entry.

    def merge(self, node: Node, version: Json, place: Place, *, whole: bool) -> bool:
        """Returns whether anything changed.

        A version that is not `whole` is the model's context written back, which has lost detail.
        """
        changed, seen, entry = False, dict[str, int](), None
        for part, message in enumerate(decode(version)):
            tool = message.tool
            if tool and message.kind is Kind.RESULT:
                own = node.type == "gemini"
                call = entry if own else self.outline.calls.get(tool.id)
                changed |= self._take_result(call, message, place, part, may_replace=own)
                continue
            name = _slot_name(node, message)
            seen[name] = seen.get(name, -1) + 1
            slot = f"{name}.{seen[name]}" if seen[name] else name
            entry, known = node.slots.get(slot, (None, None))
            if entry is None and not _adds_something(self.outline, version, message):
                continue
            checksum = _checksum(message)
            if entry is None:
                self._name(node, message)
                entry = self.outline.add(message, place, part)
            elif checksum != known and (whole or _rewords(node, version, message, known)):
                if self.outline.indexed and not tool:  # A search must no longer find the old words.
                    raise Rewritten
                if self.outline.entries.kinds[entry] == Kind.TASK:
                    message.kind = Kind.TASK
                message.model = message.model or self.outline.entries.names[entry]
                self.outline.replace(entry, message, place, part)
                self._outputs.pop(entry, None)
            else:
                continue
            node.slots[slot], changed = (entry, checksum), True
            node.is_summary |= message.kind is Kind.COMPACTION
        return changed

    def _name(self, node: Node, message: Message) -> None:
        numbered = f"{node.id}.{len(node.slots)}" if node.slots else node.id
        message.id, message.time = numbered, node.time
        if self.is_subagent and message.kind in _TYPED:
            message.kind = Kind.NOTICE if self._has_task else Kind.TASK
            self._has_task = True

    def _take_result(
        self, call: int | None, result: Message, place: Place, part: int, *, may_replace: bool
    ) -> bool:
        output = (result.tool and result.tool.output) or ""
        checksum = zlib.crc32(output.encode())
        if call is None or self._outputs.get(call) == checksum:
            return False
        if self.outline.entries.flags[call] & ANSWERED:
            if not may_replace or any(mark in output for mark in _SHORTENED):
                return False
            self.outline.drop_results(call)
        self.outline.attach(call, result, place, part)
        self._outputs[call] = checksum
        return True

    def take_tokens(self, node: Node, version: Json, started: float | None) -> None:
        tokens = as_object(version.get("tokens"))
        sent, output, thoughts, cached, tool = (
            as_count(tokens.get(name)) for name in ("input", "output", "thoughts", "cached", "tool")
        )
        if not (sent or output or thoughts or cached or tool):
            return
        requests, key = self.outline.requests, f"gemini:{node.id}"
        if len(node.id) < _UUID_LENGTH:  # Not Gemini's own, so perhaps not unique.
            key += f":{node.time}:{sent}:{output}:{node.likeness:x}"
        earlier = requests.get(node.request)
        if key != node.request:
            requests.pop(node.request, None)
        node.request = key
        requests[key] = Request(
            node.time or started or 0.0,
            as_text(version.get("model")) or (earlier.model if earlier else ""),
            input=max(sent - cached, 0) + tool,
            output=output,
            reasoning=thoughts,
            cache_read=cached,
            inherited=bool(node.time and started and node.time < started),
        )


def likeness(version: Json) -> int:
    """A checksum of what a copy of this message keeps."""
    parts = parts_of(version.get("content"))
    named = [part.get("functionCall") or part.get("functionResponse") for part in parts]
    names = [as_text(call.get("name")) for call in as_objects(version.get("toolCalls")) or as_objects(named)]
    return checksum_of([as_text(version.get("type")), text_of(parts, "").strip(), names])


def joined_texts(versions: list[Json]) -> set[int]:
    """The checksums of texts that follow another within one message."""
    texts = ([as_text(part.get("text")) for part in _plain_parts(version)] for version in versions)
    return {_text_checksum(text) for own in texts for text in own[1:]}


def _plain_parts(version: Json) -> list[Json]:
    return [part for part in parts_of(version.get("content")) if part.get("text") and not part.get("thought")]


def _text_checksum(text: str) -> int:
    return zlib.crc32(text.strip().encode())


def _slot_name(node: Node, message: Message) -> str:
    if message.tool and message.kind is Kind.TOOL:
        return f"call:{message.tool.id}"
    is_in_anothers_name = (message.kind, node.type) in ((Kind.NOTICE, "user"), (Kind.PROMPT, "gemini"))
    aside = is_in_anothers_name or message.kind in (Kind.THINKING, Kind.UNKNOWN)
    return message.kind.name if aside else TEXT


def _adds_something(outline: Outline, version: Json, message: Message) -> bool:
    """A call that is only mentioned, in a copy or a patch, is usually one that we have."""
    if not message.tool or message.kind is not Kind.TOOL:
        return True
    listed = bool(version.get("toolCalls"))
    return bool(message.tool.name) and (listed or message.tool.id not in outline.calls)


def _rewords(node: Node, version: Json, message: Message, known: int | None) -> bool:
    """Whether the context's version of a message is a real change to its text."""
    if node.displayed or message.kind not in (Kind.PROMPT, Kind.REPLY):
        return False
    # Gemini joins neighbours of one role into the first, and the others are still shown.
    return all(_text_checksum(as_text(part["text"])) != known for part in _plain_parts(version))


def _checksum(message: Message) -> int:
    if not (tool := message.tool):
        return _text_checksum(message.text)
    edits = ascii(tool.edits)
    return checksum_of([tool.id, tool.name, tool.input, tool.output, tool.failed, tool.child_id, edits])
