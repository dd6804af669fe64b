"""A chat's requests, each of which is a prompt with all that answered it.

An answer is saved twice: as the parts that the editor showed and, once it has ended, as the rounds
that the model saw. Only rounds hold a call's arguments and result, so they are preferred. Only parts
hold exit codes, subagents' work and edits that no call asked for.
"""

from sessionbrowser.model import Kind, Message, Request
from sessionbrowser.model.usage import UNATTRIBUTED
from sessionbrowser.repository.clients.vscode.parts import Shown, calls_in
from sessionbrowser.repository.clients.vscode.rounds import complete, decode_rounds
from sessionbrowser.repository.fields import Json, as_cost, as_count, as_object, as_objects, as_text, as_time
from sessionbrowser.repository.formats.blocks import stamp
from sessionbrowser.repository.whole import ParsedSession, ReadLog

_USD_PER_CREDIT = 0.01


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
    model = as_text(metadata.get("resolvedModel")) or _model(request, result)
    elapsed = as_count(as_object(result.get("timings")).get("totalElapsed")) / 1000
    ended = as_time(as_object(request.get("modelState")).get("completedAt")) or (time and time + elapsed)

    shown = Shown(log)
    for part in request.get("response") or ():
        shown.take({"value": part} if type(part) is str else as_object(part))
    answer, rounds = shown.messages(""), list(decode_rounds(metadata))
    if calls := calls_in(rounds):
        answer = rounds + [Message(Kind.TOOL, tool=call) for call in complete(calls, calls_in(answer))]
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
    for call in calls_in(answer):
        if work := call.id and shown.messages(call.id):
            asked, call.child_id = as_object(call.input), call.id
            child = subagents[call.id] = ParsedSession(call.id, parent_id=session.id, relation="subagent")
            child.title, child.agent = as_text(asked.get("description")), as_text(asked.get("agentName"))
            child.messages = [Message(Kind.TASK, as_text(asked.get("prompt"))), *work]
            child.messages += [Message(Kind.REPLY, call.output)] if call.output else []
            stamp(child.messages, call.id, ended)
    for number, used in enumerate(_usage(request, result, time or 0.0, model or UNATTRIBUTED)):
        session.requests[f"vscode:{id or time}:{number}"] = used


def _model(request: Json, result: Json) -> str:
    """What `auto` chose is named only in the answer's footer, as in `Claude Haiku 4.5 • 1x`."""
    chosen = as_text(request.get("modelId")).removeprefix("copilot/")
    name, found, _ = as_text(result.get("details")).partition(" • ")
    return "-".join(name.partition("(")[0].lower().split()) if chosen == "auto" and found else chosen


def _asked(request: Json) -> Message:
    message = request.get("message")
    text = as_text(message) or as_text(as_object(message).get("text"))
    if request.get("isSystemInitiated") or request.get("confirmation"):  # The latter is a pressed button.
        return Message(Kind.NOTICE, text)
    first = next(iter(as_objects(as_object(message).get("parts"))), {})
    is_command = text.startswith("/") and first.get("kind") in ("slash", "subcommand", "prompt")
    return Message(Kind.COMMAND if is_command else Kind.PROMPT, text)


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
