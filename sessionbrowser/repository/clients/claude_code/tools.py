"""What Claude Code's own tools did: file edits, todo lists and subagents."""

from typing import Any

from sessionbrowser.model import FileEdit, Replacement, Todo, ToolCall
from sessionbrowser.repository.fields import Json, as_count, as_object, as_objects, as_text

_EDITORS = frozenset(("Edit", "MultiEdit", "Write", "NotebookEdit"))


def add_proposed_changes(call: ToolCall, whole: bool) -> None:
    """Add what the input proposes. A subagent's results say nothing more about its edits."""
    if call.name in _EDITORS:
        arguments = as_object(call.input)
        if path := as_text(arguments.get("file_path") or arguments.get("notebook_path")):
            call.edits = (_proposed(call.name, path, arguments) if whole else FileEdit(path, "update"),)
    elif call.name == "TodoWrite" and type(todos := as_object(call.input).get("todos")) is list:
        call.todos = tuple(
            Todo(as_text(todo.get("content")), as_text(todo.get("status")) or "pending")
            for todo in as_objects(todos)
        )


def describe_result(result: ToolCall, details: Any, whole: bool) -> None:
    """Add what the record's `toolUseResult` reports."""
    if type(details) is not dict:
        return
    if agent := as_text(details.get("agentId")):
        result.child_id = f"agent-{agent.removeprefix('agent-')}"
    if result.failed:
        return
    if "structuredPatch" in details or "originalFile" in details:
        path = as_text(details.get("filePath"))
        if path and ("oldString" in details or "content" in details or "edits" in details):
            result.edits = (_reported(path, details) if whole else FileEdit(path, "update"),)
    elif (after := details.get("updated_file")) and (path := as_text(details.get("notebook_path"))):
        before = as_text(details.get("original_file")) or None
        result.edits = (FileEdit(path, "update", before, as_text(after)),)


def _proposed(tool: str, path: str, arguments: Json) -> FileEdit:
    if tool == "Write":
        return FileEdit(path, "write", after=as_text(arguments.get("content")))
    if tool == "NotebookEdit":
        added = "".join(f"+{line}\n" for line in as_text(arguments.get("new_source")).splitlines())
        return FileEdit(path, "update", patch=f"@@\n{added}" if added else None, exact=False)
    return _edited(path, None, _replacements(arguments.get("edits", [arguments])), [])


def _reported(path: str, details: Json) -> FileEdit:
    before = details.get("originalFile", details.get("originalFileContents"))
    before = before if type(before) is str else None
    hunks = as_objects(details.get("structuredPatch"))
    if "oldString" in details:
        old, new = as_text(details["oldString"]), as_text(details.get("newString"))
        return _edited(path, before, (Replacement(old, new, details.get("replaceAll") is True),), hunks)
    if "edits" in details:
        return _edited(path, before, _replacements(details["edits"]), hunks)
    after = as_text(details["content"])
    if details.get("type") == "create":
        return FileEdit(path, "create", after=after)
    if before is not None:
        return FileEdit(path, "update", before, after)
    return FileEdit(path, "update", after=after, patch=_patch(hunks), exact="\t" not in after)


def _replacements(edits: Any) -> tuple[Replacement, ...]:
    return tuple(
        Replacement(
            as_text(edit.get("old_string")), as_text(edit.get("new_string")), edit.get("replace_all") is True
        )
        for edit in as_objects(edits)
    )


def _edited(path: str, before: str | None, changes: tuple[Replacement, ...], hunks: list[Json]) -> FileEdit:
    if changes and not changes[0].old and not before:  # Replacing nothing makes a new file.
        if (created := _apply(changes[0].new, changes[1:], whole_lines=True)) is not None:
            return FileEdit(path, "create", after=created)
    elif before is not None and (after := _result(before, changes, hunks)) is not None:
        return FileEdit(path, "update", before, after, replacements=changes)
    # The client's hunks show leading tabs as spaces.
    exact = not any("\t" in change.old or "\t" in change.new for change in changes)
    return FileEdit(path, "update", patch=_patch(hunks), replacements=changes, exact=exact or not hunks)


def _result(before: str, changes: tuple[Replacement, ...], hunks: list[Json]) -> str | None:
    """The text after the changes, or None if they do not fit the text before."""
    after = _apply(before, changes, whole_lines=True)
    if hunks and not all(change.new for change in changes):
        # Not every version takes the line break along with deleted text. The hunks tell.
        growth = sum(as_count(hunk.get("newLines")) - as_count(hunk.get("oldLines")) for hunk in hunks)
        if after is None or _line_count(after) - _line_count(before) != growth:
            return _apply(before, changes, whole_lines=False)
    return after


def _apply(text: str, changes: tuple[Replacement, ...], *, whole_lines: bool) -> str | None:
    for change in changes:
        old = change.old
        if not old:
            if text.strip():
                return None
            text = change.new
            continue
        if old not in text:
            return None
        if whole_lines and not change.new and not old.endswith("\n") and old + "\n" in text:
            old += "\n"
        text = text.replace(old, change.new, -1 if change.everywhere else 1)
    return text


def _line_count(text: str) -> int:
    return text.count("\n") + (text[-1:] not in ("", "\n"))


def _patch(hunks: list[Json]) -> str | None:
    lines = []
    for hunk in hunks:
        numbers = [as_count(hunk.get(name)) for name in ("oldStart", "oldLines", "newStart", "newLines")]
        lines.append("@@ -{},{} +{},{} @@".format(*numbers))
        lines += map(as_text, hunk["lines"]) if type(hunk.get("lines")) is list else ()
    return "\n".join(lines) + "\n" if lines else None
