"""Following Pi's tree: the chain from the last entry to the root is live, and the rest was rewound."""

from sessionbrowser.model import Kind, Request
from sessionbrowser.model.usage import tier_of
from sessionbrowser.repository.checksum import checksum_of
from sessionbrowser.repository.clients.pi.records import ENTRY_TYPES, ROLES, decode, time_of
from sessionbrowser.repository.fields import Json, as_cost, as_count, as_object, as_text, as_time
from sessionbrowser.repository.formats.blocks import unknown_block_type
from sessionbrowser.repository.outline import Outline
from sessionbrowser.repository.reader import LineReader
from sessionbrowser.repository.source import Source

_NO_PARENT = -1


class PiReader(LineReader):
    def __init__(self) -> None:
        super().__init__()
        self.outline = Outline("")
        self.outlines.append(self.outline)
        # The tree's nodes, as columns, which are quick to save and load.
        self.locators: list[tuple[int, int]] = []
        self._parents: list[int] = []  # Always an earlier node, so there can be no cycle.
        self._first_entries: list[int] = []  # A node's entries in the outline end where the next one's begin.
        self._numbers: dict[str, int] = {}
        self._has_header = False
        self._started: float | None = None
        self._format = ""
        self._model = ""

    def take(self, record: Json, locator: tuple[int, int]) -> None:
        kind, id = record.get("type"), as_text(record.get("id"))
        if kind == "session":
            self._take_header(record)
            return
        if id in self._numbers:
            return
        # The oldest format has no links, and a link to a lost line must not cut off what came before.
        parent = self._numbers.get(as_text(record.get("parentId")), len(self._parents) - 1)
        if record.get("parentId", "") is None:
            parent = _NO_PARENT
        if id:
            self._numbers[id] = len(self._parents)
        self.locators.append(locator)
        self._parents.append(parent)
        self._first_entries.append(len(self.outline.entries.ids))
        for part, message in enumerate(decode(record)):
            self.outline.add(message, locator, part)
            if message.kind is Kind.UNKNOWN:
                self.note_unknown(unknown_block_type(message), self._format)
        self._take_facts(as_text(kind), record)

    def _take_header(self, header: Json) -> None:
        if self._has_header:
            return
        outline, self._has_header = self.outline, True
        outline.id, outline.project = as_text(header.get("id")), as_text(header.get("cwd"))
        self._started, self._model = as_time(header.get("timestamp")), as_text(header.get("modelId"))
        self._format = f"format {as_count(header.get('version')) or 1}"
        if source := as_text(header.get("parentSession") or header.get("branchedFrom")):
            outline.parent_id, outline.relation = _id_in_name(source), "fork"
            outline.created = self._started

    def _take_facts(self, kind: str, record: Json) -> None:
        body = record
        if kind == "message":
            body = as_object(record.get("message"))
            if not (role := as_text(body.get("role"))):
                self.skip("a message without a role")
            elif role not in ROLES:
                self.note_unknown(f"message/{role}", self._format)
            elif role == "assistant":
                self._model = as_text(body.get("model")) or self._model
        elif kind == "session_info":
            self.outline.title = as_text(record.get("name"))
        elif kind == "model_change":
            self._model = as_text(record.get("modelId")) or self._model
        elif not kind:
            self.skip("a record without a type")
        elif kind not in ENTRY_TYPES:
            self.note_unknown(kind, self._format)
        if usage := as_object(body.get("usage")):
            self._take_usage(record, body, usage)

    def _take_usage(self, record: Json, body: Json, usage: Json) -> None:
        fresh, output, read, written = (
            as_count(usage.get(name)) for name in ("input", "output", "cacheRead", "cacheWrite")
        )
        # Pi writes a cost of 0 for a model whose price it does not know.
        cost = as_cost(as_object(usage.get("cost")).get("total")) or None
        if not (fresh or output or read or written or cost):
            return
        reasoning = min(as_count(usage.get("reasoning")), output)
        time = time_of(record) or self._started or 0.0
        # Only in a fork does age mean anything: old versions wrote the header after the first reply.
        asked, forked = as_time(body.get("timestamp")) or time, self.outline.created
        requests = self.outline.requests
        # An entry's id is short, and unique only within its tree.
        said = checksum_of(body.get("content") or body.get("summary"))
        id = as_text(record.get("id")) or len(requests)
        requests[f"pi:{id}:{asked:.3f}:{fresh}:{output}:{said:x}"] = Request(
            time,
            as_text(body.get("model")) or self._model,
            fresh,
            output - reasoning,
            reasoning,
            read,
            written,
            min(as_count(usage.get("cacheWrite1h")), written),
            cost,
            inherited=forked is not None and (time if "id" in record else asked) < forked,
            tier=tier_of(as_text(body.get("provider"))),
        )

    def chain(self) -> list[int]:
        """The live nodes, from the root."""
        numbers, number = [], len(self._parents) - 1
        while number != _NO_PARENT:
            numbers.append(number)
            number = self._parents[number]
        return numbers[::-1]

    def finish(self, source: Source) -> None:
        outline, live = self.outline, set(self.chain())
        outline.id = outline.id or _id_in_name(source.path)
        bounds = [*self._first_entries, len(outline.entries.ids)]
        abandoned = (number for number in range(len(self._parents)) if number not in live)
        outline.arrange(None, {entry for n in abandoned for entry in range(bounds[n], bounds[n + 1])})


def _id_in_name(path: str) -> str:
    """A file is named `<time>_<id>.jsonl`, on any system."""
    stem = path.replace("\\", "/").rpartition("/")[2].removesuffix(".jsonl")
    return stem.partition("Z_")[2] or stem.rpartition("_")[2]
