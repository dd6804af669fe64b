"""Making copies, and putting them back."""

import errno
import os
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager

from sessionbrowser.base.atomic import make_private_folder
from sessionbrowser.base.locks import file_lock
from sessionbrowser.errors import StoreError, UserDataError, cause
from sessionbrowser.library.copies.families import Copy, Original, files_of, files_of_others
from sessionbrowser.model import Problem
from sessionbrowser.model.copies import KeepReport
from sessionbrowser.repository.store import Source, Store
from sessionbrowser.userdata.copies import Checkpoint, restore_copy, update_copy
from sessionbrowser.userdata.ledger import Entry, Ledger, read_ledger, write_ledger
from sessionbrowser.userdata.mirrors import Mirror, Mirrors

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT)


@contextmanager
def locked(mirrors: Mirrors, waiting: Callable[[], None] = lambda: None) -> Iterator[None]:
    """Whoever changes the copies holds this."""
    try:
        make_private_folder(mirrors.folder)
        with file_lock(mirrors.folder.with_suffix(".lock"), waiting):
            yield
    except OSError as error:
        raise UserDataError(f"Cannot write to {mirrors.folder}: {cause(error)}.") from error


def copy_all(
    mirrors: Mirrors, originals: Sequence[Original], report: KeepReport, checkpoint: Checkpoint
) -> None:
    originals = sorted(originals, key=lambda original: original.modified)  # The next to expire.
    incomplete = set()
    for store in dict.fromkeys(original.store for original in originals):
        mirror = mirrors.of(store.client, store.root)
        own = [each for each in originals if each.store is store]
        mirror.prepare(store.root)
        ledger, done = _entered(mirror, own), dict[str, bool]()
        try:
            for session, _, sources in own:
                for source in sources:
                    names = _regular_files(store, source)
                    for name in (name for name in names if name not in done):
                        checkpoint()
                        done[name] = _copy(os.path.join(store.root, name), mirror, name, report, checkpoint)
                    if all(done[name] for name in names):
                        ledger[session.key].sources[source.key] = source.stamp
                    else:
                        incomplete.add(session.key)
        finally:
            write_ledger(mirror.ledger, ledger)
    report.sessions = len({original.session.key for original in originals} - incomplete)


def _regular_files(store: Store, source: Source) -> list[str]:
    """A side file that is a link could lead anywhere, and a pipe would never end. No store reads either."""
    paths = {name: os.path.join(store.root, name) for name in files_of(store, source)}
    return [
        name
        for name, path in paths.items()
        if path == source.path or (os.path.isfile(path) and not os.path.islink(path))
    ]


def _entered(mirror: Mirror, originals: Sequence[Original]) -> Ledger:
    """Written before they are copied, so that a run that is killed leaves no copy unaccounted for."""
    ledger = read_ledger(mirror.ledger)
    for original in originals:
        entry = ledger.setdefault(original.session.key, Entry(None, {}, None))
        entry.project = original.session.project
        entry.sources = {source.key: "" for source in original.sources} | entry.sources
        if not original.session.kept:  # Else only subagents are left of it.
            entry.modified = original.modified
    write_ledger(mirror.ledger, ledger)
    return ledger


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


def delete_by_ledger(mirror: Mirror, store: Store, keys: Collection[str]) -> None:
    """The copies of excluded sessions, which the index does not know. `store` reads the mirror."""
    ledger = read_ledger(mirror.ledger)
    unwanted = {source for key in keys if key in ledger for source in ledger.pop(key).sources}
    unwanted -= {source for entry in ledger.values() for source in entry.sources}
    names = [name for source in store.scan([]) if source.key in unwanted for name in files_of(store, source)]
    needed = files_of_others(store, unwanted)
    for name in (name for name in names if name not in needed):
        mirror.remove(name)
    write_ledger(mirror.ledger, ledger)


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
