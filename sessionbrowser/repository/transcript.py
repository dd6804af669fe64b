"""A transcript whose content stays in the client's store until it is asked for."""

from __future__ import annotations

from array import array
from bisect import bisect_right
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from itertools import groupby, islice
from typing import TYPE_CHECKING, ClassVar, Protocol

from sessionbrowser.base.encoding import mend
from sessionbrowser.errors import StoreError, cause
from sessionbrowser.model import Kind, Message, Session, Todo, ToolCall, ToolKind, Transcript, Turn
from sessionbrowser.model.annotations import file_here, path_here
from sessionbrowser.model.message import FileEdit, Image
from sessionbrowser.repository.entries import (
    CONFIRMED,
    FAILED,
    REWOUND,
    SKIPPED,
    Entries,
    Locator,
    edits_stand,
)
from sessionbrowser.repository.reader import Reader, Rooted
from sessionbrowser.repository.source import Source

if TYPE_CHECKING:
    from sessionbrowser.model.git.snapshot import Snapshot

_BATCH = 64  # Messages fetched with one opening of the store.
_SKIPPED_TEXT = "A record that cannot be read was skipped here. `sessionbrowser doctor` says why."
_KINDS = tuple(Kind)


class Origin(Rooted, Protocol):
    """As much of its store as a transcript needs."""

    client: ClassVar[str]
    tool_kinds: ClassVar[Mapping[str, ToolKind]]

    def why_not_resume(self, session: Session, source: Source) -> str | None: ...
    def snapshot(self, source: Source, transcript: Transcript, turn: int) -> Snapshot | None: ...
    def reader(self, source: Source) -> Reader: ...
    def fetch(self, source: Source, locators: Iterable[Locator]) -> Iterator[Sequence[Message]]: ...
    def fetch_text(self, source: Source, locators: Iterable[Locator]) -> Iterator[Sequence[Message]]: ...
    def images(self, source: Source, locator: Locator) -> list[Image]: ...


