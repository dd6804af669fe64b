"""A session's events, among which are those of its subagents."""

import re
from dataclasses import replace
from typing import Any

from sessionbrowser.model import FileEdit, Kind, Message, Replacement, ToolCall
from sessionbrowser.repository.clients.copilot.usage import Ledger
from sessionbrowser.repository.fields import Json, as_object, as_objects, as_text, as_time
from sessionbrowser.repository.formats.apply_patch import parse_apply_patch
from sessionbrowser.repository.formats.blocks import output_text, stamp
from sessionbrowser.repository.formats.lenient_json import parse_field
from sessionbrowser.repository.formats.tool_input import todo_list
from sessionbrowser.repository.whole import ParsedSession, ReadLog

_BOOKKEEPING = re.compile(
    r"""(model|permission|hook|skill|mcp|external_tool|tool_search|human_response|session\.canvas)\..*
    | (session|assistant)\.(fusion|schedule|mode|turn)_.* | session\..*_changed | system\.message
    | subagent\.(configured|completed|failed|selected|deselected) | assistant\.(intent|usage)
    | session\.(resume|warning|handoff|truncation|usage_checkpoint|usage_info|compaction_start|idle
        |context_cleared|task_complete|completion_receipt|permission_recovery|binary_asset
        |auto_mode_resolved|model_deselected|snapshot_rewind|request_body_compression_disabled)""",
    re.VERBOSE,
)
_FAILED_EXIT = re.compile(r"exit code -?[1-9]\d*>\s*\Z")
_HUNK = re.compile(r"^@@ -(\d+),(\d+) \+(\d+),(\d+) @@.*\n((?:[-+ \\].*\n)*)", re.MULTILINE)
_REMINDER = re.compile(r"\s*<reminder>(?!.*<reminder>).*</reminder>\s*\Z", re.DOTALL)
_TRUSTED = re.compile(r"Folder (.+) has been added to trusted folders")
_FORKED = re.compile(r'Forked from (?:".*?(?<!\\)" \()?([\w-]+)')


