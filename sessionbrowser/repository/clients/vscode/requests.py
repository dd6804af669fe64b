"""A chat's requests, each of which is a prompt with all that answered it.

An answer is saved twice: as the parts that the editor showed and, once it has ended, as the rounds
that the model saw. Only rounds hold a call's arguments and result, so they are preferred. Only parts
hold exit codes, subagents' work and edits that no call asked for.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from sessionbrowser.model import FileEdit, Kind, Message, Replacement, Request, ToolCall
from sessionbrowser.model.usage import UNATTRIBUTED
from sessionbrowser.repository.clients.shared.editors import path_of
from sessionbrowser.repository.fields import (
    IMAGE,
    Json,
    as_cost,
    as_count,
    as_object,
    as_objects,
    as_text,
    as_time,
)
from sessionbrowser.repository.formats.apply_patch import parse_apply_patch
from sessionbrowser.repository.formats.blocks import stamp
from sessionbrowser.repository.formats.tool_input import insertion, parse_arguments, todo_list
from sessionbrowser.repository.whole import ParsedSession, ReadLog

_USD_PER_CREDIT = 0.01
_REFUSED = (False, {"type": 0}, {"type": 5})  # Denied, in the older and the newer form, and skipped.
_ADORNMENTS = re.compile(
    r"(progress|mcp|elicitation|confirmation|prepareTool|clearToPrevious|disabled|question).*"
    r"|undoStop|codeblockUri|command|extensions|hook|pullRequest|treeData|multiDiffData|warning|info"
    r"|notebookEditGroup|workspaceEdit|reference|usedContext|codeCitation|usage|autoModeResolution"
)
_EDITING = re.compile(r"(?i)edit|replace|patch|create_?file")
_EMPTY_FENCE = re.compile(r"\s*(```+\w*\s*)*")  # All that is left of the code block round an edit.
_FAILURE = re.compile(r"ERROR\b|The user (chose to skip|cancel)|[\w ]*([Ff]ailed|error)\b[\w ]*:")
_EDITED = re.compile(r"successfully edited|successfully\.")


def read_chat(chat: Json, name: str, log: ReadLog) -> list[ParsedSession]:
    """The chat, then its subagents."""
    session = ParsedSession(as_text(chat.get("sessionId")) or name, created=as_time(chat.get("creationDate")))
    session.title = as_text(chat.get("customTitle") or chat.get("computedTitle"))
    subagents: dict[str, ParsedSession] = {}
    requests = as_objects(chat.get("requests"))
    for request in requests:
        # The earliest chats have times only for themselves.
        usual = chat.get("lastMessageDate") if request is requests[-1] else None
        with log.record():
            time = as_time(request.get("timestamp") or usual) or session.created
            _take_request(request, time, session, subagents, log)
    for each in (session, *subagents.values()):
        each.records_usage = bool(each.requests)
    return [session, *subagents.values()]


def _take_request(
    request: Json,
    time: float | None,
    session: ParsedSession,
    subagents: dict[str, ParsedSession],
    log: ReadLog,
) -> None:
    id, result = as_text(request.get("requestId")), as_object(request.get("result"))
    metadata = as_object(result.get("metadata"))
    model = as_text(metadata.get("resolvedModel")) or as_text(request.get("modelId")).removeprefix("copilot/")
    elapsed = as_count(as_object(result.get("timings")).get("totalElapsed")) / 1000
    ended = as_time(as_object(request.get("modelState")).get("completedAt")) or (time and time + elapsed)

    shown = _Shown(log)
    for part in request.get("response") or ():
        shown.take({"value": part} if type(part) is str else as_object(part))
    answer, rounds = shown.messages(""), list(_rounds(metadata))
    if _calls(rounds) and len(_calls(rounds)) >= len(_calls(answer)):
        answer = rounds + _completed(_calls(rounds), _calls(answer))
    else:
        answer += [message for message in rounds if message.kind is Kind.COMPACTION]
    if error := as_object(result.get("errorDetails")):
        kind = Kind.NOTICE if error.get("code") == "canceled" else Kind.ERROR
        answer.append(Message(kind, as_text(error.get("message"))))

    messages = [_asked(request), *answer]
    stamp(messages, id, ended)
    messages[0].time = time
    for message in messages:
        message.model = model if model and message.kind in (Kind.REPLY, Kind.THINKING) else None
        message.rewound = bool(request.get("shouldBeRemovedOnSend") or request.get("isHidden"))
    session.messages += messages
    for call in _calls(answer):
        if work := call.id and shown.messages(call.id):
            asked, call.child_id = as_object(call.input), call.id
            child = subagents[call.id] = ParsedSession(call.id, parent_id=session.id, relation="subagent")
            child.title, child.agent = as_text(asked.get("description")), as_text(asked.get("agentName"))
            child.messages = [Message(Kind.TASK, as_text(asked.get("prompt"))), *work]
            child.messages += [Message(Kind.REPLY, call.output)] if call.output else []
            stamp(child.messages, call.id, ended)
    for number, used in enumerate(_usage(request, result, time or 0.0, model or UNATTRIBUTED)):
        session.requests[f"vscode:{id or time}:{number}"] = used


def _asked(request: Json) -> Message:
    message = request.get("message")
    text = as_text(message) or as_text(as_object(message).get("text"))
    if request.get("isSystemInitiated") or request.get("confirmation"):  # The latter is a pressed button.
        return Message(Kind.NOTICE, text)
    first = next(iter(as_objects(as_object(message).get("parts"))), {})
    is_command = text.startswith("/") and first.get("kind") in ("slash", "subcommand", "prompt")
    return Message(Kind.COMMAND if is_command else Kind.PROMPT, text)


def _calls(messages: list[Message]) -> list[ToolCall]:
    return [message.tool for message in messages if message.tool]


def _usage(request: Json, result: Json, time: float, model: str) -> list[Request]:
    """Without `modelTotals`, the input is only that of the turn's last call to the model."""
    used = []
    for total in as_objects(request.get("modelTotals")):
        sent, cached, output = (
            as_count(total.get(f"{kind}Tokens")) for kind in ("input", "cached", "output")
        )
        name = as_text(total.get("model")) or model
        used.append(Request(time, name, max(sent - cached, 0), output, cache_read=cached))
    places = request, as_object(result.get("usage")), as_object(result.get("metadata"))
    sent = max(as_count(place.get("promptTokens")) for place in places)
    output = max(
        as_count(place.get(name)) for place in places for name in ("completionTokens", "outputTokens")
    )
    if not used and (sent or output):
        used = [Request(time, model, sent, output)]
    if credits := as_cost(request.get("copilotCredits")):
        used = [each._replace(cost=0.0 if n else credits * _USD_PER_CREDIT) for n, each in enumerate(used)]
    return used


