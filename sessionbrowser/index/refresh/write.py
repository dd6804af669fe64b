"""Putting what was read into the index, and taking out what is gone."""

from __future__ import annotations

from collections.abc import Sequence
from sqlite3 import Connection

from sessionbrowser.index.db.database import meta, set_meta
from sessionbrowser.index.db.packing import pack_source
from sessionbrowser.index.db.requests import drop_keys, held_requests, hold_requests, other_holders
from sessionbrowser.index.refresh.read import Read, ReadSession
from sessionbrowser.index.refresh.scan import store_name
from sessionbrowser.index.search.text_table import add_rows, leave_rows

RETRY = ""  # A stamp that no source has, so that the next refresh tries again.


def write(connection: Connection, read: Read) -> None:
    store, source = store_name(read.change.store), read.change.source
    run, place = connection.execute, (store, source.key)
    run("INSERT OR IGNORE INTO sources (store, key, stamp) VALUES (?, ?, '')", place)
    (number,) = run("SELECT number FROM sources WHERE store = ? AND key = ?", place).fetchone()
    run("UPDATE sources SET stamp = ? WHERE number = ?", (RETRY if read.retry else source.stamp, number))
    if read.failed:
        run("INSERT OR IGNORE INTO reads (source, found) VALUES (?, ?)", (number, pack_source(source)))
        run("UPDATE reads SET remarks = ? WHERE source = ?", (read.remarks(), number))
        return
    run("REPLACE INTO reads VALUES (?, ?, ?, ?)", (number, pack_source(source), read.remarks(), read.reader))
    run("DELETE FROM dependencies WHERE source = ?", (number,))
    connection.executemany(
        "INSERT INTO dependencies VALUES (?, ?, ?)", [(number, k, store) for k in read.depends_on]
    )
    _set_titles(connection, number, read.titles)
    earlier = dict(run("SELECT slot, number FROM sessions WHERE source = ?", (number,)).fetchall())
    for session in read.sessions:
        old = earlier.get(session.slot)
        if old is None or not read.continued:
            new = _add_session(connection, number, session, source.size)
            # Listed as before until it is settled, so that it never seems to be gone.
            run(
                "UPDATE sessions SET (shown, revision, updated, heading, names, summary) ="
                " (SELECT shown, revision, updated, heading, names, summary FROM sessions WHERE number = ?2)"
                " WHERE number = ?1 AND ?2",
                (new, old),
            )
        current = old if old is not None and read.continued else new
        _fill_session(connection, current, session)
        if session.waiting_text:
            leave_rows(connection, current, session.waiting_text)
        else:
            add_rows(connection, current, session.text)
    if not read.continued:
        for old in earlier.values():
            _remove_session(connection, old)


def remove(connection: Connection, store: str, key: str) -> None:
    run = connection.execute
    for (number,) in run("SELECT number FROM sources WHERE store = ? AND key = ?", (store, key)).fetchall():
        for (session,) in run("SELECT number FROM sessions WHERE source = ?", (number,)).fetchall():
            _remove_session(connection, session)
        _set_titles(connection, number, [])
        run("DELETE FROM dependencies WHERE source = ?", (number,))
        run("DELETE FROM reads WHERE source = ?", (number,))
        run("DELETE FROM sources WHERE number = ?", (number,))


def _add_session(connection: Connection, source: int, read: ReadSession, size: int) -> int:
    size = 0 if read.slot else size
    sql = "INSERT INTO sessions (source, slot, key, pieces, size, settled) VALUES (?, ?, ?, 0, ?, 0)"
    return connection.execute(sql, (source, read.slot, read.session.key, size)).lastrowid or 0


def _fill_session(connection: Connection, number: int, read: ReadSession) -> None:
    run, run_many = connection.execute, connection.executemany
    (key,) = run("SELECT key FROM sessions WHERE number = ?", (number,)).fetchone()
    keys = held_requests(connection, number).keys()
    dropped = keys - read.request_keys
    if dropped or key != read.session.key:
        _unsettle_relatives(connection, number)
        drop_keys(connection, number, dropped)
    run(
        "UPDATE sessions SET key = ?, pieces = ?, settled = 0 WHERE number = ?",
        (read.session.key, read.pieces, number),
    )
    run("REPLACE INTO outlines VALUES (?, ?, ?)", (number, read.facts, read.entries))
    hold_requests(connection, number, read.requests, read.request_keys - keys if keys else read.request_keys)
    set_tool_use(connection, number, read.tool_use)
    run("DELETE FROM anchors WHERE session = ?", (number,))
    run_many(f"REPLACE INTO anchors VALUES ({number}, ?2, ?1)", enumerate(read.anchors))


def set_tool_use(connection: Connection, number: int, counts: list[tuple[int, str, int, int]]) -> None:
    connection.execute("DELETE FROM tool_use WHERE session = ?", (number,))
    connection.executemany(f"INSERT INTO tool_use VALUES ({number}, ?, ?, ?, ?)", counts)


def _remove_session(connection: Connection, number: int) -> None:
    run = connection.execute
    _unsettle_relatives(connection, number)
    (pieces,) = run("SELECT pieces FROM sessions WHERE number = ?", (number,)).fetchone()
    set_meta(connection, "dead_pieces", meta(connection, "dead_pieces") + pieces)
    set_meta(connection, "revision", meta(connection, "revision") + 1)
    drop_keys(connection, number, held_requests(connection, number))
    for table in ("outlines", "requests", "usage", "tool_use", "anchors"):
        run(f"DELETE FROM {table} WHERE session = ?", (number,))
    run("DELETE FROM sessions WHERE number = ?", (number,))


def _unsettle_relatives(connection: Connection, number: int) -> None:
    """Its other copies, its forks and their siblings, and all that share a request with it."""
    connection.execute(
        """UPDATE sessions SET settled = 0 WHERE number IN (
            SELECT b.number FROM sessions a JOIN sessions b ON b.key = a.key WHERE a.number = ?1
            UNION SELECT b.number FROM sessions a JOIN sessions b ON b.parent_key IN (a.key, a.parent_key)
                WHERE a.number = ?1
        )""",
        (number,),
    )
    holders = {other for _, other in other_holders(connection, number, held_requests(connection, number))}
    connection.executemany("UPDATE sessions SET settled = 0 WHERE number = ?", zip(holders))


def _set_titles(connection: Connection, source: int, titles: Sequence[tuple[int, str]]) -> None:
    run = connection.execute
    before = run("SELECT anchor, title FROM titles WHERE source = ?", (source,)).fetchall()
    if changed := set(before) ^ set(titles):
        run("DELETE FROM titles WHERE source = ?", (source,))
        connection.executemany(f"REPLACE INTO titles VALUES (?, {source}, ?)", titles)
        connection.executemany(
            "UPDATE sessions SET settled = 0 WHERE number IN (SELECT session FROM anchors WHERE anchor = ?)",
            [(anchor,) for anchor, _ in changed],
        )
