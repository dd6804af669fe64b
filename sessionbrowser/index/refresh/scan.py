"""Finding what differs between the stores and the index, without reading any session."""

import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from sessionbrowser.base.encoding import mend
from sessionbrowser.errors import StoreError, cause
from sessionbrowser.index.db.blobs import unpack
from sessionbrowser.index.db.database import Database
from sessionbrowser.model import Problem
from sessionbrowser.repository.store import Source, Store


def store_name(store: Store) -> str:
    return ascii(f"{store.client}:{store.version}:{store.root}")


class Change(NamedTuple):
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
    glances: dict[str, str | None] = field(default_factory=dict)  # By client: those that differ now.

    def __bool__(self) -> bool:
        return bool(self.changes or self.gone or self.glances)


def scan(database: Database, stores: Sequence[Store], kept: Sequence[Store]) -> Scan:
    """A client whose stores look the same at a glance is not scanned."""
    result, by_client = Scan(), defaultdict[str, list[Store]](list)
    for store in (*stores, *kept):
        by_client[store.client].append(store)
    recorded = dict(database.rows("SELECT client, glance FROM glances"))
    known = dict(database.rows("SELECT store, max(stamp = '') FROM sources GROUP BY store"))
    for client, own in by_client.items():
        names = [store_name(store) for store in own]
        glance = _glance(own)  # Before the scan, which may see a later state.
        must_retry = any(known.get(name) for name in names)
        if glance and glance == recorded.get(client) and not must_retry:
            continue
        _compare(database, own, kept, result)
        if any(result.problems[name] for name in names):  # Only a scan reports them.
            glance = None
        if glance != recorded.get(client):
            result.glances[client] = glance
    for name in known.keys() - {store_name(store) for store in (*stores, *kept)}:
        result.gone += [(name, key) for key in _stamps(database, name)]
    return result


def _glance(stores: Sequence[Store]) -> str | None:
    try:
        glances = {store_name(store): store.glance() for store in stores}
    except Exception:  # The scan will name the cause.
        return None
    return ascii(glances) if all(glances.values()) else None


def _compare(database: Database, stores: Sequence[Store], kept: Sequence[Store], result: Scan) -> None:
    """One client's stores. A kept copy is a source only while its original is in none of them, or empty."""
    originals: set[str] = set()
    for store in stores:
        name, is_kept = store_name(store), store in kept
        problems = result.problems[name] = []
        stamps = _stamps(database, name)
        found = {s.key: s for s in _sources(store, problems) if not (is_kept and s.key in originals)}
        originals.update(key for key, source in found.items() if source.size)
        gone = {key for key in stamps.keys() - found.keys() if not _is_hidden(database, name, key, problems)}
        anew = _dependants(database, name, gone | (found.keys() - stamps.keys()))
        changed = {key for key, source in found.items() if stamps.get(key) != source.stamp}
        changed |= anew | _dependants(database, name, changed)  # Their readers tell whether it matters.
        result.gone += [(name, key) for key in gone]
        result.changes += [
            Change(store, source, is_kept, from_start=key in anew or key not in stamps)
            for key, source in found.items()
            if key in changed
        ]


def _stamps(database: Database, store: str) -> dict[str, str]:
    return dict(database.rows("SELECT key, stamp FROM sources WHERE store = ?", store))


def _sources(store: Store, problems: list[Problem]) -> list[Source]:
    try:
        sources = store.scan(problems)
    except Exception as error:  # One client's trouble must not hide the others' sessions.
        known = isinstance(error, OSError | StoreError)
        why = cause(error) if known else f"cannot be scanned ({type(error).__name__})"
        problems.append(Problem(str(store.root), None, why))
        return []
    odd = [source for source in sources if mend(source.key) != source.key]  # SQLite cannot hold its name.
    problems += [Problem(ascii(source.path)[1:-1], None, "its name is not valid UTF-8") for source in odd]
    return [source for source in sources if source not in odd]


def _is_hidden(database: Database, store: str, key: str, problems: Sequence[Problem]) -> bool:
    """Whether a source may be missing only because its folder or database could not be read."""
    if not problems:
        return False
    sql = "SELECT found FROM reads JOIN sources ON number = source WHERE store = ? AND key = ?"
    paths = [unpack(found).path + os.sep for (found,) in database.rows(sql, store, key)]
    return any(path.startswith(problem.path + os.sep) for path in paths for problem in problems)


def _dependants(database: Database, store: str, keys: set[str]) -> set[str]:
    """The keys of the sources that were read with, or for want of, one of these."""
    if not keys:
        return set()
    sql = "SELECT d.key, s.key FROM dependencies d JOIN sources s ON s.number = d.source WHERE d.store = ?"
    return {key for needed, key in database.rows(sql, store) if needed in keys}
