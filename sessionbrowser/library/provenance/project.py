"""One repository, and the edits that sessions made to its files in any of its worktrees."""

import os
import posixpath
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple

from sessionbrowser.analysis.blame.attribution import CLOCK_SLACK, Attribution, Version
from sessionbrowser.analysis.blame.correspondence import likeness, lines_of
from sessionbrowser.analysis.blame.passages import Edit
from sessionbrowser.analysis.changes.shell_changes import here_document_edits
from sessionbrowser.base.config import comparable
from sessionbrowser.git.checkout import find_checkout
from sessionbrowser.git.history import History, Revision
from sessionbrowser.library.provenance.family import Calls, Family
from sessionbrowser.library.provenance.removals import Removals
from sessionbrowser.model import FileEdit, Message, Session
from sessionbrowser.model.diffs.edit_lines import edit_lines
from sessionbrowser.model.git.blame import Author
from sessionbrowser.model.transcript import project_path

SHALLOW = (
    "This is a shallow clone, so older commits are missing and its oldest one stands in for them. "
    "`git fetch --unshallow` gets the rest."
)
_NESTED_WORKTREE = re.compile(r"(?:\.\w+/worktrees|\.worktrees)/[^/]+/")
_MONTH = 30 * 86_400
_MOST_SCRIPTERS = 10
MOST_OLD_NAMES = 30


class Place(NamedTuple):
    checkout: str
    path: str  # In the repository.
    stray: bool = False


class Traced(NamedTuple):
    attribution: Attribution
    versions: Sequence[Version]  # Each after those that it follows.


