"""A session file that somebody sent, which lies in no client's store.

A copy is laid where each client would look for it, below a temporary folder. It is the client's whose
reader makes the most of it.
"""

import os
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from sessionbrowser.base.config import Environment
from sessionbrowser.errors import SessionBrowserError, StoreError, cause
from sessionbrowser.model import Problem
from sessionbrowser.repository.fields import as_object, as_text
from sessionbrowser.repository.files import read_bytes
from sessionbrowser.repository.formats.lenient_json import parse
from sessionbrowser.repository.json_export import is_export, parse_export
from sessionbrowser.repository.source import Source
from sessionbrowser.repository.store import Store
from sessionbrowser.repository.whole import ParsedSession, ReadLog, WholeStore

_EXPORT = "export.json"


class ExportStore(WholeStore):
    """One JSON export, listed under the client that wrote the session."""

    client = short_label = "export"
    label = "Export"
    home_folder = "export"
    session_files = (_EXPORT,)

    def __init__(self, root: Path, environment: Environment, client: str) -> None:
        super().__init__(root, environment)
        vars(self)["client"] = client

    def parse(self, source: Source, log: ReadLog) -> Iterable[ParsedSession]:
        return [parse_export(as_object(log.document(source.path)))]


def store_for(file: Path, folder: Path, store_types: Iterable[type[Store]]) -> Store:
    """A store below `folder` that holds a copy of `file`, and nothing else."""
    environment, copy = Environment({"HOME": str(folder)}, folder), folder / _EXPORT
    try:
        shutil.copyfile(file, copy)
        document = {}
        with suppress(ValueError):
            document = as_object(parse(read_bytes(str(copy))))
        if is_export(document):
            parse_export(document)
            return ExportStore(folder, environment, as_text(document["session"]["client"]) or "export")
        readings = [(_sense(store), store) for store in _placed(copy, file, store_types, environment)]
    except (OSError, StoreError) as error:
        raise SessionBrowserError(f"Cannot read {file}: {cause(error).rstrip('.')}.") from error
    sense, best = max(readings, key=lambda reading: reading[0])
    if not sense[0]:
        raise SessionBrowserError(
            f"{file} is no session of a known client, and no whole JSON export of ours."
        )
    return best


def _placed(
    copy: Path, original: Path, store_types: Iterable[type[Store]], environment: Environment
) -> Iterator[Store]:
    for store_type in store_types:
        for number, pattern in enumerate(
            store_type.sent_files or store_type.session_files or store_type.project_files
        ):
            root = environment.home / f"{store_type.client}-{number}"
            place = root / _filled(pattern, original.name)
            place.parent.mkdir(parents=True)
            os.link(copy, place)
            store = store_type(root, environment)
            _bring_side_files(store, place, original)
            yield store


def _filled(pattern: str, name: str) -> str:
    """A path that the pattern matches. Some clients take the session's id from it."""
    stem = name.lstrip(".").partition(".")[0]
    path = re.sub(
        r"([^/*]*)\*", lambda star: star[1] + stem.removeprefix(star[1]), pattern.replace("**/", "")
    )
    return path + ".zst" * name.endswith(".zst")


def _bring_side_files(store: Store, place: Path, original: Path) -> None:
    """Those that were sent along: some clients keep a session's facts beside its messages."""
    for side in map(Path, store.side_files(str(place))):
        if side.parent == place.parent and (sent := original.with_name(side.name)).is_file():
            shutil.copyfile(sent, side)


def _sense(store: Store) -> tuple[int, int]:
    """How much of a conversation the store finds, and how little of the file it has to pass over."""
    found = passed_over = 0
    with suppress(OSError, StoreError):
        problems: list[Problem] = []
        for source in store.scan(problems):
            reader = store.reader(source)
            reader.read(store, source)
            passed_over += len(reader.problems) + sum(reader.unknown.values())
            for outline in reader.outlines:
                session = outline.summarise(store.client, source.path, source.modified)
                if session and session.messages:
                    facts = (session.project, session.branch, session.version, outline.requests)
                    found += session.messages + session.tool_calls + sum(map(bool, facts))
    return found, -passed_over
