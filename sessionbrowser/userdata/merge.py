"""Taking in another machine's notes. Of two changes to a thing the later wins, also if it is a removal."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from sqlite3 import Connection
from tempfile import TemporaryDirectory

from sessionbrowser.errors import UserDataError, cause
from sessionbrowser.userdata.database import UserDatabase

# The columns that name a thing, and those that say how it stands. `changes` has its table and tag.
_TABLES = {
    "tags": ("session, tag", "hidden"),
    "pins": ("session, ''", "1"),
    "hidden": ("session, ''", "1"),
    "titles": ("session, ''", "title"),
}


@contextmanager
def reading_copy(file: Path) -> Iterator[Connection]:
    """SQLite would lock the file itself, or roll it back, under the program that syncs it."""
    with TemporaryDirectory(prefix="sessionbrowser-") as folder:
        copy = UserDatabase(Path(folder))
        copy.if_damaged = "Name another machine's userdata.db, or sync it again."
        try:
            shutil.copyfile(file, copy.path)
        except OSError as error:
            raise UserDataError(f"Cannot read {file}: {cause(error)}.") from error
        try:
            with copy.reading() as connection:
                if connection.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
                    raise UserDataError(f"{file} is damaged. Sync it again.")
                yield connection
        except UserDataError as error:
            raise UserDataError(str(error).replace(str(copy.path), str(file))) from error


def merge_notes(ours: Connection, theirs: Connection) -> set[str]:
    """Returns the keys of the sessions whose notes changed."""
    changed = set()
    for table, (name, value) in _TABLES.items():
        sql = f"SELECT {name}, {value} FROM {table} ORDER BY rowid"
        here, there = ({row[:2]: row[2] for row in each.execute(sql)} for each in (ours, theirs))
        sql = "SELECT session, tag, time FROM changes WHERE kind = ?"
        our_times, their_times = (
            {row[:2]: row[2] for row in each.execute(sql, (table,))} for each in (ours, theirs)
        )
        for thing in there | their_times:
            # The first release recorded no times: what it made fills a gap, and replaces nothing.
            time = their_times.get(thing, 0)
            if time <= our_times.get(thing, 0 if thing in here else -1):
                continue
            ours.execute("REPLACE INTO changes VALUES (?, ?, ?, ?)", (table, *thing, time))
            if here.get(thing) != there.get(thing):
                _copy(ours, theirs, table, thing if table == "tags" else thing[:1])
                changed.add(thing[0])
    for row in theirs.execute("SELECT * FROM lineage"):
        if ours.execute("INSERT OR IGNORE INTO lineage VALUES (?, ?, ?, ?, ?)", row).rowcount:
            changed.add(row[0])
    return changed


def _copy(ours: Connection, theirs: Connection, table: str, name: tuple[str, ...]) -> None:
    rows = f"FROM {table} WHERE session = ?" + " AND tag = ?" * (table == "tags")
    ours.execute(f"DELETE {rows}", name)
    for row in theirs.execute(f"SELECT * {rows}", name):
        ours.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", row)
