"""The edits in a model's reply, in each of the formats that Aider asks for."""

import re
from itertools import zip_longest

from sessionbrowser.model import FileEdit
from sessionbrowser.repository.formats.apply_patch import parse_apply_patch
from sessionbrowser.repository.formats.tool_input import insertion, search_replace_blocks

_FENCE = re.compile(r"`{3,}\S*|</?(source|code|pre|codeblock|sourcecode)>")
_DIFF = re.compile(r"^--- (.*)\n\+\+\+ (?:b/)?(.+)\n((?:(?!--- .*\n\+\+\+ )[ @+-].*\n|\n)+)", re.MULTILINE)


def edits_in(reply: str, applied: str = "") -> list[FileEdit]:
    """`applied` is a file that Aider says it changed. A reply may name it by less than its whole path."""
    lines = reply.split("\n")
    return (
        _search_replace(lines, applied)
        or list(parse_apply_patch(reply))
        or _unified(reply + "\n", applied)
        or _whole_file(lines, applied)
    )


def _path(line: str, applied: str) -> str:
    name = line.strip().strip("#*`: ")
    return applied if f"/{applied}".replace("\\", "/").endswith(f"/{name}") else name


def _is_a_name(line: str, applied: str) -> bool:
    """Rather than a sentence, which may well end in the name of the applied file."""
    last_word = line.rpartition(" ")[2]
    is_another_file = re.search(r"\w\.[A-Za-z]\w{0,7}$", last_word) and not applied.endswith(last_word)
    return line == applied or " " not in line or bool(is_another_file)


def _search_replace(lines: list[str], applied: str) -> list[FileEdit]:
    edits, path = [], applied
    for start, block in search_replace_blocks(lines):
        # The name stands before or inside the fence. Without one, the block is for the same file as the last.
        above = [line for line in lines[max(0, start - 2) : start] if not _FENCE.fullmatch(line.strip())]
        if above and (name := _path(above[-1], applied)) and _is_a_name(name, applied):
            path = name
        if block.old.strip():
            edits.append(FileEdit(path, "update", replacements=(block,)))
        else:  # It creates the file, or adds to its end.
            edits.append(insertion(path, block.new))
    return edits


def _unified(reply: str, applied: str) -> list[FileEdit]:
    return [
        FileEdit(_path(name, applied), "update", patch=re.sub(r"(?m)^@@.*", "@@", hunks), exact=False)
        for _, name, hunks in _DIFF.findall(reply)
    ]


def _whole_file(lines: list[str], applied: str) -> list[FileEdit]:
    """The last block under the file's name, or else under none: with one file in the chat it needs none."""
    # Aider fences a file that has fences of its own with longer ones.
    ticks = {at: line.count("`") for at, line in enumerate(lines) if _FENCE.fullmatch(line)}
    fences = [at for at, count in ticks.items() if count in (0, max(ticks.values()))]
    blocks = {
        _path(lines[start - 1], applied) if start else "": lines[start + 1 : end]
        for start, end in zip_longest(fences[::2], fences[1::2])
    }
    block = blocks.get(applied, blocks.get("")) if applied else None
    return [] if block is None else [FileEdit(applied, "write", after="\n".join([*block, ""]))]
