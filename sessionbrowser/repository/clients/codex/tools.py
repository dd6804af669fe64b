"""Codex's tool calls and results, in the wrappings that its versions have given them."""

import posixpath
import re
import shlex
from typing import Any

import orjson

from sessionbrowser.model import FileEdit, Todo, ToolCall
from sessionbrowser.repository.fields import IMAGE, Json, as_object, as_objects, as_text
from sessionbrowser.repository.formats.apply_patch import BEGIN_PATCH, parse_apply_patch

SCRIPT = "exec"  # Code mode's one tool: JavaScript that calls the others.
PATCH_APPLIED = "Success. Updated the following files:"

_HEADER = re.compile(
    r"(?:(?:Chunk ID|Wall time|Exit code|Original token count|Total output lines|Process|Script|Duration)"
    r"\b.*\n)+Output:(?:\n|$)"
)
_EXIT_CODE = re.compile(r"(?:Exit code:|Process exited with code) (-?\d{1,10})")
_STATE = re.compile(r"^(?:Process running|Script (?!completed)).*", re.MULTILINE)
_REFUSAL = re.compile(
    r"aborted|error: |execution error|failed (?:to parse|in sandbox)|unsupported (?:custom tool )?call"
    r"|(?:apply_patch verification|exec_command|write_stdin|tool call) (?:failed|error)"
    r"|(?:exec command|patch) rejected|approval policy is|Wall time: .*\naborted"
)
_PLAN_FIELD = re.compile(r"""\b(step|status)["']?\s*:\s*(["'`])((?:\\.|(?!\2)[^\\])*)\2""")
_CHANGE_FOLDER = re.compile(r"""\bcd ["']?([^"'&\n]+?)["']? *&&""")


def text_of(content: Any) -> str:
    """A string, or the text in a list of blocks."""
    if type(content) is str:
        return content
    return "\n".join([text for block in as_objects(content) if (text := _block_text(block))])


def _block_text(block: Json) -> str:
    return as_text(block.get("text")) or (IMAGE if "image" in as_text(block.get("type")) else "")


def call_id(item: Json) -> str:
    return as_text(item.get("call_id")) or as_text(item.get("id"))


def function_call(item: Json) -> ToolCall:
    name, namespace = as_text(item.get("name")), as_text(item.get("namespace"))
    if namespace.startswith("mcp_"):
        name = f"{namespace.rstrip('_')}__{name.lstrip('_')}"
    raw = item.get("arguments")
    arguments = (_parsed(raw) or raw) if type(raw) is str and raw != "{}" else as_object(raw)
    call = ToolCall(call_id(item), name, arguments)
    if name == "update_plan":
        call.todos = _plan(as_object(arguments).get("plan"))
    elif type(raw) is str and BEGIN_PATCH in raw:
        call.edits = _edits_in_command(name, as_object(arguments))
    return call


def custom_call(item: Json) -> ToolCall:
    name, text = as_text(item.get("name")), as_text(item.get("input"))
    call = ToolCall(call_id(item), name, text)
    if name == "apply_patch":
        call.edits = parse_apply_patch(text)
    elif name == SCRIPT and "update_plan(" in text:
        call.todos = _plan_in_script(text.rpartition("update_plan(")[2])
    return call


def built_in_call(item: Json) -> ToolCall:
    """`local_shell_call`, `web_search_call` and the like. Some are run by the provider, with no result."""
    name = item["type"].removesuffix("_call")
    given = item.get("action") or item.get("arguments") or item.get("revised_prompt")
    call = ToolCall(call_id(item), name, given, failed=item.get("status") == "failed")
    if name == "local_shell":
        call.edits = _edits_in_command(name, as_object(given))
    elif name != "tool_search":
        call.output = IMAGE if name == "image_generation" else ""
    return call


def results(item: Json) -> list[ToolCall]:
    """One result; or for a script its outcome, and then each thing that it printed."""
    id, output = call_id(item), item.get("output")
    if type(output) is dict:
        result = one_result(id, text_of(output.get("content")))
        result.failed |= output.get("success") is False
        return [result]
    blocks = as_objects(output)
    if blocks and _block_text(blocks[0]).startswith("Script "):
        outcome, *printed = map(_block_text, blocks)
        return [one_result(id, outcome), *(_printed(id, text) for text in printed)]
    if "tools" in item:
        return [
            ToolCall(id, output="\n".join(as_text(tool.get("name")) for tool in as_objects(item["tools"])))
        ]
    return [one_result(id, text_of(output))]


def one_result(id: str, text: str) -> ToolCall:
    if header := _HEADER.match(text):
        head, body = header.group(), text[header.end() :]
        if code := _EXIT_CODE.search(head):
            return _exited(id, body, int(code[1]))
        if state := _STATE.search(head):
            return ToolCall(id, output=f"{state[0]}\n{body}".rstrip(), failed=state[0] == "Script failed")
        return ToolCall(id, output=body)
    if text.startswith('{"output"') and "metadata" in (wrapped := _parsed(text)):
        return _exited(id, as_text(wrapped.get("output")), as_object(wrapped["metadata"]).get("exit_code"))
    child = as_text(_parsed(text).get("agent_id")) if text.startswith('{"agent_id"') else None
    return ToolCall(id, output=text, failed=bool(_REFUSAL.match(text)), child_id=child)


def _printed(id: str, text: str) -> ToolCall:
    if text.startswith('{"chunk_id"') and (wrapped := _parsed(text)):
        return _exited(id, as_text(wrapped.get("output")), wrapped.get("exit_code"))
    return ToolCall(id, output="" if text == "{}" else text)


