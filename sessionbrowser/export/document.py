"""The part of a session that is exported. Every format reads it from here, already redacted."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from datetime import UTC, datetime

from sessionbrowser.base.redaction import MARK, Redactor
from sessionbrowser.base.text import short_count, short_duration
from sessionbrowser.model import Kind, Message, Transcript
from sessionbrowser.model.export import Export, ExportOptions
from sessionbrowser.model.redacted import redact_message, redact_session, redact_todos
from sessionbrowser.model.transcript import turn_range
from sessionbrowser.model.usage import cost_in_words

SPEAKERS = {Kind.PROMPT: "User", Kind.COMMAND: "Command", Kind.TASK: "Task"}
ASIDES = {
    Kind.THINKING: "Thinking",
    Kind.COMPACTION: "Summary of the conversation so far",
    Kind.NOTICE: "Injected by the client",
    Kind.ERROR: "Error",
    Kind.SKIPPED: "Skipped",
    Kind.UNKNOWN: "Unknown block",
}


class Document(Export):
    def __init__(
        self,
        transcript: Transcript,
        client_label: str,
        options: ExportOptions,
        write: Callable[[Document], Iterator[str]],
        homes: Iterable[str],
    ) -> None:
        self.options, self.client_label = options, client_label
        self.turns = turn_range(options.turns, len(transcript.turns))
        self._transcript, self._write, self._redactor = transcript, write, Redactor(homes)
        self.session, self.todos = transcript.session, transcript.todos if options.todos else ()
        if options.redact:
            self.session = redact_session(self.session, self._redactor)
            self.todos = redact_todos(self.todos, self._redactor)
        self._redacted_in_facts, self._marks = self._redactor.count, 0

    def __iter__(self) -> Iterator[str]:
        self._redactor.count, self._marks = self._redacted_in_facts, 0
        for part in self._write(self):
            self._marks += part.count(MARK)
            yield part

    @property
    def redacted(self) -> int:
        return min(self._redactor.count, self._marks)  # A page leaves some fields out, and repeats others.

    def messages(self, *, without: Kind | None = None) -> Iterator[Message]:
        if not self.options.transcript:
            return
        positions = self._transcript.positions([kind for kind in Kind if kind != without])
        for message in self._transcript.load(self._transcript.within(self.options.turns, positions)):
            if message.tool and not self.options.tool_output:
                # A shell entry's text can be its output again.
                text = "" if message.text == message.tool.output else message.text
                message = replace(message, text=text, tool=replace(message.tool, output=None))
            yield redact_message(message, self._redactor) if self.options.redact else message

    def facts(self) -> list[tuple[str, str]]:
        """Labels and values for the top of a page. They describe the whole session."""
        session, tokens, count = self.session, self.session.tokens, len(self._transcript.turns)
        cost = cost_in_words(session.cost_usd, session.cost_estimated, session.unpriced_models)
        facts = {
            "Client": " ".join(filter(None, (self.client_label, session.version))),
            "Agent": session.agent,
            "Model": ", ".join(session.models),
            "Project": session.project,
            "Branch": session.branch,
            "Started": _with_zone(session.created),
            "Duration": short_duration(max(session.duration, 0)),
            "Turns": f"{count:,}" if len(self.turns) == count else f"{self._range()} of {count:,}",
            "Tokens": short_count(tokens.total) if tokens else None,
            "Cost": None if session.cost_usd is None else cost,
            "Tags": ", ".join(session.tags),
            f"{(session.relation or 'child').capitalize()} of": session.parent_id,
            "Session": session.id,
        }
        return [(label, value) for label, value in facts.items() if value]

    def _range(self) -> str:
        first, last = self.turns[0], self.turns[-1]
        return str(first) if first == last else f"{first}–{last}"

    def closing(self) -> str:
        note = f"Exported by sessionbrowser. {self.redaction_note}"
        is_cut = self.options.transcript and not self.options.tool_output
        return f"{note} Tool output is left out." if is_cut else note


def _with_zone(moment: float) -> str:
    return datetime.fromtimestamp(moment, UTC).astimezone().strftime("%Y-%m-%d %H:%M %Z") if moment else ""
