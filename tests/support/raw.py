"""What was typed and said in a client's file, worked out with none of the product's code."""

import json
import re
import sqlite3
from contextlib import closing

INJECTED = re.compile(
    r"\s*(<[a-z][\w-]*[ >]|Caveat: |\[Request interrupted|This session is being continued|# AGENTS\.md"
    r"|This is the Gemini CLI|System: |I ran the following shell command:)"
)


def spoken_in(path):
    """Each `(role, text)`, once for each time that it was said."""
    client = next(name for name in _READERS if name in path.parts)
    texts = ((role, _unwrapped(text)) for role, text in _READERS[client](path))
    return [(role, text) for role, text in texts if text and not (role == "user" and INJECTED.match(text))]


def _unwrapped(text):
    return text.strip().removeprefix("<proposed_plan>").removesuffix("</proposed_plan>").strip()


def _lines(path):
    return [json.loads(line) for line in path.read_bytes().split(b"\n") if line.strip()]


def _texts(role, content):
    blocks = [{"text": content}] if isinstance(content, str) else content or []
    if role in ("user", "assistant"):
        yield from ((role, block["text"]) for block in blocks if "text" in block and not block.get("thought"))


def _claude_code(path):
    for record in {record.get("uuid"): record for record in _lines(path)}.values():
        queued = record.get("attachment") or {}
        if queued.get("type") == "queued_command":
            yield from _texts("user", queued["prompt"])
        elif "message" in record and not record.get("isMeta") and not record.get("isApiErrorMessage"):
            yield from _texts(record["type"], record["message"]["content"])


def _codex(path):
    for record in _lines(path):
        if record["type"] == "response_item" and record["payload"]["type"] == "message":
            yield from _texts(record["payload"]["role"], record["payload"]["content"])


def _gemini(path):
    records = [json.loads(path.read_bytes())] if path.suffix == ".json" else _lines(path)
    logged = [message for record in records for message in record.get("messages", [record])]
    for message in {message["id"]: message for message in logged if "id" in message}.values():
        role = {"gemini": "assistant"}.get(message["type"], message["type"])
        yield from _texts(role, message.get("displayContent") or message["content"])


def _pi(path):
    for record in _lines(path):
        if record["type"] == "message":
            yield from _texts(record["message"]["role"], record["message"].get("content"))


def _opencode(path):
    with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as database:
        rows = database.execute("SELECT m.data, p.data FROM part p JOIN message m ON m.id = message_id")
        for message, part in ([json.loads(data) for data in row] for row in rows):
            if part["type"] == "text" and not part.get("synthetic"):
                yield message["role"], part["text"]


_READERS = {".claude": _claude_code, ".codex": _codex, ".gemini": _gemini, ".pi": _pi, "opencode": _opencode}
