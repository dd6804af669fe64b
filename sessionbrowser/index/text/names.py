"""The rows of text for what a session is called: its title with its tags, and its folder's name.

Unlike messages these change. A row can be deleted only by giving its text again, so `names` keeps that.
"""

from collections.abc import Iterable
from sqlite3 import Connection

from sessionbrowser.index.db.sessions import as_json
from sessionbrowser.index.text import rows, table


def update(connection: Connection, numbers: Iterable[int]) -> None:
    """Bring the rows of these sessions in line with the list."""
    run, chosen = connection.execute, (as_json(numbers),)
    among = "WHERE number IN (SELECT value FROM json_each(?))"
    before, after = set(run(f"SELECT * FROM names {among}", chosen)), set()
    for number, title, tags, folder in run(
        f"SELECT number, title, tags, folded_project FROM sessions {among}", chosen
    ):
        after |= {(number, rows.TITLE, " ".join((title, *tags))), (number, rows.NAME, folder)}
    connection.executemany("DELETE FROM names WHERE number = ? AND place = ? AND text = ?", before - after)
    connection.executemany("INSERT INTO names VALUES (?, ?, ?)", after - before)
    table.delete_rows(connection, _as_rows(before - after))
    table.add_rows(connection, 0, _as_rows(after - before))


def put_back(connection: Connection) -> None:
    """After the text table was cleared."""
    connection.execute("DELETE FROM names")
    update(connection, (number for (number,) in connection.execute("SELECT number FROM sessions")))


def _as_rows(names: Iterable[tuple[int, int, str]]) -> list[rows.Row]:
    return [(rows.row_number(number, 0, place), rows.body_of(text)) for number, place, text in sorted(names)]
