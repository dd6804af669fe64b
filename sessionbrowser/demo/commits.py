"""Making a demo project's folder a git repository, with the commits that its sessions led to."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from sessionbrowser.git.program import Git


class Stage(NamedTuple):
    """The project's files at one time."""

    time: float
    subject: str
    branch: str
    texts: Mapping[str, str]


def write_repository(git: Git, stages: Sequence[Stage], uncommitted: Mapping[str, str]) -> None:
    """Each branch was merged by a fast-forward, so all the commits are on `main`."""
    git.run("init", "--quiet", "--initial-branch=main")
    git.run("fast-import", "--quiet", input=b"".join(_imported(stages)))
    git.run("read-tree", "--reset", "-u", "HEAD")
    for path, text in uncommitted.items():
        file = Path(git.folder, path)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text.encode())


def _imported(stages: Sequence[Stage]) -> Iterator[bytes]:
    for stage in stages:
        yield f"commit refs/heads/main\ncommitter demo <demo@example.com> {int(stage.time)} +0000\n".encode()
        yield _data(stage.subject)
        for path, text in stage.texts.items():
            yield f"M 100644 inline {path}\n".encode() + _data(text)
        if stage.branch != "main":
            yield f"reset refs/heads/{stage.branch}\nfrom refs/heads/main\n".encode()


def _data(text: str) -> bytes:
    return b"data %d\n%b\n" % (len(text.encode()), text.encode())
