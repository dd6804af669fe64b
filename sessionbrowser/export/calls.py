"""What a page shows of a tool call."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from sessionbrowser.base.encoding import encode_json
from sessionbrowser.model import Todo, ToolCall
from sessionbrowser.model.diffs.edit_lines import edit_lines
from sessionbrowser.model.tools.summary import COMMAND_KEYS, PATH_KEYS, CallSummary, command_of, describe_call
from sessionbrowser.model.transcript import project_path


class Given(NamedTuple):
    """One part of the input."""

    label: str
    text: str
    language: str = ""


@dataclass(frozen=True, slots=True)
class ShownCall:
    summary: CallSummary
    path: str  # The file that the input names, if any.
    given: Sequence[Given]
    diffs: Sequence[tuple[str, Sequence[str]]]  # A path, and its lines as `edit_lines` gives them.
    todos: Sequence[Todo]
    output: str


def show_call(tool: ToolCall, project: str | None, with_output: bool) -> ShownCall:
    """A diff or a checklist stands in for the input, where it says the same."""
    summary = describe_call(tool, project)
    if not with_output and tool.output is None and summary.outcome == "no result":
        summary = replace(summary, outcome="")
    fields = tool.input if isinstance(tool.input, dict) else {}
    path = next((value for key in PATH_KEYS if isinstance(value := fields.get(key), str)), "")
    diffs = [
        (project_path(edit.moved_to or edit.path, project), lines)
        for edit in tool.edits
        if (lines := edit_lines(edit))
    ]
    todos = tool.todos or () if summary.verb == "Todos" else ()
    said = todos or (diffs and (path or "patch" in tool.name)) or (path and len(fields) == 1)
    return ShownCall(summary, path, () if said else _given(tool.input), diffs, todos, tool.output or "")


def _given(value: object) -> list[Given]:
    if not isinstance(value, dict):
        return [Given("", value if isinstance(value, str) else _json(value))] if value else []
    command = command_of(value)
    given = [Given("", command, "bash")] if command else []
    rest = {key: item for key, item in value.items() if not (command and key in COMMAND_KEYS)}
    long = {key: item for key, item in rest.items() if isinstance(item, str) and "\n" in item}
    if short := {key: item for key, item in rest.items() if key not in long}:
        given.append(Given("", _json(short), "json"))
    return given + [Given(str(key), text) for key, text in long.items()]


def _json(value: object) -> str:
    compact = encode_json(value)
    return (compact if len(compact) <= 100 else encode_json(value, indent=True)).decode()
