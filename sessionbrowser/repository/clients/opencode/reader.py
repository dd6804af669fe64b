"""Folding one session's messages into its outline.

OpenCode changes messages in place while it works, so each read compares their checksums, and
decodes only those that are new or have changed.
"""

import re
from sys import intern
from typing import Any
from zlib import crc32

from sessionbrowser.model import Kind, Message, Problem, Request
from sessionbrowser.repository.checksum import checksum_of
from sessionbrowser.repository.clients.opencode.generation import V2
from sessionbrowser.repository.clients.opencode.messages import decode
from sessionbrowser.repository.clients.opencode.records import Record, SessionRecords, StoredMessage
from sessionbrowser.repository.clients.opencode.table_records import open_records
from sessionbrowser.repository.clients.opencode.usage import Counts, request_of, stored_counts, unattributed
from sessionbrowser.repository.entries import ANSWERED
from sessionbrowser.repository.fields import Json, as_object, as_text, as_time
from sessionbrowser.repository.formats.jsonl import Rewritten
from sessionbrowser.repository.formats.tool_input import todo_list
from sessionbrowser.repository.outline import Outline
from sessionbrowser.repository.reader import RECORD_FAULTS, Reader, Rooted
from sessionbrowser.repository.source import Source

FORKED_FROM = "sessionbrowser_forked_from"  # In the metadata of a fork that we made.

_NOT_YET_NAMED = re.compile(r"(New|Child) session - \d{4}-\d\d-\d\dT[\d:.]+Z( \(fork #\d+\))?")
_LAST_MESSAGES = 8  # They are read whatever their marks: two writes can fall in one millisecond.


