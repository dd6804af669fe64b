"""Feeding a ledger from a transcript, with as little of the content as will do."""

import re
from collections.abc import Callable

from sessionbrowser.analysis.state import failures, outcomes
from sessionbrowser.analysis.state.failures import Command
from sessionbrowser.analysis.state.ledger import Ledger
from sessionbrowser.model import Kind, Message, ToolCall
from sessionbrowser.model.message import OPENERS
from sessionbrowser.model.tools.summary import command_of, describe_call
from sessionbrowser.repository.entries import ANSWERED
from sessionbrowser.repository.transcript import StoredTranscript

_BATCH = 256
_SPOKEN = frozenset((*OPENERS, Kind.REPLY, Kind.ERROR))
_RUNS = re.compile(r"(?i)bash|shell|exec|command|terminal|^run")
_PLANS = re.compile(r"(?i)todo|plan|task_?create")


class Feed:
    def __init__(self, transcript: StoredTranscript, ledger: Ledger, position: int) -> None:
        self.transcript, self.ledger, self.position = transcript, ledger, position
        self._openers = frozenset(transcript.entries.turn_starts)
        self._reply: tuple[int, str] | None = None

    def read_to(self, end: int, cancelled: Callable[[], bool]) -> None:
        transcript, entries = self.transcript, self.transcript.entries
        while self.position < end and not cancelled():
            span = range(self.position, min(end, self.position + _BATCH))
            live = {at: message for at in span if not (message := transcript.peek(at)).rewound}
            # A call's first piece is its input: in most stores the output is another record, left unread.
            wanted = [at for at, message in live.items() if self._needs_content(at, message)]
            pieces = transcript.pieces([entries.first_piece[entries.order[at]] for at in wanted])
            contents = dict(zip(wanted, pieces, strict=True))
            for at, message in live.items():
                self._note(at, message, contents.get(at))
            self.position = span.stop

    def end_turn(self, next_turn: int) -> None:
        at, text = self.ledger.last_reply, ""
        if at is not None:
            text = self._reply[1] if self._reply and self._reply[0] == at else self.transcript[at].text
        self.ledger.end_turn(text, next_turn)

    def _needs_content(self, position: int, message: Message) -> bool:
        if tool := message.tool:
            is_telling = tool.failed or _RUNS.search(tool.name) or _PLANS.search(tool.name)
            return bool(is_telling) and not self.transcript.edited_at(position)
        return message.kind in _SPOKEN

    def _note(self, position: int, message: Message, content: Message | None) -> None:
        ledger = self.ledger
        if message.turn != ledger.current.turn:
            self.end_turn(message.turn)
        ledger.note_message(message, position)
        if paths := self.transcript.edited_at(position):
            ledger.note_edit(paths, message.turn)
        if content is None:
            return
        message.text = content.text
        if message.tool and content.tool:
            self._note_call(position, message, content.tool)
        elif message.kind is Kind.REPLY:
            self._reply = (position, message.text)
            ledger.note_reply(message.text, message.turn)
        elif message.kind is Kind.ERROR:
            ledger.note_failed_request(message)
        elif position in self._openers:
            ledger.note_prompt(message)

    def _note_call(self, position: int, message: Message, call: ToolCall) -> None:
        ledger, transcript, entries = self.ledger, self.transcript, self.transcript.entries
        if _PLANS.search(call.name):
            subject = call.input.get("subject") if isinstance(call.input, dict) else None
            texts = [subject] if isinstance(subject, str) else [todo.text for todo in call.todos or ()]
            ledger.note_todos(texts, message.turn)
            return
        if call.output is None and not entries.flags[entries.order[position]] & ANSWERED:
            return
        text = command_of(call.input)
        if not text or call.edits:
            summary = describe_call(call, transcript.session.project)
            if message.failed and summary.verb in ("Edit", "Write", "Create"):
                answered = transcript[position]
                ledger.errors = failures.after_failed_edit(ledger.errors, summary.target, answered)
            text = summary.target if summary.verb == "Run" else ""
        if (command := failures.read_command(text)).programs:
            self._note_command(position, message, command)

    def _note_command(self, position: int, message: Message, command: Command) -> None:
        ledger, tests = self.ledger, "test" in command.programs
        acts = bool(outcomes.MAY_HAVE_OUTCOME.search(command.text))
        masked = command.checks and bool(re.search(r"[|;]", command.text))
        if message.failed or masked or acts or tests:
            message = self.transcript[position]
        if failures.was_refused(message):
            return
        ledger.errors = failures.after_command(ledger.errors, command, message)
        done = list(outcomes.of_command(command.text, message)) if acts else []
        if tests:
            # In `pytest && git commit && git push`, a refused push is no failure of the tests.
            went_wrong = failures.went_wrong(message) and not (done and "&&" in command.text)
            ledger.note_test_run(outcomes.of_tests(command.subject, message, went_wrong))
        ledger.outcomes += done