class Events:
    def __init__(self, id: str, log: ReadLog) -> None:
        self.main, self._log = ParsedSession(id), log
        self._subagents: dict[str, ParsedSession] = {}  # By its own id, and by that of its call.
        self._calls: dict[str, tuple[ToolCall, ParsedSession]] = {}
        self._ledger = Ledger(self.main, self._subagents)
        self._model: str | None = None

    def sessions(self) -> list[ParsedSession]:
        self._ledger.book_unfinished_run()
        for session in self._all():
            session.project, session.branch = self.main.project, self.main.branch
            session.version, session.records_usage = self.main.version, bool(session.requests)
        return self._all()

    def _all(self) -> list[ParsedSession]:
        return [self.main, *{each.id: each for each in self._subagents.values()}.values()]

    def take(self, event: Json) -> None:
        type, data = as_text(event.get("type")), as_object(event.get("data"))
        time, id = as_time(event.get("timestamp")), as_text(event.get("id"))
        agent = as_text(data.get("parentToolCallId")) or as_text(event.get("agentId"))
        if type == "subagent.started":
            self._start_subagent(agent, data, time)
            return
        session = self._subagents.get(agent, self.main)
        messages = self._messages(type, data, session)
        if messages is None and not self._take_facts(type, data, time) and not _BOOKKEEPING.fullmatch(type):
            self._log.unknown(type, self.main.version)
        stamp(messages or [], id, time)
        session.messages += messages or []
        self._ledger.take(type, data, id or f"{self.main.id}:{self._log.line}", time, session, self._model)

    def _take_facts(self, type: str, data: Json, time: float | None) -> bool:
        main, said = self.main, as_text(data.get("message"))
        if type == "session.start":
            context = as_object(data.get("context"))
            main.id = as_text(data.get("sessionId")) or main.id
            main.version = as_text(data.get("copilotVersion"))
            main.project, main.branch = as_text(context.get("cwd")), as_text(context.get("branch"))
            self._model = as_text(data.get("selectedModel")) or None
        elif type == "session.model_change":
            self._model = as_text(data.get("newModel")) or None
        elif type == "session.title_changed":
            main.title = as_text(data.get("title"))
        elif type == "session.import_legacy":
            self.take_old_session(data.get("legacySession"))
        elif type == "session.info":
            if forked := _FORKED.match(said):
                main.parent_id, main.relation, main.created = forked[1], "fork", time
                self._disown_what_was_copied()
            elif not main.project and (trusted := _TRUSTED.match(said)):  # All that early releases tell.
                main.project = trusted[1]
        else:
            return type in ("session.shutdown", "session.usage_record")
        return True

    def _disown_what_was_copied(self) -> None:
        """A fork starts with its parent's events, so the copies of subagents need ids of their own."""
        self._ledger.book_unfinished_run()
        renamed = {each.id: f"{self.main.id[:8]}-{each.id}" for each in self._subagents.values()}
        for session in self._all():
            session.id = renamed.get(session.id, session.id)
            session.parent_id = renamed.get(session.parent_id or "", session.parent_id)
            session.requests = {key: each._replace(inherited=True) for key, each in session.requests.items()}
        for call, _ in self._calls.values():
            call.child_id = renamed.get(call.child_id or "")

    def _messages(self, type: str, data: Json, session: ParsedSession) -> list[Message] | None:
        """None for an event that is no part of the conversation."""
        text = as_text(data.get("content"))
        match type:
            case "user.message":
                return self._asked(data, session)
            case "assistant.message":
                return self._answered(data, session)
            case "assistant.reasoning":
                return [Message(Kind.THINKING, text)] if text.strip() else []
            case "tool.execution_start":
                return self._call(data, session)
            case "tool.user_requested":
                shell = ToolCall(as_text(data.get("toolCallId")), "shell", data.get("arguments"))
                self._calls[shell.id] = shell, session
                return [Message(Kind.SHELL, tool=shell)]
            case "tool.execution_complete":
                return [_result(data, self._calls.get(as_text(data.get("toolCallId")), (None,))[0])]
            case "session.compaction_complete":
                summary = as_text(data.get("summaryContent"))
                return [] if data.get("success") is False else [Message(Kind.COMPACTION, summary)]
            case "session.error":
                return [Message(Kind.ERROR, as_text(data.get("message")))]
            case "system.notification":
                return [Message(Kind.NOTICE, text)]
            case "abort":
                return [Message(Kind.NOTICE, "Interrupted.")]
        return None

    def _asked(self, data: Json, session: ParsedSession) -> list[Message]:
        text = _REMINDER.sub("", as_text(data.get("content")))
        if session is not self.main:
            is_repeat = [message.text for message in session.messages] == [text]
            return [] if is_repeat else [Message(Kind.TASK, text)]
        source = as_text(data.get("source"))
        if data.get("isAutopilotContinuation") or source not in ("", "user"):
            return [Message(Kind.NOTICE, text or as_text(data.get("transformedContent")))]
        names = [as_text(each.get("displayName")) for each in as_objects(data.get("attachments"))]
        text = text if text.strip() else " ".join(f"[{name or 'attachment'}]" for name in names)
        return [Message(Kind.PROMPT, text)] if text else []

    def _answered(self, data: Json, session: ParsedSession) -> list[Message]:
        model = as_text(data.get("model")) or self._model
        said = (Kind.THINKING, as_text(data.get("reasoningText"))), (Kind.REPLY, as_text(data.get("content")))
        shown = [(message.kind, message.text) for message in session.messages[-1:]]
        messages = [Message(*each, model=model) for each in said if each[1].strip() and each not in shown]
        for request in as_objects(data.get("toolRequests")):
            messages += self._call(request, session)
        return messages

    def _call(self, asked: Json, session: ParsedSession) -> list[Message]:
        """A call is announced with its reply, and again when it starts."""
        if (id := as_text(asked.get("toolCallId"))) and id in self._calls:
            return []
        name = as_text(asked.get("name") or asked.get("toolName")) or "tool"
        tool = ToolCall(id, name, parse_field(asked.get("arguments")))
        tool.edits = _edits(tool)
        if tool.name == "update_todo":
            tool.todos = todo_list(as_object(tool.input).get("todos"))
        self._calls[id] = tool, session
        return [Message(Kind.TOOL, tool=tool)]

    def _start_subagent(self, id: str, data: Json, time: float | None) -> None:
        call_id = as_text(data.get("toolCallId"))
        call, parent = self._calls.get(call_id, (ToolCall(call_id), self.main))
        if not (id := id or call_id) or id in self._subagents:
            return
        asked, call.child_id = as_object(call.input), id
        child = ParsedSession(id, parent_id=parent.id, relation="subagent")
        child.title, child.agent = as_text(asked.get("description")), as_text(data.get("agentName"))
        if task := as_text(asked.get("prompt")):
            child.messages.append(Message(Kind.TASK, task, time=time))
        self._subagents[id] = self._subagents[call_id or id] = child

    def take_old_session(self, document: Any) -> None:
        """The first releases saved one document, with the messages as the model was sent them."""
        old, main = as_object(document), self.main
        main.id, started = as_text(old.get("sessionId")) or main.id, as_time(old.get("startTime"))
        self._model = as_text(old.get("selectedModel")) or self._model
        timeline = as_objects(old.get("timeline"))
        asked_at = iter([as_time(each.get("timestamp")) for each in timeline if each.get("type") == "user"])
        for message in as_objects(old.get("chatMessages")):
            role, text, messages = message.get("role"), output_text(message.get("content")), []
            if role == "user":
                messages, started = self._asked({"content": text}, main), next(asked_at, started)
            elif role == "assistant":
                messages = self._answered({"content": text}, main)
                for call in as_objects(message.get("tool_calls")):
                    messages += self._call(
                        as_object(call.get("function")) | {"toolCallId": call.get("id")}, main
                    )
            elif role == "tool":
                messages = [_result({"toolCallId": message.get("tool_call_id"), "result": {"content": text}})]
            stamp(messages, "", started)
            main.messages += messages


