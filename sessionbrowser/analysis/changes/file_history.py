"""Following each file through its edits, to learn its whole text at every step where that can be known."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from sessionbrowser.analysis.changes.patches import apply_edit, is_displaced, parse_patch, undo_edit
from sessionbrowser.model import FileEdit
from sessionbrowser.model.diffs.changes import Origin


@dataclass(slots=True)
class Step:
    """An edit with the whole texts around it. No file is the empty text; None is unknown."""

    file: Trail  # The same through renames.
    origin: Origin
    edit: FileEdit
    existed: bool | None
    before: str | None
    after: str | None
    changed_outside: bool = False  # Since the file's previous step.


def trace(edits: Iterable[tuple[Origin, FileEdit]]) -> Iterator[Step]:
    """Each file's steps come in order. Only steps without a whole text are held back, so memory stays low."""
    trails: dict[str, Trail] = {}
    displaced: list[Trail] = []
    for origin, edit in edits:
        trail = trails.pop(edit.path, None) or Trail(edit.path)
        path = edit.moved_to or edit.path
        if overwritten := trails.pop(path, None):
            if overwritten.exists:
                yield from overwritten.follow(origin, FileEdit(path, "delete"))
            displaced.append(overwritten)
        yield from trail.follow(origin, edit)
        if not trail.exists and trail.first_path not in trails:
            path = trail.first_path  # Moved and then deleted: a new file at its first path succeeds it.
        trails[path] = trail
    for trail in (*displaced, *trails.values()):
        yield from trail.release()


class Trail:
    def __init__(self, path: str) -> None:
        self.first_path = path
        self.exists: bool | None = None
        self._text: str | None = None
        self._waiting: list[Step] = []  # For a later whole text to work backwards from.

    def follow(self, origin: Origin, edit: FileEdit) -> Iterator[Step]:
        step = self._step(origin, edit)
        self.exists, self._text = edit.action != "delete", step.after
        if step.before is None and step.after is None:
            self._waiting.append(step)
            return
        text = step.before if step.existed else None
        for earlier in reversed(self._waiting):
            if text is None:
                break
            before = undo_edit(earlier.edit, text)
            if before is not None:
                earlier.before, earlier.after = before, text
            text = before
        yield from self.release()
        yield step

    def release(self) -> list[Step]:
        waiting, self._waiting = self._waiting, []
        return waiting

    def _step(self, origin: Origin, edit: FileEdit) -> Step:
        # Some clients say "create" of a file that they overwrite.
        existed = {"write": self.exists, "create": bool(self.exists)}.get(edit.action, True)
        before, after = edit.before, "" if edit.action == "delete" else edit.after
        if edit.action == "write" and before:
            existed = True
        if existed is False:
            before = ""
        elif before is None and edit.action == "delete":
            before = _text_of_one_side(edit, "-")
        elif before is None and after is not None and (edit.patch or edit.replacements):
            fits = self._text is not None and apply_edit(edit, self._text) == after
            before = self._text if fits else undo_edit(edit, after)
        outside = self.exists is False and bool(existed)
        if before is None and not outside:
            before = self._text
            outside = before is not None and is_displaced(edit, before)
        elif existed and self._text is not None:
            outside = outside or before != self._text
        if after is None and before is not None:
            after = apply_edit(edit, before)
            if after is None and edit.before is None and existed:
                before, outside = None, bool(edit.patch or edit.replacements) and edit.exact
        if after is None and not existed:
            after = _text_of_one_side(edit, "+")
        if after is None and before is not None:
            # Without its other half a whole text shows nothing, so the edit must speak for itself.
            before = None
        return Step(self, origin, edit, existed, before, after, outside)


def _text_of_one_side(edit: FileEdit, mark: str) -> str | None:
    """The whole text, where a patch that creates or deletes a file spells it out."""
    lines = [line for chunk in parse_patch(edit.patch) for line in chunk.lines]
    return "".join(text for _, text in lines) if lines and all(m == mark for m, _ in lines) else None
