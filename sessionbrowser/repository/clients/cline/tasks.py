"""A task, as Cline's extension wrote it before version 4, its CLI before 3, and Kilo Code before 7.

One file holds what the person saw, with prompts as typed and each request's usage. Another holds what
the model was sent, which alone has the tools' arguments and results. They are merged by time.
"""

import re
from collections.abc import Iterator
from pathlib import Path

from sessionbrowser.errors import StoreError, cause
from sessionbrowser.model import Kind, Message, Request
from sessionbrowser.model.usage import UNATTRIBUTED
from sessionbrowser.repository.clients.cline.layout import task_side_files
from sessionbrowser.repository.clients.cline.task_tools import answer_calls, decode_answer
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
from sessionbrowser.repository.formats.blocks import decode_blocks
from sessionbrowser.repository.formats.documents import optional_bytes
from sessionbrowser.repository.formats.lenient_json import parse_field, parse_object
from sessionbrowser.repository.formats.tool_input import todo_list
from sessionbrowser.repository.whole import ParsedSession, ReadLog

_KINDS = {
    **dict.fromkeys(("task", "user_feedback"), Kind.PROMPT),
    **dict.fromkeys(
        ("text", "completion_result", "followup", "plan_mode_respond", "act_mode_respond"), Kind.REPLY
    ),
    **dict.fromkeys(("condense", "condense_context"), Kind.COMPACTION),
    "reasoning": Kind.THINKING,
    "api_req_failed": Kind.ERROR,
    "subtask_result": Kind.NOTICE,
}
_USAGE = ("api_req_started", "api_req_finished", "deleted_api_reqs", "subagent_usage")
_CACHE_IN_INPUT = ("openai", "litellm", "requesty", "xai")  # Cline's providers whose `tokensIn` includes it.
_TAGGED = re.compile(r"^<(task|feedback|user_message|answer)>\s*(.*?)\s*</\1>", re.DOTALL | re.MULTILINE)
_FOLDER = re.compile(r"^# Current Work(?:ing|space) Directory \((.+)\) Files", re.MULTILINE)
_MODEL = re.compile(r"^<model>(.+)</model>", re.MULTILINE)


def typed_in(text: str) -> str:
    """What a person typed, in text that went to the model."""
    found = _TAGGED.search(text)
    return found[2] if found else ""


def read_task(path: str, client: str, item: Json, log: ReadLog) -> ParsedSession:
    """`item` is the task's entry in the client's history, if that is at hand."""
    shown_path, metadata_path = task_side_files(path)
    sent, shown = _records(path, log), _records(shown_path, log)
    metadata = log.side_document(metadata_path)
    session = ParsedSession(Path(path).parent.name, agent=as_text(item.get("mode")))
    session.parent_id, session.relation = as_text(item.get("parentTaskId")), "subagent"
    session.version = next(
        (as_text(e.get("cline_version")) for e in as_objects(metadata.get("environment_history"))), None
    )
    if not shown or not as_time(shown[0].get("ts")):
        session.created = as_time(int(session.id)) if re.fullmatch(r"[0-9]{13}", session.id) else None

    models = as_objects(metadata.get("model_usage"))
    exchanged: list[Message] = []
    moments, time = _moments(shown), session.created
    for number, record in enumerate(sent):
        with log.record():
            time = as_time(record.get("ts")) or moments.get(number) or time
            if record.get("role") == "assistant":
                messages = decode_answer(record, f"{session.id}:{number}")
            else:
                messages = _asked(record, exchanged)
                details = "".join(m.text for m in messages if m.text.startswith("<environment_details>"))
                session.project = session.project or next(iter(_FOLDER.findall(details)), None)
                models += [{"ts": record.get("ts"), "model_id": name} for name in _MODEL.findall(details)]
            for message in messages:
                message.time = time
            exchanged += messages
    session.project = session.project or as_text(item.get("workspace")) or _listed_folder(path, session.id)

    said: list[Message] = []
    for number, record in enumerate(shown):
        with log.record():
            model = _model_at(record, models)
            said += _said(record, number == 0, model[0])
            if request := _request(record, model, client):
                session.requests[f"{client}:{session.id}:{number}"] = request
            if record.get("say") == "task_progress":
                session.todos = list(todo_list(record.get("text")) or ())
    wanted = [m for m in exchanged if m.tool or (not said and m.kind is not Kind.NOTICE)]
    session.messages = sorted([*said, *wanted], key=lambda message: message.time or 0)
    if session.parent_id and session.messages and session.messages[0].kind is Kind.PROMPT:
        session.messages[0].kind = Kind.TASK
    _mark_new_files(exchanged, shown)
    session.records_usage = bool(session.requests)
    return session


