"""The messages in one record.

Codex logs most things twice: as an item that the model saw, and as an event for the screen. Prompts
are taken from events, as only typed text has one, and what the model said from items.
"""

from collections.abc import Callable, Sequence

from sessionbrowser.model import Kind, Message, ToolCall
from sessionbrowser.repository.clients.codex.attachments import as_typed
from sessionbrowser.repository.clients.codex.records import TASK_ENDS
from sessionbrowser.repository.clients.codex.tools import (
    built_in_call,
    call_id,
    command_run,
    custom_call,
    file_change,
    function_call,
    mcp_run,
    results,
    text_of,
    user_shell,
)
from sessionbrowser.repository.fields import IMAGE, Json, as_object, as_objects, as_text

Decoder = Callable[[Json], Sequence[Message]]

_TOOL, _RESULT = Kind.TOOL, Kind.RESULT
_INJECTED = (
    "<environment_context>",
    "# AGENTS.md instructions",
    "<user_instructions>",
    "<turn_aborted>",
    "<recommended_plugins>",
    "<skill>",
    "<codex_internal_context",
    "<goal_context>",
    "<user_action>",
    "<subagent_notification>",
)
_TEXT_BLOCKS = frozenset(("input_text", "output_text", "text", "input_image"))


def unwrap(record: Json) -> tuple[str, Json]:
    """A record's type and body. An item's type is its own; an event's starts with `event:`."""
    kind, body = record.get("type"), record.get("payload")
    if type(body) is not dict:
        if kind in ("response_item", "event_msg", "session_meta"):
            raise TypeError("payload")
        return as_text(kind) or ("state" if "record_type" in record else "session_meta"), record
    if kind == "response_item":
        return as_text(body.get("type")), body
    if kind != "event_msg":
        return as_text(kind), body
    if (kind := body.get("type")) == "item_completed":
        body = body["item"]
        kind = body.get("type")
    return f"event:{kind}", body


def decode(kind: str, body: Json, root: str) -> Sequence[Message]:
    messages = DECODERS.get(kind, unknown_item)(body)
    for message in messages:
        if message.kind is Kind.PROMPT:
            message.text = as_typed(message.text, root)
    return messages


def _message(item: Json) -> list[Message]:
    """Text in the user's role is a PROMPT here if it may have been typed. The reader has the last word."""
    role, content, id = item.get("role"), item.get("content"), as_text(item.get("id"))
    text = text_of(content)
    if role == "assistant":
        if "<proposed_plan>" in text:  # Markdown would take the tags for HTML.
            text = text.replace("<proposed_plan>\n", "").replace("</proposed_plan>", "").strip()
        said = [Message(Kind.REPLY, text, id)] if text.strip() else []
        odd = (block for block in as_objects(content) if block.get("type") not in _TEXT_BLOCKS)
        return said + [unknown_item(block)[0] for block in odd if "text" not in block]
    if role != "user":
        return [Message(Kind.NOTICE, text, id)] if text else []
    opening = text.lstrip()
    if opening.startswith("<user_shell_command>"):
        return [Message(Kind.SHELL, id=id, tool=user_shell(text))]
    if opening.startswith(_INJECTED):
        return [Message(Kind.NOTICE, text, id)]
    return [Message(Kind.PROMPT, text, id)] if text else []


def _prompt(event: Json) -> list[Message]:
    if event.get("kind") in ("environment_context", "user_instructions"):
        return []
    parts = [text_of(event.get("message") or event.get("content"))]
    for images in (event.get("images"), event.get("local_images")):
        parts += [IMAGE] * len(images) if type(images) is list else []
    text = "\n".join(filter(None, parts))
    return [Message(Kind.PROMPT, text, as_text(event.get("id")))] if text else []


def _goal(event: Json) -> list[Message]:
    """The model sets a goal of its own from within a turn."""
    objective = as_text(as_object(event.get("goal")).get("objective"))
    by_model = event.get("turnId") or event.get("turn_id")
    return [Message(Kind.PROMPT, objective)] if objective.strip() and not by_model else []


def _reasoning_text(item: Json) -> str:
    texts = []
    for blocks in (item.get("summary"), item.get("content")):
        for block in blocks if type(blocks) is list else ():
            if type(block) is dict and (text := as_text(block.get("text"))):
                texts.append(text)
    return "\n\n".join(texts)


def _reasoning(item: Json) -> list[Message]:
    text = _reasoning_text(item)
    return [Message(Kind.THINKING, text, as_text(item.get("id")))] if text else []


