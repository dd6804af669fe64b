"""A session's row in the list: what was read, with a person's notes and its place on this machine."""

import posixpath
from collections.abc import Mapping, Sequence
from dataclasses import replace
from sqlite3 import Connection
from typing import Any, Protocol

import orjson

from sessionbrowser.base.encoding import mend
from sessionbrowser.base.text import fold
from sessionbrowser.index.db.blobs import unpack
from sessionbrowser.index.db.database import raise_meta, set_meta
from sessionbrowser.index.db.sessions import COLUMN_OF, as_json
from sessionbrowser.index.refresh.places import Places, is_left_out
from sessionbrowser.model import Session, Tokens
from sessionbrowser.model.annotations import Note, Place, file_here, path_key
from sessionbrowser.model.session import tagged_title
from sessionbrowser.model.transcript import project_path


class Annotations(Protocol):
    """What the stores do not know of their sessions. SQL can filter on it only once it is copied."""

    def version(self) -> str | None:
        """It changes whenever the notes or places may have. None if that cannot be told now."""

    def notes(self) -> Mapping[str, Note] | None:
        """By session key. None if they cannot be read now."""

    def places(self) -> Places: ...


def copy_annotations(connection: Connection, annotations: Annotations, excluded: Sequence[str]) -> None:
    """The sessions whose note or place has changed are left to be settled again."""
    run, run_many = connection.execute, connection.executemany
    version, notes = annotations.version(), annotations.notes()
    if version is None or notes is None:
        return
    before = set(run("SELECT key, note FROM notes"))
    after = {(key, orjson.dumps(note).decode()) for key, note in notes.items()}
    run_many("DELETE FROM notes WHERE key = ? AND note = ?", before - after)
    run_many("INSERT INTO notes VALUES (?, ?)", after - before)
    run_many("UPDATE outlines SET settled = 0 WHERE key = ?", {(key,) for key, _ in before ^ after})
    places = annotations.places()
    sql = """SELECT number, root, coalesce(recorded_project, project), created,
        project, repository, checkout, worktree, machine FROM sessions"""
    for number, root, project, created, *listed in run(sql).fetchall():
        if (place := places.of(root, project, created)) != Place(*listed):
            run("UPDATE outlines SET settled = 0 WHERE number = ?", (number,))
            if is_left_out(place, excluded):  # Reading it again takes it out.
                sql = """UPDATE sources SET stamp = ''
                    WHERE number = (SELECT source FROM outlines WHERE number = ?)"""
                run(sql, (number,))
    set_meta(connection, "annotations", version)


def publish(connection: Connection, session: Session, root: str, places: Places) -> None:
    """List it, in the place of any other copy."""
    session = places.of(root, session.project, session.created).applied_to(session)
    for (note,) in connection.execute("SELECT note FROM notes WHERE key = ?", (session.key,)).fetchall():
        session = Note(**orjson.loads(note)).applied_to(session)
    if session.relation == "fork" and session.worktree:
        session = _in_its_worktree(connection, session, places.other_checkouts(root, session))
    row = {column: getattr(session, field) for field, column in COLUMN_OF.items()}
    row |= {
        "key": session.key,
        "parent_key": session.parent_key,
        "root": root,
        "tokens": session.tokens.total if session.tokens else None,
        "folded_title": fold(tagged_title(session)),
        "folded_project": fold(session.folder_name),
        "project_key": session.project and path_key(session.project),
        "repository_key": session.repository and path_key(session.repository),
    }
    sql = f"REPLACE INTO sessions ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"
    connection.execute(sql, [_storable(value) for value in row.values()])
    connection.execute("DELETE FROM edits WHERE session = ?", (session.number,))
    edits = [(session.number, *_edit(session, file)) for file in session.files_changed]
    connection.executemany("REPLACE INTO edits VALUES (?, ?, ?, ?)", edits)


def _in_its_worktree(connection: Connection, fork: Session, earlier: Sequence[str]) -> Session:
    fork = replace(fork, earlier_checkouts=earlier)
    sql = "SELECT entries FROM contents WHERE session = ?"
    (entries,) = connection.execute(sql, (fork.number,)).fetchone()
    files = {file_here(path, fork, time) for path, time in unpack(entries).live_edits()}
    return replace(fork, files_changed=sorted(files))


def _storable(value: Any) -> Any:
    if isinstance(value, str):
        return mend(value)
    if isinstance(value, Tokens):
        return orjson.dumps(value).decode()
    return as_json(value) if isinstance(value, list | tuple) else value


def _edit(session: Session, file: str) -> tuple[str, str, str]:
    path = file if file[1:2] == ":" else posixpath.join(session.project or "/", file)
    relative = "/" + project_path(path, session.checkout or session.project).removeprefix("/")
    return path_key(path), path_key(relative), path_key(posixpath.basename(file)).rstrip("/")


def unlist(connection: Connection, number: int) -> None:
    run = connection.execute
    for table in ("edits", "usage", "tool_use"):
        run(f"DELETE FROM {table} WHERE session = ?", (number,))
    for client, parent_id in run(
        "SELECT client, parent_id FROM sessions WHERE number = ?", (number,)
    ).fetchall():
        run("DELETE FROM sessions WHERE number = ?", (number,))
        add_up_subagents(connection, {(client, parent_id)})
        raise_meta(connection, "revision")


def add_up_subagents(connection: Connection, changed: set[tuple[str, str]]) -> None:
    """Bring `cost_with_subagents_usd` up to date for these clients' ids, and for those that started them."""
    family = """WITH RECURSIVE family (number, name, cost) AS (
            SELECT number, client || ':' || id, cost_usd FROM sessions WHERE number = ?1
            UNION SELECT child.number, client || ':' || id, cost_usd
                FROM family JOIN sessions child ON parent_key = name AND relation = 'subagent')
        UPDATE sessions SET cost_with_subagents_usd = (SELECT round(sum(cost), 10) FROM family)
        WHERE number = ?1"""
    sql = (
        "SELECT number, iif(relation = 'subagent', parent_id, NULL) FROM sessions WHERE client = ? AND id = ?"
    )
    waiting, seen = list(changed), set(changed)
    while waiting:
        client, id = waiting.pop()
        for number, parent_id in connection.execute(sql, (client, id)).fetchall():
            connection.execute(family, (number,))
            if parent_id and (client, parent_id) not in seen:
                seen.add((client, parent_id))
                waiting.append((client, parent_id))
