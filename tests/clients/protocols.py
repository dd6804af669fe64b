"""The four APIs that the clients speak: how to read a request, and how to stream an answer."""

import json
import re
import uuid
from typing import NamedTuple


class Part(NamedTuple):
    """A piece of a request. A call reads `[call NAME] ARGUMENTS`, and thinking `[thinking] TEXT`."""

    role: str  # system, user, assistant or tool
    text: str
    call_id: str | None = None  # Of a call, or of the call that a result answers.


class Call(NamedTuple):
    """An answer that calls the offered tool whose name ends in `name`, as clients prefix MCP tools."""

    name: str
    arguments: dict
    until: str = ""  # The call is made again until its result holds this text.


def protocol_for(path):
    routes = (("/messages", Anthropic), ("/responses", Responses), ("/chat/completions", Chat))
    return next((protocol for route, protocol in routes if route in path), Gemini)()


def _call(name, arguments, id):
    text = arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)
    return Part("assistant", f"[call {name}] {text}", id)


def _blocks(content):
    if isinstance(content, str):
        return [{"type": "text", "text": content}] if content else []
    return content or []


def _text(content):
    return "\n".join(block.get("text", f"[{block.get('type')}]") for block in _blocks(content))


def _role(name):
    return {"developer": "system", "model": "assistant"}.get(name, name)


def _named_events(*events):
    return "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)


def _new_id(prefix):
    return f"{prefix}_{uuid.uuid4().hex[:24]}"


class Protocol:
    def fault(self, body):
        """Why the real API would refuse this request, or None."""
        parts = list(self.parts(body))
        calls = sorted(part.call_id for part in parts if part.call_id and part.role == "assistant")
        results = sorted(part.call_id for part in parts if part.call_id and part.role == "tool")
        return None if calls == results else f"the calls {calls} have the results {results}"

    def plain_answer(self, path, body, text):
        """The JSON for a request that wants no stream, or None."""
        return


class Anthropic(Protocol):
    ALLOWED = {
        "user": {"text", "image", "document", "tool_result", "search_result"},
        "assistant": {"text", "thinking", "redacted_thinking", "tool_use", "server_tool_use"},
    }

    def tools(self, body):
        return [tool["name"] for tool in body.get("tools", ())]

    def parts(self, body):
        yield Part("system", _text(body.get("system")))
        for message in body.get("messages", ()):
            for block in _blocks(message["content"]):
                if block["type"] == "tool_use":
                    yield _call(block.get("name"), block.get("input"), block.get("id"))
                elif block["type"] == "tool_result":
                    yield Part("tool", _text(block.get("content")), block.get("tool_use_id"))
                elif block["type"] == "thinking":
                    yield Part("assistant", f"[thinking] {block.get('thinking')}")
                else:
                    yield Part(message["role"], _text([block]))

    def fault(self, body):
        turns = []  # The API joins neighbouring messages of one role.
        for message in body.get("messages", ()):
            role, blocks = message["role"], _blocks(message["content"])
            if role == "system":
                continue
            if not blocks:
                return "a message is empty"
            if why := next(filter(None, (self._block_fault(role, block) for block in blocks)), None):
                return why
            if not turns or turns[-1][0] != role:
                turns.append((role, []))
            turns[-1][1].extend(blocks)
        seen, waiting = set(), []
        for role, blocks in turns:
            if role == "assistant":
                waiting = [block["id"] for block in blocks if block["type"] == "tool_use"]
                if len(set(waiting) - seen) != len(waiting):
                    return "tool_use ids are not unique"
                seen.update(waiting)
            elif {block.get("tool_use_id") for block in blocks[: len(waiting)]} != set(waiting):
                return f"the message after the calls {waiting} does not begin with their results"
        return super().fault(body)

    def _block_fault(self, role, block):
        kind = block["type"]
        if kind not in self.ALLOWED[role] and not (role == "assistant" and kind.endswith("_tool_result")):
            return f"a {role} message cannot hold a {kind} block"
        if kind == "text" and not block.get("text", "").strip():
            return "a text block is empty"
        if kind == "thinking" and not block.get("signature"):
            return "a thinking block has no signature"
        if kind == "tool_use" and not (
            re.fullmatch(r"[A-Za-z0-9_-]+", block.get("id", "")) and isinstance(block.get("input"), dict)
        ):
            return "a tool_use has a bad id or input"
        if kind == "tool_result" and block.get("is_error") and not block.get("content"):
            return "an error result is empty"
        return None

    def _message(self, body, **fields):
        usage = {"input_tokens": 100, "output_tokens": 5}
        message = {"id": _new_id("msg"), "type": "message", "role": "assistant", "model": body.get("model")}
        return message | {"content": [], "stop_reason": None, "stop_sequence": None, "usage": usage} | fields

    def plain_answer(self, path, body, text):
        if "count_tokens" in path:
            return {"input_tokens": 100}
        content = [{"type": "text", "text": text}]
        return None if body.get("stream") else self._message(body, content=content, stop_reason="end_turn")

    def stream(self, body, answer):
        if isinstance(answer, Call):
            block = {"type": "tool_use", "id": _new_id("toolu"), "name": answer.name, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(answer.arguments)}
        else:
            block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": answer}
        stop = {"stop_reason": "tool_use" if isinstance(answer, Call) else "end_turn"}
        return _named_events(
            {"type": "message_start", "message": self._message(body)},
            {"type": "content_block_start", "index": 0, "content_block": block},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": stop, "usage": {"output_tokens": 5}},
            {"type": "message_stop"},
        )


