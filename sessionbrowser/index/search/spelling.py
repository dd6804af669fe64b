"""The other spellings of a term that the history has: its forms, its compounds, or what a typo meant."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, pairwise

from sessionbrowser.index.search.english import (
    COMPOUND_HEADS,
    STOP_WORDS,
    is_inflection,
    related_stems,
    stems,
)
from sessionbrowser.index.search.lookup import Vocabulary
from sessionbrowser.index.search.terms import CORRECTED, DERIVED, DOUBTFUL, OTHER_FORM, PART, Term
from sessionbrowser.index.text.rows import unspaced_runs

LONG_WORD = 7  # Letters. A word this long is seldom inside another, or one slip from another, by chance.
_MOST_VARIANTS = 40  # Of each kind.
_LONGEST_NAME = 40
_ENDINGS = ("", "s", "es", "d", "ed", "ing")
_THOUSANDS = re.compile(r"(?<=\d)(?=(?:\d{3})+$)")
_KEY_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_NEIGHBOURS = {pair for row in _KEY_ROWS for keys in (row, row[::-1]) for pair in pairwise(keys)}


def with_variants(term: Term, vocabulary: Vocabulary, *, compounds: bool) -> Term:
    word = "".join(term.tokens)
    if term.needs_check or " " in term.text or unspaced_runs(word) or len(word) > _LONGEST_NAME:
        return term
    if term.strict:  # As typed, `tokenCache` is still a part of `refreshTokenCache`.
        inside = _compounds(word, vocabulary) if term.has_humps and term.takes_prefix else []
        return replace(term, variants=dict.fromkeys(inside, PART))
    variants = dict.fromkeys(_compounds(word, vocabulary) if compounds else [], PART)
    variants |= dict.fromkeys(_splits(stems([word])[0], vocabulary), DERIVED)
    variants |= {
        form: OTHER_FORM if is_inflection(word, form) else DERIVED for form in _forms(word, vocabulary)
    }
    variants |= dict.fromkeys([word, *term.variants, *_splits(word, vocabulary)], OTHER_FORM)
    if word.isdecimal():
        variants[_THOUSANDS.sub(" ", word)] = OTHER_FORM
    variants.pop(" ".join(term.tokens), None)
    return replace(term, variants=variants)


def _forms(word: str, vocabulary: Vocabulary) -> list[str]:
    """`retry` and `retries` for `retrying`."""
    wanted = related_stems(word)
    # A stem may end in a letter that some forms lack, as `retri` does.
    starts = {stem[:-1] if len(stem) > 2 and stem[-1] in "ie" else stem for stem in wanted}
    near = [
        other for start in starts if len(start) > 1 for other in vocabulary.beginning(start, len(start) + 8)
    ]
    forms = [other for other, stem in zip(near, stems(near), strict=True) if stem in wanted]
    # `kubernets` has the stem of `kubernetes`, but a letter left out inside a word makes a typo.
    forms = [
        form
        for form in forms
        if word not in {form[:at] + form[at + 1 :] for at in range(len(form) - 1)} - {form[:-1]}
    ]
    return _shortest([form for form in forms if form not in STOP_WORDS])


def _splits(word: str, vocabulary: Vocabulary) -> list[str]:
    """`token cache` for `tokencache`, which is how the index has `token_cache`."""
    if len(word) < 4:
        return []
    pieces = {word[start:end] for start in range(len(word)) for end in range(start + 2, len(word) + 1)}
    known = vocabulary.among(pieces) | set(re.findall(r"\d+", word))

    def splits(rest: str, parts_left: int) -> Iterator[list[str]]:
        if rest in known:
            yield [rest]
        for end in range(len(rest) - 1, 0, -1) if parts_left > 1 else ():
            if rest[:end] in known:
                yield from ([rest[:end], *others] for others in splits(rest[end:], parts_left - 1))

    found = sorted(islice(splits(word, len(word) // 4 + 1), 200), key=len)
    return [" ".join(parts) for parts in found if not STOP_WORDS.issuperset(parts)][:8]


def _compounds(word: str, vocabulary: Vocabulary) -> list[str]:
    """`webhook` for `hook`, but not `generate` for `rate`."""
    if len(word) < 4:
        return []
    longer = vocabulary.holding(word)
    if len(word) >= LONG_WORD:
        return _shortest(list(longer))
    heads = {other: other.rpartition(word)[0] for other in longer if other.rpartition(word)[2] in _ENDINGS}
    known = COMPOUND_HEADS | vocabulary.among(head for head in heads.values() if len(head) > 3)
    return _shortest([other for other, head in heads.items() if head in known])


def _shortest(words: list[str]) -> list[str]:
    return sorted(words, key=lambda word: (len(word), word))[:_MOST_VARIANTS]


def corrected(term: Term, vocabulary: Vocabulary, uses: int) -> Term:
    """With the likeliest word meant, if there is one. The history has the term `uses` times: few or none."""
    if term.strict or term.needs_check or len(term.tokens) != 1 or not term.text.isalpha():
        return term
    word = term.tokens[0]
    if not (5 if uses else 4) <= len(word) <= _LONGEST_NAME or word in STOP_WORDS:
        return term
    near = vocabulary.among(_slips(word))
    if not near and not uses and len(word) > LONG_WORD:
        near = _two_slips_from(word, vocabulary)
    counts = {other: vocabulary.count(other) for other in near - STOP_WORDS - term.variants.keys()}
    meant = min(counts, key=lambda other: (-counts[other], other), default=None)
    if meant is None or counts[meant] < max(1, uses * (1 if len(word) >= LONG_WORD else 10)):
        return term
    variants = dict.fromkeys([meant, *_forms(meant, vocabulary)], DOUBTFUL if uses else CORRECTED)
    variants.pop(word, None)
    return replace(term, variants=variants | dict(term.variants), correction=meant)


def _slips(word: str) -> set[str]:
    """What one slip turns into `word`. In a short word most changes make another real word, such as `slash`
    or `crash` for `clash`, so only those count that fingers make: a swap, a gap, or the key beside."""
    letters = {*"abcdefghijklmnopqrstuvwxyz", *word}
    is_free = len(word) >= LONG_WORD or not word.isascii()
    meant = {word + letter for letter in letters}
    for at, typed in enumerate(word):
        head, tail = word[:at], word[at + 1 :]
        meant.add(head + tail[:1] + typed + tail[1:])
        if at == 0 and not is_free:
            continue
        meant.update(head + letter + typed + tail for letter in letters)
        for letter in letters:
            is_vowel_slip = len(word) > 5 and typed in "aeiou" and letter in "aeiou"
            if is_free or is_vowel_slip or (typed, letter) in _NEIGHBOURS:
                meant.add(head + letter + tail)
        if is_free or any(key == typed or (key, typed) in _NEIGHBOURS for key in head[-1:] + tail[:1]):
            meant.add(head + tail)
    return meant - {word}


def _two_slips_from(word: str, vocabulary: Vocabulary) -> set[str]:
    """Among the words that begin as it does. Two wrong letters make another word too easily."""
    from rapidfuzz import process  # Slow to load.
    from rapidfuzz.distance import OSA

    words = sorted(vocabulary.beginning(word[:2], len(word) + 2))
    near = process.extract(word, words, scorer=OSA.distance, score_cutoff=2)
    return {other for other, _, _ in near if (Counter(word) - Counter(other)).total() < 2}
