"""Folding a Codex session's files into one outline."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from sys import intern
from typing import Any, cast

from sessionbrowser.errors import StoreError, cause
from sessionbrowser.model import Kind, Message, Problem
from sessionbrowser.repository.clients.codex.calls import Calls, fingerprint
from sessionbrowser.repository.clients.codex.decode import (
    CALLS,
    COMMAND_RUNS,
    DECODERS,
    FILE_CHANGES,
    GOAL,
    IGNORED,
    MCP_RUNS,
    OUTPUTS,
    PROMPT_EVENTS,
    SUBAGENT_EVENTS,
    decode,
    unknown_item,
    unwrap,
)
from sessionbrowser.repository.clients.codex.history import History, Part, Place, RolloutFinder, seal
from sessionbrowser.repository.clients.codex.records import TASK_ENDS, TASK_STARTS
from sessionbrowser.repository.clients.codex.rollouts import is_archived
from sessionbrowser.repository.clients.codex.usage import Meter
from sessionbrowser.repository.fields import Json, as_count, as_object, as_text, as_time
from sessionbrowser.repository.formats.jsonl import Cursor, Rewritten
from sessionbrowser.repository.formats.lenient_json import parse
from sessionbrowser.repository.outline import Outline
from sessionbrowser.repository.reader import RECORD_FAULTS, Reader, Rooted
from sessionbrowser.repository.source import Source

_FROM_THE_MODEL = frozenset((Kind.REPLY, Kind.THINKING, Kind.TOOL))
_COPYING_SECONDS = 5  # A fork's copy of its parent is written at once, with new times.


class CodexReader(Reader):
    """Only a session's newest file grows. Those before it are read once, ahead of its first record."""

    def __init__(self, id: str) -> None:
        super().__init__()
        self.outline = Outline(id)
        self.outlines.append(self.outline)
        self.cursor = Cursor()
        self.calls = Calls(self.outline)
        self.meter = Meter(id, self.outline.requests)
        self.rewound: set[int] = set()

        self.earlier: list[list[str]] | None = None  # As in the source. None until a record is read.
        self._bases: dict[str, tuple[int, int | None]] = {}  # The seals of other sessions' rollouts.
        self._root = self._name = ""
        self._is_subagent = False
        self._own_from = 0  # The ordinal at which a subagent's copy of its parent ends.
        self.inherited = False  # The records are another session's.
        self._copied_at: float | None = None  # Set while they are a copy inside this session's file.
        self._origin = id  # The session that made the first turns.
        self.time = 0.0
        self._last_line: tuple[object, int] = (None, 0)  # Its ordinal and length.

        self._turn = ""
        self._has_events = False
        self._task_start: int | None = None  # The first entry of a task that has had no prompt yet.
        self._turn_starts: list[int] = []
        self._prompts = 0
        self._last_prompt = 0
        self._goal = (-1, 0)  # Its entry and fingerprint.
        self._awaiting_event: tuple[Place, str, float | None] | None = None
        self._guessed_prompt: int | None = None
        self._last_reply = (-1, 0)  # Its entry and fingerprint.

    def read(self, store: Rooted, source: Source) -> None:
        store, self._root = cast(RolloutFinder, store), str(store.root)
        if self.earlier is not None and (
            self.earlier != source.details["earlier"]
            or any(seal(store.find_rollout(base), old[0]) != old for base, old in self._bases.items())
        ):
            raise Rewritten
        cursor, path = self.cursor, source.path
        for offset, length, record in cursor.records(path, self.problems):
            if self.earlier is None:
                self._begin(store, source, record)
            self._take(record, (offset, length), path, cursor)
        self.mark_damage(cursor)
        outline = self.outline
        outline.title = _name_in(source.details["name"]) or self._name or None
        outline.archived = is_archived(str(store.root), path)
        outline.todos = self.calls.todos(self.rewound)
        outline.arrange(None, self.rewound)

    # Files

    def _begin(self, store: RolloutFinder, source: Source, first: Json) -> None:
        self.earlier = source.details["earlier"]
        history = History.of(store, source, first)
        outline, header = self.outline, history.header
        if not self.problems:  # Else the first line is broken, and this may be a copy of the parent's.
            outline.id = self.meter.session = as_text(header.get("id")) or outline.id
        outline.records_usage = not history.bare
        self._own_from = as_count(header.get("subagent_history_start_ordinal"))
        for part in history.earlier:
            if part.session != source.key:
                self._bases[part.rollout] = seal(None)
                self.depends_on.add(part.session)
            try:
                self._read_part(part, own=part.session == source.key)
            except (OSError, StoreError) as error:
                self.problems.append(Problem(part.path, None, f"cannot be read: {cause(error)}"))
        self.inherited = False
        if history.missing:
            self._bases[history.missing] = seal(None)
            self.depends_on |= {history.missing, as_text(header.get("forked_from_id"))} - {"", source.key}
            self.problems.append(Problem(source.path, 1, "its first turns are in a rollout that is gone"))

    def _read_part(self, part: Part, own: bool) -> None:
        self.inherited, cursor = not own, Cursor()
        problems = self.problems if own else []  # Another session reports its own.
        kinds, ordinal = self.outline.entries.kinds, -1
        for record, place, live in part.records(cursor, problems):
            ordinal = as_count(record.get("ordinal"))
            if not live and not own:
                break
            before = len(kinds)
            self._take(record, place, part.path, cursor)
            if not live:
                self.rewound.update(range(before, len(kinds)))
        if not own and ordinal + 1 >= part.end:  # One that is still being copied here stays unsealed.
            self._bases[part.rollout] = seal(part.path, cursor.offset)

    def _take(self, record: Json, place: Place, path: str, cursor: Cursor) -> None:
        self.mark_damage(cursor)
        try:
            kind, body = unwrap(record)
            if kind in IGNORED:
                return
            time = as_time(record.get("timestamp"))
            if not self._arrive(record.get("ordinal"), place[1], time):
                return
            if note := _NOTES.get(kind):
                note(self, body)
            if self._is_subagent and self._copied_at is not None:  # The parent's turns are not shown.
                return
            if kind in DECODERS:
                messages = decode(kind, body, self._root)
            elif note:
                return
            else:
                self.note_unknown(kind, self.outline.version)
                if body is not record and record.get("type") != "response_item":
                    return
                messages = unknown_item(body)
            for message in messages:
                message.time = time
            if messages:
                _TAKERS.get(kind, CodexReader._add_all)(self, messages, place)
        except RECORD_FAULTS as error:
            self.note_fault(path, cursor.line, error)

    def _arrive(self, ordinal: object, length: int, time: float | None) -> bool:
        """Move on to a record. False if it is to be left out."""
        if ordinal is not None:
            if self._own_from and 0 < as_count(ordinal) < self._own_from:
                return False
            if (ordinal, length) == self._last_line:  # Written twice.
                return False
        self._last_line = ordinal, length
        if time:
            self.time = time
        return True

    # Facts

    def _note_header(self, header: Json) -> None:
        outline, id = self.outline, as_text(header.get("id"))
        self.meter.carried_over = bool(header.get("history_base"))
        if id and not self._prompts:
            self._origin = id
        if id and id != outline.id:
            if not self.inherited:
                self.inherited, self._copied_at = True, self.time
            return
        started_by = as_object(header.get("source")).get("subagent")
        spawn = as_object(as_object(started_by).get("thread_spawn"))
        parent = as_text(header.get("parent_thread_id")) or as_text(spawn.get("parent_thread_id"))
        if parent or started_by:
            self._is_subagent = True
            outline.parent_id, outline.relation = parent, "subagent"
            role = header.get("agent_role") or spawn.get("agent_role") or spawn.get("agent_type")
            outline.agent = as_text(role or as_object(started_by).get("other") or started_by)
        elif forked_from := as_text(header.get("forked_from_id")):
            outline.parent_id, outline.relation = forked_from, "fork"
        if outline.parent_id or not outline.records_usage:
            outline.created = outline.created or as_time(header.get("timestamp"))
        self.meter.provider = as_text(header.get("model_provider"))
        outline.project = as_text(header.get("cwd")) or outline.project
        outline.branch = as_text(as_object(header.get("git")).get("branch")) or outline.branch
        outline.version = as_text(header.get("cli_version")) or outline.version

    def _note_context(self, context: Json) -> None:
        self.meter.model = intern(as_text(context.get("model"))) or self.meter.model
        if "service_tier" in context:
            self.meter.service = as_text(context["service_tier"])
        self.outline.project = self.outline.project or as_text(context.get("cwd"))

    def _note_settings(self, event: Json) -> None:
        settings, meter = as_object(event.get("thread_settings")), self.meter
        meter.provider = as_text(settings.get("model_provider_id")) or meter.provider
        meter.service = as_text(settings.get("service_tier"))

    def _note_task_start(self, event: Json) -> None:
        self._has_events, self._task_start = True, len(self.outline.entries.kinds)
        turn = as_text(event.get("turn_id"))
        self._turn = turn if len(turn) >= 32 else ""  # Early versions only numbered them.
        self.meter.scope = self._turn or self.meter.scope
        # Both ids are UUIDv7, which sort by time.
        if self._copied_at is not None and self._turn > self.outline.id:
            self.inherited, self._copied_at = False, None

    def _note_task_end(self, _event: Json) -> None:
        self._task_start = None

    def _note_count(self, event: Json) -> None:
        if self._copied_at is not None and self.time > self._copied_at + _COPYING_SECONDS and not self._turn:
            self.inherited, self._copied_at = False, None
        self.meter.take_count(event, self.time, self.inherited)

    def _note_usage(self, body: Json) -> None:
        self.meter.take_record(body, self.time, self.inherited)

    def _note_rollback(self, event: Json) -> None:
        if (count := as_count(event.get("num_turns"))) and self._turn_starts:
            self.rewound.update(range(self._turn_starts[-count:][0], len(self.outline.entries.kinds)))
            del self._turn_starts[-count:]

    def _note_name(self, event: Json) -> None:
        if not self.inherited:
            self._name = as_text(event.get("thread_name"))

    # Messages

    def _stop_awaiting_event(self) -> None:
        if self._awaiting_event:  # None came, so nobody typed it.
            place, id, time = self._awaiting_event
            self.outline.add(Message(Kind.NOTICE, id=id, time=time), place)
        self._awaiting_event = self._guessed_prompt = None

    def _add(self, message: Message, place: Place, part: int = 0) -> int:
        self._stop_awaiting_event()
        if message.kind in _FROM_THE_MODEL:
            message.model = self.meter.model or None
            self.meter.carried_over = False
        return self.outline.add(message, place, part)

    def _add_all(self, messages: Sequence[Message], place: Place) -> None:
        for part, message in enumerate(messages):
            self._add(message, place, part)

    def _add_prompt(self, prompt: Message, place: Place) -> int:
        if self._is_subagent:
            prompt.kind = Kind.TASK
        entry = self._add(prompt, place)
        self._turn_starts.append(entry if self._task_start is None else self._task_start)
        self._task_start, self._last_prompt = None, fingerprint(prompt.text)
        self._prompts += 1
        self.meter.scope = self._turn or f"{self._origin}:{self._prompts}:{self._last_prompt:x}"
        return entry

    def _take_prompt_event(self, messages: Sequence[Message], place: Place) -> None:
        prompt, guessed = messages[0], self._guessed_prompt
        self._has_events, self._awaiting_event, self._guessed_prompt = True, None, None
        if self._goal == (
            len(self.outline.entries.kinds) - 1,
            fingerprint(prompt.text.removeprefix("/goal ")),
        ):
            return
        if guessed is None:
            self._add_prompt(prompt, place)
        elif fingerprint(prompt.text) != self._last_prompt:
            prompt.kind = Kind.TASK if self._is_subagent else Kind.PROMPT
            self.outline.replace(guessed, prompt, place)

    def _take_goal(self, messages: Sequence[Message], place: Place) -> None:
        """The event comes again with each change of status, and may follow the prompt that set the goal."""
        goal, names = messages[0], self.outline.entries.names
        said = fingerprint(goal.text)
        is_known = said == self._goal[1] or self._last_prompt in (said, fingerprint(f"/goal {goal.text}"))
        self._goal = -1 if is_known or names[-1:] == ["create_goal"] else self._add_prompt(goal, place), said

    def _take_message(self, messages: Sequence[Message], place: Place) -> None:
        message, outline = messages[0], self.outline
        if message.kind is not Kind.PROMPT:
            if message.kind is Kind.NOTICE and not outline.project:
                outline.project = _folder_in(message.text)
            self._add_all(messages, place)
            if message.kind is Kind.REPLY:
                self._last_reply = len(outline.entries.kinds) - 1, fingerprint(message.text)
        elif not self._has_events and not (outline.records_usage and _is_one_element(message.text)):
            self._guessed_prompt = self._add_prompt(message, place)
        else:
            self._stop_awaiting_event()
            if fingerprint(message.text) != self._last_prompt:  # Else its event may have come first.
                self._awaiting_event = place, message.id, message.time

    def _take_agent_message(self, messages: Sequence[Message], place: Place) -> None:
        if not self._is_subagent:
            messages[0].kind = Kind.NOTICE
        self._add(messages[0], place)

    def _take_compaction(self, messages: Sequence[Message], place: Place) -> None:
        last = len(self.outline.entries.kinds) - 1
        if self._last_reply == (last, fingerprint(messages[0].text)):  # The summary, logged as a reply.
            self.outline.replace(last, messages[0], place)
        else:
            self._add(messages[0], place)

    def _take_call(self, messages: Sequence[Message], place: Place) -> None:
        if call := messages[0].tool:
            self.calls.called(self._add(messages[0], place), call)


