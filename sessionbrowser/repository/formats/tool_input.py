"""What a tool's input says of files and todos. Clients differ in the names of its fields, and little else."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from sessionbrowser.model import FileEdit, Replacement, Todo
from sessionbrowser.repository.fields import Json, as_object, as_objects, as_text
from sessionbrowser.repository.formats.lenient_json import parse

_OLD_AND_NEW = (("old_string", "new_string"), ("old_str", "new_str"), ("old", "new"), ("before", "after"))
_CHECKLIST_ITEM = re.compile(r"^[ \t]*(?:[-*]|\d+[.)])?[ \t]*\[([ \w]*)\][ \t]+(.+)", re.MULTILINE)
_STATUSES = {"": "pending", "x": "completed", "done": "completed"}
_SEARCH, _DIVIDER, _REPLACE = map(re.compile, (r"<{5,9} SEARCH>?\s*", r"={5,9}\s*", r">{5,9} REPLACE\s*"))


def parse_arguments(value: Any) -> Any:
    """Arguments that were stored as JSON text. Text that was cut short stays text."""
    try:
        return parse(value) if type(value) is str and value else value
    except ValueError:
        return value


def file_edits(arguments: Any) -> tuple[FileEdit, ...]:
    """The change that a tool which writes or edits one file was asked for."""
    fields = as_object(arguments)
    path = as_text(fields.get("file_path") or fields.get("path"))
    if not path:
        return ()
    changes = fields.get("edits") or fields.get("changes") or fields.get("edit") or fields.get("content")
    steps = [fields, as_object(changes), *as_objects(changes)]
    if replacements := tuple(found for step in steps for found in _replacement(step)):
        return (FileEdit(path, "update", replacements=replacements),)
    text = fields.get("content", fields.get("file_text"))
    if type(text) is not str:
        return (FileEdit(path, "update", exact=False),)
    return (insertion(path, text) if fields.get("mode") == "append" else FileEdit(path, "write", after=text),)


def _replacement(step: Json) -> Iterator[Replacement]:
    for old, new in _OLD_AND_NEW:
        if type(step.get(old)) is str:
            everywhere = step.get("replace_all") is True or step.get("change_all") is True
            yield Replacement(step[old], as_text(step.get(new)), everywhere)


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
        _todo(as_text(item.get("content") or item.get("title")), as_text(item.get("status")))
        for item in as_objects(items)
    )


def _todo(text: str, status: str) -> Todo:
    status = status.lower().replace(" ", "_")
    return Todo(text, _STATUSES.get(status, status))
