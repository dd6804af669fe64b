"""Gemini's tool calls: their results, the files that they changed and the todos that they set."""

import re
from typing import Any

from sessionbrowser.base.encoding import dump
from sessionbrowser.model import FileEdit, Kind, Message, Replacement, ToolCall
from sessionbrowser.repository.clients.gemini.parts import parts_of
from sessionbrowser.repository.fields import IMAGE, Json, as_count, as_object, as_objects, as_text
from sessionbrowser.repository.formats.tool_input import hunks_in, todo_list

_FAILED_EXIT = re.compile(r"^Exit Code: -?[1-9]\d*$", re.MULTILINE)
_ON_REJECTING_A_PLAN = re.compile(
    r"Plan rejected\. User feedback: (.+?)(?:\n\nThe plan is stored at|$)", re.DOTALL
)
_DECLINED = re.compile("Reason: User (?:denied|did not allow)")


def call_of(call: Json) -> list[Message]:
    """A call, then its result if it has ended. They are apart because a patch may change only the result."""
    name, arguments = as_text(call.get("name")), as_object(call.get("args"))
    id, status, display = as_text(call.get("id")), call.get("status"), call.get("resultDisplay")
    tool = ToolCall(id, name, call.get("args"), failed=status in ("error", "cancelled"))
    tool.ran = status != "cancelled" or not _DECLINED.search(dump(call.get("result")).decode())
    tool.child_id = as_text(call.get("agentId")) or None
    if name in ("write_file", "replace"):
        tool.edits = edits_of(name, arguments, as_object(display))
    elif name == "write_todos":
        tool.todos = todo_list(arguments.get("todos"))
    messages = [Message(Kind.TOOL, tool=tool)]
    if parts := parts_of(call.get("result")):
        results = results_in(parts)
        result = next((r for r in results if r.id == id), results[0] if results else ToolCall(id, name))
        # A patch gives each of several parallel calls the results of them all.
        beside = _beside_results(parts) if len(results) < 2 else []
        result.id, result.output = id, "\n".join(filter(None, [result.output, *beside]))
        messages.append(Message(Kind.RESULT, tool=result))
        if name == "exit_plan_mode" and (feedback := _ON_REJECTING_A_PLAN.match(result.output)):
            messages.append(Message(Kind.PROMPT, feedback[1]))
    elif status in ("success", "error", "cancelled"):
        messages.append(Message(Kind.RESULT, tool=ToolCall(id, name, output=as_text(display))))
    return messages


def results_in(parts: list[Json]) -> list[ToolCall]:
    return [_result(response) for response in as_objects([part.get("functionResponse") for part in parts])]


def _result(part: Json) -> ToolCall:
    name, response = as_text(part.get("name")), as_object(part.get("response"))
    said = [_as_words(response[key]) for key in ("output", "error") if response.get(key) is not None]
    output = "\n".join(filter(None, [*(said or [_as_words(response)]), *_beside_results(part.get("parts"))]))
    if output.startswith("<untrusted_context>\n"):
        output = "".join(output.partition("\n")[2].rsplit("\n</untrusted_context>", 1))
    # Gemini calls a command that ran a success, whatever its exit code.
    failed = bool(
        response.get("error") or (name == "run_shell_command" and _FAILED_EXIT.search(output[-200:]))
    )
    return ToolCall(as_text(part.get("id")), name, output=output, failed=failed)


def _as_words(value: Any) -> str:
    return value if type(value) is str else dump(value).decode() if value else ""


def _beside_results(parts: Any) -> list[str]:
    return [IMAGE if "inlineData" in part else as_text(part.get("text")) for part in as_objects(parts)]


def edits_of(name: str, arguments: Json, display: Json) -> tuple[FileEdit, ...]:
    if not (path := as_text(display.get("filePath")) or as_text(arguments.get("file_path"))):
        return ()
    before, after = display.get("originalContent"), display.get("newContent")
    old, new = arguments.get("old_string"), as_text(arguments.get("new_string"))
    if type(after) is str:
        if display.get("isNewFile") or ("originalContent" in display and before is None) or old == "":
            return (FileEdit(path, "create", after=after),)
        if type(before) is str and (before or "isNewFile" in display):
            return (FileEdit(path, "update", before=before, after=after),)
        return (FileEdit(path, "write", after=after),)
    if name == "write_file":
        content = arguments.get("content")
        return (FileEdit(path, "write", after=content if type(content) is str else None),)
    if old == "":
        return (FileEdit(path, "create", after=new),)
    if patch := hunks_in(display.get("fileDiff")):
        return (FileEdit(path, "update", patch=patch),)
    everywhere = bool(arguments.get("allow_multiple")) or as_count(arguments.get("expected_replacements")) > 1
    # The tool matches loosely, so the old text may not be what stood in the file.
    replacement = Replacement(as_text(old), new, everywhere)
    return (FileEdit(path, "update", replacements=(replacement,), exact=False),)
