"""Parsing what a person typed into the search box. Nothing is a syntax error."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from sessionbrowser.base import limits
from sessionbrowser.base.text import clean
from sessionbrowser.errors import UsageError
from sessionbrowser.model.filters import FILTER_NAMES, Condition, is_filter
from sessionbrowser.model.search import PLACES

_WORD = re.compile(r'(-(?![-\s]|$))?(?:([A-Za-z]+):)?(?:["“]([^"”]+)["”](?!\S)|(\S+))')
_PLACE_NAMES = {name: (place,) for place, name in enumerate(PLACES)} | {"user": (1,), "tool": (4, 5)}


class Word(NamedTuple):
    text: str
    quoted: bool = False


class Query:
    def __init__(self, words: Sequence[Word] = ()) -> None:
        self.words = list(words)
        self.unwanted: list[Word] = []
        self.conditions: list[Condition] = []
        self.places: Sequence[int] = range(len(PLACES))
        self.notes: list[str] = []  # What a person should know of how it was read.


def parse_query(typed: str) -> Query:
    query = Query()
    if len(typed) > limits.QUERY_CHARACTERS:
        query.notes.append(f"Only the first {limits.QUERY_CHARACTERS:,} characters of a query are used.")
        typed = typed[: limits.QUERY_CHARACTERS]
    chosen: dict[bool, set[int]] = {False: set(), True: set()}
    for found in _WORD.finditer(clean(typed)):
        negated, name, value = bool(found[1]), (found[2] or "").lower(), found[3] or found[4]
        if name == "in" and all(part in _PLACE_NAMES for part in value.lower().split(",")):
            chosen[negated].update(p for part in value.lower().split(",") for p in _PLACE_NAMES[part])
        elif name in FILTER_NAMES and _is_filter(name, value, query.notes):
            query.conditions.append(Condition(name, value, negated))
        elif name or not value.endswith(":") or value[:-1].lower() not in (*FILTER_NAMES, "in"):
            word = _word(found[0][negated:] if name else value, quoted=not name and bool(found[3]))
            words = query.unwanted if negated else query.words
            if word.text and word not in words:
                words.append(word)
    query.places = sorted((chosen[False] or set(query.places)) - chosen[True])
    return query


def _is_filter(name: str, value: str, notes: list[str]) -> bool:
    try:
        return is_filter(name, value)
    except UsageError as error:
        notes.append(f"{name}:{value} is searched for as text. {error}")
        return False


def _word(text: str, quoted: bool) -> Word:
    if quoted:
        return Word(" ".join(text.split()), quoted=True)
    # A phrase still being typed, or the punctuation of a pasted sentence, is not what is looked for.
    bare = text.rstrip(",.:;?!。，？！")
    bare = bare.strip('"“”') if sum(map(bare.count, '"“”')) == 1 else bare
    return Word(bare if any(character.isalnum() for character in bare) else text)
