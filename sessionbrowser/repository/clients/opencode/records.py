"""One session's stored JSON, behind the same few questions in every generation."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, NamedTuple
from zlib import crc32

from sessionbrowser.base import limits
from sessionbrowser.base.text import short_size
from sessionbrowser.model import Problem
from sessionbrowser.repository.clients.opencode.generation import V2
from sessionbrowser.repository.fields import Json, as_object, as_text
from sessionbrowser.repository.formats.lenient_json import parse


class Row(NamedTuple):
    """One row or file, not yet parsed."""

    id: str
    data: bytes
    path: str

    def parse(self, problems: list[Problem]) -> Json | None:
        try:
            if len(self.data) >= limits.LINE_BYTES:
                raise ValueError(f"over the limit of {short_size(limits.LINE_BYTES)} for one row")
            value = parse(self.data)
        except ValueError as error:
            fault = str(error)
        else:
            if type(value) is dict:
                return value
            fault = "not a JSON object"
        problems.append(Problem(self.path, None, f"{self.id[:60]} is {fault}"))
        return None


@dataclass(slots=True)
class Record:
    """One of OpenCode's messages: a prompt, or one request with all that it brought."""

    id: str
    type: str  # The role or, in version 2, the row's type.
    info: Json
    parts: list[Json]  # Version 2's `content`.
    is_v2: bool

    @property
    def created(self) -> Any:
        return as_object(self.info.get("time")).get("created")

    @property
    def model(self) -> tuple[str, str]:
        """The provider's id and the model's."""
        model = as_object(self.info.get("model")) or self.info
        return as_text(model.get("providerID")), as_text(model.get("modelID") or model.get("id"))


@dataclass(slots=True)
class StoredMessage:
    row: Row
    parts: list[Row]
    type: str = ""

    def checksum(self) -> int:
        value = crc32(self.row.data)
        for part in self.parts:
            value = crc32(part.data, value)
        return value

    def parse(self, generation: int, problems: list[Problem]) -> Record:
        """What can be read of it. Its parts outlive a broken message, whose role they give away."""
        info = self.row.parse(problems) or {}
        parsed = [(row.id, part) for row in self.parts if (part := row.parse(problems))]
        if generation == V2:
            content = info.pop("content", None) if self.type == "assistant" else None
            inline = [item for item in content if type(item) is dict] if type(content) is list else []
            return Record(self.row.id, self.type, info, [part for _, part in parsed] or inline, True)
        parts = [part | {"id": id} for id, part in parsed]
        answers = not parts or any(part.get("type") not in ("text", "file", "agent") for part in parts)
        role = as_text(info.get("role")) or ("assistant" if answers else "user")
        return Record(self.row.id, role, info, parts, False)


class SessionRecords(ABC):
    """Its methods raise OSError or StoreError when nothing can be read."""

    def __init__(self, path: str, generation: int, id: str) -> None:
        self.path, self.generation, self.id = path, generation, id
        self.problems: list[Problem] = []

    @abstractmethod
    def info(self) -> Json:
        """The session's own facts, under the names that its file or an export gives them."""

    @abstractmethod
    def message_ids(self) -> list[str]:
        """In the order of the conversation."""

    @abstractmethod
    def message(self, id: str) -> StoredMessage:
        """Raises LookupError if it is gone."""

    @abstractmethod
    def todos(self) -> list[Json]: ...

    def marks(self) -> dict[str, float | None]:
        """For each message, in order, a number that changes when it does. None if only reading tells."""
        return dict.fromkeys(self.message_ids())

    def record(self, id: str) -> Record:
        return self.message(id).parse(self.generation, self.problems)
