"""A session's messages, read from its store only when they are asked for."""

import posixpath
import re
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from sessionbrowser.base.text import plural
from sessionbrowser.errors import UsageError
from sessionbrowser.model.message import Image, Kind, Message, Todo, ToolCall
from sessionbrowser.model.session import Session


class Turn(NamedTuple):
    """One prompt and all that follows it: the positions from `start` up to, but not including, `end`."""

    number: int
    start: int
    end: int
    opening: str  # The beginning of its prompt, on one line.
    time: float | None


class Transcript(ABC):
    """Messages by position, in the order shown, rewound ones included.

    It is a snapshot: ask the library again to see what was added. Only `load` and what calls it
    touch the store; everything else answers at once, whatever the session's size.
    """

    session: Session

    @abstractmethod
    def __len__(self) -> int: ...

    @property
    @abstractmethod
    def turns(self) -> Sequence[Turn]: ...

    @property
    @abstractmethod
    def todos(self) -> Sequence[Todo]: ...

    @abstractmethod
    def peek(self, position: int) -> Message:
        """The message without its content: no text, and of a tool only name, `failed` and `child_id`."""

    @abstractmethod
    def positions(self, kinds: Collection[Kind] | None = None, *, rewound: bool = False) -> list[int]:
        """Where the live messages of these kinds are; with `rewound`, the abandoned ones too."""

    @abstractmethod
    def edited_paths(self) -> dict[int, Sequence[str]]:
        """For each live position that changed files, their paths as `project_path` gives them."""

    @abstractmethod
    def load(self, positions: Iterable[int]) -> Iterator[Message]:
        """The whole messages, in the order given. Raises StoreError if the store no longer has them."""

    @abstractmethod
    def images(self, position: int) -> list[Image]:
        """Those that the store holds for a message. Raises StoreError, as `load` does."""

    def __getitem__(self, position: int) -> Message:
        return next(self.load([position]))

    def messages(self, kinds: Collection[Kind] | None = None, *, rewound: bool = False) -> Iterator[Message]:
        return self.load(self.positions(kinds, rewound=rewound))

    def calls(self) -> dict[int, ToolCall]:
        """The live tool calls by position, as `peek` gives them."""
        return {at: tool for at in self.positions([Kind.TOOL]) if (tool := self.peek(at).tool)}

    def turn_during(self, moment: float) -> int:
        """The number of the last turn that had begun by then."""
        return max((turn.number for turn in self.turns if (turn.time or 0) <= moment), default=1)

    def within(self, turns: str | None, positions: Iterable[int]) -> list[int]:
        """Those of the positions that are in a typed range of turns."""
        numbers = turn_range(turns, len(self.turns))
        start, end = self.turns[numbers[0] - 1].start, self.turns[numbers[-1] - 1].end
        return [at for at in positions if start <= at < end]

    def turn_of(self, message_id: str) -> int | None:
        """The number of the turn that holds this live message."""
        messages = map(self.peek, self.positions())
        return next((message.turn for message in messages if message.id == message_id), None)


def usual_path(path: str) -> str:
    """Without the prefix that Windows gives a resolved path, so that one folder has one name."""
    return path.replace("\\\\?\\UNC\\", "\\\\", 1).removeprefix("\\\\?\\")


def project_path(path: str, project: str | None) -> str:
    """A file's path relative to the project, with forward slashes. One outside it stays absolute."""
    base = project or ""
    windows = base[1:2] == ":" or base.startswith("\\\\")
    if windows:
        path, base = (usual_path(each).replace("\\", "/") for each in (path, base))
    if not (path.startswith(("/", "~/")) or (windows and path[1:2] == ":")):
        path = posixpath.join(base, path)
    if "/." in path or "//" in path or path.startswith("."):
        path = posixpath.normpath(path)
    prefix = base.rstrip("/") + "/"
    inside = path.lower().startswith(prefix.lower()) if windows else path.startswith(prefix)
    return path[len(prefix) :] if base and inside else path


def turn_span(first: int, last: int) -> str:
    return f"turn {first}" if last <= first else f"turns {first}–{last}"


def check_turn(number: int, count: int) -> None:
    if not 1 <= number <= count:
        raise UsageError(f"There is no turn {number}: the session has {plural(count, 'turn')}.")


def turn_range(typed: str | None, count: int) -> range:
    """The turn numbers that were typed, in a session of `count` turns."""
    text = unicodedata.normalize("NFKC", typed or "").strip().lower()
    if text in ("", "all"):
        return range(1, count + 1)
    found = re.fullmatch(r"(\d{1,9})? *([-\u2010-\u2015\u2212:~]|\.\.|to)? *(\d{1,9})?", text)
    if not found or not (found[1] or found[3]) or (found[3] and not found[2]):
        raise UsageError(f"{typed!r} is not a range of turns. Write it like 3, 2-5, 4- or -2.")
    first = int(found[1] or 1)
    last = int(found[3] or count) if found[2] else first
    check_turn(first, count)
    if last < first:
        raise UsageError(f"The range starts ({first}) after it ends ({last}).")
    return range(first, min(last, count) + 1)