def _mark_new_files(messages: list[Message], shown: list[Json]) -> None:
    """Only what was shown tells a new file from one that was written over."""
    tools = (record.get("text") for record in shown if (record.get("say") or record.get("ask")) == "tool")
    steps = (parse_object(text) for text in tools)
    new = {as_text(step.get("path")) for step in steps if step.get("tool") == "newFileCreated"}
    for edit in (edit for m in messages if m.tool and not m.tool.failed for edit in m.tool.edits):
        if edit.action == "write" and edit.path in new:
            edit.action = "create"
        new.discard(edit.path)


def _records(path: str, log: ReadLog) -> list[Json]:
    """Either file is worth showing without the other."""
    try:
        if type(document := log.document(path)) is list:
            return as_objects(document)
        log.problem("is not a list of messages", path=path)
    except FileNotFoundError:
        pass
    except (OSError, StoreError) as error:
        log.problem(f"cannot be read: {cause(error)}", path=path)
    return []


def _listed_folder(path: str, id: str) -> str | None:
    """From the list of all tasks. It changes with each of them, so it is only a last resort."""
    items = as_objects(parse_field(optional_bytes(Path(path).parents[2] / "state" / "taskHistory.json")))
    return next(
        (as_text(item.get("cwdOnTaskInitialization")) for item in items if item.get("id") == id), None
    )


def _moments(shown: list[Json]) -> dict[int, float | None]:
    """For each answer's place in the model's history, when its last words were shown."""
    moments, place = {}, -1
    for record in shown:
        if record.get("say") == "api_req_started":
            before = record.get("conversationHistoryIndex")  # It is noted before the question is added.
            place = (before if type(before) is int else place) + 2
        if record.get("say") in ("api_req_started", "text", "reasoning"):
            moments[place] = as_time(record.get("ts"))
    return moments


def _asked(record: Json, earlier: list[Message]) -> list[Message]:
    """Results go to their calls. What else was sent is a notice, around what the person typed."""
    messages = decode_blocks(record.get("content"), Kind.NOTICE)
    typed = [typed_in(message.text) for message in messages if "<final_file_content" not in message.text]
    answer_calls(messages, earlier)
    notices = [message for message in messages if message.kind is Kind.NOTICE]
    return [*(Message(Kind.PROMPT, text) for text in typed if text), *notices]


def _said(record: Json, is_first: bool, model: str) -> Iterator[Message]:
    name, time = as_text(record.get("say") or record.get("ask")), as_time(record.get("ts"))
    text = as_text(record.get("text") or record.get("reasoning"))
    kind = Kind.PROMPT if is_first and name == "text" else _KINDS.get(name)
    fields = parse_object(text) if kind is not Kind.PROMPT and text.startswith("{") else {}
    if kind is Kind.PROMPT:
        text = "\n\n".join(filter(None, [text, *[IMAGE for _ in record.get("images") or ()]]))
    elif name == "condense_context":
        text = as_text(as_object(record.get("contextCondense")).get("summary"))
    elif name == "tool" and fields.get("tool") == "summarizeTask":
        kind, text = Kind.COMPACTION, as_text(fields.get("content"))
    elif record.get("type") == "ask":
        text = as_text(fields.get("question", fields.get("response", text)))
    if kind is not None and (text := text.removesuffix("HAS_CHANGES")).strip():
        is_answer = kind in (Kind.REPLY, Kind.THINKING)
        yield Message(
            kind, text, str(record.get("ts") or ""), time, model=(model or None) if is_answer else None
        )


def _model_at(record: Json, changes: list[Json]) -> tuple[str, str]:
    """The model in use, and its provider. A change is noted a moment after its first request begins."""
    if info := as_object(record.get("modelInfo")):
        return as_text(info.get("modelId")), as_text(info.get("providerId"))
    time = (as_time(record.get("ts")) or 0) + 1
    earlier = (change for change in reversed(changes) if (as_time(change.get("ts")) or 0) <= time)
    change = next(earlier, changes[0] if changes else {})
    return as_text(change.get("model_id")), as_text(change.get("model_provider_id"))


def _request(record: Json, model: tuple[str, str], client: str) -> Request | None:
    used = as_object(
        parse_field(record.get("text")) if record.get("say") in _USAGE else record.get("contextCondense")
    )
    sent, output, read, written = (
        as_count(used.get(n)) for n in ("tokensIn", "tokensOut", "cacheReads", "cacheWrites")
    )
    cost = as_cost(used.get("cost")) or None  # It is 0 where the price is not known.
    if not (sent or output or read or written or cost):
        return None
    if (client != "cline" or model[1] in _CACHE_IN_INPUT) and sent >= read + written:
        sent -= read + written
    return Request(
        as_time(record.get("ts")) or 0.0, model[0] or UNATTRIBUTED, sent, output, 0, read, written, cost=cost
    )
