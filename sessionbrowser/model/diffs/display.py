"""How a hunk's lines read on a terminal: the same for the commands and the browser."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby, zip_longest

from rapidfuzz.distance import Indel

from sessionbrowser.base.text import clean
from sessionbrowser.model.diffs.changes import FileChange
from sessionbrowser.model.diffs.line_differences import Line

Span = tuple[int, int]
Pair = tuple[int | None, int | None]  # The indexes of an old line and of the new one beside it.

STATUS_LETTERS = {"created": "A", "modified": "M", "deleted": "D", "renamed": "R", "written": "W"}

# A diff must not hide a change, so what `clean` would drop is first given a shape.
_PICTURES = {code: chr(0x2400 + code) for code in range(32) if code != 9} | {127: "␡"}
_PICTURES |= {
    code: f"<U+{code:04X}>"
    for code in (*range(0x80, 0xA0), *range(0x2028, 0x202F), *range(0x2066, 0x206A), 0x200B, 0xFEFF)
}
_TOKEN = re.compile(r"[^\W\u2e80-\ud7ff]+|\s+|.")  # Chinese and Japanese have no spaces between words.
_LONGEST_MARKED = 2_000
_MOST_PAIRINGS = 900
_ALIKE = 0.5


def visible(text: str) -> str:
    """One line with nothing in it that could steer a terminal."""
    return text if text.isprintable() else clean(text.translate(_PICTURES)).expandtabs(4)


def visible_texts(lines: Sequence[Line]) -> list[str]:
    """The `\\r` of a CRLF shows only where some lines have it and others do not."""
    mixed = len({line.text.endswith("\r\n") for line in lines if line.text.endswith("\n")}) > 1
    ending = "\n" if mixed else "\r\n"
    return [visible(line.text.removesuffix(ending).removesuffix("\n")) for line in lines]


def file_label(file: FileChange) -> str:
    return visible(f"{file.old_path} → {file.path}" if file.old_path else file.path)


def pair_lines(lines: Sequence[Line]) -> list[Pair]:
    """The rows of a side-by-side view. An added line faces the removed one that it most resembles."""
    pairs: list[Pair] = []
    for unchanged, run in groupby(range(len(lines)), lambda index: lines[index].mark == " "):
        indexes = list(run)
        if unchanged:
            pairs += zip(indexes, indexes, strict=True)
        else:
            removed, added = ([index for index in indexes if lines[index].mark == mark] for mark in "-+")
            pairs += _pair_changed(lines, removed, added)
    return pairs


def _pair_changed(lines: Sequence[Line], removed: list[int], added: list[int]) -> Iterator[Pair]:
    if 1 < len(removed) * len(added) <= _MOST_PAIRINGS:
        old, new = ([lines[index].text.strip()[:200] for index in side] for side in (removed, added))
        likeness, _, i, j = max(
            (Indel.normalized_similarity(a, b) if a else 0.0, -abs(i - j), i, j)
            for i, a in enumerate(old)
            for j, b in enumerate(new)
        )
        if likeness > _ALIKE:
            yield from _pair_changed(lines, removed[:i], added[:j])
            yield removed[i], added[j]
            yield from _pair_changed(lines, removed[i + 1 :], added[j + 1 :])
            return
    yield from zip_longest(removed, added)


def changed_words(old: str, new: str) -> tuple[list[Span], list[Span]]:
    """What differs in each of two lines. Nothing, if so much does that marks would not help."""
    if max(len(old), len(new)) > _LONGEST_MARKED:
        return [], []
    old_tokens, new_tokens = _TOKEN.findall(old), _TOKEN.findall(new)
    old_at, new_at = ([0, *accumulate(map(len, tokens))] for tokens in (old_tokens, new_tokens))
    changes = [each for each in Indel.opcodes(old_tokens, new_tokens) if each.tag != "equal"]
    old_spans = _join([(old_at[each.src_start], old_at[each.src_end]) for each in changes], old)
    new_spans = _join([(new_at[each.dest_start], new_at[each.dest_end]) for each in changes], new)
    kept = len(old.lstrip()) - sum(len(old[start:end].strip()) for start, end in old_spans)
    alike = kept >= 0.4 * min(len(old.strip()), len(new.strip()))
    return (old_spans, new_spans) if alike else ([], [])


def _join(spans: list[Span], text: str) -> list[Span]:
    """Marks with only a space or one sign between them read better as one."""
    joined: list[Span] = []
    for start, end in spans:
        if start == end:
            continue
        if joined and start - joined[-1][1] <= 1 and not text[joined[-1][1] : start].isalnum():
            start = joined.pop()[0]
        joined.append((start, end))
    return joined