class Project:
    def __init__(self, history: History, family: Family) -> None:
        self.history, self.family = history, family
        self.root = history.checkout.root.as_posix()
        self._repository = history.checkout.repository
        self._roots = [root.as_posix() for root in history.checkout.all_roots()]
        self._real = cache(_real_path)
        self._removals: dict[str, Removals] = {}

    def place(self, session: Session, path: str) -> Place | None:
        """Where a path of the session's lies in this repository, if it does."""
        folder = (session.project or "").replace("\\", "/")
        whole = posixpath.normpath(path if os.path.isabs(path) else posixpath.join(folder, path))
        if not os.path.isabs(whole) or "\0" in whole:
            return None
        whole, roots = self._real(whole), self._roots
        if session.checkout and session.repository == str(self._repository):
            roots = [*roots, self._real(session.checkout)]
        for root in sorted(roots, key=len, reverse=True):
            if comparable(whole).startswith(comparable(root.rstrip("/") + "/")):
                inside = whole[len(root.rstrip("/")) + 1 :]
                if nested := _NESTED_WORKTREE.match(inside):  # Removed, or it would be among the roots.
                    return Place(f"{root}/{nested[0][:-1]}", inside[nested.end() :])
                return Place(root, inside)
        if folder and not (session.checkout or os.path.isabs(path) or os.path.isdir(folder)):
            # A worktree that was removed before we first looked has only its name to show.
            name = re.escape(self._repository.name)
            is_named = re.search(
                rf"/{name}[-_.][^/]+$|worktrees?/(.*/)?{name}(/|$)|/{name}[-.]worktrees/", folder
            )
            return Place(folder, path, stray=not is_named)
        return None

    def holds_folder(self, folder: str) -> bool:
        checkout = find_checkout(folder)
        return checkout is not None and checkout.repository == self._repository

    def edited_paths(self, sessions: Iterable[Session]) -> Iterator[str]:
        places = (self.place(session, path) for session in sessions for path in session.files_changed)
        return (place.path for place in places if place and not place.stray)

    def edits(self, paths: Collection[str], since: float = 0) -> list[Edit]:
        """Those made to these paths, or to a file before an edit moved it there."""
        wanted = set(map(comparable, paths))
        sessions = {
            session.key: session
            for name in {posixpath.basename(path) for path in paths}
            for session in self.family.editors_of(name)
            if session.updated >= since
        }
        # A fork's ancestors show which of its edits it only inherited.
        sessions |= {each.key: each for own in list(sessions.values()) for each in self.family.ancestors(own)}
        calls, found = Calls(), list[Edit]()
        for session in self.family.originals_first(sessions.values()):
            found += self._edits_by(session, wanted, calls)
        sources = {edit.change.path for edit in found if comparable(edit.change.path) not in wanted}
        return self.edits({*paths, *sources}, since) if sources else found

    def scripted_edits(self, sessions: Iterable[Session]) -> list[Edit]:
        """What they wrote with here-documents, which the index does not know of."""
        return [
            edit
            for session in sessions
            for run in self.family.own_runs(session)
            for change in here_document_edits(run)
            if (edit := self._edit(session, run.message, run.position, change))
        ]

    def origin_of(self, names: set[str], text: str, first: Revision | None, born: float) -> list[Edit]:
        """For a file that no known edit created. `first` is its first commit, if it has one."""
        recent = self.family.active_between(born - _MONTH, born)
        here = [each for each in recent if each.repository == str(self._repository)]
        here.sort(key=lambda each: -min(each.updated, born))
        scripted = self.scripted_edits(here[:_MOST_SCRIPTERS])
        return [edit for edit in scripted if edit.change.path in names] or self._edits_under_lost_name(
            recent, names, text, first, born
        )

    def _edits_under_lost_name(
        self, recent: Iterable[Session], names: set[str], text: str, first: Revision | None, born: float
    ) -> list[Edit]:
        """Git does not know a file's first name if it was renamed before its first commit, or in a squash."""
        suffixes = tuple(posixpath.splitext(name)[1] for name in names)
        paths = dict.fromkeys(path for path in self.edited_paths(recent) if path.endswith(suffixes))
        gone = [path for path in paths if path not in names and not os.path.exists(f"{self.root}/{path}")]
        gone = gone[:MOST_OLD_NAMES]
        # If they stood side by side, this one is a copy.
        beside_it = self.history.files_in(first.commit.hash, gone) if first and gone else {}
        candidates = self.edits([path for path in gone if path not in beside_it], since=born - _MONTH)
        for path in gone:
            edits = [edit for edit in candidates if edit.change.path == path]
            if is_written_by(edits, text):
                return edits
        return []

    def trace(
        self, revisions: Sequence[Revision], edits: Sequence[Edit], working_text: str | None = None
    ) -> Traced:
        """The last version is the working text, if there is one, or else the last revision's."""
        start = min((edit.author.time for edit in edits), default=float("inf")) - CLOCK_SLACK
        # No edit can have written a line that is older than the first of them.
        recent = {each.commit.hash for each in revisions if each.commit.committed >= start}
        needed = recent.union(*(each.earlier for each in revisions if each.commit.hash in recent))
        revisions = [each for each in revisions if each.commit.hash in needed or each is revisions[-1]]
        contents = self.history.git.blobs(each.blob for each in revisions if each.blob)
        versions: dict[str, Version] = {}
        for each in revisions:
            earlier = [versions[hash] for hash in each.earlier if hash in versions]
            text = decode(contents[each.blob]) if each.blob else ""
            versions[each.commit.hash] = Version(text, earlier, each.commit)
        ordered = list(versions.values())
        if working_text is not None:
            ordered.append(Version(working_text, ordered[-1:], checkout=self.root))
        if self.history.is_shallow and ordered:  # What such an edit replaced is in a missing commit.
            edits = [edit for edit in edits if not edit.overwrites or edit.author.time > ordered[0].committed]
        return Traced(Attribution(ordered, edits), ordered)

    def _edits_by(self, session: Session, wanted: set[str], calls: Calls) -> Iterator[Edit]:
        names = {posixpath.basename(path.replace("\\", "/")) for path in wanted}

        def is_wanted(path: str) -> bool:
            place = comparable(posixpath.basename(path)) in names and self.place(session, path)
            return bool(place and comparable(place.path) in wanted)

        own = set(filter(is_wanted, session.files_changed))
        if not own:
            return
        transcript = self.family.transcript(session)
        positions = [at for at, paths in transcript.edited_paths().items() if own.intersection(paths)]
        for position, message in zip(positions, transcript.load(positions), strict=True):
            if message.tool is None or not calls.is_own(session, message):
                continue
            for change in message.tool.edits:
                paths = {
                    project_path(path, session.project) for path in (change.path, change.moved_to) if path
                }
                if paths & own and (edit := self._edit(session, message, position, change)):
                    yield edit

    def _edit(self, session: Session, message: Message, position: int, change: FileEdit) -> Edit | None:
        source, target = (
            self.place(session, project_path(path, session.project))
            for path in (change.path, change.moved_to or change.path)
        )
        if not (source and target):
            return None
        if session.key not in self._removals:
            self._removals[session.key] = Removals(self.family, session)
        removals, turn = self._removals[session.key], self.family.transcript(session).turns[message.turn - 1]
        time = message.time or turn.time or session.created
        return Edit(
            Author(session, session.key, message.turn, position, time),
            target.checkout,
            replace(change, path=source.path, moved_to=target.path if target.path != source.path else None),
            target.stray,
            seen=partial(removals.read_before, position, source.path),
            moved=partial(removals.moved, position, change),
        )


def creates_file(edits: Iterable[Edit]) -> bool:
    return any(edit.change.action in ("create", "write") for edit in edits)


def is_written_by(edits: Iterable[Edit], text: str) -> bool:
    """Whether these edits, under whatever name, wrote most of a file."""
    written = [line[1:] for edit in edits for line in edit_lines(edit.change) if line.startswith("+")]
    return likeness(written, lines_of(text)) >= 0.5


def decode(content: bytes) -> str:
    return content.decode("utf-8-sig", errors="replace")


def _real_path(path: str) -> str:
    return os.path.realpath(path).replace(os.sep, "/")
