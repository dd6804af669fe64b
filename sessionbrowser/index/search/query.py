"""Step one: what a person typed, as a `Query`. Nothing is a syntax error."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from sessionbrowser.base import limits
from sessionbrowser.base.text import clean, fold, nearest
from sessionbrowser.errors import UsageError
from sessionbrowser.index.search.english import RECOLLECTION, STOP_WORDS
from sessionbrowser.index.search.terms import OTHER_FORM, Term
from sessionbrowser.index.text import rows
from sessionbrowser.model.filters import FILTER_NAMES, STATES, Condition, is_filter
from sessionbrowser.model.search import PLACES

_WORD = re.compile(r'(-(?![-\s]|$))?(?:([A-Za-z]+):)?(?:["“]([^"”]+)["”](?!\S)|(\S+))')
_NAMES = (*FILTER_NAMES, "in")
_PLACE_NAMES = {name: {place} for place, name in enumerate(PLACES)} | {
    "user": {rows.PROMPT},
    "tool": set(rows.TOOL_PLACES),
}
_EVERYWHERE = frozenset(range(rows.TIME + 1))
_SHORT = 3  # Letters. So short a word begins too many others, unless it is still being typed.


class Query(NamedTuple):
    terms: Sequence[Term] = ()
    unwanted: Sequence[Term] = ()
    conditions: Sequence[Condition] = ()
    places: frozenset[int] = _EVERYWHERE
    words: Sequence[str] = ()  # As typed, with the stop words and repeats that `terms` leaves out.
    notes: Sequence[str] = ()  # What a person should know of how it was read.
    corrects: bool = True

    @property
    def has_text(self) -> bool:
        return bool(self.terms or self.unwanted)

    @property
    def reaches_tool_text(self) -> bool:
        return not self.places.isdisjoint(rows.TOOL_PLACES)

    @property
    def is_prose(self) -> bool:
        """Whether its meaning is worth looking for. One word or a piece of code is wanted as it is."""
        loose = [term for term in self.terms if not term.strict and not term.case_sensitive]
        in_speech = not self.places.isdisjoint((rows.PROMPT, rows.ASSISTANT))
        return len(self.words) > 1 and bool(loose) and in_speech

    def in_conversation(self) -> "Query":
        """The quick part. Whether a word is a typo depends on the rest, so it corrects none."""
        return self._replace(places=self.places.difference(rows.TOOL_PLACES), corrects=False)


def parse_query(typed: str, *, exact: bool = False, case_sensitive: bool = False) -> Query:
    if len(typed) > limits.QUERY_CHARACTERS:
        raise UsageError(
            f"The query has {len(typed):,} characters, and the limit is {limits.QUERY_CHARACTERS:,}. "
            "Search for a telling part of it."
        )
    words: list[tuple[str, bool]] = []  # Each with whether it was quoted.
    unwanted, conditions, notes = [], [], []
    places: dict[bool, set[int]] = {False: set(), True: set()}
    for found in _WORD.finditer(unicodedata.normalize("NFC", clean(typed))):
        negated, name, value = bool(found[1]), (found[2] or "").lower(), found[3] or found[4]
        problem = _problem(name, value)
        if name in _NAMES and problem is None:
            if name == "in":
                places[negated].update(*(_PLACE_NAMES[part] for part in value.lower().split(",")))
            else:
                conditions.append(Condition(name, value, negated))
        elif name or not (value.endswith(":") and value[:-1].lower() in _NAMES):  # Or a filter, half typed.
            if problem:
                notes.append(f"{name}:{value} is searched for as text. {problem}")
            quoted = not name and bool(found[3])
            text = " ".join(value.split()) if quoted else _bare(found[0][negated:] if name else value, exact)
            if text and negated:
                unwanted.append(Term(text, case_sensitive, strict=True, takes_prefix=False))
            elif text:
                words.append((text, quoted))
    return Query(
        _terms(words, exact, case_sensitive),
        unwanted,
        conditions,
        frozenset(places[False] or _EVERYWHERE) - places[True],
        [text for text, _ in words],
        notes,
    )


def _problem(name: str, value: str) -> str | None:
    """Why `name:value` is not the filter that it looks like. Empty where that needs no saying."""
    if name == "in":
        known = all(part in _PLACE_NAMES for part in value.lower().split(","))
        return None if known else f"The places are {', '.join(PLACES)}."
    if name in FILTER_NAMES:
        try:
            if is_filter(name, value):
                return None
        except UsageError as error:
            return str(error)
        return f"The states are {', '.join(STATES)}." if name == "is" else ""
    if not name or value.startswith((":", "/")):
        return ""
    meant = nearest(name, _NAMES, least_likeness=0.75)
    return f"Did you mean {meant}:{value}?" if meant else ""


def _bare(text: str, exact: bool) -> str:
    """Without the punctuation of the sentence around it, or the quote of a phrase still being typed."""
    bare = text.rstrip(",.:;?!。，？！")
    if sum(map(bare.count, '"“”')) == 1:
        bare = bare.strip('"“”')
    if not exact:
        bare = re.sub(r"^[('‘`¿¡«]*(\w[\w-]*)(?:['’]s)?[)'’`»]*$", r"\1", bare)
    return bare if any(map(str.isalnum, bare)) else text


def _terms(words: Sequence[tuple[str, bool]], exact: bool, case_sensitive: bool) -> list[Term]:
    def is_telling(text: str) -> bool:
        word = text.lower().replace("’", "'")
        return word not in STOP_WORDS and word not in padding and any(map(str.isalnum, text))

    padding = RECOLLECTION.findall(" ".join(text for text, _ in words).lower())

    telling = [(text, quoted) for text, quoted in words if exact or quoted or is_telling(text)] or words
    terms: dict[str, Term] = {}
    for text, quoted in telling:
        may_go_on = not quoted and (exact or len(text) > _SHORT or text == words[-1][0])
        strict = exact or quoted or not any(map(str.isalnum, text))
        term = Term(text, case_sensitive, strict, takes_prefix=may_go_on and text[-1].isalnum())
        if not strict and not case_sensitive:
            term = replace(term, variants=dict.fromkeys(_run_together(text, words), OTHER_FORM))
        key = text if case_sensitive else text.lower()
        if quoted or key not in terms:
            terms[key] = term
    return list(terms.values())


def _run_together(word: str, words: Sequence[tuple[str, bool]]) -> list[str]:
    """With the word before or after it, as `back off` may be remembered for `backoff`."""
    pairs = (pair for pair in pairwise(text for text, _ in words) if word in pair)
    return [fold("".join(pair)) for pair in pairs if all(len(w) > 1 and w.isalpha() for w in pair)]
