"""Finding what differs between the stores and the index, without reading any session."""

import os
from collections.abc import Collection, Sequence
from typing import NamedTuple

import orjson

from sessionbrowser.errors import StoreError, cause
from sessionbrowser.index.db.database import Database
from sessionbrowser.index.db.packing import unpack_source
from sessionbrowser.model import Problem
from sessionbrowser.repository.store import Source, Store

Stamps = dict[str, dict[str, str]]  # By store name, then by key.


def store_name(store: Store) -> str:
    return ascii(f"{store.client}:{store.version}:{store.root}")


class Change(NamedTuple):
    """A source to read."""

    store: Store
    source: Source
    kept: bool
    from_start: bool = False


class Scan(NamedTuple):
    changes: list[Change]
    gone: list[tuple[str, str]]  # Store name and key.
    problems: dict[str, list[Problem]]  # By store name.


def known_stamps(database: Database, skipped: Collection[str]) -> Stamps:
    sql = f"""SELECT store, json_group_object(key, stamp) FROM sources
        WHERE store NOT IN ({", ".join("?" * len(skipped))}) GROUP BY store"""
    return {store: orjson.loads(stamps) for store, stamps in database.rows(sql, *skipped)}


def scan(database: Database, known: Stamps, stores: Sequence[Store], kept: Sequence[Store]) -> Scan:
    """A kept copy is a source only while no store of its client has the original."""
    result = Scan([], [], {})
    originals: dict[str, set[str]] = {}
    for store in (*stores, *kept):
        name, is_kept = store_name(store), store in kept
        problems = result.problems[name] = []
        present, stamps = originals.setdefault(store.client, set()), known.get(name, {})
        found = {s.key: s for s in _sources(store, problems) if not (is_kept and s.key in present)}
        present.update(found)
        gone = {key for key in stamps.keys() - found.keys() if not _is_hidden(database, name, key, problems)}
        result.gone.extend((name, key) for key in gone)
        anew = _dependants(database, name, gone | (found.keys() - stamps.keys()))
        changed = {key for key, source in found.items() if stamps.get(key) != source.stamp}
        changed |= anew | _dependants(database, name, changed)  # Their readers tell whether it matters.
        result.changes.extend(
            Change(store, source, is_kept, from_start=key in anew)
            for key, source in found.items()
            if key in changed
        )
    result.gone.extend((name, key) for name in known.keys() - result.problems.keys() for key in known[name])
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


def _is_hidden(database: Database, store: str, key: str, problems: Sequence[Problem]) -> bool:
    """Whether a source may be missing only because its folder or database could not be read."""
    if not problems:
        return False
    sql = "SELECT found FROM reads JOIN sources ON number = source WHERE store = ? AND key = ?"
    paths = [unpack_source(found).path + os.sep for (found,) in database.rows(sql, store, key)]
    return any(path.startswith(problem.path + os.sep) for path in paths for problem in problems)


def _dependants(database: Database, store: str, keys: set[str]) -> set[str]:
    """The keys of the sources that were read with, or for want of, one of these."""
    if not keys:
        return set()
    sql = "SELECT d.key, s.key FROM dependencies d JOIN sources s ON s.number = d.source WHERE d.store = ?"
    return {key for needed, key in database.rows(sql, store) if needed in keys}
