"""Which messages of a transcript are shown, and in which block each stands."""

from __future__ import annotations

from array import array
from bisect import bisect_left
from collections.abc import Callable, Collection, Sequence
from itertools import pairwise
from typing import NamedTuple

from sessionbrowser.model import Kind, Transcript
from sessionbrowser.model.message import OPENERS

_CALLS = (Kind.TOOL, Kind.SHELL)


def _failures(transcript: Transcript) -> list[int]:
    peeked = (
        (position, transcript.peek(position)) for position in transcript.positions((*_CALLS, Kind.ERROR))
    )
    return [position for position, message in peeked if not message.tool or message.tool.failed]


def _subagents(transcript: Transcript) -> list[int]:
    return [n for n in transcript.positions(_CALLS) if (tool := transcript.peek(n).tool) and tool.child_id]


EVERYTHING = "Everything"
CALL_FILTERS = ("Tool calls", "Edits", "Failures", "Subagents")  # Those that show a list of calls.
FILTERS: dict[str, Callable[[Transcript], list[int]]] = {
    EVERYTHING: lambda transcript: transcript.positions(),
    "Conversation": lambda transcript: transcript.positions((*OPENERS, Kind.REPLY)),
    "Prompts": lambda transcript: transcript.positions(OPENERS),
    "Replies": lambda transcript: transcript.positions((Kind.REPLY,)),
    "Thinking": lambda transcript: transcript.positions((Kind.THINKING,)),
    "Tool calls": lambda transcript: transcript.positions(_CALLS),
    "Edits": lambda transcript: list(transcript.edited_paths()),
    "Failures": _failures,
    "Subagents": _subagents,
}


class Row(NamedTuple):
    """A message, or the line that stands for a rewound branch. Rows sort in the order shown."""

    position: int
    is_message: bool = True


def _doubled(positions: Sequence[int]) -> Sequence[int]:
    """They are in order. Usually none is left out, and then a long session's cost nothing."""
    if positions and positions[-1] == len(positions) - 1:
        return range(0, 2 * len(positions), 2)
    return array("i", [2 * position for position in positions])


class Layout:
    """The rows of a transcript under one filter. Only the unfiltered one shows rewound branches."""

    def __init__(self, positions: Sequence[int], branches: dict[int, range] | None = None) -> None:
        self._even_numbers = _doubled(positions)
        self.branches = branches or {}  # By the position of their first message.
        self.open(())

    @classmethod
    def of(cls, transcript: Transcript, shown: str = EVERYTHING) -> Layout:
        positions = FILTERS[shown](transcript)
        if shown != EVERYTHING or len(positions) == len(transcript):
            return cls(positions)
        gaps = pairwise([-1, *positions, len(transcript)])
        return cls(positions, {low + 1: range(low + 1, high) for low, high in gaps if high - low > 1})

    def open(self, branches: Collection[int]) -> None:
        """Show the messages of these branches, and of no others."""
        self.opened = self.branches.keys() & branches
        # A branch's own line takes the number just below its first message, so one sorted list holds both.
        extra = [2 * start - 1 for start in self.branches]
        extra += [2 * position for start in self.opened for position in self.branches[start]]
        self._numbers = array("i", sorted([*self._even_numbers, *extra])) if extra else self._even_numbers

    def __len__(self) -> int:
        return len(self._numbers)

    def __getitem__(self, block: int) -> Row:
        number = self._numbers[block]
        return Row((number + 1) // 2, number % 2 == 0)

    def block_of(self, row: Row) -> int:
        """Where a row is, or else the one after it, or else the last."""
        return min(bisect_left(self._numbers, 2 * row.position - (not row.is_message)), len(self) - 1)

    def shows(self, position: int) -> bool:
        return bool(self) and self[self.block_of(Row(position))] == Row(position)

    def branch_of(self, position: int) -> int | None:
        return next((start for start, branch in self.branches.items() if position in branch), None)
