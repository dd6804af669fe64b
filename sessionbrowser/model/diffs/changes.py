"""What a session did to files."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from sessionbrowser.base.text import plural
from sessionbrowser.model.diffs.line_differences import Line
from sessionbrowser.model.session import Session

# written: the store does not say whether the file existed.
Status = Literal["created", "modified", "deleted", "renamed", "written"]

NO_NEWLINE = "\\ No newline at end of file"
_QUOTED = {code: f"\\{code:03o}" for code in (*range(32), 127)} | {34: '\\"', 92: "\\\\"}


@dataclass(frozen=True, slots=True, order=True)
class Origin:
    """The tool call that made a change. Origins sort in the order that the calls were made."""

    sequence: int
    turn: int  # In the session that was asked about, even for a subagent's edit.
    position: int  # In the transcript of `subagent`, if there is one.
    subagent: Session | None = field(default=None, compare=False)


@dataclass(frozen=True, slots=True)
class Hunk:
    lines: Sequence[Line]
    old_start: int | None = None  # The number that its first line has, or would have, on each side.
    new_start: int | None = None
    origins: Sequence[Origin] = ()  # Oldest first.
    outside: bool = False  # Some of it was done by something other than a recorded edit.

    @property
    def turns(self) -> list[int]:
        return sorted({origin.turn for origin in self.origins})

    @property
    def header(self) -> str:
        """`@@ -1,3 +1,4 @@`, or a bare `@@` where the store has no line numbers."""
        if self.old_start is None or self.new_start is None:
            return "@@"
        old = _range(self.old_start, len(self.lines) - self.count("+"))
        new = _range(self.new_start, len(self.lines) - self.count("-"))
        return f"@@ -{old} +{new} @@"

    @property
    def patch(self) -> str:
        unended = f"\n{NO_NEWLINE}\n"
        lines = (mark + text + ("" if text.endswith("\n") else unended) for mark, text, _, _ in self.lines)
        return f"{self.header}\n{''.join(lines)}"

    @property
    def source(self) -> str:
        """Who made it, in a few words: `turn 2`, `turns 1, 3 (subagent)`."""
        parts = [name_turns(self.turns)] if self.origins else []
        if any(origin.subagent for origin in self.origins):
            parts[0] += " (subagent)"
        return " and ".join([*parts, "outside the session"] if self.outside else parts)

    def count(self, mark: str) -> int:
        return sum(line.mark == mark for line in self.lines)


@dataclass(frozen=True)
class FileChange:
    path: str  # Relative to the project. One outside it is absolute.
    status: Status
    hunks: Sequence[Hunk] = ()
    old_path: str | None = None  # Where a renamed file was.
    origins: Sequence[Origin] = ()  # Every edit that went into it, oldest first.
    partial: bool = False  # The store lacks the whole text before or after.
    changed_outside: bool = False  # Something else changed it between two edits.
    result: str | None = None  # The whole text afterwards, if it is known and was asked for.

    @cached_property
    def added(self) -> int:
        return sum(hunk.count("+") for hunk in self.hunks)

    @cached_property
    def removed(self) -> int:
        return sum(hunk.count("-") for hunk in self.hunks)

    @property
    def turns(self) -> list[int]:
        return sorted({origin.turn for origin in self.origins})

    @property
    def outside_project(self) -> bool:
        paths = (self.path, self.old_path or "")
        return any(path.startswith(("/", "../", "~/")) or path[1:3] == ":/" for path in paths)

    @property
    def notes(self) -> list[str]:
        """What a reader must know to trust it, in sentences."""
        notes = []
        if self.status == "written":
            notes.append("Partial: the session does not record what, if anything, this file held before.")
        elif self.partial and self.status == "deleted":
            notes.append("Partial: the session does not record what this file held.")
        elif self.partial:
            notes.append("Partial: the session records only these parts of the file.")
        if self.changed_outside:
            notes.append("The file also changed outside the session's edits, between two of them.")
        return notes

    @property
    def patch(self) -> str:
        """In git's format, with the file's own bytes."""
        return "".join(self._patch_lines())

    def _patch_lines(self) -> Iterator[str]:
        old, new = (
            _quote(f"{side}/{path.lstrip('/')}")
            for side, path in (("a", self.old_path or self.path), ("b", self.path))
        )
        yield f"diff --git {old} {new}\n"
        if self.status in ("created", "written"):
            old = "/dev/null"
            yield "new file mode 100644\n"
        elif self.status == "deleted":
            new = "/dev/null"
            yield "deleted file mode 100644\n"
        elif self.old_path:
            yield f"rename from {_quote(self.old_path)}\nrename to {_quote(self.path)}\n"
        if self.hunks:
            for mark, name in (("---", old), ("+++", new)):
                yield f"{mark} {name}\t\n" if " " in name else f"{mark} {name}\n"  # The tab ends the name.
        for hunk in self.hunks:
            yield hunk.patch

    def to_json(self) -> dict[str, Any]:
        return {
            "path": self.path,
            "status": self.status,
            "old_path": self.old_path,
            "added": self.added,
            "removed": self.removed,
            "turns": self.turns,
            "partial": self.partial,
            "changed_outside": self.changed_outside,
            "patch": self.patch,
        }


@dataclass(frozen=True)
class Diff:
    """Net changes in the order of their paths, or single edits in the order that they were made."""

    files: Sequence[FileChange] = ()
    unchanged: Sequence[str] = ()  # Edited, but as they were in the end.

    @property
    def added(self) -> int:
        return sum(file.added for file in self.files)

    @property
    def removed(self) -> int:
        return sum(file.removed for file in self.files)

    @property
    def partial(self) -> bool:
        return any(file.partial for file in self.files)

    @property
    def summary(self) -> str:
        return f"{plural(len({file.path for file in self.files}), 'file')}, +{self.added:,} -{self.removed:,}"

    @property
    def patch(self) -> str:
        """For `git apply` in the project. Files outside it come last, as comments, which git skips."""
        inside = [file.patch for file in self.files if not file.outside_project]
        outside = [
            f"# {line}\n"
            for file in self.files
            if file.outside_project
            for line in f"Outside the project: {_quote(file.path)}\n{file.patch}".split("\n")[:-1]
        ]
        return "".join(inside + outside)

    def to_json(self) -> dict[str, Any]:
        """Both ends of a rename are listed, as in `files_changed`. The patch is with the new path."""
        files = [file.to_json() for file in self.files]
        listed = {file.path for file in self.files}
        for file in self.files:
            if file.old_path and file.old_path not in listed:
                left = FileChange(file.old_path, "renamed", origins=file.origins).to_json()
                files.append(left | {"status": "moved", "new_path": file.path, "patch": ""})
        return {"files": sorted(files, key=lambda file: file["path"]), "unchanged": list(self.unchanged)}


def name_turns(turns: Sequence[int]) -> str:
    if len(turns) > 4:
        return f"{len(turns)} turns from {turns[0]} to {turns[-1]}"
    return ("turn " if len(turns) == 1 else "turns ") + ", ".join(map(str, turns))


def _range(start: int, count: int) -> str:
    return str(start) if count == 1 else f"{start if count else start - 1},{count}"


def _quote(path: str) -> str:
    escaped = path.translate(_QUOTED)
    return path if escaped == path else f'"{escaped}"'
