"""The `*** Begin Patch` text that OpenAI's models write to change files, in Codex and in OpenCode."""

from __future__ import annotations

from sessionbrowser.model import FileEdit

BEGIN_PATCH = "*** Begin Patch"
_END_PATCH = "*** End Patch"
_ADD, _DELETE, _UPDATE, _MOVE = "*** Add File:", "*** Delete File:", "*** Update File:", "*** Move to:"


def parse_apply_patch(text: str) -> tuple[FileEdit, ...]:
    """The changes that a patch asks for, in its order. Text around it, such as a heredoc, is ignored.

    An update's hunks have no line numbers, so each opens with a bare `@@`.
    """
    start = text.find(BEGIN_PATCH)
    if start < 0:
        return ()
    sections: list[tuple[str, list[str]]] = []
    for line in text[start:].replace("\r\n", "\n").split("\n")[1:]:
        # Inside an update, a leading space makes a line context, whatever it looks like.
        in_update = bool(sections) and sections[-1][0].startswith(_UPDATE)
        marker = line.rstrip() if in_update else line.strip()
        if marker.startswith(_END_PATCH):
            break
        if marker.startswith((_ADD, _DELETE, _UPDATE)):
            sections.append((marker, []))
        elif sections:
            sections[-1][1].append(line)
    edits = (_edit(header, lines) for header, lines in sections)
    return tuple(edit for edit in edits if edit.path)


def _edit(header: str, lines: list[str]) -> FileEdit:
    path = header.partition(":")[2].strip()
    if header.startswith(_ADD):
        return FileEdit(path, "create", after="".join(f"{line[1:]}\n" for line in lines if line[:1] == "+"))
    if header.startswith(_DELETE):
        return FileEdit(path, "delete")
    moved_to = lines.pop(0)[len(_MOVE) :].strip() if lines and lines[0].startswith(_MOVE) else None
    return FileEdit(path, "update", patch=_hunks(lines) or None, moved_to=moved_to or None)


def _hunks(lines: list[str]) -> str:
    hunks: list[list[str]] = [[]]
    for line in lines:
        if line.startswith("@@"):
            hunks.append([])
        elif line[:1] in " +-":
            hunks[-1].append(line)
    for hunk in hunks:
        while hunk and not hunk[-1]:  # Blank lines between sections are not context.
            hunk.pop()
    return "".join("@@\n" + "".join(f"{line or ' '}\n" for line in hunk) for hunk in hunks if hunk)
