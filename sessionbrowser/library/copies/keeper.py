"""Making copies, and putting them back."""

from __future__ import annotations

import errno
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from sessionbrowser.base.atomic import make_private_folder
from sessionbrowser.errors import StoreError, UserDataError, cause
from sessionbrowser.library.copies.families import Copy, Original, files_of
from sessionbrowser.model import Problem
from sessionbrowser.model.copies import KeepReport
from sessionbrowser.userdata.copies import Checkpoint, is_current, restore_copy, update_copy
from sessionbrowser.userdata.ledger import Entry, read_ledger, write_ledger
from sessionbrowser.userdata.locks import folder_lock
from sessionbrowser.userdata.mirrors import Mirror, Mirrors, name_below

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT)


@contextmanager
def locked(mirrors: Mirrors, waiting: Callable[[], None] = lambda: None) -> Iterator[None]:
    """Whoever changes the copies holds this."""
    try:
        make_private_folder(mirrors.folder)
        with folder_lock(mirrors.folder, waiting):
            yield
    except OSError as error:
        raise UserDataError(f"Cannot write to {mirrors.folder}: {cause(error)}.") from error


def has_changed(mirrors: Mirrors, original: Original) -> bool:
    """Whether it has no copy, or an old one. Quick, as it looks at no side file."""
    root = original.store.root
    mirror = mirrors.of(original.store.client, root)
    names = ((source.path, name_below(root, source.path)) for source in original.sources)
    return not all(is_current(path, mirror.copy_of(name)) for path, name in names if name)


def copy_all(
    mirrors: Mirrors, originals: Sequence[Original], report: KeepReport, checkpoint: Checkpoint
) -> None:
    originals = sorted(originals, key=lambda original: original.modified)  # The next to expire.
    for store in {original.store for original in originals}:
        mirror = mirrors.of(store.client, store.root)
        mirror.prepare(store.root)
        _enter(mirror, [original for original in originals if original.store is store])
    done: dict[str, bool] = {}  # By path: whether its copy is up to date.
    kept, incomplete = set(), set()
    for session, store, sources in originals:
        mirror = mirrors.of(store.client, store.root)
        for source, name in ((source, name) for source in sources for name in files_of(store, source)):
            checkpoint()
            path = os.path.join(store.root, name)
            # A side file that is a link could lead anywhere, and no store reads it.
            if path not in done and (path == source.path or not os.path.islink(path)):
                done[path] = _copy(path, mirror, name, report, checkpoint)
            if not done.get(path, True):
                incomplete.add(session.key)
        kept.add(session.key)
    report.sessions = len(kept - incomplete)


def _enter(mirror: Mirror, originals: Sequence[Original]) -> None:
    """Before they are copied, so that a run that is killed leaves no copy unaccounted for."""
    ledger = read_ledger(mirror.ledger)
    for original in originals:
        session, known = original.session, ledger.get(original.session.key)
        keys = {*(known.sources if known else ()), *(source.key for source in original.sources)}
        # Its subagents may outlive it.
        modified = (known and known.modified) if session.kept else original.modified
        ledger[session.key] = Entry(session.project, sorted(keys), modified or None)
    write_ledger(mirror.ledger, ledger)


def _copy(path: str, mirror: Mirror, name: str, report: KeepReport, checkpoint: Checkpoint) -> bool:
    aside = mirror.earlier_copies_of(name)
    try:
        outcome = update_copy(path, mirror.copy_of(name), aside, checkpoint)
    except OSError as error:
        if error.errno in _NO_ROOM:
            raise
        if os.path.lexists(path):
            report.problems.append(Problem(path, None, f"cannot be kept: {cause(error)}"))
        return False
    report.files_copied += outcome != "unchanged"
    if outcome == "set_aside":
        report.set_aside.append(str(aside))
    return True


def put_back(copies: Sequence[Copy]) -> list[str]:
    """Returns the files that it wrote."""
    written = []
    # Backwards, so that until all else is there it counts as kept, and can be restored again.
    for mirror, home, name, _ in reversed(copies):
        original = home.root / name
        try:
            if not os.path.lexists(original):
                restore_copy(mirror.copy_of(name), original)
                written.append(str(original))
        except OSError as error:
            if not os.path.lexists(original):
                raise StoreError(f"Cannot restore {original}: {cause(error)}.") from error
    return written[::-1]
