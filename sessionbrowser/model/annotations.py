"""What a session's store does not know of it: what a person added, and where it belongs on this machine."""

import os
import posixpath
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath, PureWindowsPath
from typing import NamedTuple
from unicodedata import normalize

from sessionbrowser.base.config import comparable
from sessionbrowser.base.encoding import mend
from sessionbrowser.model.session import Session
from sessionbrowser.model.transcript import project_path, usual_path


@dataclass(slots=True)
class Note:
    tags: dict[str, bool] = field(default_factory=dict)  # False hides one of the client's own.
    pinned: bool = False
    hidden: bool = False
    title: str | None = None
    lineage: Sequence[str] | None = None  # The parent's client and id, and the relation.

    def applied_to(self, session: Session) -> Session:
        from sessionbrowser.base.redaction import Redactor  # Its patterns would slow every list.

        noted = replace(
            session,
            tags=[tag for tag in dict.fromkeys((*session.tags, *self.tags)) if self.tags.get(tag, True)],
            pinned=self.pinned,
            hidden=self.hidden,
            title=Redactor().text(self.title) if self.title else session.title,
            throwaway=session.throwaway and not (self.tags or self.pinned or self.title or self.lineage),
        )
        if self.lineage:
            client, noted.parent_id, noted.relation = self.lineage
            noted.parent_client = None if client == session.client else client
        return noted


class Move(NamedTuple):
    old: str
    new: str
    time: float


class WorkTree(NamedTuple):
    root: str
    repository: str
    name: str | None  # None for the main one.


class Place(NamedTuple):
    """Its fields are those of `Session`."""

    project: str | None
    repository: str | None = None
    checkout: str | None = None
    worktree: str | None = None
    machine: str | None = None

    def applied_to(self, session: Session) -> Session:
        recorded = None if self.project == session.project else session.project
        placed = replace(session, recorded_project=recorded, **self._asdict())
        if recorded:
            files = (_after_a_move(file, placed) for file in session.files_changed)
            placed.files_changed = sorted({project_path(file, self.project) for file in files})
        return placed


def path_key(path: str) -> str:
    """One spelling of a path from any system. It ends in a slash, so a folder's is how its files' begin."""
    return str(mend(comparable(path))).replace("\\", "/").rstrip("/") + "/"


def rebased(path: str, old: str, new: str) -> str | None:
    """Where `path` is once `old`, a folder of any system, is `new`. None if it is not in there."""
    kind = PureWindowsPath if old[1:2] == ":" or old.startswith("\\\\") else PurePosixPath
    below, above = (kind(normalize("NFC", usual_path(each))) for each in (path, old))
    return os.path.join(new, *below.relative_to(above).parts) if below.is_relative_to(above) else None


def remapped(path: str, folders: Mapping[str, str]) -> str | None:
    """`rebased`, by the innermost of these folders that holds it."""
    found = (rebased(path, old, folders[old]) for old in sorted(folders, key=len, reverse=True))
    return next(filter(None, found), None)


def file_here(path: str, session: Session, time: float | None) -> str:
    """`path_here`, as `files_changed` names it."""
    return project_path(path_here(path, session, time), session.project)


def path_here(path: str, session: Session, time: float | None) -> str:
    """Where the file of an edit is now. One that a fork inherited is in the fork's own worktree."""
    path, is_inherited = _after_a_move(path, session), (time or 0) < session.created
    if not (is_inherited and session.earlier_checkouts and session.checkout and session.project):
        return path
    tops = dict.fromkeys((session.checkout, *session.earlier_checkouts), session.checkout)
    return remapped(os.path.join(session.project, path), tops) or path


def _after_a_move(path: str, session: Session) -> str:
    """Its project may have moved, or be another machine's."""
    old, new = session.recorded_project, session.project
    if not (old and new):
        return path
    path = project_path(path, old)
    if session.checkout and (inner := project_path(new, session.checkout)) != new:  # All of it has moved.
        top = old.replace("\\", "/").removesuffix(f"/{inner}")
        if len(top) < len(old) and (path.startswith("/") or path[1:2] == ":"):
            return rebased(path, top, session.checkout) or path
    return posixpath.join(new, path) if path[1:2] != ":" else path
