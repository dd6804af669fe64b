"""What Cursor's calls asked for, under the names that its transcripts and its editor give them."""

from sessionbrowser.model import FileEdit, Message, ToolCall
from sessionbrowser.repository.fields import Json, as_object, as_objects, as_text
from sessionbrowser.repository.formats.apply_patch import parse_apply_patch
from sessionbrowser.repository.formats.lenient_json import parse_field
from sessionbrowser.repository.formats.tool_input import replacements_in, todo_list

_PATHS = ("path", "file_path", "target_file", "relativeWorkspacePath", "target_notebook")
_CHANGING = ("strreplace", "searchreplace", "edit", "multiedit", "editfile", "editfilev2", "editnotebook")


def path_in(call: ToolCall) -> str:
    fields = as_object(call.input)
    return next((path for name in _PATHS if (path := as_text(fields.get(name)))), "")


def edits_of(call: ToolCall) -> tuple[FileEdit, ...]:
    name, fields, path = _plain_name(call), as_object(call.input), path_in(call)
    if name == "applypatch":
        return parse_apply_patch(call.input_text())
    if path and name == "write":
        text = fields.get("contents", fields.get("content"))
        return (FileEdit(path, "write", after=text if type(text) is str else None),)
    if path and name in ("delete", "deletefile"):
        return (FileEdit(path, "delete"),)
    if path and name in _CHANGING:
        steps = as_objects(fields.get("edits")) or [fields]
        replacements = tuple(each for each in replacements_in(*steps) if each.old)
        return (FileEdit(path, "update", replacements=replacements, exact=False),)
    return ()


def follow_todos(messages: list[Message]) -> None:
    """Give each call that changes the todos the whole list. One that merges names only what changed."""
    items: dict[str, Json] = {}
    for call in (message.tool for message in messages):
        if call and _plain_name(call) == "todowrite":
            fields = as_object(call.input)
            items = items if fields.get("merge") in (True, "true") else {}
            for item in as_objects(parse_field(fields.get("todos"))):
                id = str(item.get("id", len(items)))
                items[id] = items.get(id, {}) | item
            call.todos = todo_list(list(items.values()))


def _plain_name(call: ToolCall) -> str:
    return call.name.lower().replace("_", "")
