"""Finding what differs between the stores and the index, without reading any session."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass, field

from sessionbrowser.errors import StoreError, cause
from sessionbrowser.index.database import Database
from sessionbrowser.model import Problem
from sessionbrowser.repository.store import Source, Store

Stamps = dict[tuple[str, str], str]


def store_name(store: Store) -> str:
    return ascii(f"{store.client}:{store.version}:{store.root}")


@dataclass(slots=True)
class Change:
    """A source to read."""

    store: Store
    source: Source
    kept: bool
    from_start: bool = False


@dataclass(slots=True)
class Scan:
    changes: list[Change] = field(default_factory=list)
    gone: list[tuple[str, str]] = field(default_factory=list)  # Store name and key.
    problems: dict[str, list[Problem]] = field(default_factory=dict)  # By store name.


def known_stamps(database: Database) -> Stamps:
    return {
        (store, key): stamp for store, key, stamp in database.rows("SELECT store, key, stamp FROM sources")
    }


def scan(database: Database, known: Stamps, stores: Sequence[Store], kept: Sequence[Store]) -> Scan:
    """A kept copy is a source only while no store of its client has the original."""
    result, found = Scan(), dict[tuple[str, str], Change]()
    originals: dict[str, set[str]] = {}
    for store in (*stores, *kept):
        name, is_kept = store_name(store), store in kept
        problems = result.problems[name] = []
        present = originals.setdefault(store.client, set())
        for source in _sources(store, problems):
            if is_kept and source.key in present:
                continue
            present.add(source.key)
            found[name, source.key] = change = Change(store, source, is_kept)
            if known.get((name, source.key)) != source.stamp:
                result.changes.append(change)
    missing = known.keys() - found.keys()
    result.gone = [place for place in missing if not _hidden_by_problem(database, place, result)]
    if came_or_went := {*result.gone, *(found.keys() - known.keys())}:
        _add_dependants(database, came_or_went, found, result)
    return result


def _sources(store: Store, problems: list[Problem]) -> list[Source]:
    try:
        sources = store.scan(problems)
    except Exception as error:  # One client's trouble must not hide the others' sessions.
        known = isinstance(error, OSError | StoreError)
        why = cause(error) if known else f"cannot be scanned ({type(error).__name__})"
        problems.append(Problem(str(store.root), None, why))
        return []
    # SQLite cannot hold a name that is not Unicode.
    odd = [s for s in sources if not s.key.isascii() and any("\ud800" <= c <= "\udfff" for c in s.key)]
    problems += [Problem(ascii(source.path)[1:-1], None, "its name is not valid UTF-8") for source in odd]
    return [source for source in sources if source not in odd] if odd else sources


def _hidden_by_problem(database: Database, place: tuple[str, str], result: Scan) -> bool:
    """Whether a source may be missing only because its folder or database could not be read."""
    problems = result.problems.get(place[0])
    if not problems:
        return False
    from sessionbrowser.index.packing import unpack_source

    sql = "SELECT found FROM reads JOIN sources ON number = source WHERE store = ? AND key = ?"
    paths = [unpack_source(found).path + os.sep for (found,) in database.rows(sql, *place)]
    return any(path.startswith(problem.path + os.sep) for path in paths for problem in problems)


def _add_dependants(
    database: Database, came_or_went: set[tuple[str, str]], found: dict[tuple[str, str], Change], result: Scan
) -> None:
    sql = "SELECT d.store, d.key, s.key FROM dependencies d JOIN sources s ON s.number = d.source"
    listed = set(map(id, result.changes))
    for store, needed, key in database.rows(sql):
        change = found.get((store, key))
        if change and (store, needed) in came_or_went and not change.from_start:
            change.from_start = True
            if id(change) not in listed:
                result.changes.append(change)
