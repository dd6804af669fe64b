"""The ways in which clients describe the change from one text to another."""

import difflib

from sessionbrowser.model.diffs.changes import NO_NEWLINE
from sessionbrowser.model.diffs.line_differences import split_lines


def replacement(before: str, after: str) -> tuple[str, str]:
    """The lines that differ, with enough around them to occur only once."""
    old, new = split_lines(before), split_lines(after)
    most = min(len(old), len(new))
    head = next((n for n in range(most) if old[n] != new[n]), most)
    tail = next((n for n in range(most - head) if old[-1 - n] != new[-1 - n]), most - head)
    while True:
        removed, added = "".join(old[head : len(old) - tail]), "".join(new[head : len(new) - tail])
        if (removed and added and before.find(removed) == before.rfind(removed)) or not (head or tail):
            return removed, added
        head, tail = max(0, head - 1), max(0, tail - 1)


def unified(before: str, after: str, context: int) -> str:
    """The hunks, without file headers."""
    lines = list(difflib.unified_diff(split_lines(before), split_lines(after), n=context))[2:]
    return "".join(line if line.endswith("\n") else f"{line}\n{NO_NEWLINE}\n" for line in lines)
