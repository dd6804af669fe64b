"""What a transcript is made of.

Messages and tool calls are made by the hundred thousand, and a frozen class takes three times as long
to build, so these are not frozen. Only the store that made one may change it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum, StrEnum
from typing import Any, Literal

from sessionbrowser.base.dates import iso


class Kind(IntEnum):
    PROMPT = 0  # Typed by a person. Starts a turn.
    COMMAND = 1  # `/command args`. Starts a turn if the model answers it.
    TASK = 2  # What a subagent was asked to do. Starts a turn.
    REPLY = 3
    THINKING = 4
    TOOL = 5  # A call by the model, with its result.
    SHELL = 6  # A `!command` or a slash command's output. It has a `tool`, but is no tool call.
    COMPACTION = 7  # The summary that replaced earlier turns in the model's context.
    NOTICE = 8  # Text that the client injected. Not searched.
    ERROR = 9  # The client's report of a failed request.
    UNKNOWN = 10  # A block of a type that we do not know, which `text` names and shows.
    RESULT = 11  # A tool's result on its way to its call. Never part of a transcript.
    SKIPPED = 12  # Stands where a record could not be read.

    @property
    def role(self) -> str:
        return _ROLES.get(self, "system")


OPENERS = (Kind.PROMPT, Kind.COMMAND, Kind.TASK)  # The kinds that can start a turn.
ASIDES = (Kind.NOTICE, Kind.UNKNOWN, Kind.SKIPPED)  # In a transcript, but not in the conversation.
_ROLES = {Kind.PROMPT: "user", Kind.REPLY: "assistant", Kind.THINKING: "assistant", Kind.TOOL: "tool"}


@dataclass(slots=True)
class Image:
    """What a text shows as `[image]`. It is read only when someone asks to see it."""

    suffix: str
    data: bytes


@dataclass(slots=True)
class Todo:
    text: str
    status: str  # pending, in_progress, completed or cancelled

    @property
    def checkbox(self) -> str:
        """Its status in plain text."""
        return {"completed": "[x]", "in_progress": "[>]", "cancelled": "[-]"}.get(self.status, "[ ]")

    def to_json(self) -> dict[str, str]:
        return {"text": self.text, "status": self.status}


def count_todos(todos: Sequence[Todo]) -> tuple[int, int]:
    """How many are done, and of how many. A cancelled one is neither."""
    statuses = [todo.status for todo in todos]
    return statuses.count("completed"), len(statuses) - statuses.count("cancelled")


@dataclass(slots=True)
class Replacement:
    old: str
    new: str
    everywhere: bool = False


@dataclass(slots=True)
class FileEdit:
    """One change to one file, with as much as the store knows and nothing that it does not."""

    path: str  # Absolute, or relative to the project.
    action: Literal["create", "update", "delete", "write"]  # write: unknown whether it existed
    before: str | None = None  # The whole text.
    after: str | None = None  # The whole text.
    patch: str | None = None  # Unified hunks. A bare `@@` stands where line numbers are unknown.
    replacements: tuple[Replacement, ...] = ()
    moved_to: str | None = None
    exact: bool = True  # False if `patch` or `replacements` show the change but may not apply.


class ToolKind(StrEnum):
    """What a call does, whatever its client names the tool. `tools.summary.tool_kind` gives any call's."""

    SHELL = "shell"
    EDIT = "edit"  # Also creating, moving or deleting a file.
    READ = "read"
    SEARCH = "search"  # In files, or for them.
    WEB = "web"
    TODO = "todo"
    AGENT = "agent"  # Starting a subagent.
    OTHER = "other"


@dataclass(slots=True)
class ToolCall:
    id: str
    name: str = ""
    input: Any = None  # Usually an object; text for a tool that takes raw text.
    output: str | None = None  # None until the result arrives.
    failed: bool = False
    edits: tuple[FileEdit, ...] = ()  # In a transcript: only those that succeeded.
    todos: tuple[Todo, ...] | None = None  # The whole list, if this call replaced it.
    child_id: str | None = None  # The subagent that this call started.
    kind: ToolKind | None = None  # Only if the client says so.
    ran: bool = True  # False if it was declined, or is an edit that never got a result.

    def input_text(self) -> str:
        """The values in the input, one after another: what a search looks at."""
        found: list[str] = []
        waiting = [self.input]
        while waiting:
            value = waiting.pop()
            if type(value) is str:
                found.append(value)
            elif type(value) is dict:
                waiting.extend(reversed(value.values()))
            elif type(value) is list:
                waiting.extend(reversed(value))
            elif type(value) in (int, float):
                found.append(str(value))
        return "\n".join(found)


@dataclass(slots=True)
class Message:
    kind: Kind
    text: str = ""
    id: str = ""
    time: float | None = None
    tool: ToolCall | None = None
    model: str | None = None
    turn: int = 1
    rewound: bool = False

    @property
    def role(self) -> str:
        return self.kind.role

    @property
    def output(self) -> str:
        """Its tool's, if it has any."""
        return (self.tool and self.tool.output) or ""

    @property
    def failed(self) -> bool:
        return bool(self.tool and self.tool.failed)

    def to_json(self) -> dict[str, Any]:
        tool = self.tool
        return {
            "id": self.id,
            "turn": self.turn,
            "role": self.role,
            "kind": self.kind.name.lower(),
            "time": iso(self.time),
            "text": self.text,
            "model": self.model,
            "rewound": self.rewound,
            "tool": tool
            and {"name": tool.name, "input": tool.input, "output": tool.output, "failed": tool.failed},
        }
