"""Gemini's list of messages as it changes, and the whole conversation that lies behind it.

Gemini's list is the model's context, so it loses messages for several reasons and never says which:
a turn was taken back, a summary replaced it, or it was copied under a new id. Only the first is a rewind.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from sessionbrowser.repository.clients.gemini.places import Place


@dataclass(slots=True)
class Node:
    """One of Gemini's messages, through all its versions."""

    id: str
    number: int  # In the order of first appearance.
    type: str
    time: float | None
    place: Place  # Of its last whole version.
    slots: dict[str, tuple[int, int]]  # Each piece's entry and checksum.
    patches: tuple[Place, ...] = ()  # Those since its last whole version that changed what it says.
    likeness: int = 0  # The same for a message and its copy.
    request: str = ""
    sent: bool = False  # It is part of the conversation with the model, even after a resume.
    answered_live: bool = False  # A model wrote it just then, so it is no copy.
    displayed: bool = False  # What was typed is stored beside what was sent.
    is_summary: bool = False
    rewound: bool = False
    is_copy: bool = False
    original: int | None = None  # The number of the node that it is a copy of, where that is known.
    replaced_by: range | None = None  # The numbers of a summary and of the copies that came with it.


class History:
    def __init__(self) -> None:
        self.nodes: dict[str, Node] = {}
        self.order: list[Node] = []
        self.context: dict[str, Node] = {}  # The list as Gemini has it now.

    def enter(self, node: Node) -> None:
        if node.id not in self.nodes:
            self.nodes[node.id] = node
            self.order.append(node)
        if node.id not in self.context:
            self.context[node.id], node.rewound = node, False

    def rewind(self, id: str) -> None:
        """Take back that message and all after it: everything, if Gemini does not have it."""
        ids = list(self.context)
        self._take_back(
            [self.context.pop(later) for later in ids[ids.index(id) if id in self.context else 0 :]]
        )

    def _take_back(self, nodes: Iterable[Node]) -> None:
        numbered = list(self.nodes.values())
        for node in nodes:
            node.rewound = True
            while node.original is not None:
                node = numbered[node.original]
                node.rewound = True

    def remove(self, ids: Iterable[str]) -> None:
        removed = [self.context.pop(id) for id in ids if id in self.context]
        if not (gone := sorted((node for node in removed if node.sent), key=lambda node: node.number)):
            return
        staying = [node for node in self.context.values() if node.sent]
        newer = [node for node in staying if node.number > gone[-1].number]
        summary = next((node for node in reversed(newer) if node.is_summary), None)
        if summary:
            self._compact(summary, [node for node in newer if node.number > summary.number], gone)
        elif not newer:
            last = max((node.number for node in staying), default=-1)
            self._take_back(node for node in gone if node.number > last)
        elif not any(node.answered_live for node in newer):
            _pair_copies(newer, gone)

    def _compact(self, summary: Node, after: list[Node], gone: list[Node]) -> None:
        if any(node.answered_live for node in after):  # The summary is old: this is some other removal.
            return
        _pair_copies(after, gone)
        for node in after:
            node.is_copy = True
        batch = range(summary.number, (after or [summary])[-1].number + 1)
        for node in self.order:
            if node.id not in self.context and node.replaced_by is None:
                node.replaced_by = batch

    def move_to_end(self, ids: Sequence[str]) -> None:
        """Messages that Gemini no longer has keep their places among the others."""
        before = list(self.context)
        for id in ids:
            if id in self.context:
                self.context[id] = self.context.pop(id)
        if before != list(self.context):
            moved = iter(self.context.values())
            self.order = [next(moved) if node.id in self.context else node for node in self.order]


def _pair_copies(candidates: list[Node], originals: list[Node]) -> None:
    """Copies are of the latest messages, so they are matched from the end."""
    alike: dict[int, list[int]] = {}
    for node in originals:
        alike.setdefault(node.likeness, []).append(node.number)
    for node in reversed(candidates):
        if alike.get(node.likeness):
            node.is_copy, node.original = True, alike[node.likeness].pop()
