"""What is remembered of folders: which have moved, and which repository a work tree belonged to."""

from collections.abc import Iterable
from sqlite3 import Connection

from sessionbrowser.model.annotations import Move, WorkTree


def read_moves(connection: Connection) -> list[Move]:
    """Oldest first."""
    return list(map(Move._make, connection.execute("SELECT old, new, time FROM moves ORDER BY rowid")))


def add_move(connection: Connection, move: Move) -> None:
    connection.execute("REPLACE INTO moves VALUES (?, ?, ?)", move)


def remove_move(connection: Connection, old: str) -> None:
    connection.execute("DELETE FROM moves WHERE old = ?", (old,))


def read_work_trees(connection: Connection) -> dict[str, WorkTree]:
    return {row[0]: WorkTree(*row) for row in connection.execute("SELECT * FROM work_trees")}


def add_work_trees(connection: Connection, trees: Iterable[WorkTree]) -> None:
    connection.executemany("REPLACE INTO work_trees VALUES (?, ?, ?)", trees)
