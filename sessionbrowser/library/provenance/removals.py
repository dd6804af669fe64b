"""The code that a session took out of files. What it puts in again elsewhere, it only moved."""

import posixpath
from collections.abc import Iterable
from functools import cache

from sessionbrowser.analysis.blame.correspondence import essence, lines_of
from sessionbrowser.analysis.blame.passages import fragments
from sessionbrowser.library.provenance.family import Family
from sessionbrowser.model import FileEdit, Kind, Session
from sessionbrowser.model.transcript import project_path

_READS_BEFORE_A_WRITE = 40  # Tool calls.


class Removals:
    def __init__(self, family: Family, session: Session) -> None:
        self._family, self._transcript = family, family.transcript(session)
        self._edited = self._transcript.edited_paths()
        self._edits_at, self._taken_out = cache(self._load_edits), cache(self._find_taken_out)
        self._written_in = cache(self._find_written)

    def moved(self, position: int, change: FileEdit, lines: Iterable[str]) -> set[str]:
        """Those of an edit's new lines that its turn took out of another file, but for the session's own."""
        turn, found = self._transcript.peek(position).turn, set[str]()
        texts = {line.strip(): essence(line) for line in lines}
        sources = list(self._taken_out(turn, change.path))
        if change.after is not None and not change.before:  # A new file may take the place of one.
            sources += [(path, None) for path in self._removed_by_shell(turn)]
        for path, gone in sources:
            if gone is None:
                seen = self.read_before(position, path)
                gone = {each for text, each in texts.items() if text in seen}
            if shared := gone.intersection(texts.values()):
                found |= shared - self._written_in(posixpath.basename(path))
        return found

    def read_before(self, position: int, path: str) -> str:
        """The output of the calls shortly before `position` that looked at a file of this name."""
        transcript, name = self._transcript, posixpath.basename(path)
        earlier = [at for at in transcript.positions([Kind.TOOL]) if at < position and at not in self._edited]
        done = (each for each in transcript.load(earlier[-_READS_BEFORE_A_WRITE:]) if not each.failed)
        return "\n".join(each.output for each in done if each.tool and name in each.tool.input_text())

    def _load_edits(self, position: int) -> list[FileEdit]:
        tool = self._transcript[position].tool
        return list(tool.edits) if tool else []

    def _find_taken_out(self, number: int, but: str) -> list[tuple[str, set[str] | None]]:
        """Of every file `but` this one. None for a deleted file whose text the store does not have."""
        turn = self._transcript.turns[number - 1]
        own = {project_path(but, self._transcript.session.project)}
        calls = (
            at for at, paths in self._edited.items() if turn.start <= at < turn.end and set(paths) != own
        )
        edits = (edit for at in calls for edit in self._edits_at(at) if edit.path != but)
        return [
            (edit.path, _lost_and_gained(edit)[0] or (None if edit.action == "delete" else set()))
            for edit in edits
        ]

    def _find_written(self, name: str) -> set[str]:
        """Without what stood in the file before the session first touched it."""
        own, others = set[str](), set[str]()
        for at in (at for at, paths in self._edited.items() if name in map(posixpath.basename, paths)):
            for edit in self._edits_at(at):
                if posixpath.basename(edit.path) == name and (edit.action != "write" or edit.before):
                    lost, gained = _lost_and_gained(edit)
                    others |= lost - own
                    own |= gained - others
        return own

    def _removed_by_shell(self, turn: int) -> list[str]:
        runs = self._family.runs(self._transcript.session)
        steps = (
            step for run in runs if run.message.turn == turn and "rm" in run.script for step in run.steps
        )
        return [path for step in steps if step.program in ("rm", "git rm") for path in step.operands()]


def _lost_and_gained(edit: FileEdit) -> tuple[set[str], set[str]]:
    pieces = fragments(edit) or [(edit.before or "", edit.after or "")]
    old, new = ({line for piece in side for line in lines_of(piece)} for side in zip(*pieces, strict=True))
    lost, gained = set(map(essence, old - new)), set(map(essence, new - old))
    return lost - gained, gained - lost
