"""The contract for working inside a client: what `setup` registers, and what its hook is told."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar, Literal, NamedTuple, Protocol

from sessionbrowser.base.config import Environment
from sessionbrowser.base.encoding import encode_json
from sessionbrowser.model import Problem
from sessionbrowser.model.status import State
from sessionbrowser.repository.fields import Json, as_text
from sessionbrowser.repository.files import look_at
from sessionbrowser.repository.settings.edits import Edit
from sessionbrowser.repository.settings.values import setting
from sessionbrowser.repository.source import Source, file_source

# start: a session was resumed, or has just been compacted. request: the model is about to be asked.
Moment = Literal["start", "request", "turn_end"]
# always: the client keeps no copy of the block. The others keep each one, so they get it only when
# the context is new: at the `start` itself, or with the first request after one or after a compaction.
Injection = Literal["always", "at_start", "after_start"]


class Event(NamedTuple):
    moment: Moment
    session_id: str
    path: str  # The session's file, where the client names it.


class Host(Protocol):
    """As much of its store as an integration needs."""

    client: ClassVar[str]
    root: Path
    environment: Environment

    def scan(self, problems: list[Problem]) -> list[Source]: ...


class Integration(ABC):
    """By default it speaks the hook protocol that Claude Code began and others took up."""

    injection: ClassVar[Injection]
    moments: ClassVar[dict[str, Moment]]  # By the client's name for the event.
    most_characters: ClassVar[int | None] = None  # The client's own caps on what a hook adds.
    most_tokens: ClassVar[int | None] = None
    tells_the_board: ClassVar[bool] = True  # False if the client notes its state by itself.
    advice: ClassVar[str] = ""  # What the person has to do after `setup`.

    # A setting in the root's `settings.json`, and the value with which the client runs no hook.
    hooks_switch: ClassVar[tuple[str, bool] | None] = None

    def __init__(self, store: Host) -> None:
        self.store, self.environment = store, store.environment

    @abstractmethod
    def edits(self, program: Sequence[str]) -> Sequence[Edit]:
        """One for each file, to register the MCP server and the hook. `program` starts sessionbrowser."""

    def why_no_hooks(self) -> str:
        """Why the client will not run the hook, if its settings say so."""
        name, off = self.hooks_switch or ("", None)
        file = self.store.root / "settings.json"
        if not name or setting(file, *name.split(".")) is not off:
            return ""
        shown = self.environment.tilde(file)
        return f"The hook will not run while {name} is {str(off).lower()} in {shown}. The MCP server works."

    def event(self, given: Json) -> Event | None:
        """None for one that does not concern us."""
        moment = self.moments.get(as_text(given.get("hook_event_name")))
        if moment is None or (moment == "start" and given.get("source") in ("startup", "clear")):
            return None
        return Event(moment, as_text(given.get("session_id")), as_text(given.get("transcript_path")))

    def state(self, given: Json) -> State | None:
        """What an event tells the board. Our plug-ins name the state; other clients have an event for it."""
        return next((state for state in State if state == given.get("state")), None)

    def sources(self, event: Event) -> list[Source]:
        """Where in this store the event's session may be."""
        return [source for source in self.store.scan([]) if event.session_id in source.key]

    def reply(self, block: str, given: Json) -> str:
        """What the hook prints to hand the block to the model."""
        output = {"hookEventName": given["hook_event_name"], "additionalContext": block}
        return encode_json({"hookSpecificOutput": output}).decode()


def source_at(path: str) -> list[Source]:
    """For a client that keeps a session in one file and names it, which spares a scan."""
    file = look_at(path)
    return [file_source(file.name, file)] if file else []
