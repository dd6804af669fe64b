"""An answer as the model saw it: a round for each time that it was asked."""

import re
from collections.abc import Iterator
from typing import Any

from sessionbrowser.model import FileEdit, Kind, Message, ToolCall
from sessionbrowser.repository.clients.vscode.parts import EDITING, markdown, result_text
from sessionbrowser.repository.fields import Json, as_object, as_objects, as_text
from sessionbrowser.repository.formats.apply_patch import parse_apply_patch
from sessionbrowser.repository.formats.lenient_json import parse_field
from sessionbrowser.repository.formats.tool_input import replacements_in, todo_list

_REFUSALS = ("ERROR: Your input", "ERROR while calling", "The user chose to skip", "The user cancel")
_EDITED = re.compile(r"successfully edited:(.*)", re.DOTALL)
_FAILURE = re.compile(r"[\w ]*([Ff]ailed|[Ee]rror|ERROR)\b[\w ]*:")


def decode_rounds(metadata: Json) -> Iterator[Message]:
    results = as_object(metadata.get("toolCallResults"))
    summaries = as_objects(metadata.get("summaries") or [metadata.get("summary")])
    for round in as_objects(metadata.get("toolCallRounds")):
        thinking = markdown(as_object(round.get("thinking")).get("text"))
        for kind, text in (Kind.THINKING, thinking), (Kind.REPLY, as_text(round.get("response"))):
            if text.strip():
                yield Message(kind, text)
        for call in as_objects(round.get("toolCalls")):
            yield Message(Kind.TOOL, tool=_call(call, results.get(as_text(call.get("id")))))
        for summary in summaries:
            if summary.get("toolCallRoundId") == round.get("id"):
                yield Message(Kind.COMPACTION, as_text(summary.get("text")))


def _call(asked: Json, result: Any) -> ToolCall:
    id = as_text(asked.get("id")).partition("__vscode-")[0]
    call = ToolCall(id, as_text(asked.get("name")) or "tool", parse_field(asked.get("arguments")))
    call.todos, call.edits = todo_list(as_object(call.input).get("todoList")), _edits(call)
    if result is not None:
        call.output = result_text(as_object(result).get("content"))
        call.failed = call.output.startswith(_REFUSALS)
    return call


def _edits(call: ToolCall) -> tuple[FileEdit, ...]:
    fields = as_object(call.input)
    path = as_text(fields.get("filePath"))
    if call.name == "apply_patch":
        return parse_apply_patch(as_text(fields.get("input")))
    if call.name == "create_file" and path:
        return (FileEdit(path, "create", after=as_text(fields.get("content"))),)
    if call.name not in ("replace_string_in_file", "multi_replace_string_in_file"):
        return ()
    return tuple(
        FileEdit(path, "update", replacements=replacements, exact=False)
        for step in as_objects(fields.get("replacements")) or [fields]
        if (path := as_text(step.get("filePath"))) and (replacements := replacements_in(step))
    )


def complete(calls: list[ToolCall], shown: list[ToolCall]) -> list[ToolCall]:
    """Give the calls what only their shown twins know. Returns the shown ones that they leave out."""
    commands = [twin for twin in shown if "command" in as_object(twin.input)]
    changed = {_comparable(edit.path) for twin in shown for edit in twin.edits}
    for call in calls:
        command = as_object(call.input).get("command")
        twin = next((twin for twin in commands if twin.input["command"] == command), None)
        if twin and not call.failed:
            commands.remove(twin)
            call.failed, call.ran, call.output = twin.failed, twin.ran, call.output or twin.output
        if call.edits:
            _keep_made_edits(call, changed)
    known = {_comparable(edit.path) for call in calls for edit in call.edits}
    left_out = []
    for number, twin in enumerate(shown):
        edits = tuple(edit for edit in twin.edits if _comparable(edit.path) not in known)
        if edits and (owner := _asker_of(edits[0], calls)):
            owner.edits, owner.output = edits, owner.output or ""
        elif edits or number >= len(calls):  # The round that was cancelled is not saved.
            left_out.append(twin)
    return left_out


def _keep_made_edits(call: ToolCall, changed: set[str]) -> None:
    """A result names the files that it changed. Without such a list, the editor's own edits tell."""
    if listed := _EDITED.search(call.output or ""):
        named = _comparable(listed[1])
        made = tuple(edit for edit in call.edits if _comparable(edit.path) in named) or call.edits
    elif call.failed or _FAILURE.match(call.output or ""):
        made = ()
    else:
        made = tuple(edit for edit in call.edits if _comparable(edit.path) in changed)
    call.edits, call.failed = made, call.output is not None and not made
    if made:
        call.output = call.output or ""


def _asker_of(edit: FileEdit, calls: list[ToolCall]) -> ToolCall | None:
    """The call that named this file, and left the change itself to another model."""
    for call in calls:
        path = _comparable(as_text(as_object(call.input).get("filePath")))
        if path == _comparable(edit.path) and EDITING.search(call.name) and not (call.edits or call.failed):
            return call
    return None


def _comparable(path: str) -> str:
    return path.replace("\\", "/").lower()