class _Shown:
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
                self._say(Kind.REPLY, _markdown(part.get("content")))
            case "inlineReference":
                self._say(Kind.REPLY, f"`{_reference(part)}`")
            case "thinking":
                self._say(Kind.THINKING, _markdown(part.get("value")))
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
        """It holds the new text of some ranges, and nothing of the old."""
        batches = group.get("edits") if type(group.get("edits")) is list else []
        texts = [as_text(edit.get("text")) for batch in batches or () for edit in as_objects(batch)]
        if not texts or not (path := path_of(group.get("uri"))):
            return
        messages = self._by_agent[self._last_caller]
        call = next((call for call in reversed(_calls(messages)) if _EDITING.search(call.name)), None)
        if call is None or call.failed:
            messages.append(Message(Kind.TOOL, tool=(call := ToolCall("", "edit", {"path": path}, ""))))
        added = "\n".join(text.removeprefix("\n").removesuffix("\n") for text in texts if text)
        call.edits += (insertion(path, added) if added else FileEdit(path, "update", exact=False),)
        call.output = call.output or ""


def _markdown(value: Any) -> str:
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
    call.input = own.get("rawInput") or parse_arguments(details.get("input")) or _described(part)
    output = _markdown(part.get("resultError")) or _result_text(details.get("output"))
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
    said = re.sub(r"\[\]\((\S+?)\)", lambda link: path_of(link[1]), _markdown(message))
    return {"description": said} | ({"path": files[0]} if files else {})


def _rounds(metadata: Json) -> Iterator[Message]:
    results = as_object(metadata.get("toolCallResults"))
    summaries = as_objects(metadata.get("summaries") or [metadata.get("summary")])
    for round in as_objects(metadata.get("toolCallRounds")):
        thinking = _markdown(as_object(round.get("thinking")).get("text"))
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
    call = ToolCall(id, as_text(asked.get("name")) or "tool", parse_arguments(asked.get("arguments")))
    call.todos = todo_list(as_object(call.input).get("todoList"))
    if result is not None:
        call.output, edits = _result_text(as_object(result).get("content")), _edits(call)
        is_refused = call.output.startswith(
            ("ERROR: Your input", "ERROR while calling", "The user chose to skip")
        )
        call.failed = is_refused or bool(
            edits and not _EDITED.search(call.output) and _FAILURE.match(call.output)
        )
        call.edits = edits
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
        FileEdit(
            path, "update", replacements=(Replacement(old, as_text(step.get("newString"))),), exact=False
        )
        for step in as_objects(fields.get("replacements")) or [fields]
        if (path := as_text(step.get("filePath"))) and type(old := step.get("oldString")) is str
    )


def _completed(calls: list[ToolCall], shown: list[ToolCall]) -> list[Message]:
    """Give the calls what only their shown twins know. Returns those whose edits no call accounts for."""
    commands = [twin for twin in shown if "command" in as_object(twin.input)]
    for call in calls:
        command = as_object(call.input).get("command")
        twin = next((twin for twin in commands if twin.input["command"] == command), None)
        if twin and not call.failed:
            commands.remove(twin)
            call.failed, call.ran, call.output = twin.failed, twin.ran, call.output or twin.output
    known = {_comparable(edit.path) for call in calls if not call.failed for edit in call.edits}
    unexplained = []
    for twin in shown:
        if edits := tuple(edit for edit in twin.edits if _comparable(edit.path) not in known):
            naming = (c for c in calls if _EDITING.search(c.name) and not c.edits and not c.failed)
            paths = {_comparable(edit.path) for edit in edits}
            owner = next(
                (c for c in naming if _comparable(as_text(as_object(c.input).get("filePath"))) in paths), twin
            )
            owner.edits, owner.output = edits, owner.output or ""
            unexplained += [Message(Kind.TOOL, tool=twin)] if owner is twin else []
    return unexplained


def _comparable(path: str) -> str:
    return path.replace("\\", "/").lower()


def _result_text(node: Any) -> str:
    """A result is a list of texts, and of trees whose leaves are texts."""
    if type(node) is list:
        return "".join(map(_result_text, node))
    if type(node) is not dict:
        return as_text(node)
    if as_text(node.get("mimeType")).startswith("image/"):
        return IMAGE
    text = _result_text(
        next((node[name] for name in ("text", "children", "node", "value") if name in node), "")
    )
    return "\n" + text if node.get("lineBreakBefore") else text
