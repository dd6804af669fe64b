"""What Cursor's calls asked for, under the names that its transcripts and its editor give them."""

from __future__ import annotations

from sessionbrowser.model import FileEdit, Replacement, ToolCall
from sessionbrowser.repository.fields import as_object, as_objects, as_text
from sessionbrowser.repository.formats.apply_patch import parse_apply_patch
from sessionbrowser.repository.formats.tool_input import todo_list

_PATHS = ("path", "file_path", "target_file", "relativeWorkspacePath", "target_notebook")
_CHANGING = ("strreplace", "searchreplace", "edit", "multiedit", "editfile", "editfilev2", "editnotebook")


def path_in(call: ToolCall) -> str:
    fields = as_object(call.input)
    return next((path for name in _PATHS if (path := as_text(fields.get(name)))), "")


def note_effects(call: ToolCall) -> None:
    """Set its edits and todos from its input."""
    name, fields, path = call.name.lower().replace("_", ""), as_object(call.input), path_in(call)
    if name == "applypatch":
        call.edits = parse_apply_patch(call.input_text())
    elif name == "todowrite" and fields.get("merge") in (None, False, "false"):  # A merge names only changes.
        call.todos = todo_list(fields.get("todos"))
    elif path and name == "write":
        text = fields.get("contents", fields.get("content"))
        call.edits = (FileEdit(path, "write", after=text if type(text) is str else None),)
    elif path and name in ("delete", "deletefile"):
        call.edits = (FileEdit(path, "delete"),)
    elif path and name in _CHANGING:
        replacements = tuple(
            Replacement(old, as_text(step.get("new_string")), step.get("replace_all") in (True, "true"))
            for step in as_objects(fields.get("edits")) or [fields]
            if (old := as_text(step.get("old_string")))
        )
        call.edits = (FileEdit(path, "update", replacements=replacements, exact=False),)
