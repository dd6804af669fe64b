"""Replaying one of Gemini's files."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from sessionbrowser.base import limits
from sessionbrowser.errors import StoreError
from sessionbrowser.model import Kind, Problem
from sessionbrowser.repository import files
from sessionbrowser.repository.activity import first_record
from sessionbrowser.repository.clients.gemini.history import History, Node
from sessionbrowser.repository.clients.gemini.merger import TEXT, Merger, joined_texts, likeness
from sessionbrowser.repository.clients.gemini.parts import parts_of, unknown_parts
from sessionbrowser.repository.clients.gemini.places import Place, messages_in
from sessionbrowser.repository.clients.gemini.projects import is_hash, match_hash
from sessionbrowser.repository.clients.gemini.records import (
    SUMMARY_ANSWER,
    TYPES,
    is_left_out_on_resume,
    text_of,
)
from sessionbrowser.repository.clients.gemini.tools import results_in
from sessionbrowser.repository.fields import Json, as_object, as_objects, as_text, as_time
from sessionbrowser.repository.formats.blocks import unknown_block_type
from sessionbrowser.repository.formats.documents import optional_object
from sessionbrowser.repository.formats.jsonl import Rewritten
from sessionbrowser.repository.formats.lenient_json import parse, salvage
from sessionbrowser.repository.outline import Outline
from sessionbrowser.repository.reader import RECORD_FAULTS, LineReader, Rooted
from sessionbrowser.repository.source import Source

_IMPORTED = "Imported session from "
FORKED_FROM = "forkedFrom"  # In the header of our own forks only.
_WORKSPACE = re.compile(r"(?:Workspace Directories:\*\*\n\s*- |currently working in the directory: )(.+)")
_ABSOLUTE_PATH = re.compile(r"""(?<![\w.:/])(?:/|[A-Za-z]:\\)[^\n"'`]{1,400}""")