class OpenCodeReader(Reader):
    """What it knows of each stored message is in plain columns by id, which are quick to save and load."""

    def __init__(self) -> None:
        super().__init__()
        self.basis: tuple[Any, ...] = ()  # The session's facts that decide what a message comes to.
        self.marks: dict[str, float | None] = {}  # In the order of the conversation.
        self.checksums: dict[str, int] = {}
        self.placed: dict[str, tuple[int, ...]] = {}  # Its entries.
        self.agents: dict[str, str] = {}
        self.usage: dict[str, tuple[str, tuple[Any, ...], Counts]] = {}  # The tuple is a `Request`.
        self.faults: dict[str, tuple[list[Problem], list[str]]] = {}  # And the unknown types. Few have any.
        self.damaged: set[str] = set()  # Those that have lost something to show.
        self.fingerprints: list[int] = []  # One for each entry.

    def read(self, store: Rooted, source: Source) -> None:
        with open_records(source) as records:
            info = records.info()
            basis = (as_object(info.get("time")).get("created"), info.get("version"), _relation(info))
            if not self.outlines:
                self.outlines.append(Outline(records.id))
            elif basis != self.basis:
                raise Rewritten
            self.basis = basis
            self._take_messages(records, info)
            self._take_facts(records, info)
            if self.for_index:
                self._take_requests(records, info)
            self._arrange(as_object(info.get("revert")))
        self.problems[:] = records.problems
        self.unknown.clear()
        for problems, unknown in (self.faults[id] for id in self.marks if id in self.faults):
            self.problems += problems
            for name in unknown:
                self.note_unknown(name, self.outlines[0].version)

    def _take_messages(self, records: SessionRecords, info: Json) -> None:
        marks, previous = records.marks(), ""
        last = list(self.marks)[-_LAST_MESSAGES:]
        known = {} if self.for_index else self.marks | dict.fromkeys(last)  # An edit by hand moves no mark.
        for id, mark in list(marks.items()):
            if mark is None or mark != known.get(id):
                try:
                    stored = records.message(id)
                except LookupError:  # The client took it back a moment ago.
                    del marks[id]
                    continue
                if (checksum := stored.checksum()) != self.checksums.get(id):
                    self.checksums[id] = checksum
                    self._take(stored, previous, info, records.generation)
            previous = id
        for id in self.checksums.keys() - marks.keys():  # The prompt after an undo deletes what was undone.
            if self.for_index:
                raise Rewritten
            del self.checksums[id], self.placed[id]
        self.marks = marks

    def _take(self, stored: StoredMessage, previous: str, info: Json, generation: int) -> None:
        id, problems = stored.row.id, list[Problem]()
        record = stored.parse(generation, problems)
        try:
            messages = self._in_context(record, decode(record), previous, info)
        except RECORD_FAULTS as error:
            cause = f"{record.id[:60]} has a field of an unexpected type ({type(error).__name__})"
            problems.append(Problem(stored.row.path, None, cause))
            messages = []
        if len(messages) < len(self.placed.setdefault(id, ())):
            raise Rewritten
        for part, message in enumerate(messages):
            self._place(message, id, part)
        self.usage.pop(id, None)
        if self.for_index and (found := request_of(record, info, generation)):
            self.usage[id] = found[0], tuple(found[1]), stored_counts(record.info)
        unknown = [message.text.partition("\n")[0] for message in messages if message.kind == Kind.UNKNOWN]
        if problems and (len(record.parts) < len(stored.parts) or not messages):
            if id not in self.damaged:
                self.damaged.add(id)
                self.outlines[0].mark_skipped()
        elif id in self.damaged:
            raise Rewritten  # It was mended, so its mark must go.
        self.faults.pop(id, None)
        if problems or unknown:
            self.faults[id] = problems, unknown
        if record.info.get("summary") is not True:
            self.agents[id] = intern(as_text(record.info.get("agent") or record.info.get("mode")))

    def _in_context(
        self, record: Record, messages: list[Message], previous: str, info: Json
    ) -> list[Message]:
        """Correct what a message cannot tell by itself."""
        before = [self.outlines[0].entries.kinds[entry] for entry in self.placed.get(previous, ())]
        if record.type == "idle" and before[-1:] == [message.kind for message in messages]:
            return []  # It repeats the failure of the request before it.
        if before == [Kind.NOTICE] and _is_typed_command(record):
            messages[0].kind = Kind.SHELL
        is_prompt = record.type == "user" and messages and messages[0].kind == Kind.PROMPT
        if is_prompt and _relation(info) == "subagent":
            messages[0].kind = Kind.TASK
        return messages

    def _place(self, message: Message, id: str, part: int) -> None:
        outline, fingerprint = self.outlines[0], _fingerprint(message)
        if part == len(self.placed[id]):
            self.placed[id] += (outline.add(message, id, part),)
            self.fingerprints.append(fingerprint)
            return
        entry = self.placed[id][part]
        if outline.entries.ids[entry] != message.id or outline.entries.kinds[entry] != message.kind:
            raise Rewritten  # The parts have shifted.
        outline.entries.times[entry] = message.time or 0.0
        if self.fingerprints[entry] != fingerprint:
            if not _only_grew(message, self.fingerprints[entry], outline.entries.flags[entry]):
                raise Rewritten  # A search must no longer find the old words.
            self.fingerprints[entry] = fingerprint
            outline.replace(entry, message, id, part)

    def _take_facts(self, records: SessionRecords, info: Json) -> None:
        outline, times = self.outlines[0], as_object(info.get("time"))
        title, tags = as_text(info.get("title")), as_object(info.get("metadata")).get("rolebox_tags")
        agents = filter(None, map(self.agents.get, reversed(self.marks)))
        outline.title = None if _NOT_YET_NAMED.fullmatch(title) else title
        outline.project = as_text(info.get("directory"))
        outline.agent = as_text(info.get("agent")) or next(agents, None)
        outline.created = as_time(times.get("created"))
        outline.archived = bool(times.get("archived"))
        outline.tags = list(dict.fromkeys(filter(None, map(as_text, tags)))) if type(tags) is list else []
        outline.share_url = as_text(as_object(info.get("share")).get("url"))
        outline.version = as_text(info.get("version"))
        outline.precedence = records.generation
        # An undo leaves the stored list as it was, and a fork starts with none.
        outline.todos = None if info.get("revert") else list(todo_list(records.todos()) or ()) or None
        outline.relation = _relation(info)
        # Version 1 does not mark its own forks. The index tells them by their copied requests.
        outline.parent_id = as_text(
            info.get("parentID")
            or as_object(info.get("fork")).get("sessionID")
            or as_object(info.get("metadata")).get(FORKED_FROM)
        )

    def _take_requests(self, records: SessionRecords, info: Json) -> None:
        requests: dict[str, Request] = {}
        usage = list(filter(None, map(self.usage.get, self.marks)))
        for key, request, _ in usage:
            while key in requests:  # Two that look alike in one session are still two.
                key += "+"
            requests[key] = Request._make(request)
        counted = zip(requests.values(), (counts for _, _, counts in usage), strict=True)
        if records.generation == V2 and (rest := unattributed(info, list(counted))):
            requests[f"opencode:{records.id}"] = rest
        self.outlines[0].requests = requests

    def _arrange(self, revert: Json) -> None:
        """While an undo is pending, the messages from its target on are stored but taken back."""
        outline = self.outlines[0]
        order: list[int] = []
        cut, target = None, revert.get("messageID")
        for id in self.marks:
            if id == target:
                ids, part_id = outline.entries.ids, as_text(revert.get("partID"))
                cut = len(order) + sum(ids[entry] < part_id for entry in self.placed[id])
            order += self.placed[id]
        outline.arrange(order, () if cut is None else frozenset(order[cut:]))


def _relation(info: Json) -> str:
    """What it is to its parent, if it has one. The plugin rolebox continues a session in a child."""
    if not info.get("parentID"):
        return "fork"
    return "continuation" if "resume_context" in as_object(info.get("metadata")) else "subagent"


def _is_typed_command(record: Record) -> bool:
    """Before version 2, a `!command` is a notice, then an answer that no model gave."""
    tools = [part.get("tool") or part.get("name") for part in record.parts]
    return tools == ["bash"] and not record.info.get("finish")


def _only_grew(message: Message, fingerprint: int, flags: int) -> bool:
    if message.tool:
        return not flags & ANSWERED
    return _text_fingerprint(message.text[: fingerprint >> 32]) == fingerprint


def _text_fingerprint(text: str) -> int:
    return len(text) << 32 | crc32(text.encode())


def _fingerprint(message: Message) -> int:
    tool = message.tool
    if tool is None:
        return _text_fingerprint(message.text)
    return checksum_of([tool.id, tool.name, tool.input, tool.failed, tool.child_id, tool.output])
