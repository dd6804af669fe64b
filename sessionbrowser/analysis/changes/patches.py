"""Reading the patches that clients store, and running an edit forwards or backwards over a whole text."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from sessionbrowser.model import FileEdit, Replacement
from sessionbrowser.model.diffs.line_differences import split_lines

OPPOSITE_MARKS = {"+": "-", "-": "+", " ": " "}
_NUMBERS = re.compile(r"@@ -(\d{1,9})(?:,(\d{1,9}))? \+(\d{1,9})(?:,(\d{1,9}))? @@")


@dataclass(slots=True)
class Chunk:
    """One hunk of a stored patch."""

    lines: list[tuple[str, str]] = field(default_factory=list)  # A mark and a text.
    old_index: int | None = None  # How many lines precede it on each side, if the patch says.
    new_index: int | None = None
    below: str = ""  # A line above it, which stands in for a number.
    at_end: bool = False

    @property
    def old(self) -> list[str]:
        return [text for mark, text in self.lines if mark != "+"]

    @property
    def new(self) -> list[str]:
        return [text for mark, text in self.lines if mark != "-"]

    def reversed(self) -> Chunk:
        lines = [(OPPOSITE_MARKS[mark], text) for mark, text in self.lines]
        return Chunk(lines, self.new_index, self.old_index, self.below, self.at_end)


def parse_patch(patch: str | None) -> list[Chunk]:
    chunks: list[Chunk] = []
    owed: int | None = None  # How many lines a numbered hunk has yet to give, both sides counted.
    lines = (patch or "").removesuffix("\n").split("\n")
    if patch and not any(line.startswith(("@@", "+++ ")) for line in lines):
        chunks.append(Chunk())  # Codex lets a file's first hunk go without its `@@`.
    for line in lines:
        if numbers := _NUMBERS.match(line):
            old, old_count, new, new_count = (int(number or 1) for number in numbers.groups())
            chunks.append(Chunk([], max(0, old - bool(old_count)), max(0, new - bool(new_count))))
            owed = old_count + new_count
        elif line.startswith("@@"):
            chunks.append(Chunk(below=line[2:].strip()))
            owed = None
        elif not chunks:
            continue
        elif line.startswith("\\") and chunks[-1].lines:
            mark, text = chunks[-1].lines[-1]
            chunks[-1].lines[-1] = mark, text.removesuffix("\n")
        elif line.startswith("*** End of File"):
            chunks[-1].at_end = True
        elif line[:1] in " +-" and (owed is None or owed > 0):
            mark = line[:1] or " "  # Some tools trim the space from an empty line of context.
            chunks[-1].lines.append((mark, line[1:] + "\n"))
            owed = owed and owed - (2 if mark == " " else 1)
    return [chunk for chunk in chunks if chunk.lines]


def apply_edit(edit: FileEdit, text: str) -> str | None:
    """The text after the edit. None if the edit does not fit, so this is not the text that it met."""
    if edit.patch is None and not edit.replacements:
        return text if edit.moved_to else None
    # Replacements are what was asked for, while a patch may have been tidied for display. But a
    # client that deletes a line's text may take its newline too, which only the patch tells.
    replaced = _replace_all(edit.replacements, text) if edit.replacements else None
    if edit.patch is None or (replaced is not None and all(each.new for each in edit.replacements)):
        return replaced
    chunks = parse_patch(edit.patch)
    patched = _apply_chunks(chunks, text) if chunks or not edit.replacements else None
    return replaced if patched is None else patched


def undo_edit(edit: FileEdit, text: str) -> str | None:
    """The text before the edit, if only one text can have led to this one."""
    for earlier in _earlier_texts(edit, text):
        if earlier is not None and apply_edit(edit, earlier) == text:
            return earlier
    return None


def _earlier_texts(edit: FileEdit, text: str) -> Iterator[str | None]:
    if edit.replacements and all(each.new for each in edit.replacements):
        yield _replace_all([Replacement(each.new, each.old) for each in reversed(edit.replacements)], text)
    yield _apply_chunks([chunk.reversed() for chunk in parse_patch(edit.patch)], text, only_place=True)


def is_displaced(edit: FileEdit, text: str) -> bool:
    """Whether the edit's line numbers show that it met some other text, even if it fits this one."""
    numbered = [chunk for chunk in parse_patch(edit.patch) if chunk.old_index is not None]
    lines = split_lines(text) if numbered else []
    return not all(_fits(lines, chunk.old_index or 0, chunk.old, loosely=True) for chunk in numbered)


