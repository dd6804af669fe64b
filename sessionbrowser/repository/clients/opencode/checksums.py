"""Noticing a change that leaves every time and sequence number alone, as an edit by hand does."""

import os
import sqlite3
from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from zlib import crc32

import orjson

from sessionbrowser.base.atomic import make_private_folder, write_atomically
from sessionbrowser.repository.files import look_at
from sessionbrowser.repository.formats.sqlite import columns, database_files, reading
from sessionbrowser.repository.source import Source

_ALWAYS_SUMMED_BYTES = 64 << 20
_CONTENT = {  # By table: each row's session and content.
    "message": "SELECT session_id, CAST(data AS BLOB) FROM message",
    "part": "SELECT session_id, CAST(data AS BLOB) FROM part",
    "todo": "SELECT session_id, CAST(position || status || content AS BLOB) FROM todo",
    "session_message": "SELECT session_id, CAST(data AS BLOB) FROM session_message",
    "session_part": """SELECT m.session_id, CAST(p.data AS BLOB)
        FROM session_message m JOIN session_part p ON p.message_id = m.id""",
}


def database_stamp(path: str) -> str:
    return " ".join(
        file.stamp for name in database_files(os.path.realpath(path)) if (file := look_at(str(name)))
    )


def add_checksums(sources: dict[str, Source], path: str, stamp: str, cache_dir: Path) -> None:
    """Add the checksum of each session's rows to its stamp. They are remembered until the database changes.

    Reading all of a large database at each of a running client's writes would never end. So while the
    client's own marks account for a change to one, only the sessions that they name are read.
    """
    file = cache_dir / "checksums" / f"{crc32(os.fsencode(path)):08x}.json"
    old_stamp, known = _remembered(file)
    marked = [id for id, source in sources.items() if id not in known or known[id][0] != source.stamp]
    if marked or stamp != old_stamp:
        is_large = (found := look_at(path)) is not None and found.size > _ALWAYS_SUMMED_BYTES
        only = marked if is_large and 0 < len(marked) < len(sources) else None
        with reading(path) as connection:
            sums = _sums(connection, only)
        known |= {id: (sources[id].stamp, sums[id]) for id in only or sources}
        with suppress(OSError):  # Without the file we are only slower.
            make_private_folder(file.parent)
            write_atomically(file, orjson.dumps([stamp, {id: known[id] for id in sources}]))
    for id, source in sources.items():
        source.stamp += f":{known[id][1]}"


def _remembered(file: Path) -> tuple[str, dict[str, tuple[str, int]]]:
    try:
        stamp, known = orjson.loads(file.read_bytes())
        return stamp, {id: (mark, checksum) for id, (mark, checksum) in known.items()}
    except (OSError, ValueError, TypeError, AttributeError):
        return "", {}


def _sums(connection: sqlite3.Connection, only: Collection[str] | None) -> Counter[str]:
    sums = Counter[str]()
    for table, sql in _CONTENT.items():
        if not columns(connection, table):
            continue
        where = f" WHERE {'m.' * (table == 'session_part')}session_id = ?"
        for query, values in [(sql, [])] if only is None else [(sql + where, [id]) for id in only]:
            for id, data in connection.execute(query, values):
                sums[id] += crc32(data or b"")
    return sums
