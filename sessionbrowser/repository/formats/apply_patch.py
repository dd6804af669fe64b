"""The `*** Begin Patch` text that OpenAI's models write to change files, in Codex and in OpenCode."""

import re

from sessionbrowser.model import FileEdit

BEGIN_PATCH = "*** Begin Patch"
_END_PATCH = "*** End Patch"
_ADD, _DELETE, _UPDATE, _MOVE = "*** Add File:", "*** Delete File:", "*** Update File:", "*** Move to:"

# Below, a line begins with the break before it, which lets a pattern skip quickly from one to the next.
_MARKER = re.compile(r"\n([^\S\n]*+)(\*\*\* (?:(?:Add|Delete|Update) File:|End Patch).*)")
_ADDED = re.compile(r"\n\+(.*)")
_NOT_A_CHANGE = re.compile(r"\n(?![ +\n-]|@@|\Z).*")
_HUNK_START = re.compile(r"\n@@.*")


def parse_apply_patch(text: str, *, whole: bool = True) -> tuple[FileEdit, ...]:
    """The changes that a patch asks for, in its order. Text around it, such as a heredoc, is ignored.

    An update's hunks have no line numbers, so each opens with a bare `@@`. Without `whole`, an edit
    only names its files.
    """
    start = text.find(BEGIN_PATCH)
    if start < 0:
        return ()
    text = text[start:].replace("\r\n", "\n")
    edits: list[FileEdit] = []
    header, start, end = "", 0, len(text)
    for marker in _MARKER.finditer(text):
        # Inside an update, a leading space makes a line context, whatever it looks like.
        if marker[1] and header.startswith(_UPDATE):
            continue
        if marker[2].startswith(_END_PATCH):
            end = marker.start()
            break
        edits += _edits(header, text[start : marker.start()], whole)
        header, start = marker[2], marker.end()
    return (*edits, *_edits(header, text[start:end], whole))


def _edits(header: str, lines: str, whole: bool) -> list[FileEdit]:
    """One, or none if the header names no file."""
    path = header.partition(":")[2].strip()
    if not path:
        return []
    if header.startswith(_ADD):
        return [FileEdit(path, "create", after="\n".join([*_ADDED.findall(lines), ""]) if whole else None)]
    if header.startswith(_DELETE):
        return [FileEdit(path, "delete")]
    moved_to = lines[1 + len(_MOVE) :].partition("\n")[0].strip() if lines.startswith(_MOVE, 1) else None
    return [FileEdit(path, "update", patch=(whole and _hunks(lines)) or None, moved_to=moved_to or None)]


def _hunks(lines: str) -> str:
    patch: list[str] = []
    for hunk in _HUNK_START.split(_NOT_A_CHANGE.sub("", lines)):
        if hunk := hunk.rstrip("\n"):  # Blank lines between sections are not context, but others are.
            patch += "@@", hunk.replace("\n\n", "\n \n").replace("\n\n", "\n \n"), "\n"
    return "".join(patch)