class StoredTranscript(Transcript):
    def __init__(self, session: Session, entries: Entries, store: Origin, source: Source) -> None:
        self.session, self.entries, self.store, self.source = session, entries, store, source

    def __len__(self) -> int:
        return len(self.entries.order)

    @cached_property
    def turns(self) -> Sequence[Turn]:
        entries = self.entries
        openers = [entries.order[position] for position in entries.turn_starts]
        if not openers:
            return [Turn(1, 0, len(self), "", self.session.created)]
        bounds = [0, *entries.turn_starts[1:], len(self)]  # What precedes the first prompt is in turn 1.
        return [
            Turn(
                n + 1, bounds[n], bounds[n + 1], entries.openings.get(entry, ""), entries.times[entry] or None
            )
            for n, entry in enumerate(openers)
        ]

    @property
    def todos(self) -> Sequence[Todo]:
        return self.entries.todos

    def turn_at(self, position: int) -> int:
        return bisect_right(self.entries.turn_starts, position) or 1

    @cached_property
    def position_of(self) -> Sequence[int]:
        """Where each entry stands, or -1 if it is not shown."""
        positions = array("i", [-1]) * len(self.entries.kinds)
        for position, entry in enumerate(self.entries.order):
            positions[entry] = position
        return positions

    def peek(self, position: int) -> Message:
        entries = self.entries
        entry = entries.order[position]
        kind, flags, name = _KINDS[entries.kinds[entry]], entries.flags[entry], entries.names[entry]
        tool = None
        if kind in (Kind.TOOL, Kind.SHELL):
            tool = ToolCall("", name or "", failed=bool(flags & FAILED), child_id=entries.children.get(entry))
            tool.kind, tool.ran = self.store.tool_kinds.get(tool.name), entries.ran(entry)
        return Message(
            kind,
            id=entries.ids[entry] or f"message-{entry + 1}",
            time=entries.times[entry] or None,
            tool=tool,
            model=None if tool else name,
            turn=self.turn_at(position % len(self)),
            rewound=bool(flags & REWOUND),
        )

    def positions(self, kinds: Collection[Kind] | None = None, *, rewound: bool = False) -> list[int]:
        if kinds is None and (rewound or not self.entries.has_rewound()):
            return list(range(len(self)))
        wanted, hidden = frozenset(_KINDS if kinds is None else kinds), 0 if rewound else REWOUND
        kind_of, flags = self.entries.kinds, self.entries.flags
        return [
            position
            for position, entry in enumerate(self.entries.order)
            if kind_of[entry] in wanted and not flags[entry] & hidden
        ]

    def edited_paths(self) -> dict[int, Sequence[str]]:
        entries = self.entries
        return {
            position: paths
            for position, entry in enumerate(entries.order)
            if entry in entries.paths
            and not entries.flags[entry] & REWOUND
            and (paths := self.edited_at(position))
        }

    def edited_at(self, position: int) -> list[str]:
        entry = self.entries.order[position]
        paths, time = self.entries.changed_paths(entry), self.entries.times[entry]
        return list(dict.fromkeys(file_here(path, self.session, time) for path in paths))

    def load(self, positions: Iterable[int]) -> Iterator[Message]:
        entries, wanted = self.entries, iter(positions)
        while batch := list(islice(wanted, _BATCH)):
            pieces = [entries.pieces(entries.order[position]) for position in batch]
            contents = self.pieces([piece for own in pieces for piece in own])
            for position, own in zip(batch, pieces, strict=True):
                yield self._assemble(position, [next(contents) for _ in own])

    def pieces(self, numbers: Sequence[int], *, edits: bool = True) -> Iterator[Message]:
        """The pieces as the store decodes them, before calls and results are joined."""
        locators, parts = self.entries.locators, self.entries.parts
        runs = [(locator, list(run)) for locator, run in groupby(numbers, locators.__getitem__)]
        with self._explaining_faults():
            fetch = self.store.fetch if edits else self.store.fetch_text
            records = iter(fetch(self.source, [locator for locator, _ in runs if locator != SKIPPED]))
            for locator, run in runs:
                messages = [Message(Kind.SKIPPED, _SKIPPED_TEXT)] if locator == SKIPPED else next(records)
                for number in run:
                    yield messages[parts[number]]

    def images(self, position: int) -> list[Image]:
        pieces = self.entries.pieces(self.entries.order[position])
        locators = dict.fromkeys(self.entries.locators[piece] for piece in pieces)
        with self._explaining_faults():
            return [image for locator in locators for image in self.store.images(self.source, locator)]

    @contextmanager
    def _explaining_faults(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise StoreError(f"Cannot read {self.source.path}: {cause(error)}.") from error
        except (StopIteration, LookupError, ValueError, TypeError, AttributeError) as error:
            raise StoreError(f"{self.source.path} changed while it was being read. Open it again.") from error

    def _assemble(self, position: int, pieces: list[Message]) -> Message:
        message = self.peek(position)
        message.text = pieces[0].text
        tool, call = message.tool, pieces[0].tool
        if tool and call:
            results = [piece.tool for piece in pieces[1:] if piece.tool]
            flags = self.entries.flags[self.entries.order[position]]
            outputs = [part.output for part in (call, *results) if part.output is not None]
            tool.id, tool.input, tool.kind = call.id, mend(call.input), call.kind or tool.kind
            tool.output = "\n".join(filter(None, outputs)) if outputs else None
            tool.todos = next((part.todos for part in (*results, call) if part.todos is not None), None)
            if flags & CONFIRMED:
                tool.edits = tuple(edit for result in results for edit in result.edits)
            elif edits_stand(flags):
                tool.edits = call.edits
            if self.session.recorded_project or self.session.earlier_checkouts:
                tool.edits = tuple(self._moved(edit, message.time) for edit in tool.edits)
        return message

    def _moved(self, edit: FileEdit, time: float | None) -> FileEdit:
        moved_to = edit.moved_to and path_here(edit.moved_to, self.session, time)
        return replace(edit, path=path_here(edit.path, self.session, time), moved_to=moved_to)


def read_transcripts(store: Origin, source: Source) -> list[StoredTranscript]:
    """Read a source from its start, with no index. Tokens and cost are left unset."""
    reader = store.reader(source)
    reader.read(store, source)
    return [
        StoredTranscript(session, outline.entries, store, source)
        for outline in reader.outlines
        if (session := outline.summarise(store.client, source.path, source.modified))
    ]
