"""A scrollbar's arithmetic for content of which only some blocks have been measured."""

from collections.abc import Mapping

_TALLEST_TYPICAL = 20  # One huge block says nothing about the others.


class Extent:
    """Counts a block that was never drawn as being as tall as the typical one that was."""

    def __init__(self, count: int, heights: Mapping[int, int]) -> None:
        self._count, self._heights = count, heights
        self._typical = sum(min(h, _TALLEST_TYPICAL) for h in heights.values()) / (len(heights) or 1) or 1
        self.total = self.offset(count, 0)

    def offset(self, block: int, line: int) -> float:
        above = [height for known, height in self._heights.items() if known < block]
        return sum(above) + (block - len(above)) * self._typical + line

    def locate(self, offset: float) -> tuple[int, int]:
        """The block and line that are about `offset` lines down."""
        block = 0
        for known, height in sorted(self._heights.items()):
            gap = (known - block) * self._typical
            if offset < gap:
                break
            if offset < gap + height:
                return known, int(offset - gap)
            block, offset = known + 1, offset - gap - height
        return min(block + int(offset / self._typical), self._count - 1), 0

    def thumb(self, block: int, line: int, rows: int, at_end: bool) -> range:
        """The rows that the thumb covers. It touches an end only when the view is there."""
        size = max(1, min(rows - 2, round(rows * rows / max(self.total, 1))))
        travel = rows - size
        if at_end or (block, line) == (0, 0):
            return range(travel, rows) if at_end else range(size)
        start = round(travel * self.offset(block, line) / max(self.total - rows, 1))
        start = max(1, min(start, travel - 1))
        return range(start, start + size)
