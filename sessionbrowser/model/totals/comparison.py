"""Two sessions side by side."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from sessionbrowser.base.text import plural, short_count, short_duration
from sessionbrowser.model.diffs.changes import FileChange
from sessionbrowser.model.session import Session
from sessionbrowser.model.tools.kinds import tool_label
from sessionbrowser.model.transcript import Turn
from sessionbrowser.model.usage import TOKEN_KINDS, cost_in_words

Outcome = Literal["same", "different", "unknown", "only_a", "only_b"]
_OUTCOMES = {
    "same": "same result",
    "different": "results differ",
    "unknown": "cannot tell",
    "only_a": "only A",
    "only_b": "only B",
}


@dataclass(frozen=True, slots=True)
class Side:
    session: Session
    parting: Turn | None  # Its first turn that the other does not share.
    tools: Mapping[str, int]

    @property
    def tool_kinds(self) -> Counter[str]:
        return Counter(map(tool_label, Counter(self.tools).elements()))

    def to_json(self) -> dict[str, Any]:
        parting = self.parting and {"turn": self.parting.number, "prompt": self.parting.opening}
        return self.session.to_json() | {
            "parting": parting,
            "duration_s": round(self.session.duration, 3),
            "tools": dict(self.tools),
        }


@dataclass(frozen=True, slots=True)
class ComparedFile:
    path: str
    outcome: Outcome
    a: FileChange | None = None  # Each session's net change, if it has one.
    b: FileChange | None = None
    difference: FileChange | None = None  # From A's result to B's.

    @property
    def verdict(self) -> str:
        return _OUTCOMES[self.outcome]

    def to_json(self) -> dict[str, Any]:
        return {
            "path": self.path,
            "outcome": self.outcome,
            "partial": bool(self.difference and self.difference.partial),
            "patch": self.difference and self.difference.patch,
        }


@dataclass(frozen=True, slots=True)
class Comparison:
    a: Side
    b: Side
    common_turns: int
    files: Sequence[ComparedFile]

    @property
    def summary(self) -> str:
        if not self.common_turns:
            return "They differ from the first turn."
        shared = f"They share {plural(self.common_turns, 'turn')}"
        if self.a.parting and self.b.parting:
            return f"{shared} and part at turn {self.common_turns + 1}."
        if self.a.parting or self.b.parting:
            return f"{shared}, and only {'A' if self.a.parting else 'B'} goes on."
        return f"{shared}, which is all of both."

    @property
    def caveat(self) -> str:
        """Why a fork looks cheaper than its turns suggest. Empty if neither is one."""
        forks = [side.session for side in (self.a, self.b) if side.session.relation == "fork"]
        if not (forks and self.common_turns):
            return ""
        if any(fork.parent_client for fork in forks):  # It holds the inherited tool calls as text.
            return (
                "A fork into another client counts no usage, tools or edits of the turns that it inherited."
            )
        return "A fork's usage leaves out the turns that it inherited."

    def figures(self) -> list[tuple[str, str, str]]:
        """Rows of a label, A's figure and B's, ready to show. An indented one is part of the one above."""
        a, b = _figures(self.a), _figures(self.b)
        rows = [(label, a[label], b[label]) for label in a]
        ours, theirs = self.a.tool_kinds, self.b.tool_kinds
        for name, _ in sorted((ours + theirs).items(), key=lambda item: (-item[1], item[0])):
            rows.append((f"  {name}", f"{ours[name]:,}", f"{theirs[name]:,}"))
        return rows

    def to_json(self) -> dict[str, Any]:
        shared = [file for file in self.files if file.outcome not in ("only_a", "only_b")]
        return {
            "a": self.a.to_json(),
            "b": self.b.to_json(),
            "common_turns": self.common_turns,
            "files": {
                "both": [file.path for file in shared],
                "only_a": [file.path for file in self.files if file.outcome == "only_a"],
                "only_b": [file.path for file in self.files if file.outcome == "only_b"],
            },
            "results": [file.to_json() for file in shared],
        }


def _figures(side: Side) -> dict[str, str]:
    session, tokens = side.session, side.session.tokens
    return {
        "Turns": f"{session.turns:,}",
        "Duration": short_duration(session.duration),
        "Cost": cost_in_words(session.cost_usd, session.cost_estimated, session.unpriced_models),
        "Tokens": short_count(tokens.total if tokens else None),
        **{f"  {kind.replace('_', ' ')}": short_count(getattr(tokens, kind, None)) for kind in TOKEN_KINDS},
        "Tool calls": f"{session.tool_calls:,}",
    }
