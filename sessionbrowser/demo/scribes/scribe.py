"""What every scribe can write, and the clock, ids and token counts that they share."""

import copy
import random
import uuid
from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar, Self

from sessionbrowser.model import Todo, Tokens
from sessionbrowser.repository.fields import Json
from sessionbrowser.repository.formats.jsonl import encode_lines


class Scribe(ABC):
    """Writes one session below `home`. Each call is on disk when it returns, as with a running client.

    The same arguments and calls give the same bytes.
    """

    client: ClassVar[str]
    default_model: ClassVar[str]
    # Which of the optional methods the format can express, and "usage" and "edit" if it records those.
    can = frozenset(("usage", "edit", "inject", "todos", "compact", "rewind", "subagent", "fork"))

    id: str
    path: Path

    def __init__(
        self, home: Path, project: str, start: float, *, seed: str, model: str = "", branch: str = "main"
    ) -> None:
        self.home, self.project, self.now = home, project, start
        self.model, self.branch = model or self.default_model, branch
        self.random = random.Random(f"{self.client}:{seed}")
        self.spent = Tokens()  # By this session's own requests: what a store must report.
        self._context = self.random.randint(9_000, 18_000)
        self._open()

    @abstractmethod
    def _open(self) -> None:
        """Choose the `id` and the `path`."""

    @abstractmethod
    def prompt(self, text: str) -> None: ...

    @abstractmethod
    def reply(self, text: str, thinking: str = "") -> None:
        """One request, which ends in text."""

    @abstractmethod
    def shell(self, command: str, output: str, failed: bool = False) -> None:
        """One request, which ends in a tool call, and the call's result."""

    @abstractmethod
    def read(self, path: str, text: str) -> None:
        """Like `shell`, with the client's way of reading a file. `path` is relative to the project."""

    @abstractmethod
    def edit(self, path: str, before: str | None, after: str | None, failed: bool = False) -> None:
        """Like `shell`, with the client's way of turning one whole text into another. None: no file."""

    @abstractmethod
    def title(self, text: str) -> None: ...

    def inject(self, text: str) -> None:
        """Text that the client adds in the user's role."""
        raise NotImplementedError

    def todos(self, todos: Sequence[Todo]) -> None:
        """Like `shell`, with the client's way of setting the todo list."""
        raise NotImplementedError

    def compact(self, summary: str) -> None:
        raise NotImplementedError

    def rewind(self) -> None:
        """Take back the last turn. A prompt must follow, as some clients record nothing until then."""
        raise NotImplementedError

    def subagent(self, description: str, task: str, result: str, agent: str = "explore") -> Self:
        """Write the call that starts a subagent and its result. Returns its scribe, with the task written."""
        raise NotImplementedError

    def fork(self) -> Self:
        """The client's own fork of everything so far."""
        raise NotImplementedError

    def wait(self, seconds: float) -> None:
        self.now += seconds

    def tick(self) -> float:
        """Move the clock on by a moment."""
        self.now = round(self.now + self.random.uniform(1, 14), 3)
        return self.now

    def new_uuid(self) -> str:
        return str(uuid.UUID(int=self.random.getrandbits(128), version=4))

    def spend(self, *, cache_write: bool = True) -> Tokens:
        """The counts of the next request, of the kinds that this client records."""
        new, between = self.random.randint(400, 5_000), self.random.randint
        tokens = Tokens(
            input=between(3, 40) if cache_write else new,
            output=between(80, 1_200),
            reasoning=between(0, 8) * 64,
            cache_read=self._context,
            cache_write=new if cache_write else 0,
        )
        self._context = self._context + new if self._context < 160_000 else 20_000
        self.spent += tokens
        return tokens

    def _copy(self) -> Self:
        """For a subagent or a fork, which has its own ids and pays for its own requests."""
        other = copy.copy(self)
        other.random, other.spent = random.Random(self.new_uuid()), Tokens()
        return other

    def append(self, *records: Json) -> None:
        """Add JSON lines to `path`."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.path.open("ab") as file:
            file.write(encode_lines(list(records)))
