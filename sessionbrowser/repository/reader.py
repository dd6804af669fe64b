"""Folding a source's records into outlines, in as many goes as it takes the client to write them."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import Protocol

from sessionbrowser.model import Problem
from sessionbrowser.repository.fields import Json
from sessionbrowser.repository.formats.jsonl import Cursor
from sessionbrowser.repository.outline import Outline
from sessionbrowser.repository.source import Source

# What a field of an unexpected type raises in code that did not check for it.
RECORD_FAULTS = (AttributeError, LookupError, TypeError, ValueError, ArithmeticError, RecursionError)


class Rooted(Protocol):
    """As much of its store as a reader needs."""

    root: Path


def record_type_name(record_type: object, version: str | None) -> tuple[str, str]:
    """For `doctor`, which must print no transcript text."""
    name = str(record_type)
    plain = len(name) <= 80 and name.isascii() and " " not in name and name.isprintable()
    return name if plain else "(unprintable)", (version or "")[:40]


class Reader(ABC):
    """The state of reading one source.

    The index pickles it between reads, so it holds plain data only: no open file, no store, no
    message content, and no reference to an outline's `entries`. Reading a source in several goes
    must give the same outlines as reading it in one.
    """

    # False in a hook. Then requests may be left out, and deleted messages may stay as unshown entries.
    for_index = True

    def __init__(self) -> None:
        self.outlines: list[Outline] = []  # Usually one. Only ever append to it.
        self.problems: list[Problem] = []
        self.unknown: dict[tuple[str, str], int] = {}  # Record type and client version: how many.
        self.depends_on: set[str] = set()  # Keys of sources whose coming or going calls for a new read.

    @abstractmethod
    def read(self, store: Rooted, source: Source) -> None:
        """Take in what is new, and leave every outline's facts and arrangement up to date.

        Put what cannot be read in `problems` and go on. Raise `Rewritten` to be replaced by a new
        reader, and OSError or StoreError if nothing can be read now. Never write.
        """

    def note_unknown(self, record_type: object, version: str | None) -> None:
        key = record_type_name(record_type, version)
        self.unknown[key] = self.unknown.get(key, 0) + 1

    def mark_damage(self, cursor: Cursor) -> None:
        if cursor.passed_damage() and self.outlines:
            self.outlines[0].mark_skipped()

    def note_fault(self, path: str, line: int | None, error: Exception) -> None:
        self.problems.append(Problem(path, line, f"a field has an unexpected type ({type(error).__name__})"))


class LineReader(Reader):
    """A reader of one file of JSON lines. Its locators are `(offset, length)`."""

    def __init__(self) -> None:
        super().__init__()
        self.cursor = Cursor()
        self.path = ""

    def read(self, store: Rooted, source: Source) -> None:
        self.path = source.path
        for offset, length, record in self.cursor.records(source.path, self.problems):
            self.mark_damage(self.cursor)
            try:
                self.take(record, (offset, length))
            except RECORD_FAULTS as error:
                self.note_fault(source.path, self.cursor.line, error)
        self.mark_damage(self.cursor)
        self.finish(source)

    def skip(self, cause: str) -> None:
        """Report that the record being taken is of no use."""
        self.problems.append(Problem(self.path, self.cursor.line, cause))

    @abstractmethod
    def take(self, record: Json, locator: tuple[int, int]) -> None:
        """Take in the next record."""

    def finish(self, source: Source) -> None:
        """Bring facts and arrangement up to date. It runs after every read, so it must be repeatable."""
