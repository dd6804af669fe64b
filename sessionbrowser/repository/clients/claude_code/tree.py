"""The tree of one conversation's records, and which of its branches were rewound.

Parallel tool calls, hooks and `!commands` make branches too, so all is shown in file order unless a
later prompt took its place.
"""

from sessionbrowser.model import Kind
from sessionbrowser.repository.fields import Json, as_text

_ROOT = -1
_PROMPT, _COMMAND, _TASK, _RESULT = Kind.PROMPT, Kind.COMMAND, Kind.TASK, Kind.RESULT
_CONVERSATION = frozenset(
    (_PROMPT, _TASK, Kind.REPLY, Kind.THINKING, Kind.TOOL, Kind.RESULT, Kind.COMPACTION)
)


class Tree:
    """Nodes are numbered in file order and a parent always precedes its child, so there is no cycle."""

    def __init__(self) -> None:
        self.nodes: dict[str, int] = {}  # By uuid.
        self.first_entries: list[int] = []
        self._parents: list[int] = []
        # A node's base is the last of the conversation up to it: what a prompt after it would follow on from.
        self._bases: list[int] = []
        self._stand_ins: dict[str, int] = {}  # For parents that the file lacks.
        self._openers: dict[int, tuple[int, ...]] = {}  # By base: the prompts and commands that follow it.
        self._unanswered: set[int] = set()  # Commands that never reached the model, and so replace nothing.

    def add(self, uuid: str, record: Json, kind: Kind | None, first_entry: int) -> None:
        """Add a record whose first message is of this kind."""
        node = len(self._parents)
        parent = self.nodes.get(as_text(record.get("parentUuid")))
        if parent is None:
            parent = self._guess_parent(record, kind, node - 1)
        base = self._bases[parent] if parent != _ROOT else _ROOT
        if kind is _COMMAND or (kind is _PROMPT and record["type"] == "user"):
            self._openers[base] = (*self._openers.get(base, ()), node)
            if kind is _COMMAND:
                self._unanswered.add(node)
        answers = kind in _CONVERSATION and record["type"] == "assistant"
        if kind in _CONVERSATION:
            # Not a `!command`'s output.
            is_base = answers or kind is not _RESULT or "toolUseResult" in record
        else:  # Some versions hang a late `!command` off the first record. That is no rewind.
            is_base = base == _ROOT and kind in (_COMMAND, Kind.SHELL)
        if answers and self._unanswered and base in self._openers:
            self._unanswered.discard(self._openers[base][-1])
        self.nodes[uuid] = node
        self._parents.append(parent)
        self._bases.append(node if is_base else base)
        self.first_entries.append(first_entry)

    def _guess_parent(self, record: Json, kind: Kind | None, previous: int) -> int:
        if missing := as_text(record.get("parentUuid")):
            return self._stand_ins.setdefault(missing, previous)
        if kind is _PROMPT and record.get("parentUuid", "") is None:
            return _ROOT
        return self.nodes.get(as_text(record.get("logicalParentUuid")), previous)

    def rewound_nodes(self) -> set[int]:
        rivals = [(base, openers) for base, openers in self._openers.items() if len(openers) > 1]
        if not rivals:
            return set()
        live = self._ancestry(len(self._parents) - 1, _ROOT)
        rewound: set[int] = set()
        for base, openers in rivals:
            if sent := [node for node in openers if node not in self._unanswered]:
                winner = max(sent, key=lambda node: (node in live, node))
                kept = self._ancestry(winner, base)
                rewound.update(
                    node for node in openers if node < winner and node not in kept and node not in live
                )
        for node in range(min(rewound, default=len(self._parents)), len(self._parents)):
            if self._parents[node] in rewound:
                rewound.add(node)
        return rewound

    def rewound_entries(self, entry_count: int) -> set[int]:
        starts, last = self.first_entries, len(self.first_entries) - 1
        return {
            entry
            for node in self.rewound_nodes()
            for entry in range(starts[node], entry_count if node == last else starts[node + 1])
        }

    def _ancestry(self, node: int, above: int) -> set[int]:
        found, parents = set(), self._parents
        while node > above:
            found.add(node)
            node = parents[node]
        return found
