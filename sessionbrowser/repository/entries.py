"""A session's messages without their content: enough to lay out a transcript and to fetch any part of it."""

from __future__ import annotations

from typing import Any

from sessionbrowser.model import Todo

# Where a store finds one record again. Only that store interprets it. It must be hashable.
Locator = Any

FAILED = 1
ANSWERED = 2  # The call's result has arrived.
CONFIRMED = 4  # A result reported the edits that were made, so those that the call proposed are moot.
REWOUND = 8

NO_ENTRY = -1


class Entries:
    """One entry for each message, and one piece for each part of a record that went into a message.

    A tool call is one entry of two or more pieces: the call, and its results. Both are numbered in
    the order read and keep their numbers as the session grows. They are held as columns, because
    those of a 200 MB session then load in milliseconds.
    """

    def __init__(self) -> None:
        self.ids: list[str] = []
        self.kinds = bytearray()
        self.times: list[float] = []  # 0 where unknown.
        self.names: list[str | None] = []  # A tool's name, or the model of any other message.
        self.flags = bytearray()
        self.first_piece: list[int] = []
        self.later_pieces: dict[int, tuple[int, ...]] = {}
        self.paths: dict[int, tuple[str, ...]] = {}  # Proposed, or confirmed.
        self.children: dict[int, str] = {}
        self.openings: dict[int, str] = {}  # How each prompt, task and command begins.

        self.locators: list[Locator] = []
        self.parts: list[int] = []  # Which of the messages that the record decodes to.
        self.owners: list[int] = []  # The entry, or NO_ENTRY once the piece has been replaced.

        # Worked out anew after each read.
        self.order: list[int] = []  # Entries, as shown.
        self.turn_starts: list[int] = []  # The position of the message that opens each turn.
        self.todos: list[Todo] = []

    def pieces(self, entry: int) -> tuple[int, ...]:
        return (self.first_piece[entry], *self.later_pieces.get(entry, ()))

    def changed_paths(self, entry: int) -> tuple[str, ...]:
        """The files that a tool call really changed."""
        return self.paths.get(entry, ()) if edits_stand(self.flags[entry]) else ()


def edits_stand(flags: int) -> bool:
    return bool(flags & CONFIRMED) or flags & (ANSWERED | FAILED) == ANSWERED
