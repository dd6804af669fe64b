"""Each line of a working file, with its commit and the edit that wrote it."""

import os
import posixpath
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from sessionbrowser.analysis.blame.correspondence import likeness, lines_of
from sessionbrowser.base.config import Environment
from sessionbrowser.base.limits import BLAMED_FILE_BYTES
from sessionbrowser.base.text import short_size
from sessionbrowser.errors import SessionBrowserError, UsageError, cause
from sessionbrowser.git.checkout import find_checkout
from sessionbrowser.git.history import History
from sessionbrowser.git.program import GitError
from sessionbrowser.library.provenance.commits import checkout_of
from sessionbrowser.library.provenance.family import Family
from sessionbrowser.library.provenance.project import MOST_OLD_NAMES, SHALLOW, Project, creates_file, decode
from sessionbrowser.model import Kind, Session, Transcript
from sessionbrowser.model.diffs.line_differences import differences
from sessionbrowser.model.git.blame import Author, BlamedLine, FileBlame, Reasons
from sessionbrowser.model.message import OPENERS


def _read_working_file(file: Path, shown: str) -> str:
    if not file.is_file():
        raise SessionBrowserError(
            f"{shown} is not a file." if file.exists() else f"There is no file {shown}."
        )
    try:
        if file.stat().st_size > BLAMED_FILE_BYTES:
            raise SessionBrowserError(f"{shown} is too large to blame: over {short_size(BLAMED_FILE_BYTES)}.")
        content = file.read_bytes()
    except OSError as error:
        raise SessionBrowserError(f"Cannot read {shown}: {cause(error)}.") from error
    if b"\0" in content[:8_000]:  # Git's own test.
        raise SessionBrowserError(f"{shown} is a binary file, or UTF-16 text, so git sees no lines in it.")
    return decode(content)


def _line_range(typed: str | None, count: int) -> range:
    """The line numbers of `10,20`, `10,+5`, `10,`, `,20` or `10`."""
    if typed is None:
        return range(1, count + 1)
    found = re.fullmatch(r"([0-9]{1,9})?(?:([,:-])(\+)?([0-9]{1,9})?)?", "".join(typed.split()))
    if not found or not (found[1] or found[4]):
        raise UsageError(f"{typed!r} is not a range of lines. Give the first and the last, as in 10,20.")
    first = int(found[1] or 1)
    if found[4]:
        last = int(found[4]) + (first - 1 if found[3] else 0)
    else:
        last = max(count, first) if found[2] else first
    if not 1 <= first <= last:
        raise UsageError(f"{typed!r} is not a range of lines. They count from 1, and the lower comes first.")
    if first > count:
        raise SessionBrowserError(f"There is no line {first}: the file has only {count}.")
    return range(first, min(last, count) + 1)


def blame(family: Family, environment: Environment, typed: Path, lines: str | None) -> FileBlame:
    shown, file = environment.tilde(typed), Path(os.path.realpath(typed))
    text = _read_working_file(typed, shown)
    wanted = _line_range(lines, len(lines_of(text)))
    checkout = find_checkout(file.parent)
    if checkout is None:
        raise GitError(
            f"{shown} is not in a git repository. `list --file` shows the sessions that changed it."
        )
    return _blame(Project(History(checkout, environment.variables), family), file, text, wanted)


def _blame(project: Project, file: Path, text: str, wanted: range) -> FileBlame:
    history, head = project.history, project.history.head
    path = file.relative_to(history.checkout.root).as_posix()
    committed = _committed_as(project, head, path, text) if head else None
    with ThreadPoolExecutor(1) as pool:
        commits = pool.submit(_line_commits, project, head, committed, text) if head and committed else None
        revisions = history.revisions(committed or path, [head] if head else [])
        names = {path, *(revision.path for revision in revisions)}
        edits = project.edits(names)
        if not creates_file(edits):
            first = revisions[0] if revisions else None
            born = first.commit.authored if first else file.stat().st_mtime
            edits += project.origin_of(names, text, first, born)
        traced = project.trace(revisions, edits, text) if edits else None
        hashes = commits.result() if commits else {}
    lines = lines_of(text)
    writers = traced.attribution.writers(traced.versions[-1]) if traced else [None] * len(lines)

    def blamed(number: int) -> BlamedLine:
        author = edit.author if (edit := writers[number - 1]) else None
        prompt = project.family.transcript(author.session).turns[author.turn - 1].opening if author else None
        return BlamedLine(number, lines[number - 1], hashes.get(number - 1), author, prompt)

    return FileBlame(str(file), list(map(blamed, wanted)), SHALLOW if history.is_shallow else None)


def _committed_as(project: Project, head: str, path: str, text: str) -> str | None:
    """The file's path in HEAD, which is another if it was renamed since."""
    history = project.history
    if history.files_in(head, [path]):
        return path
    gone = [each for each in history.paths_in(head) if not (history.checkout.root / each).exists()]
    gone.sort(key=lambda each: posixpath.basename(each) != posixpath.basename(path))
    files = history.files_in(head, gone[:MOST_OLD_NAMES])
    shares = {each: likeness(lines_of(decode(content)), lines_of(text)) for each, content in files.items()}
    return max((each for each in shares if shares[each] >= 0.5), key=shares.__getitem__, default=None)


def _line_commits(project: Project, head: str, path: str, text: str) -> dict[int, str]:
    """Git is asked about HEAD, as it would run the working file through the repository's filters."""
    in_head = project.history.line_commits(path, head)
    old = lines_of(decode(project.history.files_in(head, [path])[path]))
    found, i, j = dict[int, str](), 0, 0
    for old_start, old_end, _, new_end in [*differences(old, lines_of(text)), (len(old), 0, 0, 0)]:
        found |= {j + step: in_head[i + step] for step in range(old_start - i) if i + step in in_head}
        i, j = old_end, new_end
    return found


def file_today(family: Family, environment: Environment, session: Session, path: str) -> Path:
    file = Path(session.project or "", path)
    if file.exists():
        return file
    history = History(checkout_of(session, environment), environment.variables)
    place = Project(history, family).place(session, path)
    if place is None:
        return file
    return history.checkout.root / history.names_today([place.path], session.created)[place.path]


def reasons(family: Family, author: Author) -> Reasons:
    transcript = family.transcript(author.session)
    turn = transcript.turns[author.turn - 1]
    # Several edits often follow one explanation.
    said = [
        at for at in transcript.positions([Kind.THINKING, Kind.REPLY]) if turn.start <= at < author.position
    ]
    last = [at for at in said[-2:] if at >= said[-1] - 1]
    reasoning = "\n\n".join(filter(None, (message.text.strip() for message in transcript.load(last))))
    prompt, askers = _prompt(transcript, author.turn), list(family.askers(author.session))
    if not askers:
        return Reasons(prompt, reasoning)
    (asker, _), *subagents = family.with_subagents(askers[-1])
    started = next((turn for each, turn in subagents if each.session.key == author.key), None)
    number = started or asker.turn_during(author.time)
    return Reasons(prompt, reasoning, asker.session, number, _prompt(asker, number))


def _prompt(transcript: Transcript, number: int) -> str:
    turn = transcript.turns[number - 1]
    openers = transcript.positions(OPENERS)
    return next((transcript[at].text for at in openers if turn.start <= at < turn.end), "")
