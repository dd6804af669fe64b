"""The messages that a search or a find matched, and which of them the reader is at."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass

from sessionbrowser.library.search.results import Results
from sessionbrowser.model import Session


@dataclass
class Matches:
    positions: Sequence[int] = ()  # In order.
    current: int | None = None
    more: bool = False  # Others have not been counted.

    @classmethod
    def of_search(cls, results: Results | None, session: Session, limit: int | None) -> Matches:
        """At the match that the list shows. It reads the store."""
        if results is None or not results.has_terms:
            return cls()
        hit = results.hit(session, limit=limit)
        found = [match.position for match in hit.matches if match.position is not None]
        return cls(sorted(set(found)), found[0] if found else None, bool(found and hit.more_matches))

    def include(self, others: Matches) -> None:
        self.positions, self.more = sorted({*self.positions, *others.positions}), others.more

    def step(self, position: int, backwards: bool) -> int:
        """Go to the match after a position, or before it, round the ends."""
        index = (
            bisect_left(self.positions, position) - 1 if backwards else bisect_right(self.positions, position)
        )
        self.current = self.positions[index % len(self.positions)]
        return self.current

    def __str__(self) -> str:
        if self.current is None:
            return ""
        number = bisect_left(self.positions, self.current) + 1
        return f"match {number:,} of {len(self.positions):,}{'+' * self.more}"
