"""One file's net change over any run of its steps."""

from collections.abc import Iterator

from sessionbrowser.analysis.changes.file_history import Step
from sessionbrowser.analysis.changes.fragments import compose_fragments
from sessionbrowser.model.diffs.changes import FileChange, Hunk, Origin, Status
from sessionbrowser.model.diffs.line_differences import differences, hunk_lines, neighbourhoods, split_lines

Author = Origin | None  # None: something other than a recorded edit.


class Blame:
    """A whole text as it changes, with who added each line that it has and who removed each that it had."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._first = self._lines = split_lines(text)
        self._sources: list[int | Author] = list(range(len(self._first)))  # An int: that line of `_first`.
        self._removers: dict[int, Author] = {}
        self._authors: set[Author] = set()

    def become(self, text: str, author: Author) -> None:
        if text == self.text:
            return
        lines = split_lines(text)
        sources: list[int | Author] = []
        done = 0
        for old_start, old_end, new_start, new_end in differences(self._lines, lines):
            sources += self._sources[done:old_start] + [author] * (new_end - new_start)
            for source in self._sources[old_start:old_end]:
                if isinstance(source, int):
                    self._removers[source] = author
            done = old_end
        self.text, self._lines, self._sources = text, lines, sources + self._sources[done:]
        self._authors.add(author)

    def hunks(self, old_first: int | None = 1) -> Iterator[Hunk]:
        for group in neighbourhoods(differences(self._first, self._lines)):
            authors: set[Author] = set()
            for old_start, old_end, new_start, new_end in group:
                authors.update(self._removers[i] for i in range(old_start, old_end) if i in self._removers)
                authors.update(each for each in self._sources[new_start:new_end] if not isinstance(each, int))
            authors = authors or self._authors  # Lines that moved may be matched otherwise in the net change.
            lines, old, new = hunk_lines(group, self._first, self._lines, old_first)
            yield Hunk(lines, old, new, sorted(filter(None, authors)), None in authors)


class Composition:
    """Steps without whole texts, then a run from one whole text to another, then more without.

    Any of the three may be missing. Only the middle one alone makes a whole change.
    """

    def __init__(self, first: Step) -> None:
        self._first_path = self._path = first.edit.path
        self._existed, self._exists = first.existed, True
        self._leading: list[Step] = []
        self._blame: Blame | None = None
        self._trailing: list[Step] = []
        self._overwritten = False  # A text that was never recorded was replaced or deleted.
        self._changed_outside = False
        self._outdated = False  # The whole text lacks a change from outside that no edit recorded.
        self._origins: dict[Origin, None] = {}

    def add(self, step: Step) -> None:
        self._changed_outside |= step.changed_outside and bool(self._origins)
        self._origins[step.origin] = None
        self._path, self._exists = step.edit.moved_to or step.edit.path, step.edit.action != "delete"
        if step.after is None:
            (self._trailing if self._blame else self._leading).append(step)
            return
        if self._blame is None:
            self._overwritten = step.before is None or (bool(self._leading) and not self._exists)
            self._blame = Blame(step.before or "")
            if self._overwritten:
                self._leading = []
        elif step.before is not None:
            self._blame.become(step.before, self._trailing[-1].origin if self._trailing else None)
        recorded = step.edit.before is not None or step.edit.after is not None or not self._exists
        self._outdated = not recorded and (self._outdated or step.changed_outside)
        self._trailing = []
        self._blame.become(step.after, step.origin)

    @property
    def paths(self) -> tuple[str, str]:
        return self._first_path, self._path

    def finish(self, keep_result: bool = False) -> FileChange | None:
        """None if the file ends as it began."""
        status = self._status()
        if status is None:
            return None
        hunks, contradicted = compose_fragments(self._leading)
        if self._blame:
            hunks += self._blame.hunks(None if self._overwritten and self._existed and self._exists else 1)
        trailing, contradicted_later = compose_fragments(self._trailing)
        hunks += trailing
        loose = [step.edit for step in (*self._leading, *self._trailing)]
        unrecorded = any(not (edit.patch or edit.replacements or edit.moved_to) for edit in loose)
        fragmentary = any(edit.patch or edit.replacements for edit in loose)
        ends_whole = not (self._trailing or self._outdated)
        if status == "modified" and not (hunks or self._overwritten or unrecorded):
            return None
        return FileChange(
            path=self._path if self._exists else self._first_path,
            status=status,
            hunks=hunks,
            old_path=self._first_path if status == "renamed" else None,
            origins=list(self._origins),
            partial=self._overwritten or self._outdated or unrecorded or fragmentary,
            changed_outside=self._changed_outside or contradicted or contradicted_later,
            result=self._blame.text if keep_result and self._blame and ends_whole else None,
        )

    def _status(self) -> Status | None:
        if not self._exists:
            return None if self._existed is False else "deleted"
        if not self._existed:
            return "written" if self._existed is None else "created"
        return "modified" if self._path == self._first_path else "renamed"


def compare_texts(old: str, new: str) -> list[Hunk]:
    old_lines, new_lines = split_lines(old), split_lines(new)
    groups = neighbourhoods(differences(old_lines, new_lines))
    return [Hunk(*hunk_lines(group, old_lines, new_lines)) for group in groups]
