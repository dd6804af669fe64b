"""What a completed tool call did to files. Each release keeps a different part of that."""

from typing import Any, Literal

from sessionbrowser.model import FileEdit, Replacement, ToolCall
from sessionbrowser.repository.fields import Json, as_object, as_objects, as_text
from sessionbrowser.repository.formats.apply_patch import parse_apply_patch
from sessionbrowser.repository.formats.tool_input import hunks_in

Action = Literal["create", "update", "delete"]
_ACTIONS: dict[str, Action] = {"add": "create", "added": "create", "delete": "delete", "deleted": "delete"}


def file_edits(call: ToolCall, metadata: Json) -> tuple[FileEdit, ...]:
    arguments = as_object(call.input)
    if call.name in ("apply_patch", "patch"):
        return _patched(as_text(arguments.get("patchText") or call.input), as_objects(metadata.get("files")))
    path = as_text(arguments.get("filePath") or arguments.get("path"))
    if not path:
        return ()
    if call.name == "write":
        return (_written(path, arguments.get("content"), metadata.get("exists"), call.output or ""),)
    if call.name == "edit":
        return (_edited(path, arguments, metadata),)
    if call.name == "multiedit":
        results = iter(as_objects(metadata.get("results")))
        return tuple(_edited(path, step, next(results, {})) for step in as_objects(arguments.get("edits")))
    return ()


def _written(path: str, content: Any, existed: Any, output: str) -> FileEdit:
    after = content if type(content) is str else None
    if existed is False or output.startswith("Created file"):
        return FileEdit(path, "create", after=after)
    return FileEdit(path, "update" if existed else "write", after=after)


def _edited(path: str, arguments: Json, metadata: Json) -> FileEdit:
    old, new = as_text(arguments.get("oldString")), as_text(arguments.get("newString"))
    described = as_objects(metadata.get("files"))
    change = described[0] if described else as_object(metadata.get("filediff"))
    if arguments.get("oldString") == "":  # It writes the whole file, whether or not there was one.
        return FileEdit(path, "create" if action_of(change) == "create" else "write", after=new)
    if type(change.get("before")) is str and type(change.get("after")) is str:
        return FileEdit(path, "update", change["before"], change["after"])
    patch = hunks_in(change.get("patch") or metadata.get("diff"))
    if described and patch:
        return FileEdit(path, "update", patch=patch)
    # Version 1 strips a patch's common indentation, and matches the old text loosely.
    replacement = Replacement(old, new, arguments.get("replaceAll") is True)
    return FileEdit(path, "update", patch=patch, replacements=(replacement,), exact=False)


def _patched(text: str, described: list[Json]) -> tuple[FileEdit, ...]:
    """The client describes the files in the order of the patch."""
    edits = parse_apply_patch(text)
    if len(edits) != len(described):
        return edits or tuple(edit for edit in map(_as_described, described) if edit.path)
    for edit, change in zip(edits, described, strict=True):
        patch = hunks_in(change.get("patch") or change.get("diff"))
        if edit.action == "create":
            continue
        if type(change.get("before")) is str:
            edit.before = change["before"]
            if edit.action == "update" and type(change.get("after")) is str:
                edit.after, edit.patch = change["after"], None
        elif edit.action == "delete" and patch:
            # Some line of a whole file starts at the margin, so no indentation was stripped.
            edit.before = (whole_texts(patch) or (None,))[0]
        elif patch and _changed_lines(patch) == _changed_lines(edit.patch or ""):
            edit.patch = patch  # The same change with its indentation intact, and with line numbers.
    return edits


def _as_described(change: Json) -> FileEdit:
    path = as_text(change.get("filePath") or change.get("file"))
    patch = hunks_in(change.get("patch") or change.get("diff"))
    moved_to = as_text(change.get("movePath")) or None
    return FileEdit(path, action_of(change), patch=patch, moved_to=moved_to, exact=False)


def action_of(change: Json) -> Action:
    return _ACTIONS.get(as_text(change.get("status") or change.get("type")), "update")


def _changed_lines(patch: str) -> list[str]:
    return sorted(line for line in patch.split("\n") if line.startswith(("+", "-")))


def whole_texts(patch: str) -> tuple[str, str] | None:
    """The texts before and after, from a patch whose one hunk has the whole file as its context."""
    header, *lines = patch.removesuffix("\n").split("\n")
    if not header.startswith(("@@ -0,", "@@ -1,", "@@ -1 ")) or any(line.startswith("@@") for line in lines):
        return None
    before: list[str] = []
    after: list[str] = []
    sides: tuple[list[str], ...] = ()
    for line in lines:
        if line.startswith("\\"):  # No newline at the end of the line above.
            for side in sides:
                side[-1] = side[-1].removesuffix("\n")
            continue
        sides = (before,) if line.startswith("-") else (after,) if line.startswith("+") else (before, after)
        for side in sides:
            side.append(line[1:] + "\n")
    return "".join(before), "".join(after)
