"""One edit as the lines of a diff, from whatever the store kept of it."""

from collections.abc import Iterator

from sessionbrowser.model.diffs.line_differences import Line, differences, hunk_lines, neighbourhoods
from sessionbrowser.model.message import FileEdit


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
    for group in neighbourhoods(differences(old, new)):
        lines, old_start, new_start = hunk_lines(group, old, new)
        old_side, new_side = _side(old_start or 1, lines, "+"), _side(new_start or 1, lines, "-")
        yield f"@@ -{old_side} +{new_side} @@" if numbered else "@@"
        yield from (line.mark + line.text for line in lines)


def _side(start: int, lines: list[Line], other_mark: str) -> str:
    """A side with no lines is named by the line before it."""
    length = sum(line.mark != other_mark for line in lines)
    return f"{start - (not length)},{length}"
