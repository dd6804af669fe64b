"""The words in the index that a mistyped word may have been meant as."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable

import orjson

from sessionbrowser.index.db.database import SESSIONS, Database

_MOST_CORRECTIONS = 6
_TELLING_START = 5  # Letters.
_TWO_EDITS_FROM = 8  # Letters. In a shorter word two edits make another word.


def corrections(
    database: Database, word: str, titles_holding: Callable[[str, str], list[str]], *, far: bool
) -> list[str]:
    """Those one edit from `word`, the commonest first. With `far`, failing those, two edits from it.

    Looking up each variant takes a sixth of the time of comparing with every word, so it comes first.
    """
    variants = _one_edit(word)
    # One edit leaves one end of the word as it was, which rules out nearly every title.
    middle = len(word) // 2
    head, tail = word[:middle], word[middle + 1 :]
    likely = " ".join(titles_holding(head, tail))
    counts = Counter(variants.intersection(re.findall(r"[^\W_]+", likely)) if likely else ())
    # Those that begin as the word does are found sooner by listing the few words that begin so.
    stem = word[:_TELLING_START] if len(word) > _TELLING_START else None
    others = orjson.dumps(sorted(v for v in variants if not (stem and v.startswith(stem)))).decode()
    sql = """SELECT term, doc FROM json_each(?1) CROSS JOIN vocabulary ON term = value
        UNION ALL SELECT term, doc FROM vocabulary
            WHERE ?2 NOTNULL AND term >= ?2 AND term < ?2 || char(1114111)"""
    for name in (SESSIONS, *database.shards):  # In threads, these many small steps would wait on each other.
        found = database.rows(sql, others, stem, name=name)
        counts.update({term: rows for term, rows in found if term in variants})
    if counts or not far:
        return sorted(counts, key=lambda term: (-counts[term], term))[:_MOST_CORRECTIONS]
    edits = 2 if len(word) >= _TWO_EDITS_FROM else 1
    return _nearest(database, word, edits) if edits > 1 or not word.isascii() else []


def _one_edit(word: str) -> set[str]:
    letters = {*"abcdefghijklmnopqrstuvwxyz", *word}
    variants = set()
    for at in range(len(word) + 1):
        head, tail = word[:at], word[at:]
        variants.add(head + tail[1:])
        variants.add(head + tail[1:2] + tail[:1] + tail[2:])
        variants.update(head + letter + rest for letter in letters for rest in (tail, tail[1:]))
    return variants - {word}


def _nearest(database: Database, word: str, edits: int) -> list[str]:
    """Among the conversation's words with the same first letter, in any alphabet."""
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    sql = "SELECT term FROM vocabulary WHERE term >= ? AND term < ?"
    words = [term for (term,) in database.rows(sql, word[0], chr(ord(word[0]) + 1))]
    near = process.extract(word, words, scorer=OSA.distance, score_cutoff=edits, limit=_MOST_CORRECTIONS)
    return [term for term, distance, _ in near if distance]
