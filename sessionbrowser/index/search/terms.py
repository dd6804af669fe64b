"""One word or phrase of a query: how to ask the index for it, and how to find it in text."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from functools import cached_property

from sessionbrowser.base.text import fold
from sessionbrowser.index.search.query import Word
from sessionbrowser.index.search.rows import is_unspaced, spaced

_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_VERSION_NUMBER = re.compile(r"(?<=\b[vV])\d+\.\d")
_TOKEN = re.compile(r"[^\W_]+")


class Term:
    def __init__(self, word: Word, case_sensitive: bool = False, *, whole: bool = False) -> None:
        """A word also matches the words that begin with it, unless it is quoted or `whole`."""
        self.text = text = unicodedata.normalize("NFC", word.text)
        self.quoted, self.case_sensitive = word.quoted, case_sensitive
        self._tokens = _TOKEN.findall(spaced(text))
        self._parts = [part for token in self._tokens for part in _HUMP.split(token)]
        self.takes_prefix = not (whole or word.quoted) and text[-1].isalnum()
        self.is_indexed = bool(self._tokens)  # Bare punctuation is not, so every session must be read.
        self.is_plain = all(character.isalnum() or character == " " for character in text)
        # The index knows neither case nor punctuation, so it can only say where to look.
        self.needs_check = case_sensitive or not self.is_plain
        self.probe = max(map(fold, self._tokens), key=len, default="")  # In the folded text of any match.

    @property
    def last_token_length(self) -> int:
        return len(self._tokens[-1])

    @property
    def phrase(self) -> str:
        """As an FTS5 string, which leaves the splitting into words to the same code that indexed them."""
        return _quoted(spaced(self.text))

    def inside_identifier(self) -> str | None:
        """An FTS5 query for where this may be the later parts of a camelCase name, or follow a version's `v`.

        Its rows need a check.
        """
        if _VERSION_NUMBER.match(f"v{self.text}", 1):
            return _quoted(f"v{spaced(self.text)}") + "*" * self.takes_prefix
        if len(self._parts) > len(self._tokens) or (not self.is_plain and self.text[0].isupper()):
            return " AND ".join(_quoted(part) + "*" * (len(part) > 2) for part in self._parts)
        return None

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        words = (self.text if self.case_sensitive else fold(self.text)).split()
        return re.compile((r"[\W_]+" if self.is_plain else r"\s+").join(map(re.escape, words)))

    def spans(self, text: str) -> Iterator[tuple[int, int]]:
        """Where it occurs at the start of a word, or of a part of an identifier."""
        folded = text if self.case_sensitive else fold(text)
        origins = None
        position = 0
        while found := self._pattern.search(folded, position):
            start, end = found.span()
            position = start + 1
            if len(folded) != len(text):  # Loose accents were dropped, which shifts all that follows.
                origins = origins or _origins(text, len(folded))
                start, end = origins[start], origins[end]
            if _is_boundary(text, start) and (self.takes_prefix or _is_boundary(text, end)):
                yield start, end
                position = max(found.end(), position)

    def occurs_in(self, text: str) -> bool:
        return next(self.spans(text), None) is not None


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def _is_boundary(text: str, at: int) -> bool:
    if at == 0 or at == len(text):
        return True
    pair = text[at - 1 : at + 1]
    if not pair.isalnum() or _HUMP.match(text, at) or _VERSION_NUMBER.match(text, at):
        return True
    return not pair.isascii() and any(map(is_unspaced, pair))


def _origins(text: str, folded_length: int) -> list[int]:
    """For each offset in the folded text, and for its end, the offset in `text`."""
    kept = [at for at, character in enumerate(text) if not unicodedata.combining(character)]
    return kept + [len(text)] * (max(0, folded_length - len(kept)) + 1)
