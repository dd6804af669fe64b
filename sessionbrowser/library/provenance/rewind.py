"""A new worktree with the files as they stood after a turn."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from sessionbrowser.analysis.changes.edits import edit_calls, related_edits
from sessionbrowser.analysis.changes.file_history import Step, trace
from sessionbrowser.analysis.changes.patches import apply_edit, undo_edit
from sessionbrowser.analysis.changes.shell_changes import shell_changes
from sessionbrowser.base.atomic import write_atomically
from sessionbrowser.base.config import Environment
from sessionbrowser.errors import SessionBrowserError, cause
from sessionbrowser.git.history import History
from sessionbrowser.git.program import Git, GitError
from sessionbrowser.git.worktree import add_worktree, ignored, remove_worktree, tree_entries
from sessionbrowser.library.provenance.commits import checkout_of
from sessionbrowser.library.provenance.family import Family, turn_at
from sessionbrowser.library.provenance.project import Project
from sessionbrowser.model import Session
from sessionbrowser.model.commits import Commit
from sessionbrowser.model.forks import Note
from sessionbrowser.model.snapshot import ShellChange, Snapshot, name_changes
from sessionbrowser.model.transcript import project_path

_SYMLINK, _PROGRAM = "120000", "100755"


@dataclass(frozen=True, slots=True)
class File:
    content: bytes | None  # None: there was no such file.
    mode: str | None = None  # As git writes it, if it is known.


def unrecorded_changes(family: Family, session: Session) -> list[ShellChange]:
    """The shell commands that changed the project's files, in order."""
    members = family.with_subagents(session)
    transcript = members[0][0]
    runs = [
        (run, run.message.turn if own is transcript else turn or turn_at(transcript, run.started))
        for own, turn in members
        for run in family.runs(own.session)
    ]
    return sorted(shell_changes(runs, session.project), key=lambda change: (change.turn, change.time))


