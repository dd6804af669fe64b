"""What search knows of English: the words that say nothing, and the forms of a word."""

import re
from collections.abc import Iterable

from Stemmer import Stemmer

STOP_WORDS = frozenset(
    """a about after again all also am an and any are aren't as at be because been before being both but by
    can can't could couldn't did didn't do does doesn't doing don't during each for from had has have
    having he her here hers him his how i i'd i'm i've if in into is isn't it its just kind me my no not
    of on once one or our out over remember she should so some something stuff such than that the their
    them then there these they thing things this those through to too until up us very was wasn't we we're
    we've were what when where which while who whom whose why will with won't would you your""".split()
)

# How a memory begins: "the time we", "that session where". Elsewhere these words count.
RECOLLECTION = re.compile(
    r"\b(?:the|that) (time|session|conversation|chat) (?:the|we|i|it|my|our|when|where|about|with)\b"
)

MONTHS = "january february march april may june july august september october november december".split()

# How compounds often begin: with these, `hook` finds `webhook` in a history that never says `web`.
COMPOUND_HEADS = frozenset(
    """api app auto back call check code data dead dev down file front git hash hot key life live load local
    log meta micro middle multi name net out over page pass pre roll run sand set side sub super time tool
    type under user view web word work""".split()
)

_IRREGULAR = """begin/began/begun break/broke/broken bring/brought build/built buy/bought catch/caught
    child/children choose/chose/chosen come/came die/dying draw/drew/drawn drive/drove/driven eat/ate/eaten
    fall/fell/fallen feel/felt find/found forget/forgot/forgotten freeze/froze/frozen get/got give/gave/given
    go/went/gone grow/grew/grown hang/hung hear/heard hide/hid/hidden hold/held index/indices keep/kept
    know/knew/known lose/lost make/made mean/meant meet/met pay/paid run/ran say/said see/saw/seen sell/sold
    send/sent sleep/slept speak/spoke/spoken spend/spent stick/stuck take/took/taken teach/taught tell/told
    think/thought throw/threw/thrown win/won write/wrote/written"""
_ALSO_WRITTEN = """arg/argument auth/authentication cert/certificate config/configuration db/database
    dir/directory env/environment js/javascript k8s/kubernetes lib/library login/signin logout/signout
    msg/message param/parameter pkg/package postgres/postgresql repo/repository
    behavior/behaviour center/centre color/colour gray/grey license/licence"""


def stems(words: Iterable[str]) -> list[str]:
    found: list[str] = Stemmer("english").stemWords(list(words))  # One cannot be shared between threads.
    return found


_GROUPS = [stems(forms.split("/")) for forms in f"{_IRREGULAR} {_ALSO_WRITTEN}".split()]
_RELATED_STEMS = {stem: group for group in _GROUPS for stem in group}


def is_inflection(one: str, other: str) -> bool:
    """Whether two related words differ only in number or tense, unlike `custom` and `customer`."""
    return _bare(one) == _bare(other) or stems([one]) != stems([other])


def _bare(word: str) -> str:
    return re.sub(r"(.)\1$", r"\1", re.sub(r"(?:[iy]?(?:ings?|e[sd]?|s)|y)$", "", word))


def related_stems(word: str) -> list[str]:
    """The stems of a word's forms: one, or one for each irregular form or other way to write it."""
    [stem] = stems([word])
    return _RELATED_STEMS.get(stem, [stem])
