"""A conversation as plain text that any client can be given, cut down to fit if it must be."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

from sessionbrowser.base.encoding import dump
from sessionbrowser.base.redaction import MARK, Redactor
from sessionbrowser.base.text import clean, one_line
from sessionbrowser.model import Kind, Message, ToolCall, Transcript
from sessionbrowser.model.diffs.edit_lines import edit_lines
from sessionbrowser.model.markdown import fenced
from sessionbrowser.model.message import OPENERS
from sessionbrowser.model.redacted import redact_message
from sessionbrowser.model.tools.summary import command_of, describe_call
from sessionbrowser.model.transcript import project_path, turn_span
from sessionbrowser.repository.writer import Said

# The rest is for the client's own prompt and tools, and for some work before it has to compact.
SHARE_OF_CONTEXT = 0.6
BYTES_PER_TOKEN = 3  # On the safe side for prose and code, and about right for Chinese.
SHORT_CHARACTERS = 1_000
NO_PROMPT = "[The prompt was not recorded.]"
NO_REPLY = "[There was no reply.]"

_ANSWERS = (Kind.REPLY, Kind.TOOL, Kind.SHELL, Kind.COMPACTION, Kind.SKIPPED)


class _Detail(Enum):
    """How much of a tool call is told."""

    WHOLE = 0
    SHORT = 1
    LINE = 2


@dataclass(frozen=True, slots=True)
class _Exchange:
    prompt: str
    answer: str

    @property
    def size(self) -> int:
        return _size(self.prompt) + _size(self.answer)


class Retelling(NamedTuple):
    conversation: list[Said]  # From user to assistant, in turn.
    cuts: list[str]  # Each way in which it was cut down, as a clause.
    redacted: int


def retell(transcript: Transcript, turns: int, context_tokens: int, *, redact: bool = False) -> Retelling:
    """The first `turns` live turns. It reads back from the last, and no further than can fit."""
    room = int(context_tokens * SHARE_OF_CONTEXT) * BYTES_PER_TOKEN
    return _Teller(transcript, turns, room, Redactor() if redact else None).tell()


def count_marks(conversation: Iterable[Said]) -> int:
    """In how many places a secret was taken out."""
    return sum(said.text.count(MARK) for said in conversation)


def prompt_positions(transcript: Transcript) -> list[int]:
    """What opens each turn. Other commands, such as /model, were meant for the client."""
    openers, turns = transcript.positions(OPENERS), transcript.turns
    answers = transcript.positions([Kind.REPLY, Kind.THINKING, Kind.TOOL])
    # The first turn also holds whatever came before its prompt.
    early = [position for position in openers if position < turns[0].end]
    typed = [position for position in early if transcript.peek(position).kind != Kind.COMMAND]
    answered = [position for position in early if answers and position < answers[0]]
    return [*(typed[:1] or answered[-1:] or early[:1]), *(turn.start for turn in turns[1:])]


def clip(text: str, limit: int) -> str:
    """At most about `limit` characters, from the start and the end, saying how many were left out."""
    if len(text) <= limit:
        return text
    half = limit // 2
    return f"{text[:half]}\n[… {len(text) - 2 * half:,} characters left out …]\n{text[len(text) - half :]}"


class _Teller:
    def __init__(self, transcript: Transcript, turns: int, room: int, redactor: Redactor | None) -> None:
        self.transcript, self.last, self.room, self.redactor = transcript, turns, room, redactor
        self.positions = sorted([*prompt_positions(transcript), *transcript.positions(_ANSWERS)])
        self.told: dict[int, _Exchange] = {}
        self.cuts: list[str] = []

    def tell(self) -> Retelling:
        if not self._fill(_Detail.WHOLE):
            if not self._fill(_Detail.LINE):
                self._drop_oldest()
            self._restore_detail()
        conversation = []
        for _, exchange in sorted(self.told.items()):
            conversation += [Said("user", exchange.prompt), Said("assistant", exchange.answer)]
        redacted = min(self.redactor.count, count_marks(conversation)) if self.redactor else 0
        return Retelling(conversation, self.cuts, redacted)

    def _fill(self, detail: _Detail) -> bool:
        """Take as many of the latest turns as fit. Returns whether that is all of them."""
        self.told, free = {}, self.room
        for turn in range(self.last, 0, -1):
            exchange = self._exchange(turn, detail, free)
            if exchange is None:
                return False
            self.told[turn] = exchange
            free -= exchange.size
        return True

    def _drop_oldest(self) -> None:
        """Leave a quarter of the room for what stands in for the dropped turns, and for tool output."""
        room = self.room * 3 // 4
        while self.told and self._used() > room:
            del self.told[min(self.told)]
        if not self.told:
            whole = self._exchange(self.last, _Detail.LINE, None)
            assert whole
            prompt = _clip_bytes(whole.prompt, max(room // 2, room - _size(whole.answer)))
            self.told[self.last] = _Exchange(prompt, _clip_bytes(whole.answer, room - _size(prompt)))
            if self.told[self.last] != whole:
                self.cuts.append(f"the middle of turn {self.last} is left out")
        if dropped := min(self.told) - 1:
            self.told[0] = self._stand_in(dropped)

    def _stand_in(self, dropped: int) -> _Exchange:
        """The first prompt, which usually states the goal, answered by the client's nearest summary."""
        transcript, turns = self.transcript, turn_span(1, dropped)
        prompt = next((m.text for m in self._messages(1) if m.kind in OPENERS and m.text.strip()), NO_PROMPT)
        answer = f"[Left out, as the conversation was too long: {turns}.]"
        end, first_kept = transcript.turns[self.last - 1].end, transcript.turns[dropped].start
        summaries = [position for position in transcript.positions([Kind.COMPACTION]) if position < end]
        # One from a later turn covers all that is dropped. An earlier one covers a part.
        nearest = summaries[: bisect_left(summaries, first_kept) + 1][::-1]
        summary = next((m for m in self._load(nearest[:3]) if m.text.strip()), None)
        if summary:
            answer += f"\n\n[A summary, written in turn {summary.turn}]\n"
            answer += _clip_bytes(summary.text, self.room // 8)
        kept = f"the first prompt and the summary from turn {summary.turn}" if summary else "the first prompt"
        self.cuts.insert(0, f"of {turns} only {kept} {'are' if summary else 'is'} kept")
        return _Exchange(_clip_bytes(prompt, self.room // 16), answer)

    def _restore_detail(self) -> None:
        """Spend what room is left on the input and output of the latest turns' tool calls."""
        first, free, turn = min(self.told.keys() - {0}), self.room - self._used(), self.last
        while turn >= first and (fuller := self._exchange(turn, _Detail.SHORT, free + self.told[turn].size)):
            free -= fuller.size - self.told[turn].size
            self.told[turn] = fuller
            turn -= 1
        if turn >= first and self._has_calls(first, turn):
            self.cuts.append(f"tool calls in {turn_span(first, turn)} are one line each")
        if turn < self.last and self._has_calls(turn + 1, self.last):
            where = turn_span(turn + 1, self.last)
            self.cuts.append(f"tool input and output in {where} are cut to {SHORT_CHARACTERS:,} characters")

    def _has_calls(self, first: int, last: int) -> bool:
        start, end = self.transcript.turns[first - 1].start, self.transcript.turns[last - 1].end
        return any(start <= position < end for position in self.transcript.positions([Kind.TOOL, Kind.SHELL]))

    def _used(self) -> int:
        return sum(exchange.size for exchange in self.told.values())

    def _messages(self, number: int) -> Iterator[Message]:
        turn, positions = self.transcript.turns[number - 1], self.positions
        return self._load(positions[bisect_left(positions, turn.start) : bisect_left(positions, turn.end)])

    def _load(self, positions: Iterable[int]) -> Iterator[Message]:
        for message in self.transcript.load(positions):
            yield redact_message(message, self.redactor) if self.redactor else message

    def _exchange(self, turn: int, detail: _Detail, room: int | None) -> _Exchange | None:
        """One turn, or None as soon as it is larger than `room`."""
        prompt, size = "", 0
        answers: list[str] = []
        for message in self._messages(turn):
            if message.kind in OPENERS:
                text = prompt = message.text
            elif message.kind == Kind.COMPACTION:
                # The turns themselves say more, unless the store has nothing older than the summary.
                is_all_there_is = turn == 1 and not any(answers) and message.text.strip()
                text = f"[A summary of the conversation so far]\n{message.text}" if is_all_there_is else ""
                answers.append(text)
            else:
                answers.append(text := self._words(message, detail))
            size += _size(text)
            if room is not None and size > room:
                return None
        answer = "\n\n".join(text for text in answers if text.strip())
        exchange = _Exchange(prompt if prompt.strip() else NO_PROMPT, answer or NO_REPLY)
        return None if room is not None and exchange.size > room else exchange

    def _words(self, message: Message, detail: _Detail) -> str:
        tool = message.tool
        if tool is None:
            return f"[{message.text}]" if message.kind == Kind.SKIPPED else message.text
        project = self.transcript.session.project
        summary = describe_call(tool, project)
        if message.kind == Kind.TOOL:
            name = "" if tool.name.lower() == summary.verb.lower() else f" ({one_line(tool.name, 60)})"
            line = f"[Tool call{name}: {summary}]"
        elif command_of(tool.input):
            line = f"[The user ran: {summary.target}]"
        else:  # What a slash command printed.
            return ""
        if detail is _Detail.LINE:
            return line
        blocks = [(label, clean(text).strip("\n")) for label, text in _details(tool, summary.target, project)]
        if detail is _Detail.SHORT:
            blocks = [(label, clip(text, SHORT_CHARACTERS)) for label, text in blocks]
        return "\n".join([line, *(f"{label}:\n{fenced(text)}" for label, text in blocks if text.strip())])


def _details(tool: ToolCall, shown: str, project: str | None) -> Iterator[tuple[str, str]]:
    """What a call's one line, which has `shown` in it, does not say."""
    if tool.edits:
        for edit in tool.edits:
            yield f"Change to {project_path(edit.path, project)}", "\n".join(edit_lines(edit))
    elif tool.input and shown not in (tool.input_text(), project_path(tool.input_text(), project)):
        given = command_of(tool.input) or tool.input
        if given != shown:
            yield "Input", given if isinstance(given, str) else dump(given).decode()
    yield "Output", tool.output or ""


def _size(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode(errors="replace"))


def _clip_bytes(text: str, limit: int) -> str:
    size = _size(text)
    return text if size <= limit else clip(text, len(text) * limit // size)
