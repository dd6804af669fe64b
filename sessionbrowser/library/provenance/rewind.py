"""A new worktree with the files as they stood after a turn."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import pairwise
from pathlib import Path

from sessionbrowser.analysis.changes.edits import edit_calls, related_edits
from sessionbrowser.analysis.changes.file_history import Step, trace
from sessionbrowser.analysis.changes.patches import apply_edit, undo_edit
from sessionbrowser.analysis.changes.shell_changes import shell_changes
from sessionbrowser.analysis.commit_calls import committing_steps
from sessionbrowser.base.atomic import write_atomically
from sessionbrowser.base.config import Environment
from sessionbrowser.errors import SessionBrowserError, cause
from sessionbrowser.git.history import History
from sessionbrowser.git.program import Git, GitError
from sessionbrowser.git.worktree import add_worktree, ignored, remove_worktree, tree_entries
from sessionbrowser.library.provenance.commits import checkout_of
from sessionbrowser.library.provenance.family import Family
from sessionbrowser.library.provenance.project import Project
from sessionbrowser.model import FileEdit, Kind, Session
from sessionbrowser.model.forks import Note
from sessionbrowser.model.git.commits import Commit
from sessionbrowser.model.git.snapshot import ShellChange, Snapshot, name_changes
from sessionbrowser.model.message import OPENERS
from sessionbrowser.model.transcript import project_path

_SYMLINK, _PROGRAM = "120000", "100755"
_NO_BRANCH = "Git no longer knows the session's branch, so that is only HEAD's commit of the time."


@dataclass(frozen=True, slots=True)
class File:
    content: bytes | None  # None: there was no such file.
    mode: str | None = None  # As git writes it, if it is known.
    takes_line_endings: bool = False  # Those of the file that git checks out, which only then are known.


def unrecorded_changes(family: Family, session: Session) -> list[ShellChange]:
    """The shell commands that changed the project's files, in order."""
    members = family.with_subagents(session)
    transcript = members[0][0]
    runs = [
        (run, run.message.turn if own is transcript else turn or transcript.turn_during(run.started))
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
        self._text, self._last_changed = cache(self._read_text), cache(self._read_last_change)
        self._moment = moment = self._end_of_turn()
        ran_here = os.path.isdir(session.project or "")
        self._moves = [move for move in self._history.reflog("HEAD") if ran_here and move.time <= moment]
        self._is_guess = False
        self.commit = self._commit_of_the_time(moment)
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
            f"from {source}. Your checkout is untouched, but earlier turns still name its paths."
        )
        warnings = []
        if self._is_guess:
            warnings.append(_NO_BRANCH)
        if commands := self._unrebuilt:
            warnings.append(f"Cannot rebuild what these commands changed: {name_changes(commands)}.")
        if lost := sorted(set(self._lost).difference(self._copied)):
            warnings.append(f"Cannot rebuild every edit to {', '.join(lost)}: some do not fit the file.")
        if others := self._edited_by_others:
            warnings.append(f"It lacks other sessions' uncommitted edits to {', '.join(others)}.")
        if self._filters:
            warnings.append(f"No git filter was run ({', '.join(self._filters)}): run it there if needed.")
        return [Note(text), *(Note(each, warning=True) for each in warnings)]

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

    def _end_of_turn(self) -> float:
        """Not the time of its last message, which may be a notice that came with the next prompt."""
        transcript, turns = self._transcript, self._transcript.turns
        own = transcript.positions([*OPENERS, Kind.THINKING, Kind.REPLY, Kind.TOOL])
        times = [transcript.peek(at).time or 0 for at in own if at < turns[self._turn - 1].end]
        following = turns[self._turn].time if self._turn < len(turns) else None
        # A commit that ends a turn comes a little after its call.
        for run in self._family.runs(self._session):
            if run.message.turn == self._turn and committing_steps(run):
                times.append(min(run.ended, run.started + 60, following or run.ended))
        return max(times, default=0) or self._session.created

    def _commit_of_the_time(self, moment: float) -> Commit:
        history = self._history
        branch = history.branch(self._session.branch)
        log = self._moves or (history.reflog(branch) if branch else [])
        if moves := [move for move in log if move.time <= moment]:
            return history.commits([moves[0].commit], "--no-walk")[0]
        self._is_guess = branch is None
        line = history.commits([tip] if (tip := branch or history.head) else [], "--first-parent")
        earlier = [each for each in line if each.committed <= moment]
        earlier = earlier or [each for each in line if each.authored <= moment]
        if not earlier:
            why = "This shallow clone has" if history.is_shallow else "The repository has"
            raise GitError(
                f"{why} no commit from before the end of turn {self._turn}, so no worktree can be made."
            )
        return earlier[0]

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
                gone = [path for path in committed if path not in entries and path.startswith(folder)]
                files = {path: File(contents[entry.blob], entry.mode) for path, entry in changed.items()}
                return dict.fromkeys(gone, File(None)) | files
        return None

    def _from_copies(self, snapshot: Snapshot) -> dict[str, File]:
        files = {}
        for name, copy in snapshot.files.items():
            if (path := self._path(name)) and (copy is None or copy.is_file()):
                with suppress(OSError):
                    files[path] = File(copy.read_bytes() if copy else None)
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
                before = texts[old] if old in texts else self._text(self.commit.hash, old)
                after = _text_after(step, before)
                if after is None and step.edit.action != "delete":
                    self._lost.append(new)
                    after = before
                texts[old] = None
                texts[new] = after
            for path, text in texts.items():
                yield path, File(None) if text is None else _rebuilt(text, self._text(self.commit.hash, path))

    def _is_committed(self, step: Step, path: str, time: float) -> bool:
        """In the worktree's commit, whose later changes it must not undo, or on a branch that was left."""
        left = (
            before.commit for move, before in pairwise(self._moves) if move.is_switch and move.time >= time
        )
        return any(self._has_edit(commit, step.edit, path, time) for commit in (self.commit.hash, *left))

    def _has_edit(self, commit: str, edit: FileEdit, path: str, time: float) -> bool:
        if self._last_changed(commit, path) < time:
            return False
        # The commit may have taken only what was staged before the edit.
        text = self._text(commit, path)
        return text is None or (
            edit.before != text and (undo_edit(edit, text) is not None or apply_edit(edit, text) is None)
        )

    def _read_text(self, commit: str, path: str) -> str | None:
        content = self._history.files_in(commit, [path]).get(path)
        return None if content is None else content.decode(errors="surrogateescape")

    def _read_last_change(self, commit: str, path: str) -> float:
        return max((each.committed for each in self._history.commits([commit], "-1", path=path)), default=0)

    @cached_property
    def _edited_by_others(self) -> list[str]:
        """Since the worktree's commit. They are not rebuilt, as a person may have discarded them."""
        since, found = self.commit.committed, set[str]()
        for other in () if self._is_exact else self._family.active_between(since, self._moment):
            if other.files_changed and other.checkout == self._session.checkout:
                transcript = self._family.transcript(other)
                for position, paths in transcript.edited_paths().items():
                    if since < (transcript.peek(position).time or 0) <= self._moment:
                        found.update(
                            place.path for each in paths if (place := self._project.place(other, each))
                        )
        return sorted(found.difference(self._files))

    @cached_property
    def _unrebuilt(self) -> list[ShellChange]:
        def is_rebuilt(change: ShellChange) -> bool:
            paths = [self._path(path) for path in change.paths]
            return bool(paths) and all(
                not path or path in self._copied or self._last_changed(self.commit.hash, path) >= change.time
                for path in paths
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


def _rebuilt(text: str, committed: str | None) -> File:
    """Clients leave out a byte order mark and carriage returns. Git may store the file without those too."""
    if committed and committed.startswith("\ufeff"):
        text = "\ufeff" + text.removeprefix("\ufeff")
    try:
        content = text.encode(errors="surrogateescape")
    except UnicodeEncodeError:
        content = text.encode(errors="replace")
    return File(content, takes_line_endings="\r" not in text or "\r" not in (committed or ""))


def _with_line_endings_of(path: Path, content: bytes) -> bytes:
    model = path.read_bytes() if path.is_file() and not path.is_symlink() else b""
    return re.sub(rb"\r?\n", b"\r\n", content) if model.count(b"\r\n") == model.count(b"\n") > 0 else content


def _put(root: Path, name: str, file: File) -> bool:
    """False if the path leads out of the worktree, as through a symlink, or into git's own files."""
    path = Path(os.path.realpath((root / name).parent), Path(name).name)
    if not path.is_relative_to(root) or ".git" in (part.lower() for part in path.relative_to(root).parts):
        return False
    if path.name == ".." or (path.is_dir() and not path.is_symlink() and any(path.iterdir())):
        return False
    is_program = file.mode == _PROGRAM or (not file.mode and path.is_file() and path.stat().st_mode & 0o100)
    content = file.content
    if content and file.takes_line_endings:
        content = _with_line_endings_of(path, content)
    if os.path.lexists(path):
        path.rmdir() if path.is_dir() and not path.is_symlink() else path.unlink()
    if content is not None:
        path.parent.mkdir(parents=True, exist_ok=True)
        if file.mode == _SYMLINK:
            path.symlink_to(os.fsdecode(content))
        else:
            write_atomically(path, content, mode=0o777 if is_program else 0o666)
    return True
