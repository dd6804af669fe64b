"""Asking the `sessions` table. A list, a search and a total all choose their sessions with one `Where`."""

from __future__ import annotations

import sqlite3
from collections.abc import Collection, Iterable
from dataclasses import dataclass, fields
from typing import Any

import orjson

from sessionbrowser.base.encoding import mend
from sessionbrowser.index.db.blobs import Unreadable
from sessionbrowser.index.db.database import Database
from sessionbrowser.model import Session, Tokens

ORDERS = {"recent": "updated DESC, id", "created": "created, id"}

# A column of one of these types comes back as its field of `Session` wants it.
sqlite3.register_converter("JSON_LIST", orjson.loads)
sqlite3.register_converter("FLAG", lambda value: value != b"0")
sqlite3.register_converter("TOKEN_COUNTS", lambda value: Tokens(**orjson.loads(value)))

COLUMN_OF = {field.name: field.name for field in fields(Session)} | {"tokens": "token_counts"}


@dataclass(frozen=True, slots=True)
class Where:
    """A condition on a row of `sessions`, and a value for each `?` in it. Join them with `&`, `|` and `~`."""

    sql: str
    values: tuple[Any, ...] = ()

    def __and__(self, other: Where) -> Where:
        return all_of([self, other])

    def __or__(self, other: Where) -> Where:
        return any_of([self, other])

    def __invert__(self) -> Where:
        return Where(f"NOT coalesce({self.sql}, 0)", self.values)  # What is unknown is not so.


EVERYTHING, NOTHING = Where("1"), Where("0")


def where(sql: str, *values: Any) -> Where:
    """For values that a person typed: a command line can hold text that is not Unicode."""
    return Where(sql, tuple(mend(value) if isinstance(value, str) else value for value in values))


def all_of(parts: Iterable[Where]) -> Where:
    return _joined(" AND ", list(parts) or [EVERYTHING])


def any_of(parts: Iterable[Where]) -> Where:
    return _joined(" OR ", list(parts) or [NOTHING])


def _joined(operator: str, parts: Collection[Where]) -> Where:
    sql = operator.join(f"({part.sql})" for part in parts)
    return Where(sql, tuple(value for part in parts for value in part.values))


def among(column: str, wanted: Iterable[str | int]) -> Where:
    return Where(f"{column} IN (SELECT value FROM json_each(?))", (as_json(wanted),))


def as_json(items: Iterable[str | int]) -> str:
    return orjson.dumps([mend(item) if isinstance(item, str) else item for item in items]).decode()


def values(
    database: Database,
    columns: str,
    where: Where = EVERYTHING,
    order: str | None = None,
    limit: int | None = None,
) -> list[Any]:
    """Rows of just these columns. `order` is one of ORDERS."""
    sql = f"SELECT {columns} FROM sessions WHERE {where.sql}"
    if order:
        sql += f" ORDER BY {ORDERS[order]}"
    if limit is not None:
        sql += f" LIMIT {min(limit, 2**62):d}"
    try:
        return database.rows(sql, *where.values)
    except (orjson.JSONDecodeError, TypeError) as error:
        raise Unreadable("a session's row is damaged") from error


def select(
    database: Database, where: Where = EVERYTHING, order: str | None = "recent", limit: int | None = None
) -> list[Session]:
    return [Session(*row) for row in values(database, ", ".join(COLUMN_OF.values()), where, order, limit)]


def numbered(database: Database, numbers: Iterable[int]) -> dict[int, Session]:
    """Those of these that are still listed."""
    return {session.number: session for session in select(database, among("number", numbers), order=None)}


def count(database: Database, where: Where = EVERYTHING) -> int:
    return int(values(database, "count(*)", where)[0][0])


def neighbouring_ids(database: Database, ids: Iterable[str]) -> list[tuple[str, str, str]]:
    """Each id between the two that are most like it."""
    sql = """SELECT (SELECT coalesce(max(sessions.id), '') FROM sessions WHERE sessions.id < value), value,
        (SELECT coalesce(min(sessions.id), '') FROM sessions WHERE sessions.id > value) FROM json_each(?)"""
    return database.rows(sql, as_json(ids))