def _result(data: Json, call: ToolCall | None = None) -> Message:
    result, error = as_object(data.get("result")), as_object(data.get("error"))
    output = as_text(result.get("content")) or as_text(error.get("message"))
    # A command that ran is a success to the client, whatever its exit code.
    failed = data.get("success") is False or bool(_FAILED_EXIT.search(output[-100:]))
    ran = error.get("code") not in ("denied", "rejected")
    id = as_text(data.get("toolCallId"))
    answer = ToolCall(id, output=output, failed=failed, ran=ran)
    if call and call.name == "edit" and call.edits and not failed:
        answer.edits = _numbered(call.edits[0], as_text(result.get("detailedContent")))
    return Message(Kind.RESULT, tool=answer)


def _numbered(edit: FileEdit, diff: str) -> tuple[FileEdit, ...]:
    """The diff that was shown adds line numbers. It takes a file's last line break for an empty line."""
    if len(hunks := _HUNK.findall(diff)) != 1:
        return ()
    old_start, old_count, new_start, new_count, lines = hunks[0]
    extra = lines.endswith("\n \n")
    head = f"@@ -{old_start},{int(old_count) - extra} +{new_start},{int(new_count) - extra} @@\n"
    return (replace(edit, patch=head + (lines[:-2] if extra else lines)),)


def _edits(call: ToolCall) -> tuple[FileEdit, ...]:
    if call.name == "apply_patch":
        return parse_apply_patch(call.input_text())
    fields = as_object(call.input)
    action = fields.get("command") if call.name == "str_replace_editor" else call.name
    path, old, new = (as_text(fields.get(name)) for name in ("path", "old_str", "new_str"))
    if path and action == "create":
        return (FileEdit(path, "create", after=as_text(fields.get("file_text"))),)
    if path and action in ("edit", "str_replace", "insert"):
        return (FileEdit(path, "update", replacements=(Replacement(old, new),), exact=bool(old)),)
    return ()
