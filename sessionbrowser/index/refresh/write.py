"""Putting what was read into the index, and taking out what is gone."""

from collections.abc import Sequence
from sqlite3 import Connection

from sessionbrowser.base.encoding import mend
from sessionbrowser.index.db.blobs import pack
from sessionbrowser.index.db.database import raise_meta, set_meta
from sessionbrowser.index.db.schema import REQUEST_COLUMNS
from sessionbrowser.index.refresh import listing
from sessionbrowser.index.refresh.read import Read, ReadOutline
from sessionbrowser.index.refresh.scan import store_name
from sessionbrowser.index.text.table import add_rows
from sessionbrowser.model import Request


def write(connection: Connection, read: Read) -> None:
    run, store, source = connection.execute, store_name(read.change.store), read.change.source
    revision = raise_meta(connection, "writes")
    run("INSERT OR IGNORE INTO sources (store, key, stamp) VALUES (?, ?, '')", (store, source.key))
    (number,) = run("SELECT number FROM sources WHERE store = ? AND key = ?", (store, source.key)).fetchone()
    state = ("" if read.retry else source.stamp, read.excluded and mend(read.excluded))
    run("UPDATE sources SET stamp = ?, excluded = ? WHERE number = ?", (*state, number))
    if read.failed:
        run("INSERT OR IGNORE INTO reads (source, found) VALUES (?, ?)", (number, pack(source)))
        run("UPDATE reads SET remarks = ? WHERE source = ?", (read.remarks(), number))
        return
    run("REPLACE INTO reads VALUES (?, ?, ?, ?)", (number, pack(source), read.remarks(), read.reader))
    run("DELETE FROM dependencies WHERE source = ?", (number,))
    for key in read.depends_on:
        run("INSERT INTO dependencies VALUES (?, ?, ?)", (number, key, store))
    _set_titles(connection, number, read.titles)
    earlier = dict(run("SELECT slot, number FROM outlines WHERE source = ?", (number,)).fetchall())
    for outline in read.outlines:
        old = session = earlier.get(outline.slot)
        if session is None or not read.continued:
            session = run(
                "INSERT INTO outlines (source, slot) VALUES (?, ?)", (number, outline.slot)
            ).lastrowid
            assert session
            # Listed as before until it is settled, so that it never seems to be gone.
            run("UPDATE sessions SET number = ? WHERE number = ?", (session, old))
        _fill_outline(connection, session, outline, 0 if outline.slot else source.size, revision)
    for old in () if read.continued else earlier.values():
        _remove_outline(connection, old)


def remove(connection: Connection, store: str, key: str) -> None:
    run = connection.execute
    raise_meta(connection, "writes")
    for (number,) in run("SELECT number FROM sources WHERE store = ? AND key = ?", (store, key)).fetchall():
        for (session,) in run("SELECT number FROM outlines WHERE source = ?", (number,)).fetchall():
            _remove_outline(connection, session)
        _set_titles(connection, number, [])
        run("DELETE FROM dependencies WHERE source = ?", (number,))
        run("DELETE FROM reads WHERE source = ?", (number,))
        run("DELETE FROM sources WHERE number = ?", (number,))


def _fill_outline(
    connection: Connection, number: int, outline: ReadOutline, size: int, revision: int
) -> None:
    run, run_many, key = connection.execute, connection.executemany, outline.facts.session.key
    (old_key,) = run("SELECT key FROM outlines WHERE number = ?", (number,)).fetchone()
    sql = f"SELECT key, {REQUEST_COLUMNS} FROM requests WHERE session = ?"
    held = {row[0]: row[1:] for row in run(sql, (number,))}
    dropped = held.keys() - outline.requests.keys()
    if dropped or old_key not in (None, key):
        _unsettle_relatives(connection, number)
    run_many("DELETE FROM requests WHERE session = ? AND key = ?", [(number, id) for id in dropped])
    run_many(
        f"REPLACE INTO requests VALUES (?, ?, {'?, ' * len(Request._fields)} 0)",
        [
            (number, id, *request)
            for id, request in sorted(outline.requests.items())
            if held.get(id) != request
        ],
    )
    run(
        """UPDATE outlines SET key = ?, pieces = ?, size = ?, revision = ?, facts = ?, settled = 0
        WHERE number = ?""",
        (key, outline.pieces, size, revision, pack(outline.facts), number),
    )
    run(
        "REPLACE INTO contents VALUES (?, ?, ?, ?)", (number, outline.seconds, outline.calls, outline.entries)
    )
    run("DELETE FROM anchors WHERE session = ?", (number,))
    anchors = [(number, anchor, place) for place, anchor in enumerate(outline.anchors)]
    run_many("REPLACE INTO anchors VALUES (?, ?, ?)", anchors)
    add_rows(connection, number, outline.text)


def _remove_outline(connection: Connection, number: int) -> None:
    run = connection.execute
    _unsettle_relatives(connection, number)
    key, pieces, size = run("SELECT key, pieces, size FROM outlines WHERE number = ?", (number,)).fetchone()
    names = "key, id, client, project, parent_id, relation"
    run(f"REPLACE INTO departed SELECT {names} FROM sessions WHERE number = ?", (number,))
    listing.unlist(connection, number)
    for table in ("contents", "requests", "anchors"):
        run(f"DELETE FROM {table} WHERE session = ?", (number,))
    run("DELETE FROM outlines WHERE number = ?", (number,))
    raise_meta(connection, "dead_pieces", max(1, pieces))  # With none, it still had a title.
    sql = "SELECT 1 FROM outlines WHERE key = ? AND pieces >= ? AND size >= ?"
    if not run(sql, (key, pieces, size)).fetchone():  # It did not just grow or move.
        set_meta(connection, "stale_text", 1)


def _unsettle_relatives(connection: Connection, number: int) -> None:
    """Its other copies, its forks and their siblings, and all that share a request with it."""
    sql = """UPDATE outlines SET settled = 0 WHERE number IN (
        SELECT b.number FROM outlines a JOIN outlines b ON b.key = a.key WHERE a.number = ?1
        UNION SELECT b.number FROM outlines a JOIN outlines b ON b.fork_of IN (a.key, a.fork_of)
            WHERE a.number = ?1
        UNION SELECT b.session FROM requests a JOIN requests b USING (key) WHERE a.session = ?1)"""
    connection.execute(sql, (number,))


def _set_titles(connection: Connection, source: int, titles: Sequence[tuple[int, str]]) -> None:
    before = connection.execute("SELECT anchor, title FROM titles WHERE source = ?", (source,)).fetchall()
    if changed := set(before) ^ set(titles):
        connection.execute("DELETE FROM titles WHERE source = ?", (source,))
        connection.executemany(f"REPLACE INTO titles VALUES (?, {source}, ?)", titles)
        connection.executemany(
            "UPDATE outlines SET settled = 0 WHERE number IN (SELECT session FROM anchors WHERE anchor = ?)",
            [(anchor,) for anchor, _ in changed],
        )