def _replace_all(replacements: Sequence[Replacement], text: str) -> str | None:
    for replacement in replacements:
        old, new = replacement.old, replacement.new
        if "\r\n" in text and "\r" not in old + new and text.count("\r\n") == text.count("\n"):
            old, new = old.replace("\n", "\r\n"), new.replace("\n", "\r\n")  # As the clients do.
        found = text.count(old)
        if not found or (found > 1 and not (old and replacement.everywhere)):
            return None
        text = text.replace(old, new)
    return text


def _apply_chunks(chunks: Sequence[Chunk], text: str, only_place: bool = False) -> str | None:
    lines = split_lines(text)
    result: list[str] = []
    done = 0
    for chunk in chunks:
        start = _locate(chunk, lines, done, only_place)
        if start is None:
            return None
        result += lines[done:start]
        done = start + len(chunk.old)
        result += _rewrite(chunk, lines[start:done])
    result += lines[done:]
    # A patch without numbers ends every line, the last too.
    ended = len(result) if chunks and chunks[0].old_index is None else len(result) - 1
    if "".join(result[:ended]).count("\n") < ended:
        result[:ended] = [line if line.endswith("\n") else line + "\n" for line in result[:ended]]
    return "".join(result)


def _locate(chunk: Chunk, lines: list[str], first: int, only_place: bool) -> int | None:
    old, stated = chunk.old, chunk.old_index
    if stated is not None and stated >= first and _fits(lines, stated, old, loosely=True):
        return stated
    if not old:
        return len(lines) if stated is None and not only_place else None
    if chunk.below:
        first = next((k + 1 for k in range(first, len(lines)) if lines[k].strip() == chunk.below), first)
    last = len(lines) - len(old)
    starts = range(max(first, last) if chunk.at_end else first, last + 1)
    opening = old[0].strip()
    for loosely in (False, True):
        likely = (start for start in starts if lines[start].strip() == opening)
        places = (start for start in likely if _fits(lines, start, old, loosely))
        if (place := next(places, None)) is not None:
            must_be_alone = only_place or stated is not None
            return None if must_be_alone and next(places, None) is not None else place
    return None


def _fits(lines: list[str], start: int, old: list[str], loosely: bool) -> bool:
    if start + len(old) > len(lines):
        return False
    if loosely:
        return all(lines[start + k].strip() == line.strip() for k, line in enumerate(old))
    return all(lines[start + k] == line for k, line in enumerate(old))


def _rewrite(chunk: Chunk, met: list[str]) -> Iterator[str]:
    """The chunk's new lines, given back any indentation or `\\r` that the patch lost."""
    pairs = [(real, shown) for real, shown in zip(met, chunk.old, strict=True) if real.strip()]
    lost = {real[: _indentation(real) - _indentation(shown)] for real, shown in pairs}
    deeper = all(_indentation(real) > _indentation(shown) for real, shown in pairs)
    indent = lost.pop() if deeper and len(lost) == 1 and chunk.old_index is not None else ""
    lost_returns = any(line.endswith("\r\n") for line in met) and not any("\r" in t for _, t in chunk.lines)
    kept = iter(met)
    for mark, text in chunk.lines:
        if mark == "+":
            text = indent + text if text.strip() else text
            yield text.replace("\n", "\r\n") if lost_returns else text
        elif mark == " ":
            yield next(kept)
        else:
            next(kept)


def _indentation(line: str) -> int:
    return len(line) - len(line.lstrip())