class Rewind:
    """Making one finds out what can be rebuilt. Only `create` writes."""

    def __init__(
        self, family: Family, session: Session, turn: int, snapshot: Snapshot | None, environment: Environment
    ) -> None:
        self._family, self._session, self._turn, self._environment = family, session, turn, environment
        self._history = History(checkout_of(session, environment), environment.variables)
        self._project = Project(self._history, family)
        self._transcript = family.transcript(session)
        self.commit = self._commit_of_the_time()
        self._lost: list[str] = []  # Files whose edits do not give a whole text.
        whole = self._from_tree(snapshot) if snapshot else None
        self._is_exact = whole is not None
        self._copied = self._from_copies(snapshot) if snapshot and whole is None else {}
        self._files = dict(self._from_edits()) | self._copied if whole is None else whole
        self._filters: list[str] = []

    def obstacle(self, path: str) -> str | None:
        shown, checkout = self._environment.tilde(path), self._history.checkout
        real = Path(os.path.realpath(path))
        try:
            is_empty = not os.path.lexists(path) or (real.is_dir() and not any(real.iterdir()))
        except OSError as error:
            return f"Cannot look into {shown}: {cause(error)}."
        if not is_empty or real in checkout.all_roots() or real.is_relative_to(checkout.common_dir):
            return f"{shown} is in use. Give the worktree a new or empty folder."
        return None

    def notes(self) -> list[Note]:
        source = "the client's own snapshot" if self._is_exact else "the recorded edits"
        source += " and the client's own copies" * bool(self._copied)
        text = (
            f"A new worktree on {self.commit.short} (no branch), with the files as after turn {self._turn}, "
            f"from {source}. Your checkout is left as it is."
        )
        notes = [Note(text)]
        if commands := self._unrebuilt:
            notes.append(Note(f"Cannot rebuild what these commands changed: {name_changes(commands)}.", True))
        if lost := sorted(set(self._lost).difference(self._copied)):
            notes.append(
                Note(f"Cannot rebuild every edit to {', '.join(lost)}: some do not fit the file.", True)
            )
        if self._filters:
            notes.append(
                Note(f"No git filter was run ({', '.join(self._filters)}): run it there if needed.", True)
            )
        return notes

    def create(self, path: str) -> None:
        if obstacle := self.obstacle(path):
            raise SessionBrowserError(obstacle)
        variables, root = self._environment.variables, Path(os.path.realpath(path))
        self._filters = add_worktree(self._history.git, root, self.commit.hash, variables)
        try:
            # A snapshot leaves out what git ignores, even if it is committed.
            absent = [name for name, file in self._files.items() if file.content is None and self._is_exact]
            spared = ignored(Git(root, variables), absent)
            for name, file in sorted(self._files.items(), key=lambda each: each[1].content is not None):
                if name not in spared and not _put(root, name, file):
                    self._lost.append(name)
        except (OSError, GitError) as error:
            self.take_back(path)
            raise SessionBrowserError(f"The worktree could not be written: {cause(error)}.") from error

    def take_back(self, path: str) -> None:
        remove_worktree(self._history.git, Path(os.path.realpath(path)))

    def _commit_of_the_time(self) -> Commit:
        transcript, session, history = self._transcript, self._session, self._history
        times = [transcript.peek(at).time or 0 for at in range(transcript.turns[self._turn - 1].end)]
        moment = max(times, default=0) or session.created
        # A commit that ends a turn comes a little after its call.
        runs = (run for run in self._family.runs(session) if run.message.turn == self._turn)
        following = transcript.turns[self._turn].time if self._turn < len(transcript.turns) else None
        moment = max([moment, *(min(run.ended, run.started + 60, following or run.ended) for run in runs)])
        ran_here = os.path.isdir(session.project or "")
        if commit := history.checked_out_at(moment, session.branch, ask_head=ran_here):
            return commit
        why = "This shallow clone lacks" if history.is_shallow else "The repository has no"
        raise GitError(f"{why} commit from before the end of turn {self._turn}, so no worktree can be made.")

    def _path(self, path: str) -> str | None:
        """In the repository. None for a file outside the session's own checkout."""
        place = self._project.place(self._session, project_path(path, self._session.project))
        return place.path if place and place.checkout in self._checkouts else None

    @cached_property
    def _checkouts(self) -> set[str]:
        """A fork's inherited edits name files in the checkout of the session that made them."""
        sessions = (self._session, *self._family.ancestors(self._session))
        return {place.checkout for each in sessions if (place := self._project.place(each, "file"))}

    def _from_tree(self, snapshot: Snapshot) -> dict[str, File] | None:
        for git_dir in snapshot.git_dirs if snapshot.tree else ():
            with suppress(GitError):  # The client prunes its store.
                store = Git(git_dir, self._environment.variables)
                entries = tree_entries(store, snapshot.tree or "")
                committed = tree_entries(self._history.git, self.commit.hash)
                changed = {path: entry for path, entry in entries.items() if committed.get(path) != entry}
                contents = store.blobs(entry.blob for entry in changed.values())
                # A session in a subfolder has only that in its snapshot.
                folder = (self._path("file") or "").removesuffix("file")
                gone = {
                    path: File(None) for path in committed if path not in entries and path.startswith(folder)
                }
                return gone | {
                    path: File(contents[entry.blob], entry.mode) for path, entry in changed.items()
                }
        return None

    def _from_copies(self, snapshot: Snapshot) -> dict[str, File]:
        files = {}
        for name, copy in snapshot.files.items():
            if (path := self._path(name)) and (copy is None or copy.is_file()):
                with suppress(OSError):
                    files[path] = File(copy and copy.read_bytes())
        return files

    def _from_edits(self) -> Iterator[tuple[str, File]]:
        (transcript, _), *subagents = self._family.with_subagents(self._session)
        calls = edit_calls(transcript, [*subagents, *self._family.inherited_subagents(self._session)])
        times = {call.origin: call.transcript.peek(call.origin.position).time or 0 for call in calls}
        for edits in related_edits(calls, self._session.project, None):
            # Later turns are traced too, as a later whole text can show an earlier one.
            steps = sorted((s for s in trace(edits) if s.origin.turn <= self._turn), key=lambda s: s.origin)
            texts: dict[str, str | None] = {}
            for step in steps:
                old, new = self._path(step.edit.path), self._path(step.edit.moved_to or step.edit.path)
                if not old or not new:
                    continue
                if old not in texts and self._is_committed(step, old, times[step.origin]):
                    continue
                before = texts[old] if old in texts else self._committed_text(old)
                after = _text_after(step, before)
                if after is None and step.edit.action != "delete":
                    self._lost.append(new)
                    after = before
                texts[old] = None
                texts[new] = after
            for path, text in texts.items():
                yield path, File(None if text is None else _encoded(text, self._committed_text(path)))

    def _is_committed(self, step: Step, path: str, time: float) -> bool:
        """Whether the commit has the edit, and perhaps later changes by others that it must not undo."""
        if self._last_changed(path) < time:
            return False
        # The commit may have taken only what was staged before the edit.
        text = self._committed_text(path)
        return text is None or (
            step.edit.before != text
            and (undo_edit(step.edit, text) is not None or apply_edit(step.edit, text) is None)
        )

    def _committed_text(self, path: str) -> str | None:
        content = self._history.files_in(self.commit.hash, [path]).get(path)
        return None if content is None else content.decode(errors="surrogateescape")

    def _last_changed(self, path: str) -> float:
        return max(
            (each.committed for each in self._history.commits([self.commit.hash], "-1", path=path)), default=0
        )

    @cached_property
    def _unrebuilt(self) -> list[ShellChange]:
        def is_rebuilt(change: ShellChange) -> bool:
            paths = [self._path(path) for path in change.paths]
            return bool(paths) and all(
                not path or path in self._copied or self._last_changed(path) >= change.time for path in paths
            )

        changes = [] if self._is_exact else unrecorded_changes(self._family, self._session)
        return [change for change in changes if change.turn <= self._turn and not is_rebuilt(change)]