def _between_agents(item: Json) -> list[Message]:
    text = text_of(item.get("content"))
    for block in as_objects(item.get("content")):
        sealed = as_text(block.get("encrypted_content"))
        text += sealed if " " in sealed else ""  # Some providers leave it readable.
    if not text.startswith("Message Type: NEW_TASK"):
        return [Message(Kind.NOTICE, text, as_text(item.get("id")))] if text else []
    name = as_text(item.get("recipient")).rpartition("/")[2]
    task = text.partition("Payload:")[2].strip() or f"{name} (Codex encrypted the task)".lstrip()
    return [Message(Kind.TASK, task, as_text(item.get("id")))]


def _compacted(body: Json) -> list[Message]:
    text = as_text(body.get("message"))
    if body.get("replacement_history") or text.startswith("Another language model"):
        text = text.partition("\n")[2] or text  # The first line is boilerplate.
    return [Message(Kind.COMPACTION, text)]


def _error(event: Json) -> list[Message]:
    text = as_text((as_object(event.get("error")) or event).get("message"))
    return [Message(Kind.ERROR, text)] if text else []


def _review(event: Json) -> list[Message]:
    return [Message(Kind.COMMAND, f"/review {as_text(event.get('user_facing_hint'))}".rstrip())]


def _subagent_started(event: Json) -> list[ToolCall]:
    receivers = event.get("receiver_thread_ids") if event.get("tool") == "spawn_agent" else None
    child = event.get("agent_thread_id") if event.get("kind") == "started" else event.get("new_thread_id")
    child = as_text(receivers[0] if receivers else child)
    return [ToolCall(as_text(event.get("event_id")) or call_id(event), child_id=child)] if child else []


def unknown_item(item: Json) -> list[Message]:
    shown = {name: value for name, value in item.items() if name not in ("type", "encrypted_content")}
    detail = ToolCall("", input=shown).input_text()[:2_000]
    return [Message(Kind.UNKNOWN, f"{as_text(item.get('type')) or 'unknown'}\n{detail}".rstrip())]


def _call(read: Callable[[Json], ToolCall]) -> Decoder:
    def decoder(item: Json) -> list[Message]:
        call = read(item)
        return [Message(_TOOL, "", call.id, None, call)]

    return decoder


def _results(read: Callable[[Json], list[ToolCall]]) -> Decoder:
    return lambda body: [Message(_RESULT, "", "", None, result) for result in read(body)]


GOAL = "event:thread_goal_updated"
PROMPT_EVENTS = ("event:user_message", "event:UserMessage")
CALLS = {
    "function_call": _call(function_call),
    "custom_tool_call": _call(custom_call),
    **dict.fromkeys(
        ("local_shell_call", "web_search_call", "tool_search_call", "image_generation_call"),
        _call(built_in_call),
    ),
}
OUTPUTS = ("function_call_output", "custom_tool_call_output", "tool_search_output")
COMMAND_RUNS = ("event:CommandExecution", "event:exec_command_end")
MCP_RUNS = ("event:McpToolCall", "event:mcp_tool_call_end")
FILE_CHANGES = ("event:FileChange", "event:patch_apply_end")
SUBAGENT_EVENTS = (
    "event:SubAgentActivity",
    "event:CollabAgentToolCall",
    "event:sub_agent_activity",
    "event:collab_agent_spawn_end",
)

DECODERS: dict[str, Decoder] = {
    "message": _message,
    "reasoning": _reasoning,
    "agent_message": _between_agents,
    "compacted": _compacted,
    GOAL: _goal,
    **CALLS,
    **dict.fromkeys(PROMPT_EVENTS, _prompt),
    **dict.fromkeys(("event:error", *TASK_ENDS), _error),
    **dict.fromkeys(("event:entered_review_mode", "event:EnteredReviewMode"), _review),
    **dict.fromkeys(OUTPUTS, _results(results)),
    **dict.fromkeys(COMMAND_RUNS, _results(command_run)),
    **dict.fromkeys(MCP_RUNS, _results(mcp_run)),
    **dict.fromkeys(FILE_CHANGES, _results(file_change)),
    **dict.fromkeys(SUBAGENT_EVENTS, _results(_subagent_started)),
}

_REPEATING_EVENTS = """
    AgentMessage Reasoning Plan ContextCompaction WebSearch ImageView ImageGeneration HookPrompt
    DynamicToolCall ExitedReviewMode agent_message agent_reasoning agent_reasoning_raw_content
    context_compacted exited_review_mode web_search_end image_generation_end view_image_tool_call
    undo_completed item_started collab_waiting_end
    collab_close_end collab_agent_interaction_end collab_resume_end guardian_assessment
    dynamic_tool_call_request dynamic_tool_call_response
"""
# Bookkeeping, and events that only repeat an item.
IGNORED = frozenset(
    (
        *("state", "world_state", "inter_agent_communication_metadata", "additional_tools"),
        *("ghost_snapshot", "compaction", "compaction_summary", "context_compaction"),
        *(f"event:{name}" for name in _REPEATING_EVENTS.split()),
    )
)