class GeminiReader(LineReader):
    def __init__(self) -> None:
        super().__init__()
        self.outline = Outline("")
        self.outlines.append(self.outline)
        self.history = History()
        self._merger = Merger(self.outline)
        self._document_stamp = ""
        self._id = ""
        self._started: float | None = None
        self._updated = 0.0
        self._summary = ""
        self._hash = ""
        self._matched_project: str | None = None
        self._workspace: str | None = None
        self._imported_from = ""
        self._parent_size = 0  # Of the file in which a subagent's name was found.

    def read(self, store: Rooted, source: Source) -> None:
        steps = source.key.split("/")
        if len(steps) > 4:
            self.outline.parent_id, self.outline.relation = steps[-2], "subagent"
            self._merger.is_subagent = True
        if source.path.endswith(".json"):
            self._read_document(source)
        else:
            super().read(store, source)
        with suppress(OSError, StoreError, ValueError):
            if self._merger.is_subagent:
                self._find_agent(store, source)
            elif self._imported_from:
                self._find_origin(store, source)

    def _read_document(self, source: Source) -> None:
        """The old format, which Gemini writes anew after every message."""
        if self._document_stamp not in ("", source.stamp):
            raise Rewritten
        if not self._document_stamp:
            self.path, data = source.path, files.read_bytes(source.path)
            try:
                document = parse(data)
            except ValueError as error:
                raise StoreError(f"{source.path} is {error if data else 'empty'}") from None
            if type(document) is dict and type(document.get("messages")) is list:
                self._take_header(document, (0, len(data)))
            else:
                self.skip("not a session: it has no list of messages")
            self._document_stamp = source.stamp
        self.finish(source)

    def skip(self, cause: str) -> None:
        self.problems.append(Problem(self.path, self.cursor.line or None, cause))

    def take(self, record: Json, locator: tuple[int, int]) -> None:
        if "$rewindTo" in record and type(record["$rewindTo"]) is str:
            self.history.rewind(record["$rewindTo"])
        elif patch := as_object(record.get("$patch")):
            for index, update in enumerate(messages_in(record)):
                if node := self.history.nodes.get(as_text(update.get("id"))):
                    self._patch(node, update, (*locator, index, node.type))
            self._remove(_ids(patch.get("removeIds")), record)
            self.history.move_to_end(_ids(patch.get("orderIds")))
        elif "$set" in record or "sessionId" in record or "messages" in record:
            self._take_header(record, locator)
        elif "id" in record or "content" in record:
            self._take_message(record, locator, 0, whole=True)
        elif "$patch" not in record:
            self.note_unknown(record.get("type") or next(iter(record), "{}"), None)

    def _take_header(self, record: Json, locator: tuple[int, int]) -> None:
        header, outline = as_object(record.get("$set", record)), self.outline
        self._id = self._id or as_text(header.get("sessionId"))
        self._hash = self._hash or as_text(header.get("projectHash"))
        self._started = self._started or as_time(header.get("startTime"))
        self._updated = max(self._updated, as_time(header.get("lastUpdated")) or 0)
        self._summary = as_text(header.get("summary")) or self._summary
        if parent := as_text(header.get(FORKED_FROM)):
            outline.parent_id, outline.relation = parent, "fork"
        self._merger.is_subagent |= header.get("kind") == "subagent"
        if folders := _ids(header.get("directories")):
            self._matched_project = self._matched_project or match_hash(self._hash, folders)
            self._workspace = self._workspace or (folders[0] if self._merger.is_subagent else None)
        listed = []
        for index, message in enumerate(messages_in(record)):
            try:
                if node := self._take_message(message, locator, index, whole="$set" not in record):
                    listed.append(node)
            except RECORD_FAULTS as error:
                self.note_fault(self.path, self.cursor.line or None, error)
        # Gemini also sets a list without any conversation as it starts, just before it restores the real one.
        if "$set" in record and any(node.sent for node in listed):
            ids = dict.fromkeys(node.id for node in listed)
            self._remove([id for id in self.history.context if id not in ids], record)
            self.history.move_to_end(list(ids))

    def _remove(self, ids: list[str], record: Json) -> None:
        """A message that this record joins to its neighbour was not taken back."""
        joined, context = joined_texts(messages_in(record)) if ids else set(), self.history.context
        for id in ids:
            if id in context and context[id].slots.get(TEXT, (0, None))[1] in joined:
                del context[id]
        self.history.remove(ids)

    def _take_message(
        self, message: Json, locator: tuple[int, int], index: int, *, whole: bool
    ) -> Node | None:
        id = as_text(message.get("id")) or f"at-{locator[0]}-{index}"
        node = self.history.nodes.get(id)
        if not (kind := as_text(message.get("type")) or (node.type if node else "")):
            self.skip("a message without a type")
            return None
        message, place = message | {"type": kind}, (*locator, index, kind)
        if node is None:
            node = Node(id, len(self.history.nodes), kind, as_time(message.get("timestamp")), place, {})
            self._notice_first_version(node, message)
            whole = True
        self.history.enter(node)
        if whole:
            node.place, node.patches, node.likeness = place, (), likeness(message)
            node.sent = not is_left_out_on_resume(message)
            node.displayed = bool(message.get("displayContent"))
            self._merger.merge(node, message, place, whole=True)
            self._look_for_project(message)
        else:
            self._patch(node, message, place)
        node.answered_live |= bool(message.get("model") or message.get("tokens"))
        self._merger.take_tokens(node, message, self._started)
        self._updated = max(self._updated, node.time or 0)
        return node

    def _patch(self, node: Node, update: Json, place: Place) -> None:
        if self._merger.merge(node, update | {"type": place[3]}, place, whole=False):
            node.patches += (place,)

    def _notice_first_version(self, node: Node, message: Json) -> None:
        parts = parts_of(message.get("content"))
        for unknown in unknown_parts(parts):
            self.note_unknown(unknown_block_type(unknown), None)
        text = text_of(parts)
        if node.type not in TYPES:
            self.note_unknown(node.type, None)
        elif node.type == "info" and text.startswith(_IMPORTED):
            self._imported_from = self._imported_from or text.removeprefix(_IMPORTED)
        elif node.type == "user" and is_left_out_on_resume(message) and (found := _WORKSPACE.search(text)):
            self._workspace = self._workspace or found[1].strip()
        elif node.type == "gemini" and text == SUMMARY_ANSWER and not message.get("model"):
            # A model may leave the tags out of its summary, but this stock answer always follows one.
            last = next(reversed(self.history.nodes.values()), None)
            if last and last.type == "user" and TEXT in last.slots:
                last.is_summary = True
                self.outline.entries.kinds[last.slots[TEXT][0]] = Kind.COMPACTION
                self.outline.entries.openings.pop(last.slots[TEXT][0], None)

    def _look_for_project(self, message: Json) -> None:
        if self._hash and not self._matched_project:
            self._matched_project = match_hash(self._hash, _paths_in(message))

    def finish(self, source: Source) -> None:
        outline, folder_name = self.outline, source.key.split("/")[1]
        outline.id = self._id or os.path.splitext(os.path.basename(source.path))[0]
        outline.project = source.details["project"] or self._matched_project or self._workspace
        shown = [node for node in self.history.order if not node.is_copy]
        order = [entry for node in shown for entry, _ in node.slots.values()]
        rewound = {entry for node in shown if node.rewound for entry, _ in node.slots.values()}
        outline.arrange(order, rewound)
        # Gemini takes back a turn that failed, and the session should still go by what was asked.
        asked = [entry for entry in order if entry in outline.entries.openings]
        first = outline.entries.openings[asked[0]] if asked and rewound.issuperset(asked) else None
        outline.title = (None if self._merger.is_subagent else self._summary) or first
        started = self._started or 0
        outline.created = started if any(n.sent and 0 < (n.time or 0) < started for n in shown) else None
        # An upgrade leaves the folder named by the hash behind, and a resume the old document.
        newer_form = 2 * source.path.endswith(".jsonl") + (not is_hash(folder_name))
        outline.precedence = round(self._updated * 1000) * 4 + newer_form

    def _find_agent(self, store: Rooted, source: Source) -> None:
        parent = source.details.get("parent") and files.look_at(str(store.root / source.details["parent"]))
        if parent and self.outline.agent and parent.size >= self._parent_size:
            return
        self.outline.agent = None
        if not parent:
            return
        id, self._parent_size = self.outline.id.encode(), parent.size
        with files.open_bytes(parent.path) as file:
            lines = (line for line in iter(lambda: file.readline(limits.LINE_BYTES), b"") if id in line)
            for _, _, record in (found for line in lines for found in salvage(line)[0]):
                for call in as_objects(record.get("toolCalls")):
                    if call.get("agentId") == self.outline.id:
                        named = as_object(call.get("args")).get("agent_name")
                        self.outline.agent = as_text(named or call.get("name"))

    def _find_origin(self, store: Rooted, source: Source) -> None:
        """An import names only a file. It is opened only if it is in this store."""
        steps, own = self._imported_from.strip().replace("\\", "/").split("/"), source.key.split("/")[1]
        folder_name = steps[-3] if steps[-2:-1] == ["chats"] and len(steps) > 2 else own
        key = f"tmp/{folder_name}/chats/{steps[-1]}"
        self.depends_on.add(key)
        self.outline.parent_id, path = None, str(store.root / key)
        if folder_name != ".." and files.look_at(path):
            header = optional_object(path) if key.endswith(".json") else first_record(path)
            self.outline.parent_id, self.outline.relation = as_text(header.get("sessionId")), "fork"


def _ids(value: Any) -> list[str]:
    return [item for item in value if type(item) is str] if type(value) is list else []


def _paths_in(message: Json) -> Iterator[str]:
    """Text that begins with an absolute path, from where a message is likely to name one in its project."""
    texts = [text_of(parts_of(message.get("content")))]
    for call in as_objects(message.get("toolCalls")):
        texts += map(as_text, as_object(call.get("args")).values())
        texts.append(as_text(as_object(call.get("resultDisplay")).get("filePath")))
        texts += [result.output or "" for result in results_in(parts_of(call.get("result")))]
    for text in texts:
        for path in _ABSOLUTE_PATH.findall(text[:1_000])[:4]:
            yield path  # A path may hold spaces, or other words may follow it.
            if (word := path.split()[0].rstrip(".,:;)")) != path:
                yield word
