"""Tags, pins, own titles and lineage: what is laid over the sessions that the index lists."""

import time
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from sqlite3 import Connection
from typing import Literal

from sessionbrowser.model import Session
from sessionbrowser.model.annotations import Note
from sessionbrowser.userdata.database import UserDatabase


def read_notes(connection: Connection) -> dict[str, Note]:
    """By session key."""
    notes, run = defaultdict[str, Note](Note), connection.execute
    for key, tag, hidden in run("SELECT session, tag, hidden FROM tags ORDER BY rowid"):
        notes[key].tags[str(tag)] = not hidden
    for (key,) in run("SELECT session FROM pins"):
        notes[key].pinned = True
    for (key,) in run("SELECT session FROM hidden"):
        notes[key].hidden = True
    sql = "SELECT session, parent_client, parent_id, relation, title FROM lineage"
    for key, client, parent_id, relation, title in run(sql):
        notes[key].lineage, notes[key].title = (client, parent_id, relation), title
    for key, title in run("SELECT session, title FROM titles"):
        notes[key].title = str(title)
    return dict(notes)


def add_tags(connection: Connection, key: str, tags: Iterable[str]) -> None:
    sql = "INSERT INTO tags VALUES (?, ?, 0) ON CONFLICT (session, tag) DO UPDATE SET hidden = 0"
    for tag in tags:
        connection.execute(sql, (key, tag))
        _note_time(connection, "tags", key, tag)


def remove_tags(connection: Connection, key: str, tags: Iterable[str], clients_own: Sequence[str]) -> None:
    """A client's database is never changed, so a tag of its own is hidden instead."""
    for tag in tags:
        connection.execute("DELETE FROM tags WHERE session = ? AND tag = ?", (key, tag))
        _note_time(connection, "tags", key, tag)
        if tag in clients_own:
            connection.execute("INSERT INTO tags VALUES (?, ?, 1)", (key, tag))


def set_mark(connection: Connection, table: Literal["pins", "hidden"], key: str, on: bool) -> None:
    sql = f"REPLACE INTO {table} VALUES (?)" if on else f"DELETE FROM {table} WHERE session = ?"
    connection.execute(sql, (key,))
    _note_time(connection, table, key)


def set_title(connection: Connection, key: str, title: str) -> None:
    _note_time(connection, "titles", key)
    if title:
        connection.execute("REPLACE INTO titles VALUES (?, ?)", (key, title))
    else:
        connection.execute("DELETE FROM titles WHERE session = ?", (key,))


def set_lineage(connection: Connection, key: str, parent: Session, relation: str, title: str | None) -> None:
    row = (key, parent.client, parent.id, relation, title)
    connection.execute("REPLACE INTO lineage VALUES (?, ?, ?, ?, ?)", row)


def _note_time(connection: Connection, table: str, key: str, tag: str = "") -> None:
    """Later than the change before it, even if that came from a machine whose clock is ahead."""
    sql = """INSERT INTO changes VALUES (?, ?, ?, ?)
        ON CONFLICT (kind, session, tag) DO UPDATE SET time = max(excluded.time, time + 0.001)"""
    connection.execute(sql, (table, key, tag, time.time()))


def erase_notes(database: UserDatabase, keys: Collection[str]) -> None:
    tables = ("tags", "pins", "titles", "lineage", "hidden", "changes")
    _erase(database, keys, *(f"DELETE FROM {table}" for table in tables))


def erase_titles(database: UserDatabase, keys: Collection[str]) -> None:
    _erase(database, keys, "DELETE FROM titles", "UPDATE lineage SET title = NULL")


def made_titles(database: UserDatabase) -> dict[str, str]:
    """The key of each fork whose title we made from a prompt, with its parent's."""
    sql = "SELECT session, parent_client || ':' || parent_id FROM lineage WHERE title NOT NULL"
    with database.reading() as connection:
        return dict(connection.execute(sql))


def erase_made_titles(database: UserDatabase, keys: Collection[str]) -> None:
    """A person's own stay."""
    _erase(database, keys, "UPDATE lineage SET title = NULL")


def _erase(database: UserDatabase, keys: Collection[str], *statements: str) -> None:
    """The database overwrites what it deletes."""
    if keys:
        with database.writing() as connection:
            for statement in statements:
                connection.executemany(f"{statement} WHERE session = ?", [(key,) for key in keys])
