"""Where a session's transcript stands: in a turn or after one, and at which call."""

import re
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, takewhile

from sessionbrowser.errors import StoreError
from sessionbrowser.model import Kind, Message, ToolCall, ToolKind, Transcript
from sessionbrowser.model.message import ASIDES, OPENERS
from sessionbrowser.model.tools.summary import command_of, describe_call, tool_kind
from sessionbrowser.repository.activity import Activity

_LOOKED_AT = 30  # Messages from the end.
_DETAIL_LENGTH = 400
_IN_TURN = (Kind.PROMPT, Kind.TASK, Kind.THINKING, Kind.TOOL)
_NEVER_ASKED_ABOUT = (ToolKind.TODO, ToolKind.AGENT)
_QUESTION_TOOL = re.compile(r"question|ask_?(user|followup).*|request_user_input", re.IGNORECASE)
_INTERRUPTED = re.compile(r"\[?Request (interrupted|cancelled)|<turn_aborted>")
_OUT_OF_USAGE = re.compile(r"usage limit|hit your \w* ?limit|limit reached|quota", re.IGNORECASE)


@dataclass(frozen=True)
class Ending:
    in_turn: bool | None  # None if it cannot be told.
    time: float | None  # Of the last thing that happened.
    turn_began: float | None = None
    call: ToolCall | None = None  # The first of the last calls that has no result yet.
    call_time: float | None = None
    project: str | None = None
    last_words: str = ""  # The last reply or error, if nothing follows it.
    may_ask: bool = False  # The call may be waiting for approval.
    window: int | None = None
    out_of_usage: bool = False

    @property
    def asks_a_question(self) -> bool:
        return bool(self.call and _QUESTION_TOOL.fullmatch(self.call.name))

    @cached_property
    def doing(self) -> str:
        """A command is given whole, as that is what a person is asked to approve."""
        if self.call is None:
            return ""
        summary = describe_call(self.call, self.project)
        target = (summary.verb == "Run" and command_of(self.call.input)) or summary.target
        return _shown(f"{summary.verb} {target}")

    @cached_property
    def said(self) -> str:
        return _shown(self.last_words)


def ending_of(transcript: Transcript, activity: Activity) -> Ending:
    """What the store says of the turn outweighs what the messages suggest."""
    recent = _last_messages(transcript)
    last = next((m for m in recent if m.kind not in ASIDES or _INTERRUPTED.match(m.text)), None)
    in_turn = activity.in_turn
    if in_turn is None and last:
        in_turn = last.kind in _IN_TURN
    this_turn = takewhile(lambda message: message.kind not in OPENERS, recent)
    unanswered = [m for m in this_turn if m.kind is Kind.TOOL and m.tool and _is_unanswered(m.tool)]
    call = unanswered[-1].tool if unanswered else None
    said = last.text if last and last.kind in (Kind.REPLY, Kind.ERROR) else ""
    return Ending(
        in_turn,
        max(activity.time or 0, transcript.session.updated),
        transcript.turns[-1].time,
        call,
        unanswered[-1].time if unanswered else None,
        transcript.session.project,
        said,
        bool(call and activity.may_ask and tool_kind(call) not in _NEVER_ASKED_ABOUT),
        activity.window,
        bool(last and last.kind is Kind.ERROR and _OUT_OF_USAGE.search(said)),
    )


def _last_messages(transcript: Transcript) -> list[Message]:
    """The last first."""
    live = (at for at in reversed(range(len(transcript))) if not transcript.peek(at).rewound)
    with suppress(StoreError):  # It is being rewritten, and will be read again.
        return list(transcript.load(list(islice(live, _LOOKED_AT))[::-1]))[::-1]
    return []


def _is_unanswered(call: ToolCall) -> bool:
    return call.output is None and not call.failed


def _shown(text: str) -> str:
    from sessionbrowser.base.redaction import safe_line  # Its patterns would slow `status --line`.

    return safe_line(text, _DETAIL_LENGTH)