class Responses(Protocol):
    """OpenAI's Responses API. A tool inside a namespace is written `NAMESPACE/NAME`."""

    def tools(self, body):
        offered = [*body.get("tools", ()), *(t for item in body["input"] for t in item.get("tools", ()))]
        names = [tool.get("name", tool["type"]) for tool in offered if "tools" not in tool]
        return names + [f"{tool['name']}/{own['name']}" for tool in offered for own in tool.get("tools", ())]

    def parts(self, body):
        yield Part("system", body.get("instructions") or "")
        for item in body["input"]:
            kind = item.get("type", "message")
            if kind in ("message", "agent_message"):
                yield Part(_role(item.get("role", "user")), _text(item["content"]))
            elif kind == "reasoning":
                yield Part("assistant", f"[thinking] {_text(item.get('summary'))}")
            elif kind.endswith("_call"):
                arguments = item.get("arguments") or item.get("input") or ""
                yield _call(item.get("name", kind), arguments, item.get("call_id"))
            elif kind.endswith("_output"):
                yield Part("tool", _text(item.get("output")), item.get("call_id"))

    def stream(self, body, answer):
        if isinstance(answer, Call):
            namespace, _, name = answer.name.rpartition("/")
            item = {"type": "function_call", "call_id": _new_id("call"), "name": name}
            item |= {"arguments": json.dumps(answer.arguments), "namespace": namespace or None}
        else:
            content = [{"type": "output_text", "text": answer}]
            item = {"type": "message", "id": _new_id("msg"), "role": "assistant", "content": content}
        id, usage = _new_id("resp"), {"input_tokens": 100, "output_tokens": 5, "total_tokens": 105}
        return _named_events(
            {"type": "response.created", "response": {"id": id}},
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": {"id": id, "usage": usage}},
        )


class Chat(Protocol):
    """OpenAI's Chat Completions API."""

    def tools(self, body):
        return [tool["function"]["name"] for tool in body.get("tools", ())]

    def parts(self, body):
        for message in body["messages"]:
            if thinking := message.get("reasoning_content"):
                yield Part("assistant", f"[thinking] {thinking}")
            yield Part(_role(message["role"]), _text(message.get("content")), message.get("tool_call_id"))
            for call in message.get("tool_calls") or ():
                yield _call(call["function"]["name"], call["function"]["arguments"], call["id"])

    def stream(self, body, answer):
        if isinstance(answer, Call):
            function = {"name": answer.name, "arguments": json.dumps(answer.arguments)}
            call = {"index": 0, "id": _new_id("call"), "type": "function", "function": function}
            delta, finish = {"tool_calls": [call]}, "tool_calls"
        else:
            delta, finish = {"content": answer}, "stop"
        head = {
            "id": _new_id("chat"),
            "object": "chat.completion.chunk",
            "created": 0,
            "model": body["model"],
        }
        usage = {"prompt_tokens": 100, "completion_tokens": 5, "total_tokens": 105}
        chunks = (
            {"choices": [{"index": 0, "delta": {"role": "assistant", **delta}}]},
            {"choices": [{"index": 0, "delta": {}, "finish_reason": finish}], "usage": usage},
        )
        return "".join(f"data: {json.dumps(head | chunk)}\n\n" for chunk in chunks) + "data: [DONE]\n\n"


class Gemini(Protocol):
    def tools(self, body):
        return [own["name"] for tool in body.get("tools", ()) for own in tool.get("functionDeclarations", ())]

    def parts(self, body):
        yield Part("system", _text(body.get("systemInstruction", {}).get("parts")))
        for content in body.get("contents", ()):
            for part in content["parts"]:
                if call := part.get("functionCall"):
                    yield _call(call["name"], call.get("args"), call["name"])
                elif result := part.get("functionResponse"):
                    yield Part("tool", json.dumps(result["response"], ensure_ascii=False), result["name"])
                else:
                    mark = "[thinking] " if part.get("thought") else ""
                    yield Part(_role(content["role"]), mark + part.get("text", ""))

    def _reply(self, part):
        usage = {"promptTokenCount": 100, "candidatesTokenCount": 5, "totalTokenCount": 105}
        candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
        return {"candidates": [candidate], "usageMetadata": usage}

    def plain_answer(self, path, body, text):
        return None if "streamGenerateContent" in path else self._reply({"text": text}) | {"totalTokens": 100}

    def stream(self, body, answer):
        is_call = isinstance(answer, Call)
        part = (
            {"functionCall": {"name": answer.name, "args": answer.arguments}} if is_call else {"text": answer}
        )
        return f"data: {json.dumps(self._reply(part))}\n\n"
