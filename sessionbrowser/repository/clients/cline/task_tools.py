"""The tool calls in a task. A model makes them as the API's own blocks, or writes them as XML."""

import re
from collections.abc import Iterator
from dataclasses import replace

from sessionbrowser.model import FileEdit, Kind, Message, Replacement, ToolCall
from sessionbrowser.repository.fields import Json, as_object, as_objects, as_text
from sessionbrowser.repository.formats.apply_patch import parse_apply_patch
from sessionbrowser.repository.formats.blocks import decode_blocks
from sessionbrowser.repository.formats.tool_input import insertion, replacements_in, todo_list

# These only speak to the person, so they are replies.
_SPEECH = (
    "attempt_completion",
    "ask_followup_question",
    "plan_mode_respond",
    "plan_mode_response",
    "act_mode_respond",
)
_PATHS = ("path", "file_path", "absolutePath", "target_file")
_SUMMARIES = ("condense", "summarize_task")
_TOOLS = """execute_command read_file write_to_file replace_in_file apply_diff apply_patch insert_content
    search_and_replace search_replace edit_file fast_edit_file delete_file new_rule search_files list_files
    list_code_definition_names codebase_search browser_action web_fetch web_search use_mcp_tool
    access_mcp_resource load_mcp_documentation fetch_instructions use_skill use_subagents new_task switch_mode
    update_todo_list run_slash_command generate_image generate_explanation report_bug"""
_CALL = re.compile(rf"<({'|'.join((*_TOOLS.split(), *_SPEECH, *_SUMMARIES))})>(.*?)</\1>", re.DOTALL)
# A file's text may hold its own closing tag.
_PARAMETER = re.compile(r"<(content|diff|args)>(.*)</\1>|<(\w+)>(.*?)</\3>", re.DOTALL)
_RESULT = re.compile(r"\[(\w+)\b.*?\] Result:\n?", re.DOTALL)
_FAILED = re.compile(
    r"The tool execution failed|The user denied|Command failed|Skipping tool|Task was interrupted"
    r'|Tool \[|Error\b|Unable to apply|<error|\{"status": ?"(error|denied)"'
    r"|Command executed in .*(\n.*)?Exit code: -?[1-9]"
)
_DENIED = re.compile(r'The user denied|Skipping tool|\{"status": ?"denied"')
_BLOCK = re.compile(
    r"^[-<]{3,} SEARCH>?\n(?::start_line:.*\n)?(?::end_line:.*\n)?(?:-------\n)?"
    r"((?s:.*?))^={3,}\n((?s:.*?))^[+>]{3,} REPLACE",
    re.MULTILINE,
)
_SAVED = re.compile(r'<final_file_content path=".*">\n((?s:.*))\n</final_file_content>')


def decode_answer(record: Json, id: str) -> list[Message]:
    if record.get("isSummary"):
        return [
            Message(Kind.COMPACTION, message.text) for message in decode_blocks(record.get("content"))[-1:]
        ]
    messages: list[Message] = []
    for message in decode_blocks(record.get("content")):
        messages += _split(message.text) if message.kind is Kind.REPLY else [message]
    for number, message in enumerate(messages):
        if (call := message.tool) and call.name in (*_SPEECH, *_SUMMARIES):
            kind = Kind.REPLY if call.name in _SPEECH else Kind.COMPACTION
            messages[number] = Message(kind, next(iter(map(as_text, as_object(call.input).values())), ""))
        elif call:
            call.id, call.edits = call.id or f"{id}:{number}", tuple(_edits(call))
            call.todos = todo_list(as_object(call.input).get("todos"))
    return messages


def _split(text: str) -> Iterator[Message]:
    if prose := _CALL.sub("", text).strip():
        yield Message(Kind.REPLY, prose)
    for name, inside in _CALL.findall(text):
        yield Message(Kind.TOOL, tool=ToolCall("", name, _parameters(inside)))


def _parameters(xml: str) -> Json:
    found = _PARAMETER.findall(xml.replace("\r\n", "\n"))
    fields = {
        long or name: text.removeprefix("\n") if long else value.strip() for long, text, name, value in found
    }
    path = re.search(r"<path>(.*?)</path>", fields.get("args", ""))
    return fields | {"path": path[1]} if path else fields


def answer_calls(sent: list[Message], earlier: list[Message]) -> None:
    """An XML call's result is headed `[NAME for 'x'] Result:`, and may go on in the next block."""
    waiting = [m.tool for m in reversed(earlier[-50:]) if m.tool and m.tool.output is None]
    for message, following in zip(sent, [*sent[1:], Message(Kind.NOTICE)], strict=False):
        result = message.tool
        text = (result.output or "") if result else message.text
        head = _RESULT.match(text[:20_000]) if text.startswith("[") else None
        if result:
            call = next((call for call in waiting if call.id == result.id), None)
        else:
            call = next((call for call in waiting if head and call.name == head[1]), None)
        if call and call.output is None:
            call.output = (text[head.end() :] or following.text) if head else text
            call.failed = bool((result and result.failed) or _FAILED.match(call.output.lstrip()))
            call.ran = not _DENIED.match(call.output)
            if len(call.edits) == 1 and (saved := _SAVED.search(call.output)):
                call.edits = (replace(call.edits[0], after=saved[1]),)


def _edits(call: ToolCall) -> Iterator[FileEdit]:
    fields = as_object(call.input)
    path = as_text(next(filter(None, map(fields.get, _PATHS)), ""))
    if call.name == "apply_patch":
        yield from parse_apply_patch(call.input_text())
    elif not path:
        return
    elif call.name in ("write_to_file", "new_rule"):
        yield FileEdit(path, "write", after=as_text(fields.get("content")))
    elif call.name == "delete_file":
        yield FileEdit(path, "delete")
    elif call.name == "insert_content":
        yield insertion(path, as_text(fields.get("content")))
    elif call.name in ("replace_in_file", "apply_diff"):
        files = re.findall(r"<path>(.*?)</path>(.*?)</file>", as_text(fields.get("args")), re.DOTALL)
        for name, diff in files or [(path, as_text(fields.get("diff")))]:
            blocks = _BLOCK.findall(re.sub(r"<content>|<!\[CDATA\[", "\n", diff) if files else diff)
            yield FileEdit(
                name, "update", replacements=tuple(Replacement(*block) for block in blocks), exact=False
            )
    elif call.name in ("search_and_replace", "search_replace", "edit_file", "fast_edit_file"):
        replacements = replacements_in(*as_objects(fields.get("operations")) or [fields])
        if fields.get("old_string") == "":
            yield FileEdit(path, "create", after=as_text(fields.get("new_string")))
        else:
            yield FileEdit(path, "update", replacements=replacements, exact=False)
