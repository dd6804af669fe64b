"""One edit as the lines of a diff, from whatever the store kept of it."""

from __future__ import annotations

from collections.abc import Iterator

from sessionbrowser.model.message import FileEdit

_CONTEXT = 3
_COMPARED_LINES = 1_500  # difflib is quadratic: past this, the changed stretch counts as replaced.


def edit_lines(edit: FileEdit) -> list[str]:
    """Lines that start with `+`, `-` or a space, and `@@` before each hunk."""
    if edit.patch:
        return list(_patch_lines(edit.patch))
    if edit.replacements and (edit.before is None or edit.after is None):
        return [line for change in edit.replacements for line in _compare(change.old, change.new, False)]
    return list(_compare(edit.before or "", edit.after or "", True))


def _split(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []


def _patch_lines(patch: str) -> Iterator[str]:
    lines = _split(patch)
    first_hunk = next((n for n, line in enumerate(lines) if line.startswith("@@")), 0)
    return (line or " " for line in lines[first_hunk:] if line[:1] in "+- @")


def _compare(before: str, after: str, numbered: bool) -> Iterator[str]:
    old, new = _split(before), _split(after)
    if old == new:
        return
    shortest = min(len(old), len(new))
    head = next((n for n in range(shortest) if old[n] != new[n]), shortest)
    tail = next((n for n in range(shortest - head) if old[-1 - n] != new[-1 - n]), shortest - head)
    start, spare = max(head - _CONTEXT, 0), max(tail - _CONTEXT, 0)
    if not old or not new or max(len(old), len(new)) - head - tail > _COMPARED_LINES:
        yield f"@@ -{head + 1} +{head + 1} @@" if numbered else "@@"
        yield from ("-" + line for line in old[head : len(old) - tail])
        yield from ("+" + line for line in new[head : len(new) - tail])
        return
    from difflib import SequenceMatcher

    old, new = old[start : len(old) - spare], new[start : len(new) - spare]
    for group in SequenceMatcher(None, old, new).get_grouped_opcodes(_CONTEXT):
        yield f"@@ -{start + group[0][1] + 1} +{start + group[0][3] + 1} @@" if numbered else "@@"
        for tag, old_start, old_end, new_start, new_end in group:
            yield from ((" " if tag == "equal" else "-") + line for line in old[old_start:old_end])
            if tag != "equal":
                yield from ("+" + line for line in new[new_start:new_end])
