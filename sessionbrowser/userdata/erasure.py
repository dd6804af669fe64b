"""Deleting what is recorded about sessions. The database overwrites what it deletes."""

from __future__ import annotations

from collections.abc import Collection

from sessionbrowser.userdata.database import UserDatabase

_TABLES = ("tags", "pins", "titles", "lineage", "hidden", "changes")


def erase_notes(database: UserDatabase, keys: Collection[str]) -> None:
    _run(database, keys, *(f"DELETE FROM {table}" for table in _TABLES))


def erase_titles(database: UserDatabase, keys: Collection[str]) -> None:
    _run(database, keys, "DELETE FROM titles", "UPDATE lineage SET title = NULL")


def erase_made_titles(database: UserDatabase, keys: Collection[str]) -> bool:
    """Those that we gave to forks, which quote a prompt. A person's own stay. Returns whether any went."""
    with database.reading() as connection:
        titled = {key for (key,) in connection.execute("SELECT session FROM lineage WHERE title NOT NULL")}
    _run(database, titled := titled.intersection(keys), "UPDATE lineage SET title = NULL")
    return bool(titled)


def _run(database: UserDatabase, keys: Collection[str], *statements: str) -> None:
    if keys:
        with database.writing() as connection:
            for statement in statements:
                connection.executemany(f"{statement} WHERE session = ?", [(key,) for key in keys])
