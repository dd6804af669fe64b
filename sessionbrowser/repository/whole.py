"""The base for a client that parses a session whole, from files, a folder or a database's rows."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, fields
from typing import Any, cast
from weakref import WeakKeyDictionary

from sessionbrowser.errors import BadFileError, StoreError, cause
from sessionbrowser.model import Message, Problem, Request, Todo
from sessionbrowser.model.message import Image
from sessionbrowser.repository.checksum import checksum_of
from sessionbrowser.repository.entries import Locator
from sessionbrowser.repository.fields import IMAGE, Json, as_object
from sessionbrowser.repository.files import read_bytes
from sessionbrowser.repository.formats.images import images_in
from sessionbrowser.repository.formats.jsonl import Cursor, Rewritten
from sessionbrowser.repository.formats.lenient_json import parse
from sessionbrowser.repository.outline import Outline
from sessionbrowser.repository.reader import RECORD_FAULTS, Reader, Rooted, record_type_name
from sessionbrowser.repository.source import Source
from sessionbrowser.repository.store import Store


@dataclass(slots=True)
class ParsedSession:
    """One session with all its content. The facts mean what those of an `Outline` do."""

    id: str
    # In the order shown. A TOOL holds its own output, or is followed by a RESULT with the same tool id.
    messages: list[Message] = field(default_factory=list)
    requests: dict[str, Request] = field(default_factory=dict)
    title: str | None = None
    project: str | None = None
    branch: str | None = None
    agent: str | None = None
    parent_id: str | None = None
    relation: str | None = None
    created: float | None = None
    updated: float | None = None
    archived: bool = False
    tags: list[str] = field(default_factory=list)
    share_url: str | None = None
    version: str | None = None
    todos: list[Todo] | None = None
    records_usage: bool = True
    precedence: int = 0


_FACTS = [fact.name for fact in fields(ParsedSession) if fact.name != "messages"]


class ReadLog:
    """Reads a source's files, and notes for `doctor` what had to be skipped."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.line: int | None = None  # Of the record that `records` last gave.
        self.problems: list[Problem] = []
        self.unknown_types: dict[tuple[str, str], int] = {}

    def problem(self, cause: str, line: int | None = None, path: str | None = None) -> None:
        """`cause` must quote nothing from the session."""
        self.problems.append(Problem(path or self.path, line or self.line, cause))

    def unknown(self, record_type: object, version: str | None = None) -> None:
        key = record_type_name(record_type, version)
        self.unknown_types[key] = self.unknown_types.get(key, 0) + 1

    @contextmanager
    def record(self) -> Iterator[None]:
        """Put it round the work on one record, and a field of the wrong type costs only that record."""
        try:
            yield
        except RECORD_FAULTS as error:
            self.problem(f"a field has an unexpected type ({type(error).__name__})")

    def records(self, path: str) -> Iterator[Json]:
        """The objects in a file of JSON lines. A half-written last line is left for the next read."""
        cursor, main_path, self.path = Cursor(), self.path, path
        for _, _, record in cursor.records(path, self.problems):
            self.line = cursor.line
            yield record
        self.path, self.line = main_path, None

    def document(self, path: str) -> Any:
        """The JSON value in a file without which there is no session. Raises OSError or StoreError."""
        data = read_bytes(path)
        try:
            return parse(data)
        except ValueError as error:
            raise BadFileError(f"{path} is {error if data else 'empty'}") from None

    def side_document(self, path: str) -> Json:
        """The object in a file that a session can do without. Empty if it is missing or damaged."""
        try:
            return as_object(self.document(path))
        except (FileNotFoundError, NotADirectoryError):
            pass
        except (OSError, StoreError) as error:
            self.problems.append(Problem(path, None, f"cannot be read: {cause(error)}"))
        return {}


