"""What a tool's input says of files and todos. Clients differ in the names of its fields, and little else."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from sessionbrowser.model import FileEdit, Replacement, Todo
from sessionbrowser.repository.fields import Json, as_object, as_objects, as_text

_ENDINGS = ("_string", "_str", "_text", "String", "Text", "")
_OLD = (*(f"old{end}" for end in _ENDINGS), "before", "search")
_NEW = (*(f"new{end}" for end in _ENDINGS), "after", "replace")
_CHECKLIST_ITEM = re.compile(r"^[ \t]*(?:[-*]|\d+[.)])?[ \t]*\[([ \w]*)\][ \t]+(.+)", re.MULTILINE)
_TODO_TEXTS = ("content", "title", "description", "text")
_STATUSES = {
    **dict.fromkeys(("completed", "complete", "done", "x"), "completed"),
    **dict.fromkeys(("cancelled", "canceled"), "cancelled"),
    "in_progress": "in_progress",
}
_SEARCH, _DIVIDER, _REPLACE = map(re.compile, (r"<{5,9} SEARCH>?\s*", r"={5,9}\s*", r">{5,9} REPLACE\s*"))


def file_edits(arguments: Any) -> tuple[FileEdit, ...]:
    """The change that a tool which writes or edits one file was asked for."""
    fields = as_object(arguments)
    path = as_text(fields.get("file_path") or fields.get("path"))
    if not path:
        return ()
    changes = fields.get("edits") or fields.get("changes") or fields.get("edit") or fields.get("content")
    if replacements := replacements_in(fields, as_object(changes), *as_objects(changes)):
        return (FileEdit(path, "update", replacements=replacements),)
    text = fields.get("content", fields.get("file_text"))
    if type(text) is not str:
        return (FileEdit(path, "update", exact=False),)
    return (insertion(path, text) if fields.get("mode") == "append" else FileEdit(path, "write", after=text),)


def replacements_in(*steps: Json) -> tuple[Replacement, ...]:
    """A new text under an unknown name must not pass for a deletion, so a step needs both."""
    return tuple(
        Replacement(old, new, _is_for_all(step))
        for step in steps
        if (old := _first_text(step, _OLD)) is not None and (new := _first_text(step, _NEW)) is not None
    )


def _first_text(step: Json, names: Iterable[str]) -> str | None:
    return next((step[name] for name in names if type(step.get(name)) is str), None)


def _is_for_all(step: Json) -> bool:
    return any(step.get(name) in (True, "true") for name in ("replace_all", "replaceAll", "change_all"))


def hunks_in(patch: Any) -> str | None:
    """A unified diff without its file headers."""
    _, marker, hunks = f"\n{as_text(patch)}".partition("\n@@")
    return f"@@{hunks}" if marker else None


def insertion(path: str, text: str) -> FileEdit:
    """Lines that were added somewhere in a file."""
    added = "".join(f"+{line}\n" for line in text.removesuffix("\n").split("\n"))
    return FileEdit(path, "update", patch=f"@@\n{added}", exact=False)


def search_replace_blocks(lines: list[str]) -> Iterator[tuple[int, Replacement]]:
    """Each `<<<<<<< SEARCH` block, with the number of its first line. `lines` have no line ends."""
    start = divider = None
    for number, line in enumerate(lines):
        if _SEARCH.fullmatch(line):
            start, divider = number, None
        elif start is not None and divider is None and _DIVIDER.fullmatch(line):
            divider = number
        elif start is not None and divider is not None and _REPLACE.fullmatch(line):
            old, new = lines[start + 1 : divider], lines[divider + 1 : number]
            yield start, Replacement("\n".join([*old, ""]), "\n".join([*new, ""]))
            start = None


def todo_list(items: Any) -> tuple[Todo, ...] | None:
    """From a list of objects, or from lines such as `- [x] Task` and `1. [pending] Task`. Else None."""
    if type(items) is str:
        found = _CHECKLIST_ITEM.findall(items)
        return tuple(_todo(text.strip(), status.strip()) for status, text in found)
    if type(items) is not list:
        return None
    return tuple(
        _todo(as_text(next(filter(None, map(item.get, _TODO_TEXTS)), "")), as_text(item.get("status")))
        for item in as_objects(items)
    )


def _todo(text: str, status: str) -> Todo:
    return Todo(text, _STATUSES.get(re.sub("[ -]", "_", status.lower()), "pending"))
