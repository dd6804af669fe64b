"""What a session's store does not know of it: what a person added, and where it belongs on this machine."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from sessionbrowser.base.config import comparable
from sessionbrowser.model.encoding import mend
from sessionbrowser.model.session import Session


@dataclass(slots=True)
class Note:
    tags: dict[str, bool] = field(default_factory=dict)  # False hides one of the client's own.
    pinned: bool = False
    hidden: bool = False
    title: str | None = None
    lineage: Sequence[str] | None = None  # The parent's client and id, and the relation.

    def applied_to(self, session: Session) -> Session:
        noted = replace(
            session,
            tags=[tag for tag in dict.fromkeys((*session.tags, *self.tags)) if self.tags.get(tag, True)],
            pinned=self.pinned,
            hidden=self.hidden,
            title=self.title or session.title,
            throwaway=session.throwaway and not (self.tags or self.pinned or self.title or self.lineage),
        )
        if self.lineage:
            client, noted.parent_id, noted.relation = self.lineage
            noted.parent_client = None if client == session.client else client
        return noted


@dataclass(frozen=True, slots=True)
class Place:
    """Its fields are those of `Session`."""

    project: str | None
    repository: str | None = None
    checkout: str | None = None
    worktree: str | None = None
    machine: str | None = None

    def applied_to(self, session: Session) -> Session:
        return replace(
            session,
            project=self.project,
            recorded_project=None if self.project == session.project else session.project,
            repository=self.repository,
            checkout=self.checkout,
            worktree=self.worktree,
            machine=self.machine,
        )


def path_key(path: str) -> str:
    """One spelling of a path from any system. It ends in a slash, so a folder's is how its files' begin."""
    return str(mend(comparable(path))).replace("\\", "/").rstrip("/") + "/"
