"""What `doctor` reports. None of it holds transcript text."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from sessionbrowser.model.session import Problem


@dataclass(frozen=True, slots=True)
class UnknownRecords:
    type: str
    version: str  # Of the client that wrote them. Empty if it does not say.
    count: int


@dataclass(frozen=True, slots=True)
class StoreReport:
    client: str
    root: str
    exists: bool
    sessions: int
    second_copies: int  # Sessions here that are listed from another file or root.
    problems: Sequence[Problem]
    unknown_records: Sequence[UnknownRecords]
    kept: bool = False  # The root holds our copies, and `sessions` counts those whose original is gone.
    absent: bool = False  # The client has left nothing here, and no setting names the root.


@dataclass(frozen=True, slots=True)
class IndexReport:
    path: str
    bytes: int
    sessions_waiting: int  # Whose tool text is not indexed yet.
    temporary_because: str | None  # Why the cache folder cannot be used, if it cannot.
    rebuilt: bool = False  # It failed a check just now.
    healthy: bool = True  # One that fails is rebuilt before it is reported on.


@dataclass(frozen=True, slots=True)
class Exclusion:
    rule: str  # As `exclude_projects` has it.
    sessions: int  # How many it hides, subagents included.


@dataclass(frozen=True, slots=True)
class Diagnosis:
    stores: Sequence[StoreReport]
    index: IndexReport
    plugin_problems: Sequence[str] = ()  # Stores from other packages that could not be loaded.
    settings_problems: Sequence[str] = ()
    exclusions: Sequence[Exclusion] = ()

    def to_json(self) -> dict[str, Any]:
        stores = [
            asdict(s) | {"problems": [problem.to_json() for problem in s.problems]} for s in self.stores
        ]
        return asdict(self) | {"stores": stores}