def _name_in(line: str) -> str:
    with suppress(ValueError):
        return as_text(as_object(parse(line.encode())).get("thread_name")) if line else ""
    return ""


def _is_one_element(text: str) -> bool:
    """The shape of all that Codex injects, which matters until a file's first event settles it."""
    return text.startswith("<") and text.rstrip().endswith(f"</{text[1:].partition('>')[0]}>")


def _folder_in(context: str) -> str:
    """The project of a file with no header to name it."""
    block = context.partition("<environment_context>")[2]
    tagged = block.partition("<cwd>")[2].partition("</cwd>")[0]
    return (tagged or block.partition("Current working directory:")[2].partition("\n")[0]).strip()


def _for_calls(take: Callable[[Calls, Sequence[Message], Place], None]) -> Callable[..., None]:
    return lambda reader, messages, place: take(reader.calls, messages, place)


_NOTES: dict[str, Callable[[CodexReader, Json], None]] = {
    "session_meta": CodexReader._note_header,
    "turn_context": CodexReader._note_context,
    "event:thread_settings_applied": CodexReader._note_settings,
    "token_usage_record": CodexReader._note_usage,
    "event:token_count": CodexReader._note_count,
    "event:thread_rolled_back": CodexReader._note_rollback,
    "event:thread_name_updated": CodexReader._note_name,
    **dict.fromkeys(TASK_STARTS, CodexReader._note_task_start),
    **dict.fromkeys(TASK_ENDS, CodexReader._note_task_end),
}
_TAKERS: dict[str, Callable[[CodexReader, Sequence[Message], Any], None]] = {
    "message": CodexReader._take_message,
    "agent_message": CodexReader._take_agent_message,
    "compacted": CodexReader._take_compaction,
    GOAL: CodexReader._take_goal,
    **dict.fromkeys(PROMPT_EVENTS, CodexReader._take_prompt_event),
    **dict.fromkeys(CALLS, CodexReader._take_call),
    **dict.fromkeys(OUTPUTS, _for_calls(Calls.answered)),
    **dict.fromkeys((*COMMAND_RUNS, *MCP_RUNS), _for_calls(Calls.ran)),
    **dict.fromkeys(FILE_CHANGES, _for_calls(Calls.changed_files)),
    **dict.fromkeys(SUBAGENT_EVENTS, _for_calls(Calls.started_subagent)),
}
