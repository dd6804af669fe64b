"""The messages that a search or a find matched, and which of them the reader is at."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from sessionbrowser.model import Session
from sessionbrowser.text import fold

if TYPE_CHECKING:
    from sessionbrowser.library.finding import Results


@dataclass
class Matches:
    positions: Sequence[int] = ()  # In order.
    current: int | None = None
    more: bool = False  # Others have not been counted.

    @classmethod
    def of_search(cls, results: Results | None, session: Session, limit: int) -> Matches:
        """At the match that the list shows. It reads the store."""
        if results is None or not results.has_terms:
            return cls()
        hit = results.hit(session, limit=limit)
        found = [match.position for match in hit.matches if match.position is not None]
        return cls(sorted(set(found)), found[0] if found else None, bool(found and hit.more_matches))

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
        return f"match {bisect_left(self.positions, self.current) + 1:,} of {len(self.positions):,}{'+' * self.more}"


def literal_spans(sought: str, text: str) -> list[tuple[int, int]]:
    """Where `sought` stands in `text`, whatever the case, the accents and the spaces between its words."""
    pattern = r"\s+".join(map(re.escape, fold(sought).split()))
    if not pattern or text.isascii():
        return [found.span() for found in re.finditer(pattern, text.lower()) if pattern]
    pieces = [fold(character) for character in text]
    origins = [*(n for n, piece in enumerate(pieces) for _ in piece), len(text)]
    return [(origins[found.start()], origins[found.end()]) for found in re.finditer(pattern, "".join(pieces))]
