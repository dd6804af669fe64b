"""An answer as the editor showed it."""

import re
from collections.abc import Iterator
from typing import Any

from sessionbrowser.model import FileEdit, Kind, Message, ToolCall
from sessionbrowser.repository.clients.shared.editors import path_of
from sessionbrowser.repository.fields import IMAGE, Json, as_object, as_objects, as_text
from sessionbrowser.repository.formats.lenient_json import parse_field
from sessionbrowser.repository.formats.tool_input import insertion, todo_list
from sessionbrowser.repository.whole import ReadLog

_REFUSED = (False, {"type": 0}, {"type": 5})  # Denied, in the older and the newer form, and skipped.
_ADORNMENTS = re.compile(
    r"(progress|mcp|elicitation|confirmation|prepareTool|clearToPrevious|disabled|question).*"
    r"|undoStop|codeblockUri|command|extensions|hook|pullRequest|treeData|multiDiffData|warning|info"
    r"|notebookEditGroup|workspaceEdit|reference|usedContext|codeCitation|usage|autoModeResolution"
)
EDITING = re.compile(r"(?i)edit|replace|patch|create_?file")
_EMPTY_FENCE = re.compile(r"\s*(```+\w*\s*)*")  # All that is left of the code block round an edit.


class Shown:
    """The parts of one answer, as messages."""

    def __init__(self, log: ReadLog) -> None:
        self._log = log
        self._by_agent: dict[str, list[Message]] = {"": []}  # A subagent goes by the id of its call.
        self._last_caller = ""

    def messages(self, agent: str) -> list[Message]:
        return [m for m in self._by_agent.get(agent, ()) if m.tool or not _EMPTY_FENCE.fullmatch(m.text)]

    def take(self, part: Json) -> None:
        match kind := as_text(part.get("kind")):
            case "":
                self._say(Kind.REPLY, as_text(part.get("value")))
            case "markdownContent" | "markdownVuln":
                self._say(Kind.REPLY, markdown(part.get("content")))
            case "inlineReference":
                self._say(Kind.REPLY, f"`{_reference(part)}`")
            case "thinking":
                self._say(Kind.THINKING, markdown(part.get("value")))
            case "toolInvocationSerialized" if as_text(part.get("toolId")).endswith("_internal"):
                pass  # One tool's call of another.
            case "toolInvocationSerialized":
                self._last_caller = as_text(part.get("subAgentInvocationId"))
                self._by_agent.setdefault(self._last_caller, []).append(
                    Message(Kind.TOOL, tool=_invocation(part))
                )
            case "textEditGroup":
                self._edit(part)
            case _ if not _ADORNMENTS.fullmatch(kind):
                self._log.unknown(f"part:{kind}")

    def _say(self, kind: Kind, text: str) -> None:
        messages = self._by_agent[""]
        if messages and messages[-1].kind is kind:
            messages[-1].text += text
        else:
            messages.append(Message(kind, text))

    def _edit(self, group: Json) -> None:
        if not (path := path_of(group.get("uri"))):
            return
        messages = self._by_agent[self._last_caller]
        call = next((call for call in reversed(calls_in(messages)) if EDITING.search(call.name)), None)
        if call is None or call.failed:
            messages.append(Message(Kind.TOOL, tool=(call := ToolCall("", "edit", {"path": path}))))
        edits = [edit for batch in group.get("edits") or () for edit in as_objects(batch)]
        call.edits += (_file_edit(path, edits, call.name.lower()),)
        call.output = call.output or ""


def _file_edit(path: str, edits: list[Json], tool: str) -> FileEdit:
    """A group holds the new text of some ranges, and nothing of the old. One made outside is empty."""
    texts = [as_text(edit.get("text")) for edit in edits]
    if "create" in tool:
        return FileEdit(path, "create", after="".join(texts) if texts else None)
    span = as_object(edits[0].get("range")) if len(edits) == 1 else {}
    may_be_whole = span.get("startLineNumber") == 1 and span.get("endLineNumber") != 1
    if may_be_whole or not any(texts):  # Which lines are new cannot be told.
        return FileEdit(path, "update", exact=False)
    return insertion(path, "\n".join(text.removeprefix("\n").removesuffix("\n") for text in texts if text))


def markdown(value: Any) -> str:
    return (
        "".join(map(as_text, value)) if type(value) is list else as_text(as_object(value).get("value", value))
    )


def _reference(part: Json) -> str:
    target = as_object(part.get("inlineReference"))
    file = re.split(r"[/\\]", path_of(target.get("uri", target)))[-1]
    return as_text(part.get("name")) or as_text(target.get("name")) or file


def _invocation(part: Json) -> ToolCall:
    own, details = as_object(part.get("toolSpecificData")), as_object(part.get("resultDetails"))
    call = ToolCall(as_text(part.get("toolCallId")), as_text(part.get("toolId")) or "tool")
    call.input = own.get("rawInput") or parse_field(details.get("input")) or _described(part)
    output = markdown(part.get("resultError")) or result_text(details.get("output"))
    exit_code = as_object(own.get("terminalCommandState")).get("exitCode")
    if own.get("kind") == "terminal":
        line = as_object(own.get("commandLine"))
        call.input = {"command": line.get("userEdited") or line.get("original") or own.get("command")}
        output = (
            as_text(as_object(own.get("terminalCommandOutput")).get("text")).replace("\r\n", "\n") or output
        )
    elif own.get("kind") == "subagent":
        call.input = {name: own[name] for name in ("description", "agentName", "prompt") if name in own}
        output = as_text(own.get("result"))
    call.todos = todo_list(own.get("todoList"))
    call.ran = part.get("isConfirmed") not in _REFUSED
    call.failed = bool(not call.ran or details.get("isError") or part.get("resultError") or exit_code)
    call.output = output if output or part.get("isComplete") else None
    return call


def _described(part: Json) -> Json:
    """What the editor said of a call stands in for its arguments."""
    message = part.get("invocationMessage")
    files = [path_of(uri) for uri in as_object(as_object(message).get("uris")).values()]
    said = re.sub(r"\[\]\((\S+?)\)", lambda link: path_of(link[1]), markdown(message))
    return {"description": said} | ({"path": files[0]} if files else {})


def calls_in(messages: list[Message]) -> list[ToolCall]:
    return [message.tool for message in messages if message.tool]


def result_text(node: Any) -> str:
    """A result is a list of texts, and of trees whose leaves are texts."""
    texts: list[str] = []
    for text, starts_line in _leaves(node):
        if starts_line and texts and not texts[-1].endswith("\n"):
            texts.append("\n")
        if text:
            texts.append(text)
    return "".join(texts)


def _leaves(node: Any) -> Iterator[tuple[str, bool]]:
    """Each text, and whether it must start a line."""
    if type(node) is list:
        for child in node:
            yield from _leaves(child)
    elif type(node) is not dict:
        yield as_text(node), False
    elif as_text(node.get("mimeType")).startswith("image/"):
        yield IMAGE, False
    else:
        yield "", bool(node.get("lineBreakBefore"))
        yield from _leaves(next((node[n] for n in ("text", "children", "node", "value") if n in node), ""))
