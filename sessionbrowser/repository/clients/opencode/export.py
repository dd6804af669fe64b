"""New sessions in the form that `opencode import` takes."""

import time
from collections.abc import Sequence
from random import Random, SystemRandom
from string import ascii_letters, digits
from typing import Any

from sessionbrowser.repository.clients.opencode.generation import V2
from sessionbrowser.repository.clients.opencode.messages import OUR_PROVIDER
from sessionbrowser.repository.clients.opencode.reader import FORKED_FROM
from sessionbrowser.repository.clients.opencode.records import Record
from sessionbrowser.repository.fields import Json, as_object, as_text
from sessionbrowser.repository.writer import NewSession, Said

_MASK = (1 << 48) - 1
_DEFAULT_AGENT = "build"
_CARRIED_OVER = (OUR_PROVIDER, "imported")
_NO_USAGE = {"cost": 0, "tokens": {"input": 0, "output": 0, "reasoning": 0, "cache": {"read": 0, "write": 0}}}
_POINTERS = ("parentID", "tail_start_id", "keepID")  # Fields that name another message.


class Ids:
    """A prefix, 12 hex digits of time, and 14 random characters.

    Each id sorts after the one before, except a session's: the newest of those comes first.
    """

    def __init__(self, random: Random) -> None:
        self._random, self._last = random, 0

    def new(self, prefix: str, milliseconds: int) -> str:
        self._last = max(self._last, milliseconds << 12) + 1
        stamp = ~self._last if prefix == "ses" else self._last
        return f"{prefix}_{stamp & _MASK:012x}" + "".join(self._random.choices(digits + ascii_letters, k=14))


class Export:
    """Every id in it is new: given an id that it has already, the client drops the message."""

    def __init__(self, new: NewSession, generation: int, version: str, project_id: str) -> None:
        self._new, self._is_v2 = new, generation == V2
        self._now, self._ids = int(time.time() * 1000), Ids(SystemRandom())
        self.id = self._ids.new("ses", self._now)
        self.messages: list[Json] = []
        self.info: Json = {
            "id": self.id,
            "projectID": project_id,
            "title": new.title,
            "time": {"created": self._now, "updated": self._now},
            **_NO_USAGE,
        }
        if self._is_v2:
            self.info["location"] = {"directory": new.folder}
        else:
            self.info |= {"slug": "imported", "directory": new.folder, "version": version}
        if new.agent:
            self.info["agent"] = new.agent

    def to_json(self) -> Json:
        return {"info": self.info, "messages": self.messages}

    def copy(self, source_id: str, source: Json, records: Sequence[Record]) -> None:
        """Add messages of the same generation. They keep their times, and lose their usage."""
        self.info["metadata"] = {FORKED_FROM: source_id}
        requests = [
            record for record in records if record.type == "assistant" and not record.info.get("summary")
        ]
        agents = [as_text(record.info.get("agent")) for record in requests]
        # A subagent's own agent cannot be talked to.
        agent = _DEFAULT_AGENT if source.get("parentID") else next(filter(None, reversed(agents)), None)
        if agent:
            self.info.setdefault("agent", agent)
        if requests and all(requests[-1].model) and requests[-1].model[0] != OUR_PROVIDER:
            provider, model = requests[-1].model
            self.info["model"] = as_object(requests[-1].info.get("model")) or {
                "providerID": provider,
                "id": model,
            }
        renamed = {record.id: self._new_id("msg") for record in records}
        for record in records:
            info = _copied(record.info, renamed)
            parts = record.parts if self._is_v2 else [_copied(part, renamed) for part in record.parts]
            self._add(renamed[record.id], record.type, info, parts)

    def say(self, conversation: Sequence[Said], model: tuple[str, str] | None) -> None:
        """Add plain text. Version 1 goes on with the last prompt's model, so `model` should be usable."""
        agent, prompt_id = self._new.agent or _DEFAULT_AGENT, ""
        start = self._now - len(conversation)  # So that the next prompt comes later, however soon.
        self.info["time"]["created"] = start
        for created, said in enumerate(conversation, start=start):
            id, parts = self._new_id("msg"), [{"type": "text", "text": said.text}]
            if said.role == "user":
                prompt_id, (provider, name) = id, model or _CARRIED_OVER
                choice = {"agent": agent, "model": {"providerID": provider, "modelID": name}}
                info = {"time": {"created": created}, **({"text": said.text} if self._is_v2 else choice)}
            else:
                info = {"time": {"created": created, "completed": created}, **self._answer(agent, prompt_id)}
            self._add(id, said.role, info, parts)

    def _answer(self, agent: str, prompt_id: str) -> Json:
        (provider, model), folder = _CARRIED_OVER, self._new.folder
        common = {"agent": agent, "finish": "stop", **_NO_USAGE}
        if self._is_v2:
            return common | {"model": {"providerID": provider, "id": model}}
        place = {"cwd": folder, "root": folder}
        return common | {
            "parentID": prompt_id,
            "mode": agent,
            "providerID": provider,
            "modelID": model,
            "path": place,
        }

    def _add(self, id: str, type: str, info: Json, parts: list[Json]) -> None:
        if self._is_v2:
            self.messages.append(
                info | {"id": id, "type": type} | ({"content": parts} if type == "assistant" else {})
            )
            return
        owner = {"sessionID": self.id, "messageID": id}
        self.messages.append(
            {
                "info": info | {"id": id, "sessionID": self.id, "role": type},
                "parts": [part | owner | {"id": self._new_id("prt")} for part in parts],
            }
        )

    def _new_id(self, prefix: str) -> str:
        return self._ids.new(prefix, self._now)


def _copied(fields: Json, renamed: dict[str, str]) -> Json:
    copy: dict[str, Any] = {key: _NO_USAGE.get(key, value) for key, value in fields.items()}
    for key in _POINTERS:
        if key in copy:
            copy[key] = renamed.get(as_text(copy[key]), copy[key])
    if "keepID" in as_object(copy.get("metadata")):
        copy["metadata"] = _copied(copy["metadata"], renamed)
    return copy
