"""One word or phrase of a query: how to ask the index for it, and how to find it in text."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

from sessionbrowser.base.text import fold
from sessionbrowser.index.text.rows import UNSPACED, searchable, unspaced_runs

# How like a term a match is, which is the share of its weight that the match earns.
AS_TYPED = 1.0
OTHER_FORM = 0.8  # `retries` for `retrying`, `token_cache` for `tokencache`.
CORRECTED = 0.7
DERIVED = 0.55  # `deployment` for `deploy`, but also `contains` for `container`.
PART = 0.4  # Of a longer word: `webh` or `hook` in `webhook`.
DOUBTFUL = 0.05  # Corrected, though the history has the word as typed. That always comes first.

TOKEN = re.compile(r"[^\W_]+")
_SENTENCE = 5  # Characters.
_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_JOINED_WORDS = re.compile(r"[^\W_]{2,}(?:[-_][^\W_]{2,})+|\d{1,3}(?:,\d{3})+")
_VERSION_NUMBER = re.compile(r"(?<=\b[vV])\d+\.\d")


@dataclass(frozen=True)
class Term:
    text: str
    case_sensitive: bool = False
    strict: bool = False  # A session without it is no result, and no other form will do.
    takes_prefix: bool = True  # It also matches the words that begin with it.
    # Other spellings that count, folded and with spaces between their words, each with its likeness.
    variants: Mapping[str, float] = field(default_factory=dict)
    correction: str | None = None

    @cached_property
    def tokens(self) -> list[str]:
        """Its words, as the index has them. Bare punctuation has none, so every session must be read."""
        return TOKEN.findall(searchable(self.text).lower())

    @cached_property
    def has_punctuation(self) -> bool:
        """Of a kind that must match. In `rate-limit`, `token_cache` and `40,000` it only joins words."""
        if not self.strict and _JOINED_WORDS.fullmatch(self.text):
            return False
        return not self.text.replace(" ", "").isalnum()

    @cached_property
    def needs_check(self) -> bool:
        """The index knows neither case nor punctuation, so for these it can only say where to look."""
        return self.case_sensitive or self.has_punctuation

    @property
    def has_humps(self) -> bool:
        return bool(_HUMP.search(self.text))

    def character_pairs(self) -> list["Term"]:
        """A sentence in Chinese or Japanese has no spaces, so its pairs of characters stand for words."""
        runs = unspaced_runs(self.text)
        if self.strict or sum(map(len, runs)) < _SENTENCE:
            return []
        pairs = [one + other for run in runs for one, other in pairwise(run)]
        words = dict.fromkeys([*pairs, *TOKEN.findall(re.sub(UNSPACED, " ", self.text))])
        return [Term(word, self.case_sensitive) for word in words]

    def expression(self, *, prefix: bool = False) -> str:
        """As an FTS5 query."""
        spellings = [self.text, f"v{self.text}"] if _VERSION_NUMBER.match(f"v{self.text}", 1) else [self.text]
        return any_of(spellings, prefix=prefix)

    def inside_identifier(self) -> str:
        """An FTS5 query for where it may be the later parts of a camelCase name. Its rows need a check."""
        parts = [part for token in TOKEN.findall(self.text) for part in _HUMP.split(token)]
        return " AND ".join(quoted(part) + "*" for part in parts)

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        text = self.text if self.case_sensitive else fold(self.text)
        if self.has_punctuation:
            return re.compile(r"\s+".join(map(re.escape, text.split())))
        spellings = sorted((text, *self.variants), key=len, reverse=True)
        return re.compile("|".join(r"[\W_]+".join(map(re.escape, re.split("[-_ ]", s))) for s in spellings))

    def matches(self, text: str) -> Iterator[tuple[int, int, float]]:
        """Where it occurs at the start of a word, or of a part of an identifier, and with what likeness."""
        folded = text if self.case_sensitive else fold(text)
        origins = None
        position = 0
        while found := self._pattern.search(folded, position):
            start, end = found.span()
            position = start + 1
            if len(folded) != len(text):  # Folding drops loose accents and doubles ß, which shifts the rest.
                origins = origins or [at for at, letter in enumerate(text) for _ in fold(letter)]
                start, end = (origins[at] if at < len(origins) else len(text) for at in (start, end))
            if not _is_boundary(text, start):
                continue
            if _is_boundary(text, end):
                yield start, end, self.variants.get(" ".join(TOKEN.findall(found[0])), AS_TYPED)
            elif self.takes_prefix and fold(found[0]).startswith(self.tokens[0]):
                yield start, end, PART
            else:
                continue
            position = max(found.end(), position)

    def occurs_in(self, text: str) -> bool:
        return next(self.matches(text), None) is not None


def quoted(text: str) -> str:
    """As an FTS5 string, which leaves the splitting into words to the same code that indexed them."""
    return '"' + searchable(text).replace('"', '""') + '"'


def any_of(spellings: Iterable[str], *, prefix: bool = False) -> str:
    """As an FTS5 query."""
    return " OR ".join(quoted(text) + "*" * prefix for text in spellings)


def near_each_other(terms: Iterable[Term]) -> list[str]:
    """For each term and the next, an FTS5 query for where they stand within a few words."""
    roots = [quoted(_root(term)) + "*" * term.takes_prefix for term in terms]
    return [f"NEAR({one} {other}, 3)" for one, other in pairwise(roots)]


def spans(terms: Iterable[Term], text: str) -> list[tuple[int, int]]:
    """Where any of the terms is in `text`, with overlaps merged."""
    merged: list[tuple[int, int]] = []
    for start, end, _ in sorted(match for term in terms for match in term.matches(text)):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged


def _root(term: Term) -> str:
    """What a word's regular forms begin with."""
    word = term.correction or term.text
    return re.sub(r"(?<=[a-z]{4})(?:ing|ie[sd]|e[sd]|[esy])$", "", word) if term.takes_prefix else word


def _is_boundary(text: str, at: int) -> bool:
    if at == 0 or at == len(text):
        return True
    pair = text[at - 1 : at + 1]
    return not pair.isalnum() or any(
        (_HUMP.match(text, at), _VERSION_NUMBER.match(text, at), unspaced_runs(pair))
    )