def _text_after(step: Step, before: str | None) -> str | None:
    """A text that the store recorded comes first, as it has what others changed too."""
    edit = step.edit
    if edit.action == "delete":
        return None
    if edit.after is not None or edit.before is not None:
        return step.after
    applied = None if before is None else apply_edit(edit, before)
    return step.after if applied is None else applied


def _encoded(text: str, committed: str | None) -> bytes:
    """With the line endings and the byte order mark that the file has, which clients leave out."""
    if committed and "\r" not in text and committed.count("\r\n") == committed.count("\n") > 0:
        text = text.replace("\n", "\r\n")
    if committed and committed.startswith("\ufeff"):
        text = "\ufeff" + text.removeprefix("\ufeff")
    try:
        return text.encode(errors="surrogateescape")
    except UnicodeEncodeError:
        return text.encode(errors="replace")


def _put(root: Path, name: str, file: File) -> bool:
    """False if the path leads out of the worktree, as through a symlink, or into git's own files."""
    path = Path(os.path.realpath((root / name).parent), Path(name).name)
    if not path.is_relative_to(root) or ".git" in (part.lower() for part in path.relative_to(root).parts):
        return False
    if path.name == ".." or (path.is_dir() and not path.is_symlink() and any(path.iterdir())):
        return False
    is_program = file.mode == _PROGRAM or (not file.mode and path.is_file() and path.stat().st_mode & 0o100)
    if os.path.lexists(path):
        path.rmdir() if path.is_dir() and not path.is_symlink() else path.unlink()
    if file.content is not None:
        path.parent.mkdir(parents=True, exist_ok=True)
        if file.mode == _SYMLINK:
            path.symlink_to(os.fsdecode(file.content))
        else:
            write_atomically(path, file.content, mode=0o777 if is_program else 0o666)
    return True