class WholeStore(Store):
    """A subclass gives `parse`, and `session_files` or a `scan` of its own."""

    @abstractmethod
    def parse(self, source: Source, log: ReadLog) -> Iterable[ParsedSession]:
        """The sessions in a source, usually one. The same content must give the same messages.

        Put what cannot be read in `log` and go on. Raise OSError or StoreError if nothing can be read.
        """

    def reader(self, source: Source) -> Reader:
        return WholeReader()

    def fetch(self, source: Source, locators: Iterable[Locator]) -> Iterator[Sequence[Message]]:
        version, sessions = _last_fetched.get(self, (None, []))
        if version != (source.key, source.stamp):
            sessions = list(self.parse(source, ReadLog(source.path)))
            _last_fetched[self] = (source.key, source.stamp), sessions
        for slot, number, kind in locators:
            message = sessions[slot].messages[number]
            if message.kind != kind:
                raise LookupError("another message has taken its place")
            yield [message]

    def images(self, source: Source, locator: Locator) -> list[Image]:
        """A parsed message has only placeholders. If the file holds an image for each, they are in order."""
        slot, number, _ = locator
        sessions = list(self.parse(source, ReadLog(source.path)))
        counts = [_placeholders(message) for message in sessions[slot].messages]
        found = images_in(read_bytes(source.path)) if len(sessions) == 1 and counts[number] else []
        return found[sum(counts[:number]) :][: counts[number]] if len(found) == sum(counts) else []


# A transcript is fetched a few messages at a time. This is outside the store, which is sent to workers.
_last_fetched: WeakKeyDictionary[Store, tuple[tuple[str, str], list[ParsedSession]]] = WeakKeyDictionary()


class WholeReader(Reader):
    """It parses everything at each read, and adds to its outlines only the messages that are new."""

    def __init__(self) -> None:
        super().__init__()
        self._checksums: list[list[int]] = []  # For each outline, of each message.
        self._entries: list[list[int]] = []  # Likewise, the entry that it went into.

    def read(self, store: Rooted, source: Source) -> None:
        log = ReadLog(source.path)
        sessions = list(cast(WholeStore, store).parse(source, log))
        if [each.id for each in sessions[: len(self.outlines)]] != [each.id for each in self.outlines]:
            raise Rewritten
        has_lost_more = _lost(log.problems) > _lost(self.problems)
        mains = [each for each in sessions if each.relation != "subagent"] or sessions
        for slot, session in enumerate(sessions):
            if slot == len(self.outlines):
                self.outlines.append(Outline(session.id))
                self._checksums.append([])
                self._entries.append([])
            # Where a line was lost is not known, so the mark goes after the messages.
            self._take(slot, session, has_lost_more and len(mains) == 1 and session is mains[0])
        self.problems, self.unknown = log.problems, log.unknown_types

    def _take(self, slot: int, session: ParsedSession, has_lost_more: bool) -> None:
        outline, entries, messages = self.outlines[slot], self._entries[slot], session.messages
        checksums = [_checksum(message) for message in messages]
        if checksums[: len(entries)] != self._checksums[slot]:
            raise Rewritten
        self._checksums[slot] = checksums
        for number in range(len(entries), len(messages)):
            entries.append(outline.add(messages[number], (slot, number, int(messages[number].kind))))
        if has_lost_more:
            outline.mark_skipped()
        for name in _FACTS:
            setattr(outline, name, getattr(session, name))
        outline.arrange(None, {entry for entry, each in zip(entries, messages, strict=True) if each.rewound})


def _lost(problems: list[Problem]) -> int:
    return sum(problem.line is not None for problem in problems)


def _checksum(message: Message) -> int:
    tool = message.tool
    call = tool and [tool.id, tool.name, tool.input_text(), tool.output, tool.failed, tool.child_id]
    effects = tool and repr(([(edit.path, edit.moved_to) for edit in tool.edits], tool.todos))
    return checksum_of(
        [int(message.kind), message.id, message.time, message.model, message.text, call, effects]
    )


def _placeholders(message: Message) -> int:
    return ((message.tool.output or "") if message.tool else message.text).count(IMAGE)
