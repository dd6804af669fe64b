"""One conversation in a file: the session's own, or that of a subagent which version 1 wrote into it."""

from __future__ import annotations

from sys import intern

from sessionbrowser.model import Message
from sessionbrowser.repository.clients.claude_code.records import SYNTHETIC
from sessionbrowser.repository.clients.claude_code.tasks import Tasks
from sessionbrowser.repository.clients.claude_code.tree import Tree
from sessionbrowser.repository.entries import Locator
from sessionbrowser.repository.fields import Json, as_cost, as_count, as_object, as_text, as_time
from sessionbrowser.repository.outline import Outline, as_request


class Thread:
    def __init__(self, outline: Outline) -> None:
        self.outline = outline
        self.tree = Tree()
        self.tasks = Tasks()
        self.last_time = 0.0

    def add(self, uuid: str, record: Json, messages: list[Message], locator: Locator) -> None:
        outline = self.outline
        self.tree.add(uuid, record, messages[0].kind if messages else None, len(outline.entries.ids))
        if not outline.project:
            outline.project = as_text(record.get("cwd"))
        outline.version = as_text(record.get("version")) or outline.version
        if branch := as_text(record.get("gitBranch")):
            outline.branch = None if branch == "HEAD" else branch
        for part, message in enumerate(messages):
            entry = outline.add(message, locator, part)
            self.last_time = message.time or self.last_time
            if message.tool:
                self.tasks.note(entry, message.kind, message.tool, record)

    def add_request(self, uuid: str, record: Json, inherited: bool) -> None:
        body = as_object(record.get("message"))
        usage = body.get("usage")
        if type(usage) is not dict or body.get("model") == SYNTHETIC:
            return
        lifetimes = as_object(usage.get("cache_creation"))
        self.count(
            as_text(body.get("id")) or uuid,
            as_time(record.get("timestamp")),
            as_text(body.get("model")),
            as_count(usage.get("input_tokens")),
            as_count(usage.get("output_tokens")),
            as_count(as_object(usage.get("output_tokens_details")).get("thinking_tokens", 0)),
            as_count(usage.get("cache_read_input_tokens")),
            as_count(usage.get("cache_creation_input_tokens")),
            as_count(lifetimes.get("ephemeral_5m_input_tokens")),
            as_count(lifetimes.get("ephemeral_1h_input_tokens")),
            as_cost(record.get("costUSD")),
            inherited,
        )

    def count(
        self,
        key: str,
        time: float | None,
        model: str,
        given: int,
        output: int,
        thinking: int,
        read: int,
        written: int,
        for_minutes: int,
        for_an_hour: int,
        cost: float | None,
        inherited: bool,
    ) -> None:
        """Every line of a response repeats its usage, and early lines may hold only part of it."""
        written = written or for_an_hour + for_minutes
        reasoning = thinking if thinking < output else output
        for_an_hour = for_an_hour if for_an_hour < written else written
        counts = (given, output - reasoning, reasoning, read, written, for_an_hour)
        if earlier := self.outline.requests.get(key):
            if counts == earlier[2:8] or sum(counts[:5]) < sum(earlier[2:7]):
                return
            time = earlier.time
        elif not time:
            time = self.last_time
        self.outline.requests[key] = as_request((time, intern(model), *counts, cost, None, inherited))

    def finish(self) -> None:
        rewound = self.tree.rewound_entries(len(self.outline.entries.ids))
        self.outline.arrange(None, rewound)
        self.outline.todos = self.tasks.todos(rewound)
