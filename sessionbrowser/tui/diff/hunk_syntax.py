"""Syntax colour for one side of a hunk, worked out a screenful at a time."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Sequence

from sessionbrowser.tui.widgets.syntax import coloured

Run = tuple[int, str]  # Where a run of one colour ends, and the colour's name.

_WINDOW = 24  # Lines, at least, that are lexed together.
_LONGEST_LINE = 400  # A longer one is left plain, so that it does not cost its neighbours their colour.
_QUOTES = '"""'


class Syntax:
    def __init__(self, texts: Sequence[str], language: str) -> None:
        self._texts, self._language = texts, language
        self._runs: dict[int, list[Run]] = {}
        self._cuts = [0]
        while (earliest := self._cuts[-1] + _WINDOW) + _WINDOW < len(texts):
            self._cuts.append(min(range(earliest, earliest + _WINDOW), key=self._risk))
        self._cuts.append(len(texts))

    def _risk(self, index: int) -> tuple[bool, int]:
        """A line at the margin, after a blank one, is the least likely to be inside a string or comment."""
        text = self._texts[index]
        return not text or bool(self._texts[index - 1]), len(text) - len(text.lstrip())

    def runs(self, index: int) -> list[Run]:
        if self._language and index not in self._runs:
            window = bisect_right(self._cuts, index)
            self._lex(self._cuts[window - 1], self._cuts[window])
        return self._runs.get(index, [])

    def _lex(self, start: int, end: int) -> None:
        texts = [text if len(text) <= _LONGEST_LINE else "" for text in self._texts[start:end]]
        opening = _QUOTES if self._language == "python" and _starts_in_docstring(texts) else ""
        rows: list[list[Run]] = [[]]
        column = -len(opening)
        for value, color in coloured(opening + "\n".join(texts), self._language):
            for count, part in enumerate(value.split("\n")):
                if count:
                    rows.append([])
                    column = 0
                column += len(part)
                if part and column > 0:
                    rows[-1].append((column, color))
        self._runs.update(zip(range(start, end), rows, strict=True))


def _starts_in_docstring(texts: Sequence[str]) -> bool:
    """A hunk that begins inside one would otherwise have its code and its strings coloured as each other."""
    for index, text in enumerate(texts):
        if _QUOTES in text:
            above = texts[index - 1].rstrip() if index else ":"
            return text.strip() == _QUOTES and bool(above) and not above.endswith((":", "(", "=", ","))
    return False
