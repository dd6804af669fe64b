"""Keeping up with one session without the database, so that a hook never waits for a scan or a lock."""

import os
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from sessionbrowser.base.checkpoint import recall, remember
from sessionbrowser.index.db.exclusion import is_excluded
from sessionbrowser.index.refresh.fingerprint import fingerprint
from sessionbrowser.model import Session
from sessionbrowser.repository.formats.jsonl import Rewritten
from sessionbrowser.repository.reader import Reader
from sessionbrowser.repository.store import Source, Store
from sessionbrowser.repository.transcript import StoredTranscript

_UNUSED_SECONDS = 30 * 86_400
_LAST_REQUESTS = 16  # A hook has no use for usage, which is slow to load, but a reader may amend the latest.


class _Progress(NamedTuple):
    stamp: str
    number: int  # Stands in for the index's, which is new whenever a source is read from its start.
    reader: Reader
    session: Session | None


def follow(store: Store, source: Source, folder: Path, excluded: Sequence[str]) -> StoredTranscript | None:
    """The source's main session as it is now. Its `models` may be incomplete.

    None if it is empty or excluded. `folder` is a cache.
    """
    file = folder / f"{abs(fingerprint(ascii((source.path, source.key)))):016x}.reader"
    progress: _Progress | None = recall(file)
    if progress is None:
        _remove_unused(folder)
    if progress is None or progress.stamp != source.stamp:
        try:
            progress = _read(store, source, progress)
        except Rewritten:
            progress = _read(store, source, None)
        if any(is_excluded(outline.project, excluded) for outline in progress.reader.outlines):
            return None
        remember(file, progress)
    if progress.session is None:
        return None
    return StoredTranscript(progress.session, progress.reader.outlines[0].entries, store, source)


def _read(store: Store, source: Source, earlier: _Progress | None) -> _Progress:
    reader = earlier.reader if earlier else store.reader(source)
    number = earlier.number if earlier else int.from_bytes(os.urandom(6))
    reader.for_index = False
    reader.read(store, source)
    for outline in reader.outlines:
        outline.fresh_text = []
        for key in list(outline.requests)[:-_LAST_REQUESTS]:
            del outline.requests[key]
    session = (
        reader.outlines[0].summarise(store.client, source.path, source.modified) if reader.outlines else None
    )
    if session:
        session.number = number
    return _Progress(source.stamp, number, reader, session)


def _remove_unused(folder: Path) -> None:
    with suppress(OSError), os.scandir(folder) as files:
        for file in files:
            if time.time() - file.stat().st_mtime > _UNUSED_SECONDS:
                os.unlink(file)