def _exited(id: str, output: str, code: Any) -> ToolCall:
    if type(code) is int and code:
        return ToolCall(id, output=f"Exit code {code}\n{output}", failed=True)
    return ToolCall(id, "", None, output)


def without_exit_code(output: str) -> str:
    return output.partition("\n")[2] if output.startswith("Exit code ") else output


def command_result(event: Json) -> ToolCall | None:
    if event.get("source") == "user_shell":  # A message tells of it too.
        return None
    ran = _exited(call_id(event), as_text(event.get("aggregated_output")), event.get("exit_code"))
    ran.failed |= event.get("status") in ("failed", "declined")
    ran.ran = event.get("status") != "declined"
    return ran


def command_run(event: Json) -> list[ToolCall]:
    """What the screen was told of a command: its failure alone, its output, and that under the command."""
    ran = command_result(event)
    if ran is None:
        return []
    id = ran.id
    whole = f"$ {command_line(event.get('command'))}\n{ran.output}".rstrip("\n")
    return [ToolCall(id, failed=ran.failed, ran=ran.ran), ran, ToolCall(id, output=whole, failed=ran.failed)]


def mcp_run(event: Json) -> list[ToolCall]:
    """The same three forms as `command_run`, for a call to an MCP server."""
    id, asked, result = (
        call_id(event),
        as_object(event.get("invocation")) or event,
        as_object(event.get("result")),
    )
    answer = as_object(result.get("Ok")) or result
    error = as_text(result.get("Err")) or as_text(as_object(event.get("error")).get("message"))
    failed = bool(error or answer.get("isError")) or event.get("status") == "failed"
    output = error or text_of(answer.get("content"))
    arguments = ToolCall(id, input=asked.get("arguments")).input_text()
    whole = f"{as_text(asked.get('server'))}.{as_text(asked.get('tool'))} {arguments}\n{output}"
    return [ToolCall(id, output=text, failed=failed) for text in (None, output, whole)]


def files_changed(event: Json) -> ToolCall:
    failed = event.get("success") is False or event.get("status") in ("failed", "declined")
    changes = {} if failed else as_object(event.get("changes"))
    edits = tuple([_edit(path, as_object(change)) for path, change in changes.items()])
    return ToolCall(call_id(event), failed=failed, edits=edits, ran=event.get("status") != "declined")


def file_change(event: Json) -> list[ToolCall]:
    """The edits alone, and the edits with Codex's report of them."""
    alone = files_changed(event)
    report = (as_text(event.get("stdout")) + as_text(event.get("stderr"))).rstrip("\n")
    return [alone, ToolCall(alone.id, output=report, failed=alone.failed, edits=alone.edits)]


def _edit(path: str, change: Json) -> FileEdit:
    kind, content = change.get("type"), change.get("content")
    content = content if type(content) is str else None
    if kind == "add":
        return FileEdit(path, "create", after=content)
    if kind == "delete":
        return FileEdit(path, "delete", before=content)
    patch, moved_to = as_text(change.get("unified_diff")), as_text(change.get("move_path"))
    return FileEdit(path, "update", patch=patch or None, moved_to=moved_to or None)


def user_shell(text: str) -> ToolCall:
    """A `!command`, from the `<user_shell_command>` message that tells the model of it."""
    command, _, rest = text.partition("<command>")[2].partition("</command>")
    call = one_result("", rest.partition("<result>")[2].rpartition("</result>")[0].lstrip("\n"))
    call.name, call.input = "shell", {"command": command.strip()}
    return call


def command_line(command: Any) -> str:
    if type(command) is not list:
        return as_text(command)
    words = [as_text(word) for word in command]
    return words[2] if len(words) == 3 and words[1] in ("-lc", "-c") else shlex.join(words)


def _edits_in_command(name: str, arguments: Json) -> tuple[FileEdit, ...]:
    command = arguments.get("cmd") or arguments.get("command") or arguments.get("input")
    text = "\n".join(map(as_text, command)) if type(command) is list else as_text(command)
    lead = text.partition(BEGIN_PATCH)[0]
    if name != "apply_patch" and "apply_patch" not in lead and "applypatch" not in lead:
        return ()
    folder = posixpath.join(as_text(arguments.get("workdir")), *_CHANGE_FOLDER.findall(lead))
    edits = parse_apply_patch(text)
    for edit in edits:
        edit.path, edit.moved_to = (
            _inside(folder, edit.path),
            edit.moved_to and _inside(folder, edit.moved_to),
        )
    return edits


def _inside(folder: str, path: str) -> str:
    return path if path[1:2] == ":" else posixpath.join(folder, path)


def _plan(plan: Any) -> tuple[Todo, ...] | None:
    if type(plan) is not list:
        return None
    return tuple(
        Todo(as_text(s.get("step")), as_text(s.get("status")) or "pending") for s in as_objects(plan)
    )


def _plan_in_script(script: str) -> tuple[Todo, ...] | None:
    """A script's plan leaves no record but its source, which need not be JSON."""
    fields: dict[str, list[str]] = {"step": [], "status": []}
    for name, _, literal in _PLAN_FIELD.findall(script):
        quoted = re.sub(r"""\\(['`])|(\\.)|\"""", lambda found: found[1] or found[2] or '\\"', literal)
        fields[name].append(as_text(_parsed(f'{{"text":"{quoted}"}}').get("text")) or literal)
    return tuple(map(Todo, fields["step"], fields["status"])) or None


def _parsed(text: str) -> Json:
    try:
        return as_object(orjson.loads(text))
    except ValueError:
        return {}
