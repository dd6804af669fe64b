"""A session's messages without their content: enough to lay out a transcript and to fetch any part of it."""

from array import array
from collections.abc import MutableSequence, Sequence
from typing import Any

from sessionbrowser.model import Todo
from sessionbrowser.repository.packed_list import PackedList

# Where a store finds one record again. Only that store interprets it. It must be hashable.
Locator = Any

FAILED = 1
ANSWERED = 2  # The call's result has arrived.
CONFIRMED = 4  # A result reported the edits that were made, so those that the call proposed are moot.
DECLINED = 8
REWOUND = 16  # The highest flag.

SKIPPED = (-1, 0)  # The locator of a record that could not be read.

NO_ENTRY = -1
NO_PIECE = -1

_WHOLE_NUMBERS = ("first_piece", "second_piece", "parts", "owners", "order", "turn_starts")


class Entries:
    """One entry for each message, and one piece for each part of a record that went into a message.

    A tool call is one entry of two or more pieces: the call, and its results. Both are numbered in
    the order read and keep their numbers as the session grows. They are held as columns: lists at
    first, which are the quickest to append to, and compact ones once they have been pickled, so that
    those of a 200 MB session load in milliseconds.
    """

    def __init__(self) -> None:
        self.ids: list[str] | PackedList[str] = []
        self.kinds = bytearray()
        self.times: MutableSequence[float] = []  # 0 where unknown.
        self.names: list[str | None] = []  # A tool's name, or the model of any other message.
        self.flags = bytearray()
        self.first_piece: MutableSequence[int] = []
        self.second_piece: MutableSequence[int] = []  # Or NO_PIECE.
        self.later_pieces: dict[int, tuple[int, ...]] = {}  # From the third on, which few have.
        self.paths: dict[int, tuple[str, ...]] = {}  # Proposed, or confirmed.
        self.children: dict[int, str] = {}
        self.openings: dict[int, str] = {}  # How each prompt, task and command begins.

        self.locators: list[Locator] | PackedList[Locator] = []
        self.parts: MutableSequence[int] = []  # Which of the messages that the record decodes to.
        self.owners: MutableSequence[int] = []  # The entry, or NO_ENTRY once the piece has been replaced.

        # Worked out anew after each read.
        self.order: Sequence[int] = []  # Entries, as shown.
        self.turn_starts: Sequence[int] = []  # The position of the message that opens each turn.
        self.todos: list[Todo] = []

    def __getstate__(self) -> dict[str, Any]:
        columns = vars(self) | {name: array("i", getattr(self, name)) for name in _WHOLE_NUMBERS}
        columns["times"] = array("d", self.times)
        for name in ("ids", "locators"):
            if isinstance(columns[name], list):
                columns[name] = PackedList(columns[name])
        return columns

    def pieces(self, entry: int) -> tuple[int, ...]:
        first, second = self.first_piece[entry], self.second_piece[entry]
        return (first,) if second == NO_PIECE else (first, second, *self.later_pieces.get(entry, ()))

    def has_rewound(self) -> bool:
        return any(flags in self.flags for flags in range(REWOUND, 2 * REWOUND))

    def ran(self, entry: int) -> bool:
        """Only of an edit can it be told: an interrupted command is reported as a declined one is."""
        flags = self.flags[entry]
        return entry not in self.paths or bool(
            flags & (ANSWERED | CONFIRMED | FAILED) and not flags & DECLINED
        )

    def live_edits(self) -> list[tuple[str, float]]:
        """The path and time of each that was not rewound."""
        live = (entry for entry in self.paths if not self.flags[entry] & REWOUND)
        return [(path, self.times[entry]) for entry in live for path in self.changed_paths(entry)]

    def changed_paths(self, entry: int) -> tuple[str, ...]:
        """The files that a tool call really changed."""
        return self.paths.get(entry, ()) if edits_stand(self.flags[entry]) else ()


def edits_stand(flags: int) -> bool:
    return bool(flags & CONFIRMED) or flags & (ANSWERED | FAILED) == ANSWERED
