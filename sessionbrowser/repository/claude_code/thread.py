"""One conversation in a file: the session's own, or that of a subagent which version 1 wrote into it."""

from __future__ import annotations

from sys import intern

from sessionbrowser.model import Message, Request
from sessionbrowser.repository.claude_code.records import SYNTHETIC
from sessionbrowser.repository.claude_code.tasks import Tasks
from sessionbrowser.repository.claude_code.tree import Tree
from sessionbrowser.repository.entries import Locator
from sessionbrowser.repository.fields import Json, as_cost, as_count, as_object, as_text, as_time
from sessionbrowser.repository.outline import Outline


class Thread:
    def __init__(self, outline: Outline) -> None:
        self.outline = outline
        self.tree = Tree()
        self.tasks = Tasks()
        self._last_time = 0.0
        self._last_request: tuple[str, Json] | None = None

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
            self._last_time = message.time or self._last_time
            if message.tool:
                self.tasks.note(entry, message.kind, message.tool, record)

    def add_request(self, uuid: str, record: Json, inherited: bool) -> None:
        """Every line of a response repeats its usage, and early lines may hold only part of it."""
        body = as_object(record.get("message"))
        usage, key = body.get("usage"), as_text(body.get("id")) or uuid
        if type(usage) is not dict or self._last_request == (key, usage) or body.get("model") == SYNTHETIC:
            return
        self._last_request = key, usage
        output = as_count(usage.get("output_tokens"))
        reasoning = min(
            output, as_count(as_object(usage.get("output_tokens_details")).get("thinking_tokens"))
        )
        lifetimes = as_object(usage.get("cache_creation"))
        for_an_hour = as_count(lifetimes.get("ephemeral_1h_input_tokens"))
        written = for_an_hour + as_count(lifetimes.get("ephemeral_5m_input_tokens"))
        written = as_count(usage.get("cache_creation_input_tokens")) or written
        earlier = self.outline.requests.get(key)
        request = Request(
            earlier.time if earlier else as_time(record.get("timestamp")) or self._last_time,
            intern(as_text(body.get("model"))),
            as_count(usage.get("input_tokens")),
            output - reasoning,
            reasoning,
            as_count(usage.get("cache_read_input_tokens")),
            written,
            min(for_an_hour, written),
            as_cost(record.get("costUSD")),
            None,
            inherited,
        )
        if earlier is None or _total(request) >= _total(earlier):
            self.outline.requests[key] = request

    def finish(self) -> None:
        rewound = self.tree.rewound_entries(len(self.outline.entries.ids))
        self.outline.arrange(None, rewound)
        self.outline.todos = self.tasks.todos(rewound)


def _total(request: Request) -> int:
    return request.input + request.output + request.reasoning + request.cache_read + request.cache_write
