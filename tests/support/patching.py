"""Random edits to a folder of files, and what real git makes of a patch."""

import os
import subprocess
import tempfile
from pathlib import Path

import pytest
from hypothesis import strategies as st

from tests.support.home import SYSTEM_PROGRAMS

needs_git = pytest.mark.skipif(not SYSTEM_PROGRAMS["git"], reason="git is not installed")

PATHS = ("app.py", "my notes.txt", "docs/天气 é.md", 'say "hi".txt', "-rf")
PLAIN_LINES = ("a\n", "b\n", "\n", "}\n", "    return None\n", "--- a/x\n", "@@ -1 +1 @@\n", "\\ no\n")
ODD_LINES = ("dos\r\n", "form\x0cfeed\n", "line\u2028separator\n", "lone\rreturn\n", "\ttab \n", "\x1b[31m\n")


@st.composite
def texts(draw, base=None, odd=True):
    """A new text, or `base` with a few stretches replaced."""
    numbered = st.integers(0, 999).map("value = {}\n".format)
    line = st.sampled_from(PLAIN_LINES + ODD_LINES * odd) | numbered
    if base is None:
        lines = draw(st.lists(line, max_size=4)) + [f"line {n}\n" for n in range(draw(st.integers(0, 24)))]
    else:
        lines = [each + "\n" for each in base.removesuffix("\n").split("\n")] if base else []
    for _ in range(draw(st.integers(1, 3))):
        at = draw(st.integers(0, len(lines)))
        lines[at : at + draw(st.integers(0, 3))] = draw(st.lists(line, max_size=3))
    text = "".join(lines)
    return text.removesuffix("\n") if odd and draw(st.integers(0, 4)) == 4 else text


@st.composite
def histories(draw, *, odd=True, renames=True, deletes=True, from_nothing=False, paths=PATHS):
    """The files at first, the edits as `(path, before, after, moved_to)`, and the files at last."""
    names = [] if from_nothing else draw(st.lists(st.sampled_from(paths), unique=True))
    first = {path: draw(texts(odd=odd)) for path in names}
    files, edits = dict(first), []
    for _ in range(draw(st.integers(1, 10))):
        path, choice = draw(st.sampled_from(paths)), draw(st.integers(0, 7))
        before = files.pop(path, None)
        after, moved_to = draw(texts(before, odd)), None
        if before is not None and choice == 7 and deletes:
            after = None
        elif before is not None and choice == 6 and renames:
            # A file that was never edited must not be overwritten: no store would know of it.
            edited = {edit[0] for edit in edits}
            free = [name for name in paths if name != path and (name in edited or name not in files)]
            moved_to = draw(st.sampled_from(free)) if free else None
        elif choice == 5 and before is not None:
            after = first.get(path, after)
        if after is not None:
            files[moved_to or path] = after
        if after != before or moved_to:
            edits.append((path, before, after, moved_to))
    return first, edits, files


def git_apply(files, patch):
    """The files after `git apply`."""
    if not patch:
        return files
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for path, text in files.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(text.encode())
        variables = os.environ | {"GIT_CEILING_DIRECTORIES": str(folder.parent), "GIT_CONFIG_NOSYSTEM": "1"}
        command = [SYSTEM_PROGRAMS["git"], "apply", "--whitespace=nowarn"]
        data = patch if isinstance(patch, bytes) else patch.encode()
        done = subprocess.run(command, input=data, cwd=folder, env=variables, capture_output=True)
        assert done.returncode == 0, f"{done.stderr.decode()}\n{data.decode()}"
        found = (path for path in folder.rglob("*") if path.is_file())
        return {path.relative_to(folder).as_posix(): path.read_bytes().decode() for path in found}
