"""The keys and passwords that a session holds, masked."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from sessionbrowser.model.session import Session


@dataclass(frozen=True, slots=True)
class HeldSecret:
    kind: str
    turn: int  # The first in which it occurs.
    masked: str


@dataclass(frozen=True, slots=True)
class Exposure:
    session: Session
    secrets: Sequence[HeldSecret]
    delete_command: str | None  # The client's own, where it has one. Ours, for a kept copy.
    has_own_file: bool  # False where the path holds other sessions too, and so must not be deleted.

    def to_json(self) -> dict[str, Any]:
        return {
            "session": self.session.to_json(),
            "secrets": [asdict(secret) for secret in self.secrets],
            "delete_command": self.delete_command,
        }
